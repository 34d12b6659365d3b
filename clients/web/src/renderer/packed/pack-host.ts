// The worker's side of a pack: a world, and the calls that a page may make on it.
import { type BinEvent, type Camera, loadCore, withBuffer, World } from '../../core/index.ts';
import { spreadToRgba } from '../../core/pixels.ts';
import type { Bin, HashedBuffer, Rect } from '../source.ts';

export type Edit = 'paint' | 'patchObjects' | 'removeInstance' | 'restoreInstance';

export class PackHost {
  #opened: World | undefined;
  /** The bins in view, by slot. */
  readonly #bins = new Map<number, BinEvent>();
  /** Why the latest camera could not be served. */
  #refusal: string | undefined;

  get #world(): World {
    if (!this.#opened) {
      throw new Error('No pack is open.');
    }
    return this.#opened;
  }

  /** Gives the scene's document and the wind's. */
  async open(
    module: WebAssembly.Module,
    pack: ArrayBuffer,
    cacheBytes?: number,
  ): Promise<object[]> {
    await loadCore(module);
    this.#opened = new World(new Uint8Array(pack), { cacheBytes });
    const events = [this.#world.poll(), this.#world.poll()];
    return events.flatMap((event) => (event && 'document' in event ? [event.document] : []));
  }

  /** Grows all that the camera sees. Gives its bins, or why it is refused. */
  look(camera: Camera): BinEvent[] | string {
    this.#world.setCamera(camera);
    do {
      this.#takeEvents();
    } while (this.#world.info().is_growing);
    return this.#refusal ?? [...this.#bins.values()];
  }

  buffers(bins: readonly Bin[]): HashedBuffer[] {
    return bins.map(({ x, z, set, lod }) => {
      const bytes = this.#world.bin(x, z, set, lod);
      return { bytes, hash: withBuffer(bytes, 0, ({ info }) => info.hash) };
    });
  }

  read(path: string): ArrayBuffer {
    return this.#world.read(path).buffer;
  }

  terrain(rect: Rect, side: number): Float32Array {
    return this.#world.heights(rect, side, side);
  }

  ground([x0, z0, x1]: Rect, side: number): ImageData {
    const [rgb, image] = [
      this.#world.groundColors(x0, z0, x1 - x0, side),
      new ImageData(side, side),
    ];
    spreadToRgba(rgb, image.data.fill(255));
    return image;
  }

  clearings(rect: Rect): object[] {
    return this.#world.clearings(rect);
  }

  edit(kind: Edit, argument: object | string): Rect | undefined {
    return this.#world[kind](argument as object & string);
  }

  #takeEvents(): void {
    for (let event = this.#world.poll(); event; event = this.#world.poll()) {
      if (event.type === 'load') {
        this.#bins.set(event.slot, Object.assign(event, { bytes: undefined }));
      } else if (event.type === 'drop') {
        this.#bins.delete(event.slot);
      } else {
        this.#refusal = event.type === 'view_refused' ? event.message : undefined;
      }
    }
  }
}
