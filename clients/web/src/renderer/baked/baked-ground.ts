// The heights, colour and shapes of any rect of a bake, pieced together from its regions.
// Invariant: one answer reads at most 36 regions. A larger rect comes from the overview.
import { MathUtils } from 'three';

import { type Clearing, COVER_PIXEL_M, overlaps, type Rect } from '../source.ts';
import { unreadable } from '../static-source.ts';
import { decodeImage } from '../textures.ts';
import { type BakeFolder, mapLimited, LruCache } from './folder.ts';
import type { Heightmap, Index, Picture, Region } from './format.ts';

const { clamp, lerp } = MathUtils;

const MOST_REGIONS_ACROSS = 5;
const IMAGES_KEPT = 48;
/** Heights that are closer than this, in metres, are seen from too near for the overview's. */
const CLOSE_STEP = 3;

type Sampler = (x: number, z: number) => number;

const widthOf = ([x0, , x1]: Rect) => x1 - x0;

function clamped(rect: Rect, to: Rect): Rect {
  const at = (i: number) => clamp(rect[i], to[i % 2], to[2 + (i % 2)]);
  return [at(0), at(1), at(2), at(3)];
}

/** A place on a sample, but for rounding, takes nothing from a hole beside it. */
function mix(a: number, b: number, share: number): number {
  return share < 1e-6 ? a : share > 1 - 1e-6 ? b : lerp(a, b, share);
}

/** Bilinear, and level beyond the edges. */
function samplerOf({ rect, width, height }: Heightmap, heights: Float32Array): Sampler {
  return (x, z) => {
    const u = clamp((x - rect[0]) / (rect[2] - rect[0]), 0, 1) * (width - 1);
    const v = clamp((z - rect[1]) / (rect[3] - rect[1]), 0, 1) * (height - 1);
    const [i, j] = [Math.min(Math.floor(u), width - 2), Math.min(Math.floor(v), height - 2)];
    const row = (at: number) => mix(heights[at], heights[at + 1], u - i);
    return mix(row(j * width + i), row((j + 1) * width + i), v - j);
  };
}

export class BakedGround {
  readonly #folder: BakeFolder;
  readonly #index: Index;
  readonly #samplers = new LruCache<Sampler>(IMAGES_KEPT);
  readonly #pictures = new LruCache<ImageBitmap>(IMAGES_KEPT);

  constructor(folder: BakeFolder, index: Index) {
    this.#folder = folder;
    this.#index = index;
  }

  async terrain(rect: Rect, side: number, signal: AbortSignal): Promise<Float32Array> {
    const { overview, region_size: regionSize } = this.#index;
    const whole = overview.terrain;
    if (!whole) {
      return new Float32Array(side * side);
    }
    const isFiner =
      widthOf(rect) / (side - 1) < Math.max(widthOf(whole.rect) / (whole.width - 1), CLOSE_STEP);
    const regions = isFiner ? await this.#regionsIn(rect, signal) : [];
    const coarse = await this.#sampler(whole);
    const fine = new Map<string, Sampler | null>();
    await mapLimited(regions, async (region) =>
      fine.set(`${region.x} ${region.z}`, await this.#regionSampler(region, rect)),
    );
    const placeOf = (step: number, axis: 0 | 1) => {
      const metres = lerp(rect[axis], rect[axis + 2], step / (side - 1));
      const within = clamp(metres, whole.rect[axis], whole.rect[axis + 2] - 1e-6);
      return [metres, Math.floor(within / regionSize)];
    };
    return Float32Array.from({ length: side * side }, (_, i) => {
      const [[x, column], [z, row]] = [placeOf(i % side, 0), placeOf(Math.floor(i / side), 1)];
      return (fine.get(`${column} ${row}`) ?? coarse)(x, z);
    });
  }

  async ground(rect: Rect, side: number, signal: AbortSignal): Promise<ImageData> {
    const { ground, cover, beyond } = this.#index.overview;
    const scale = side / widthOf(rect);
    const whole = cover && widthOf(rect) >= COVER_PIXEL_M * side ? cover : ground;
    const isFiner =
      whole === ground && scale > (await this.#picture(whole)).width / widthOf(whole.rect);
    const regions =
      isFiner && overlaps(rect, whole.rect) ? await this.#regionsIn(rect, signal) : [];
    const layers = [{ ...beyond, rect }, whole, ...regions.flatMap(({ ground }) => ground ?? [])];
    const images = await mapLimited(layers, (layer) => this.#picture(layer));
    const context = new OffscreenCanvas(side, side).getContext('2d', { willReadFrequently: true });
    if (!context) {
      throw new Error('The browser gave no canvas on which to piece the ground together.');
    }
    context.imageSmoothingQuality = 'medium';
    layers.forEach(({ rect: [x0, z0, x1, z1] }, i) => {
      const [left, top] = [(x0 - rect[0]) * scale, (z0 - rect[1]) * scale];
      context.drawImage(images[i], left, top, (x1 - x0) * scale, (z1 - z0) * scale);
    });
    return context.getImageData(0, 0, side, side);
  }

  /** The clearings of all the regions that the rect touches, each once. */
  async clearings(rect: Rect, signal: AbortSignal): Promise<Clearing[]> {
    const all = (await this.#regionsIn(rect, signal)).flatMap(({ clearings }) => clearings);
    return [...new Map(all.map((clearing) => [clearing.id, clearing])).values()];
  }

  /** The regions in the rect, or nearest to it. None if it spans too many. */
  #regionsIn(rect: Rect, signal: AbortSignal): Promise<Region[]> {
    const { regions, region_size: size, overview } = this.#index;
    const [x0, z0, x1, z1] = clamped(rect, overview.ground.rect).map((metres) => metres / size);
    const isFew = Math.max(x1 - x0, z1 - z0) < MOST_REGIONS_ACROSS;
    const near = regions.filter(({ x, z }) => x <= x1 && x0 <= x + 1 && z <= z1 && z0 <= z + 1);
    return this.#folder.regions(isFew ? near : [], signal);
  }

  /** For places within the rect. */
  async #regionSampler(region: Region, within: Rect): Promise<Sampler | null> {
    if (!region.terrain) {
      return null;
    }
    const patches = (region.terrain_patches ?? []).filter(({ rect }) => overlaps(rect, within));
    const maps = [region.terrain, ...patches];
    const samplers = await mapLimited(maps, (map) => this.#sampler(map));
    return (x, z) => {
      const place = [x, z, x, z];
      return samplers[1 + patches.findIndex(({ rect }) => overlaps(rect, place))](x, z);
    };
  }

  /** A cached sampler of a heightmap. Maps in different places may share a file. */
  #sampler(map: Heightmap): Promise<Sampler> {
    return this.#samplers.get(`${map.hash} ${map.rect.join()}`, async () => {
      const bytes = await this.#folder.bytes(map.hash, '.r32');
      if (bytes.byteLength !== 4 * map.width * map.height) {
        const { href } = this.#folder.urlOf(map.hash, '.r32');
        throw unreadable(`${href} is of the wrong size. Copy the bake again.`);
      }
      return samplerOf(map, new Float32Array(bytes));
    });
  }

  #picture({ hash }: Picture): Promise<ImageBitmap> {
    return this.#pictures.get(hash, async () =>
      decodeImage(new Blob([await this.#folder.bytes(hash, '.png')])),
    );
  }
}
