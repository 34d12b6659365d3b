// What blocks movement around the middle of the view, as outlines that show through the plants.
import * as THREE from 'three';
import { ConvexGeometry } from 'three/addons/geometries/ConvexGeometry.js';

import type { Schemas } from '../../api/index.ts';
import type { Session } from '../session.ts';
import { between } from '../shapes.ts';
import type { Value } from '../ui/value.ts';
import type { Viewport } from './viewport.ts';

export const COLLIDER_COLOR = '#35f0e0';

const MOST_COLLIDERS = 2000;
const FURTHEST_M = 128;
const SIDES = 10;
const UP = new THREE.Vector3(0, 1, 0);

function solidOf({ collider, looks }: Schemas['Species'], variant: number): THREE.BufferGeometry {
  const { model, box, sphere, capsule, cylinder } = collider ?? {};
  const hull = (model && looks.at(variant)?.collider.map((xyz) => new THREE.Vector3(...xyz))) ?? [];
  if (hull.length > 3) return new ConvexGeometry(hull);
  const shape = box ?? sphere ?? capsule ?? cylinder;
  if (hull.length === 3 || !shape) return new THREE.BufferGeometry().setFromPoints(hull);
  const { radius = 0, height = 2 * radius, size = [], axis, center } = shape;
  const solid = box
    ? new THREE.BoxGeometry(...size)
    : cylinder
      ? new THREE.CylinderGeometry(radius, radius, height, SIDES)
      : new THREE.CapsuleGeometry(radius, height - 2 * radius, 3, SIDES);
  if (axis === 'x') solid.rotateZ(Math.PI / 2);
  if (axis === 'z') solid.rotateX(Math.PI / 2);
  return solid.translate(center[0], center[1], center[2]);
}

/** From the space of its model to one whose origin is this point of the ground. */
function matrixOf(instance: Schemas['Instance'], [x, z]: number[]): THREE.Matrix4 {
  const { position, yaw, up, scale } = instance;
  const turn = new THREE.Quaternion().setFromUnitVectors(UP, new THREE.Vector3(...up).normalize());
  turn.multiply(new THREE.Quaternion().setFromAxisAngle(UP, THREE.MathUtils.degToRad(yaw)));
  const place = new THREE.Vector3(position[0] - x, position[1], position[2] - z);
  return new THREE.Matrix4().compose(place, turn, new THREE.Vector3().setScalar(scale));
}

function outlinesOf(instances: Schemas['Instance'][], scene: Schemas['Scene'], origin: number[]) {
  const edges = new Map<string, THREE.BufferAttribute>();
  const numbers = instances.flatMap((instance) => {
    const { species, variant } = instance;
    const key = `${species}/${variant}`;
    const own =
      edges.get(key) ??
      (new THREE.EdgesGeometry(solidOf(scene.species[species], variant)).attributes
        .position as THREE.BufferAttribute);
    edges.set(key, own);
    return [...own.clone().applyMatrix4(matrixOf(instance, origin)).array];
  });
  const positions = new THREE.Float32BufferAttribute(numbers, 3);
  return new THREE.BufferGeometry().setAttribute('position', positions);
}

export function showColliders(session: Session, viewport: Viewport, isShown: Value<boolean>): void {
  const material = new THREE.LineBasicMaterial({ color: COLLIDER_COLOR, depthTest: false });
  const lines = new THREE.LineSegments(new THREE.BufferGeometry(), material);
  Object.assign(lines, { visible: false, frustumCulled: false, renderOrder: 10 });
  viewport.world.add(lines);

  const refresh = session.refresher(async () => {
    if (!isShown.get() && !lines.visible) return;
    const [scene, region] = [session.scene.get(), viewport.region.get()];
    const near = between(region.slice(0, 2), region.slice(2));
    const species = Object.keys(scene.species).filter((key) => scene.species[key].collider);
    const radius = Math.min((region[2] - region[0]) * Math.SQRT1_2, FURTHEST_M);
    const query = { near, radius, species: species.join(), limit: MOST_COLLIDERS };
    const isWanted = isShown.get() && species.length > 0;
    const page = isWanted ? await session.api.call('get', '/instances', { query }) : undefined;
    lines.geometry.dispose();
    lines.geometry = outlinesOf(page?.instances ?? [], scene, near);
    lines.position.set(near[0], 0, near[1]);
    lines.visible = isWanted;
    viewport.redraw();
  });
  for (const value of [isShown, viewport.region, session.scene, session.changes]) {
    value.onChange(refresh);
  }
}
