// Finds the instance that a ray meets first, as it stands in still air.
import { Box3, type BufferGeometry, Ray, Vector3 } from 'three';

import { type Batch, type InstanceBuffer, MATRIX_FLOATS, withBuffer } from '../../core/index.ts';
import { type Instance, instanceOf } from '../buffer.ts';
import type { HeldBin } from './bins.ts';
import type { Model } from './model.ts';

/** No record has a greater scale. */
const GREATEST_SCALE = 16;

const [a, b, c, point] = [new Vector3(), new Vector3(), new Vector3(), new Vector3()];
const box = new Box3();

function distanceToSurface(ray: Ray, { index, attributes }: BufferGeometry): number {
  let least = Infinity;
  for (let i = 0; index && i < index.count; i += 3) {
    [a, b, c].forEach((v, k) => v.fromBufferAttribute(attributes.position, index.getX(i + k)));
    if (ray.intersectTriangle(a, b, c, false, point)) {
      least = Math.min(least, point.distanceTo(ray.origin));
    }
  }
  return least;
}

function distanceTo(ray: Ray, instance: Instance, model: Model): number {
  const local = ray.clone().applyMatrix4(instance.matrix.clone().invert());
  const distances = model.levels[0].parts.map(({ geometry }) => distanceToSurface(local, geometry));
  return instance.scale * Math.min(...distances);
}

/** Those of a batch that the ray passes within reach of. */
function* instancesNear(ray: Ray, buffer: InstanceBuffer, batch: Batch, { radius }: Model) {
  const floats = buffer.matrices(batch.first, batch.count, ray.origin.toArray());
  const [fromOrigin, root] = [new Ray(new Vector3(), ray.direction), new Vector3()];
  for (let i = 0, at = 0; i < batch.count; i++, at += MATRIX_FLOATS) {
    root.set(floats[at + 3], floats[at + 7], floats[at + 11]);
    if (fromOrigin.distanceSqToPoint(root) < (floats[at + 14] * radius) ** 2) {
      yield instanceOf(buffer, batch, batch.first + i);
    }
  }
}

export function pickInstance(
  ray: Ray,
  furthest: number,
  bins: HeldBin[],
  modelOf: (batch: Batch) => Model | undefined,
): Instance | undefined {
  let nearest: Instance | undefined;
  const search = (buffer: InstanceBuffer, batch: Batch, model: Model) => {
    for (const instance of instancesNear(ray, buffer, batch, model)) {
      const distance = distanceTo(ray, instance, model);
      [nearest, furthest] = distance < furthest ? [instance, distance] : [nearest, furthest];
    }
  };
  for (const { bytes, lod, bounds, batches } of bins.map(({ buffer }) => buffer)) {
    const reached = batches.flatMap((batch) => {
      const model = modelOf(batch);
      box.copy(bounds).expandByScalar((model?.overhang ?? 0) * GREATEST_SCALE);
      const isReached =
        model && box.distanceToPoint(ray.origin) < furthest && ray.intersectsBox(box);
      return isReached ? [{ batch, model }] : [];
    });
    if (reached.length > 0) {
      withBuffer(bytes, lod, (buffer) =>
        reached.forEach(({ batch, model }) => search(buffer, batch, model)),
      );
    }
  }
  return nearest;
}
