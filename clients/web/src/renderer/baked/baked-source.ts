// A scene from the static files of a bake, with no daemon.
import { Bake, type BinEvent, BinView, type Camera, CoreError } from '../../core/index.ts';
import { cameraOf, manifestOf, tooLarge, whenCoreLoaded } from '../core.ts';
import type {
  Bin,
  Clearing,
  HashedBuffer,
  Manifest,
  Rect,
  SceneDocument,
  Source,
  VisibleRequest,
  WindDocument,
} from '../source.ts';
import { type Level, StaticSource, unreadable } from '../static-source.ts';
import { BakedGround } from './baked-ground.ts';
import { BakeFolder, mapLimited, MOST_LISTS } from './folder.ts';
import type { Index } from './format.ts';

/** The most bins in one manifest, as on a server. */
const MOST_BINS = 16384;

interface OpenBake extends Level {
  index: Index;
  bake: Bake;
  ground: BakedGround;
}

function checkLimit(count: number, most: number, things: string): void {
  if (count > most) {
    throw tooLarge(`The view takes in ${count} ${things}, and ${most} is the most. Look less far.`);
  }
}

/** The core's refusals, as a server's would be. */
function refusalOf(error: unknown): unknown {
  const kinds: Record<string, typeof tooLarge | undefined> = {
    argument: tooLarge,
    data: unreadable,
  };
  return (error instanceof CoreError && kinds[error.code]?.(error.message)) || error;
}

/** The bins from near to far; or else the paths of the files that it takes to choose them. */
function choose(bake: Bake, camera: Camera, files: Map<string, Uint8Array>) {
  const [view, bins, lacking] = [new BinView(), [] as BinEvent[], new Set<string>()];
  try {
    bake.cull(camera, view, (path) => files.get(path) ?? void lacking.add(path));
    for (let event = view.poll(); event?.type === 'load'; event = view.poll()) {
      bins.push(event);
    }
  } catch (error) {
    if (!(error instanceof CoreError && error.code === 'system')) {
      throw refusalOf(error);
    }
  } finally {
    view.destroy();
  }
  return { bins, lacking: [...lacking] };
}

export class BakedSource extends StaticSource<OpenBake> implements Source {
  readonly #folder: BakeFolder;
  #latest: OpenBake | undefined;

  /**
   * The URL is that of the bake's folder or of its `bake.json`, and may be relative to the page.
   */
  constructor(url: string | URL) {
    super();
    this.#folder = new BakeFolder(url, () => this.#onGone());
  }

  get bytesFetched(): number {
    return this.#folder.bytesFetched;
  }

  /** Reads the index again, and shows a newer bake. It does so by itself if a file has gone. */
  reload(): void {
    this.openings.forEach((opening) => opening.request());
  }

  async scene(signal: AbortSignal): Promise<SceneDocument> {
    return (await this.#bake(signal)).scene;
  }

  /** A bin's `hash` and `url` are those of the file from which its level is drawn. */
  async visible(request: VisibleRequest, signal: AbortSignal): Promise<Manifest> {
    const [camera, files] = [cameraOf(request), new Map<string, Uint8Array>()];
    for (;;) {
      signal.throwIfAborted();
      const { bake, scene } = this.#latest ?? (await this.open(signal));
      const { bins, lacking } = camera ? choose(bake, camera, files) : { bins: [], lacking: [] };
      if (lacking.length === 0) {
        checkLimit(bins.length, MOST_BINS, 'bins');
        return manifestOf(scene, request, bins, (hash) => this.#folder.urlOf(hash, '.bin').href);
      }
      checkLimit(lacking.length, MOST_LISTS, 'lists of bins');
      await mapLimited(lacking, async (path) =>
        files.set(path, await this.#folder.list(path, signal)),
      );
    }
  }

  /** A bake has files for only some levels, so a buffer may be finer than was asked. */
  buffers(bins: readonly Bin[], signal: AbortSignal): Promise<HashedBuffer[]> {
    return mapLimited(bins, async ({ hash }) => {
      return { hash, bytes: new Uint8Array(await this.#folder.bytes(hash, '.bin', signal)) };
    });
  }

  async model(key: string, variant: number, signal: AbortSignal, level = 0): Promise<ArrayBuffer> {
    const look = (await this.scene(signal)).species[key]?.looks[variant];
    const hash = level > 0 ? look?.levels.at(level)?.hash : look?.hash;
    if (!hash) {
      throw unreadable(`The bake has no level ${level} of variant ${variant} of ${key}.`);
    }
    return this.#folder.bytes(hash, '.glb', signal);
  }

  async terrain(rect: Rect, side: number, signal: AbortSignal): Promise<Float32Array> {
    return (await this.#bake(signal)).ground.terrain(rect, side, signal);
  }

  async ground(rect: Rect, side: number, signal: AbortSignal): Promise<ImageData> {
    return (await this.#bake(signal)).ground.ground(rect, side, signal);
  }

  async clearings(rect: Rect, signal: AbortSignal): Promise<Clearing[]> {
    return (await this.#bake(signal)).ground.clearings(rect, signal);
  }

  protected async open(signal: AbortSignal): Promise<OpenBake> {
    const [index] = await Promise.all([this.#folder.index(signal), whenCoreLoaded()]);
    const text = JSON.stringify(index);
    if (this.#latest && text === JSON.stringify(this.#latest.index)) {
      return this.#latest;
    }
    const [scene, wind] = await Promise.all([
      this.#folder.json<SceneDocument>(index.scene, signal),
      this.#folder.json<WindDocument>(index.wind, signal),
    ]);
    try {
      const bake = new Bake(new TextEncoder().encode(text));
      this.close();
      this.#latest = { index, scene, wind, bake, ground: new BakedGround(this.#folder, index) };
      return this.#latest;
    } catch (error) {
      throw refusalOf(error);
    }
  }

  protected close(): void {
    this.#latest?.bake.destroy();
    this.#latest = undefined;
  }

  /** Reloads after a missing file, unless the index is being read, when that would loop. */
  #onGone(): void {
    this.openings.filter(({ isIdle }) => isIdle).forEach((opening) => opening.request());
  }

  async #bake(signal: AbortSignal): Promise<OpenBake> {
    return this.#latest ?? this.open(signal);
  }
}
