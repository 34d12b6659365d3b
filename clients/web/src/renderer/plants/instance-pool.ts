// Every instance of one model, from all bins, in one buffer: so draw calls go with the number of
// models in view, and not with bins times models. Records are copied in as they came, and a second
// attribute gives each its bin's corner.
import {
  DynamicDrawUsage,
  Group,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  Mesh,
  Sphere,
} from 'three';

import { RECORD_WORDS } from '../buffer.ts';
import type { Part } from './model.ts';
import type { Run } from './runs.ts';

/** Room for this many more instances, so that a small pool is not made anew for each. */
const SPARE = 64;
/** The least size that casts a shadow, as a share of a shadow map: a few texels. */
const LEAST_SHADOW_SPAN = 1 / 160;

function makeAttributes(capacity: number) {
  const attribute = (array: Uint32Array | Float32Array) =>
    new InstancedBufferAttribute(array, 4).setUsage(DynamicDrawUsage);
  return {
    spxRecord: attribute(new Uint32Array(RECORD_WORDS * capacity)),
    spxExtra: attribute(new Float32Array(4 * capacity)),
  };
}

const countIn = (runs: Run[]) => runs.reduce((sum, run) => sum + run.since.length, 0);

export class InstancePool {
  readonly object = new Group();
  count = 0;

  #parts: Part[] = [];
  #radius = 0;
  #meshes: Mesh<InstancedBufferGeometry>[] = [];
  #attributes = makeAttributes(0);
  #written: Run[] = [];
  #casterCount = 0;

  setParts(parts: Part[], radius: number): void {
    [this.#parts, this.#radius] = [parts, radius];
    this.#remakeMeshes();
  }

  get gpuBytes(): number {
    return this.#attributes.spxRecord.array.byteLength + this.#attributes.spxExtra.array.byteLength;
  }

  /** Writes the buffers from the first run that differs. Those that cast shadows come first. */
  write(casters: Run[], others: Run[]): void {
    const runs = casters.concat(others);
    [this.#casterCount, this.count] = [countIn(casters), countIn(runs)];
    const capacity = this.#attributes.spxRecord.count;
    if (this.count > capacity || capacity > 4 * this.count + (this.count && SPARE)) {
      this.#attributes = makeAttributes(this.count && Math.ceil(1.5 * this.count) + SPARE);
      this.#written = [];
      this.#remakeMeshes();
    }
    let [kept, at] = [0, 0];
    while (kept < runs.length && runs[kept] === this.#written[kept]) {
      at += runs[kept++].since.length;
    }
    if (at < this.count) {
      for (const attribute of Object.values(this.#attributes)) {
        attribute.addUpdateRange(4 * at, 4 * (this.count - at));
        attribute.needsUpdate = true;
      }
    }
    runs.slice(kept).reduce((first, run) => this.#copy(run, first), at);
    this.#written = runs;
    this.object.visible = this.count > 0;
    this.#meshes.forEach(({ geometry }) => (geometry.instanceCount = this.count));
  }

  #copy({ records, since, x, z, rankStep }: Run, first: number): number {
    const extra = this.#attributes.spxExtra.array;
    this.#attributes.spxRecord.array.set(records, RECORD_WORDS * first);
    for (let i = 0, at = 4 * first; i < since.length; i++) {
      extra[at++] = x;
      extra[at++] = z;
      extra[at++] = since[i];
      extra[at++] = rankStep * (i + 0.5);
    }
    return first + since.length;
  }

  /** three.js frees a buffer only with a geometry that has it. */
  #remakeMeshes(): void {
    this.#meshes.forEach(({ geometry }) => geometry.dispose());
    this.object.clear();
    this.#meshes = this.#parts.map((part) => {
      const geometry = new InstancedBufferGeometry();
      geometry.index = part.geometry.index;
      geometry.attributes = { ...part.geometry.attributes, ...this.#attributes };
      geometry.instanceCount = this.count;
      geometry.boundingSphere = new Sphere();
      const mesh = new Mesh(geometry, part.material);
      mesh.customDepthMaterial = part.depthMaterial;
      mesh.castShadow = part.castsShadow;
      mesh.onBeforeShadow = (_renderer, _scene, _camera, light) => {
        const span = this.#radius * light.projectionMatrix.elements[5];
        const isTooSmall = light.projectionMatrix.elements[15] === 1 && span < LEAST_SHADOW_SPAN;
        geometry.instanceCount = isTooSmall ? 0 : this.#casterCount;
      };
      mesh.onAfterShadow = () => (geometry.instanceCount = this.count);
      mesh.receiveShadow = true;
      mesh.frustumCulled = false;
      mesh.raycast = () => undefined; // it would hit the model at the origin
      this.object.add(mesh);
      return mesh;
    });
  }
}
