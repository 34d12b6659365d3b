// Turns a look's GLBs into parts that can be drawn instanced. Each is served with one surface for
// each material, its wind colours in COLOR_0 and any paint in COLOR_1.
import {
  Box3,
  type BufferAttribute,
  type BufferGeometry,
  type Material,
  type Mesh,
  type MeshStandardMaterial,
  PlaneGeometry,
  Texture,
} from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

import { levelRange, type Look } from '../../core/index.ts';
import type { Species } from '../source.ts';
import type { Uniforms } from '../uniforms.ts';
import { impostorMaterials } from './impostor.ts';
import { plantMaterials } from './material.ts';

/** A model lower than this, in metres, casts no shadow. */
const LEAST_SHADOW_HEIGHT = 0.05;
/** Each level takes over at this many times its `screen_size`, which saves a third of a forest's triangles. */
const LEVEL_BIAS = 1.2;

export interface Part {
  geometry: BufferGeometry;
  material: Material;
  depthMaterial: Material;
}

export interface Level {
  parts: Part[];
  isImpostor: boolean;
}

export interface Model {
  /** From the finest. There is at least one. */
  levels: Level[];
  look: Look;
  castsShadow: boolean;
  /** At scale 1, nothing of it is further than this from its root. */
  radius: number;
  /** How much further that is than its species says, by which the bounds of buffers go. */
  overhang: number;
  dispose(): void;
}

/** three.js draws `color`, so that becomes the paint. */
function geometryOf({ geometry, matrixWorld }: Mesh): BufferGeometry {
  const { color: wind, color_1: paint, ...others } = geometry.attributes;
  geometry.attributes = {
    ...others,
    ...(wind && { spxColor: wind }),
    ...(paint && { color: paint }),
  };
  return geometry.applyMatrix4(matrixWorld); // a bake from 0.1.0 has the artist's own nodes
}

function disposeTextures(material: Material): void {
  for (const value of Object.values(material)) {
    if (value instanceof Texture) {
      value.dispose();
    }
  }
}

interface Surface {
  geometry: BufferGeometry;
  material: MeshStandardMaterial;
}

async function surfacesOf(key: string, file: ArrayBuffer): Promise<Surface[]> {
  const { scene } = await new GLTFLoader().parseAsync(file, '').catch((cause: unknown) => {
    const error = new Error(`Cannot draw the model of ${key}: ${String(cause)}`, { cause });
    throw Object.assign(error, { status: 422 }); // so that it is not tried again
  });
  const surfaces: Surface[] = [];
  scene.updateMatrixWorld(true);
  scene.traverse((node) => {
    if ('isMesh' in node) {
      const mesh = node as Mesh<BufferGeometry, MeshStandardMaterial>;
      surfaces.push({ geometry: geometryOf(mesh), material: mesh.material });
    }
  });
  return surfaces;
}

/** Where each level takes over. A bake from 0.1.0 lists no levels, and has one. */
export function screenSizesOf({ looks }: Species, variant: number): number[] {
  return looks.at(variant)?.levels?.map((level) => LEVEL_BIAS * level.screen_size) ?? [1];
}

/** The core takes no look without a size, so a model that is empty counts as a speck. */
function lookOf(box: Box3, sizes: number[]): Look {
  const isEmpty = box.isEmpty() || box.min.equals(box.max);
  const bounds = isEmpty ? [0, 0, 0, 0, 1e-6, 0] : [...box.min, ...box.max];
  return { bounds_m: bounds, level_count: sizes.length, screen_sizes: sizes };
}

/** `files` has a GLB for each level. */
export async function readModel(
  key: string,
  files: ArrayBuffer[],
  species: Species,
  variant: number,
  uniforms: Uniforms,
): Promise<Model> {
  const surfaces = await Promise.all(files.map((file) => surfacesOf(key, file)));
  const box = new Box3();
  for (const { geometry } of surfaces[0]) {
    box.union(new Box3().setFromBufferAttribute(geometry.attributes.position as BufferAttribute));
  }
  const radius = box.isEmpty() ? 0 : box.max.clone().max(box.min.clone().negate()).length();
  const look = lookOf(box, screenSizesOf(species, variant));
  const levels = surfaces.map((own, i): Level => {
    const ranges = { picture: levelRange(look, i, false), shadow: levelRange(look, i, true) };
    const def = { species, height: box.max.y, radius, uniforms, ...ranges };
    const isImpostor = own.some(({ material }) => 'impostor' in material.userData);
    const parts = own.map(({ geometry, material }) =>
      isImpostor
        ? { geometry: new PlaneGeometry(2, 2), ...impostorMaterials(material, def) }
        : { geometry, ...plantMaterials(material, geometry.hasAttribute('color'), def) },
    );
    return { parts, isImpostor };
  });
  const dispose = () => {
    surfaces.flat().forEach(({ material }) => disposeTextures(material));
    for (const { material, depthMaterial } of levels.flatMap(({ parts }) => parts)) {
      material.dispose();
      depthMaterial.dispose();
    }
  };
  const overhang = Math.max(radius - Math.hypot(species.height, species.crown), 0);
  return { levels, look, castsShadow: box.max.y >= LEAST_SHADOW_HEIGHT, radius, overhang, dispose };
}
