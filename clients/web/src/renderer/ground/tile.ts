// One square of ground: its heights, its colour and the shapes on it, each fetched when stale.
// Invariant: what it shows is replaced only once all that was stale has arrived.
import {
  type BufferGeometry,
  Group,
  MathUtils,
  Mesh,
  SRGBColorSpace,
  Texture,
  Vector4,
} from 'three';

import { isFinal } from '../background-task.ts';
import {
  type Clearing,
  grown,
  overlaps,
  type Rect,
  type SceneDocument,
  type Source,
} from '../source.ts';
import { decodeImage } from '../textures.ts';
import type { Uniforms } from '../uniforms.ts';
import { Heightfield, meshOf } from './heightfield.ts';
import { shapeDistanceRange, shapeDistanceTexture } from './shape-distances.ts';
import { groundMaterial, TILE_PIXELS } from './material.ts';
import { isShed, shedMaterial, shedsOf } from './sheds.ts';

export type TilePart = 'heights' | 'color' | 'shapes';
export const TILE_PARTS: readonly TilePart[] = ['heights', 'color', 'shapes'];

/** The side of the smallest tiles, in metres. */
export const LEAST_SIDE = 64;
/** Larger tiles are seen from too far for a road to show. */
const GREATEST_MARKED_SIDE = 4096;
/** The picture's side for a tile outside the scene, which is all one colour. */
const BARE_PIXELS = 2;

export interface Square {
  x: number;
  z: number;
  side: number;
}

export function rectOf({ x, z, side }: Square): Rect {
  return [x, z, x + side, z + side];
}

/** Quads along a tile's side: two for each heightmap sample, so that plants meet the ground. */
function quadsFor(square: Square, scene: SceneDocument): number {
  const steps = scene.terrain
    .filter(({ rect }) => overlaps(rect, rectOf(square)))
    .map(({ rect: [x0, z0, x1, z1], width, height }) =>
      Math.min((x1 - x0) / (width - 1), (z1 - z0) / (height - 1)),
    );
  const wanted = MathUtils.ceilPowerOfTwo(1 + (1.9 * square.side) / Math.min(...steps));
  return MathUtils.clamp(wanted, 32, square.side === LEAST_SIDE ? 128 : 64);
}

export class Tile {
  readonly square: Square;
  readonly object = new Group();
  readonly stale = new Set(TILE_PARTS);
  isLoading = false;
  /** The tile's heights. Undefined until it can be shown. */
  field: Heightfield | undefined;

  readonly #own;
  readonly #surface: Mesh<BufferGeometry, ReturnType<typeof groundMaterial>>;
  readonly #sheds: Mesh<BufferGeometry, ReturnType<typeof shedMaterial>> | undefined;
  #clearings: Clearing[] = [];
  #isDisposed = false;

  constructor(square: Square, shared: Uniforms, hasSheds: boolean) {
    const { x, z, side } = (this.square = square);
    this.#own = {
      spxTile: { value: new Vector4(x, z, side, shapeDistanceRange(side / TILE_PIXELS)) },
      spxGround: { value: null as Texture<ImageBitmap> | null },
      spxMarks: { value: null as Texture | null },
    };
    const uniforms = { ...shared, ...this.#own };
    this.#surface = new Mesh(undefined, groundMaterial(uniforms));
    this.#sheds = hasSheds ? new Mesh(undefined, shedMaterial(uniforms)) : undefined;
    for (const mesh of this.#meshes()) {
      mesh.castShadow = mesh.receiveShadow = true;
      this.object.add(mesh);
    }
    this.#surface.renderOrder = 1; // after the plants that hide much of it
    this.object.position.set(x, 0, z);
  }

  async load(source: Source, scene: SceneDocument, signal: AbortSignal): Promise<void> {
    const parts = new Set(this.field ? this.stale : TILE_PARTS);
    this.stale.clear();
    this.isLoading = true;
    try {
      const field = parts.has('heights') && (await this.#fetchHeights(source, scene, signal));
      const shapes = parts.has('shapes') && (await this.#fetchShapes(source, scene, signal));
      const image = parts.has('color') && (await this.#fetchColor(source, scene, signal));
      if (!this.#isDisposed) {
        this.#show(field || undefined, shapes || undefined, image || undefined);
      }
    } catch (error) {
      parts.forEach((part) => isFinal(error) || this.stale.add(part));
      throw error;
    } finally {
      this.isLoading = false;
    }
  }

  dispose(): void {
    this.#isDisposed = true;
    this.object.removeFromParent();
    for (const { geometry, material } of this.#meshes()) {
      geometry.dispose();
      material.dispose();
    }
    this.#setColor(undefined);
    this.#own.spxMarks.value?.dispose();
  }

  #meshes() {
    return this.#sheds ? [this.#surface, this.#sheds] : [this.#surface];
  }

  #pictureRect(): Rect {
    return grown(rectOf(this.square), this.square.side / TILE_PIXELS);
  }

  async #fetchHeights(source: Source, scene: SceneDocument, signal: AbortSignal) {
    const quads = quadsFor(this.square, scene);
    const [rect, side] = [grown(rectOf(this.square), this.square.side / quads), quads + 3];
    const isFlat = scene.terrain.length === 0;
    return new Heightfield(
      rect,
      side,
      isFlat ? undefined : await source.terrain(rect, side, signal),
    );
  }

  async #fetchShapes(source: Source, scene: SceneDocument, signal: AbortSignal) {
    const rect = grown(this.#pictureRect(), this.#own.spxTile.value.w);
    const isMarked = this.square.side <= GREATEST_MARKED_SIDE && overlaps(rect, scene.rect);
    return isMarked ? source.clearings(rect, signal) : [];
  }

  async #fetchColor(source: Source, scene: SceneDocument, signal: AbortSignal) {
    const rect = this.#pictureRect();
    const isBare = !overlaps(grown(rectOf(this.square), -1), scene.rect);
    const part = isBare ? grown(rect, -0.49 * this.square.side) : rect;
    return decodeImage(await source.ground(part, isBare ? BARE_PIXELS : TILE_PIXELS + 2, signal));
  }

  #show(field?: Heightfield, clearings?: Clearing[], image?: ImageBitmap): void {
    if (field) {
      this.field = field;
      this.#surface.geometry.dispose();
      this.#surface.geometry = meshOf(field);
    }
    if (clearings) {
      this.#clearings = clearings;
      this.#own.spxMarks.value?.dispose();
      this.#own.spxMarks.value = shapeDistanceTexture(
        clearings,
        this.#pictureRect(),
        TILE_PIXELS + 2,
      );
    }
    if (image) {
      this.#setColor(image);
    }
    if (field || clearings) {
      this.#buildSheds();
    }
  }

  #setColor(image: ImageBitmap | undefined): void {
    const { spxGround } = this.#own;
    spxGround.value?.dispose();
    spxGround.value?.image.close();
    const settings = { colorSpace: SRGBColorSpace, flipY: false, anisotropy: 4, needsUpdate: true };
    spxGround.value = image ? Object.assign(new Texture(image), settings) : null;
  }

  /** A shed belongs to the tile that its middle is on. */
  #buildSheds(): void {
    const { field, square } = this;
    if (!field || !this.#sheds) {
      return;
    }
    const corner = [square.x, square.z];
    const isHere = (metres: number, axis: number) =>
      metres >= corner[axis] && metres < corner[axis] + square.side;
    const boxes = this.#clearings.flatMap(({ box }) =>
      box && isShed(box) && box.center.every(isHere) ? [box] : [],
    );
    this.#sheds.geometry.dispose();
    this.#sheds.visible = boxes.length > 0;
    if (boxes.length > 0) {
      this.#sheds.geometry = shedsOf(boxes, corner, (x, z) => field.at(x, z));
    }
  }
}
