// A pack, grown and edited here. Each call does its own growing, so a page does well to keep its
// world in a worker.
import { type BinSet, SETS } from './buffer.ts';
import { COLLIDER, COVER, HIT, INSTANCE, SHAPE, WORLD_DEF, WORLD_INFO } from './layouts.ts';
import {
  bytesAt,
  check,
  core,
  floatsAt,
  floatsFrom,
  Handle,
  memory,
  type Scratch,
  textAt,
  withCallback,
  withScratch,
  wordAt,
  wordFrom,
} from './module.ts';
import type { State } from './state.ts';
import type { ValuesOf } from './struct.ts';
import { bitsOf, type Camera, eventFrom, makeCamera, type ViewEvent } from './view.ts';

/** The least x and z, and then the greatest, in metres. */
export type Rect = readonly [number, number, number, number];

export type WorldInfo = ValuesOf<typeof WORLD_INFO>;
export type WorldInstance = ValuesOf<typeof INSTANCE>;
export type Hit = ValuesOf<typeof HIT>;
export type Cover = ValuesOf<typeof COVER>;
export type Shape = ValuesOf<typeof SHAPE>;
export type Collider = Omit<ValuesOf<typeof COLLIDER>, 'shape' | 'points' | 'point_count'> & {
  shape: Shape;
  points: Float32Array;
};

function colliderAt(pointer: number): Collider {
  const { shape, points, point_count: count, ...rest } = COLLIDER.read(pointer);
  return { ...rest, shape: SHAPE.read(shape), points: floatsAt(points, 3 * count) };
}

/** Gathers all that a function visits. */
function visited<T>(
  read: (pointer: number) => T,
  call: (visitor: number, scratch: Scratch) => number,
): T[] {
  const items: T[] = [];
  const work = (scratch: Scratch) => check(call(core().spx_web_get_visitor(), scratch));
  withCallback(
    (pointer) => items.push(read(pointer)),
    () => withScratch(work),
  );
  return items;
}

function bytesFrom(call: (outData: number, outSize: number, scratch: Scratch) => number) {
  return withScratch((scratch) => {
    const out = scratch.room(8);
    check(call(out, out + 4, scratch));
    return bytesAt(wordAt(out), wordAt(out + 4));
  });
}

export class World extends Handle {
  /** `pack` is what `spinifex pack` wrote. The cache keeps to 128 MiB by default. */
  constructor(pack: Uint8Array, { cacheBytes = 0 } = {}) {
    const create = (out: number, scratch: Scratch) => {
      const def = { data: scratch.bytes(pack), data_size: pack.length, cache_bytes: cacheBytes };
      return core().spx_world_create(WORLD_DEF.make(scratch, def), out);
    };
    super('world', wordFrom(create));
  }

  info(): WorldInfo {
    return WORLD_INFO.from((out) => core().spx_world_get_info(this.pointer, out));
  }

  setCamera(camera: Camera): void {
    withScratch((scratch) =>
      check(core().spx_world_set_camera(this.pointer, makeCamera(scratch, camera))),
    );
  }

  /**
   * The scene and the wind come first, and then the camera's bins. Each call may grow a few blocks,
   * so it may give nothing while the info's `is_growing` says that more is to come.
   */
  poll(): ViewEvent | undefined {
    return eventFrom((out) => core().spx_world_poll(this.pointer, out));
  }

  /** Takes the body of `POST paint`. Each edit gives the rect that it changed, if any. */
  paint(body: object): Rect | undefined {
    return this.#edit('paint', JSON.stringify(body));
  }

  /** Takes the body of `PATCH objects`. */
  patchObjects(body: object): Rect | undefined {
    return this.#edit('patch_objects', JSON.stringify(body));
  }

  removeInstance(id: string): Rect | undefined {
    return this.#edit('remove_instance', id);
  }

  restoreInstance(id: string): Rect | undefined {
    return this.#edit('restore_instance', id);
  }

  /** Takes the state as it is now, or none. */
  setState(state?: State): void {
    check(core().spx_world_set_state(this.pointer, state?.pointer ?? 0));
  }

  /** A file of the pack, such as `species/vegetation/mulga/0.glb`. */
  read(path: string): Uint8Array<ArrayBuffer> {
    return bytesFrom((data, size, scratch) =>
      core().spx_world_read(this.pointer, scratch.text(path), data, size),
    );
  }

  /** One bin's buffer. */
  bin(x: number, z: number, set: BinSet, lod = 0): Uint8Array<ArrayBuffer> {
    return bytesFrom((...out) =>
      core().spx_world_get_bin(this.pointer, x, z, SETS.indexOf(set), lod, out[0], out[1]),
    );
  }

  /** As `GET explain`. */
  explain(x: number, z: number): object {
    return JSON.parse(
      textAt(wordFrom((out) => core().spx_world_explain(this.pointer, x, z, out))),
    ) as object;
  }

  /** Rows along +Z, with the outermost heights on the rect's edges. A hole is NaN. */
  heights(rect: Rect, columns: number, rows: number): Float32Array<ArrayBuffer> {
    return floatsFrom(columns * rows, (out, scratch) =>
      core().spx_world_get_heights(this.pointer, scratch.doubles(rect), columns, rows, out),
    );
  }

  /** `side` rows of `side` RGB texels, over a square whose least corner is (x, z). */
  groundColors(x: number, z: number, sideMetres: number, side: number): Uint8Array {
    return withScratch((scratch) => {
      const out = scratch.room(3 * side * side);
      check(core().spx_world_get_ground_colors(this.pointer, x, z, sideMetres, side, out));
      return bytesAt(out, 3 * side * side);
    });
  }

  /** The roads, buildings and other shapes that touch a rect, as `GET objects` gives them. */
  clearings(rect: Rect): object[] {
    const json = wordFrom((out, scratch) =>
      core().spx_world_list_clearings(this.pointer, scratch.doubles(rect), out),
    );
    return JSON.parse(textAt(json)) as object[];
  }

  instances(rect: Rect, sets: readonly ('plants' | 'grass')[] = []): WorldInstance[] {
    return visited(
      (pointer) => INSTANCE.read(pointer),
      (visitor, scratch) =>
        core().spx_world_visit_instances(
          this.pointer,
          scratch.doubles(rect),
          bitsOf(sets),
          visitor,
          0,
        ),
    );
  }

  /** Those of the instances that are rooted in a bin. */
  colliders(x: number, z: number): Collider[] {
    return visited(colliderAt, (visitor) =>
      core().spx_world_visit_colliders(this.pointer, x, z, visitor, 0),
    );
  }

  /** The colliders that touch a shape. */
  overlaps(shape: Partial<Shape>): Collider[] {
    return visited(colliderAt, (visitor, scratch) =>
      core().spx_world_visit_overlaps(this.pointer, SHAPE.make(scratch, shape), visitor, 0),
    );
  }

  /** Takes six numbers a ray: from, and then to. `meets` has the header's SPX_RAY_ bits. */
  castRays(rays: ArrayLike<number>, meets = 0): Hit[] {
    return withScratch((scratch) => {
      const length = Math.floor(rays.length / 6);
      const out = HIT.make(scratch, {}, length);
      check(core().spx_world_cast_rays(this.pointer, scratch.doubles(rays), length, meets, out));
      return Array.from({ length }, (_, index) => HIT.read(out, index));
    });
  }

  /** Takes four numbers a person: the feet's x, y and z, and the height. A y of NaN is the ground. */
  cover(points: ArrayLike<number>): Cover[] {
    return withScratch((scratch) => {
      const length = Math.floor(points.length / 4);
      const out = COVER.make(scratch, {}, length);
      check(core().spx_world_get_cover(this.pointer, scratch.doubles(points), length, out));
      return Array.from({ length }, (_, index) => COVER.read(out, index));
    });
  }

  #edit(kind: string, text: string): Rect | undefined {
    return withScratch((scratch) => {
      const out = scratch.room(32);
      check(core()[`spx_world_${kind}`](this.pointer, scratch.text(text), out));
      const [x0, z0, x1, z1] = new Float64Array(memory(), out, 4);
      return x0 < x1 ? [x0, z0, x1, z1] : undefined;
    });
  }
}
