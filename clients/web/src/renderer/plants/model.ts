// Turns a species' GLB into parts that can be drawn instanced: one for each material, with its
// nodes' transforms applied and its wind colours set apart.
import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  type InterleavedBufferAttribute,
  type Material,
  type Mesh,
  type MeshStandardMaterial,
  Texture,
} from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

import type { Species } from '../source.ts';
import type { Uniforms } from '../uniforms.ts';
import { plantMaterials } from './material.ts';
import { prune } from './prune.ts';

/** A model lower than this, in metres, casts no shadow. */
const LEAST_SHADOW_HEIGHT = 0.05;

export interface Part {
  geometry: BufferGeometry;
  material: Material;
  depthMaterial: Material;
  castsShadow: boolean;
}

export interface Model {
  parts: Part[];
  /** The parts to draw when it is small on screen. Empty if pruning would save little. */
  prunedParts: Part[];
  /** At scale 1, nothing of it is further than this from its root. */
  radius: number;
  dispose(): void;
}

/** An attribute as plain floats, whatever type the file held. */
function floatsOf(
  from: BufferAttribute | InterleavedBufferAttribute | undefined,
  count: number,
  fallback: number[],
): BufferAttribute {
  const size = fallback.length;
  const valueAt = (i: number) =>
    from ? from.getComponent(Math.floor(i / size), i % size) : fallback[i % size];
  return new BufferAttribute(
    Float32Array.from({ length: count * size }, (_, i) => valueAt(i)),
    size,
  );
}

function geometryOf(mesh: Mesh, flexibility: number): BufferGeometry {
  const from = mesh.geometry;
  if (!from.hasAttribute('normal')) {
    from.computeVertexNormals();
  }
  const { count } = from.attributes.position;
  const geometry = new BufferGeometry();
  const indices = from.index ? [...from.index.array] : Array.from({ length: count }, (_, i) => i);
  geometry.setIndex(mesh.matrixWorld.determinant() < 0 ? indices.reverse() : indices);
  geometry.setAttribute('position', floatsOf(from.attributes.position, count, [0, 0, 0]));
  geometry.setAttribute('normal', floatsOf(from.attributes.normal, count, [0, 1, 0]));
  geometry.setAttribute('uv', floatsOf(from.attributes.uv, count, [0, 0]));
  geometry.setAttribute('spxColor', floatsOf(from.attributes.color, count, [0, 0, flexibility]));
  return geometry.applyMatrix4(mesh.matrixWorld);
}

function disposeTextures(material: Material): void {
  for (const value of Object.values(material)) {
    if (value instanceof Texture) {
      value.dispose();
    }
  }
}

export async function readModel(
  key: string,
  file: ArrayBuffer,
  species: Species,
  uniforms: Uniforms,
): Promise<Model> {
  const { scene } = await new GLTFLoader().parseAsync(file, '').catch((cause: unknown) => {
    const error = new Error(`Cannot draw the model of ${key}: ${String(cause)}`, { cause });
    throw Object.assign(error, { status: 422 }); // so that it is not tried again
  });
  const byLook = new Map<MeshStandardMaterial, BufferGeometry[]>();
  const box = new Box3();
  scene.updateMatrixWorld(true);
  scene.traverseVisible((node) => {
    if ('isMesh' in node) {
      const mesh = node as Mesh<BufferGeometry, MeshStandardMaterial>;
      const geometry = geometryOf(mesh, species.flexibility);
      byLook.set(mesh.material, [...(byLook.get(mesh.material) ?? []), geometry]);
      box.union(new Box3().setFromBufferAttribute(geometry.attributes.position as BufferAttribute));
    }
  });
  const radius = box.isEmpty() ? 0 : box.max.clone().max(box.min.clone().negate()).length();
  const parts = [...byLook].map(([look, geometries]) => ({
    geometry: mergeGeometries(geometries),
    ...plantMaterials(look, species, radius, uniforms),
    castsShadow: box.max.y >= LEAST_SHADOW_HEIGHT,
  }));
  const dispose = () => {
    for (const { material, depthMaterial } of parts) {
      disposeTextures(material);
      material.dispose();
      depthMaterial.dispose();
    }
  };
  const pruned = parts.map(({ geometry }) => prune(geometry));
  const prunedParts = parts.map((part, i) => ({
    ...part,
    geometry: pruned[i] ?? part.geometry.clone(),
  }));
  return { parts, prunedParts: pruned.some(Boolean) ? prunedParts : [], radius, dispose };
}
