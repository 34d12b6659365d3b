// A scene from a pack: one static file, which a worker grows with the server's own code.
import { cameraOf, manifestOf, tooLarge, whenCoreLoaded } from '../core.ts';
import type {
  Bin,
  Change,
  Clearing,
  HashedBuffer,
  Manifest,
  Rect,
  SceneDocument,
  Source,
  VisibleRequest,
  WindDocument,
} from '../source.ts';
import { fetchFile, type Level, StaticSource } from '../static-source.ts';
import type { Edit } from './pack-host.ts';
import { PackWorker } from './pack-worker.ts';

export interface PackOptions {
  /** For bins that it has grown, besides those in view; 128 MiB by default. */
  cacheBytes?: number;
}

interface OpenPack extends Level {
  worker: PackWorker;
}

export class PackSource extends StaticSource<OpenPack> implements Source {
  bytesFetched = 0;

  readonly #pack: URL | ArrayBuffer;
  readonly #options: PackOptions;
  #opening: Promise<OpenPack> | undefined;

  /** Takes the pack's bytes, or its URL, which may be relative to the page. */
  constructor(pack: string | URL | ArrayBuffer, options: PackOptions = {}) {
    super();
    this.#pack = pack instanceof ArrayBuffer ? pack : new URL(pack, globalThis.location?.href);
    this.#options = options;
  }

  /** Takes the body of `POST paint`. Each edit gives the rect that it changed, if any. */
  paint(body: object): Promise<Rect | undefined> {
    return this.#edit('paint', body, 'paint');
  }

  /** Takes the body of `PATCH objects`. */
  patchObjects(body: object): Promise<Rect | undefined> {
    return this.#edit('patchObjects', body, 'object');
  }

  removeInstance(id: string): Promise<Rect | undefined> {
    return this.#edit('removeInstance', id, 'object');
  }

  restoreInstance(id: string): Promise<Rect | undefined> {
    return this.#edit('restoreInstance', id, 'object');
  }

  async scene(): Promise<SceneDocument> {
    return (await this.open()).scene;
  }

  /** Its bins are in no order, and have no URL. */
  async visible(request: VisibleRequest): Promise<Manifest> {
    const [camera, pack] = [cameraOf(request), await this.open()];
    const bins = camera ? await pack.worker.call('look', camera) : [];
    if (typeof bins === 'string') {
      throw tooLarge(bins);
    }
    return manifestOf(pack.scene, request, bins, () => '');
  }

  async buffers(bins: readonly Bin[]): Promise<HashedBuffer[]> {
    return (await this.open()).worker.call('buffers', bins);
  }

  async model(key: string, variant: number, _signal: AbortSignal, level = 0): Promise<ArrayBuffer> {
    return (await this.open()).worker.call('read', `species/${key}/${variant}.glb?lod=${level}`);
  }

  async terrain(rect: Rect, side: number): Promise<Float32Array> {
    return (await this.open()).worker.call('terrain', rect, side);
  }

  async ground(rect: Rect, side: number): Promise<ImageData> {
    return (await this.open()).worker.call('ground', rect, side);
  }

  async clearings(rect: Rect): Promise<Clearing[]> {
    return (await (await this.open()).worker.call('clearings', rect)) as Clearing[];
  }

  protected open(): Promise<OpenPack> {
    this.#opening ??= this.#start().catch((error: unknown) => {
      this.#opening = undefined;
      throw error;
    });
    return this.#opening;
  }

  protected close(): void {
    this.#opening?.then(
      ({ worker }) => worker.stop(),
      () => undefined,
    );
    this.#opening = undefined;
  }

  async #read(): Promise<ArrayBuffer> {
    if (this.#pack instanceof ArrayBuffer) {
      return this.#pack;
    }
    const bytes = await fetchFile(this.#pack, 'the pack', {});
    this.bytesFetched += bytes.byteLength;
    return bytes;
  }

  async #start(): Promise<OpenPack> {
    const [module, bytes] = await Promise.all([whenCoreLoaded(), this.#read()]);
    const worker = new PackWorker();
    try {
      const [scene, wind] = await worker.call('open', module, bytes, this.#options.cacheBytes);
      const identity = { uid: 'pack', name: 'pack', revision: 1 };
      return {
        worker,
        scene: { ...(scene as SceneDocument), ...identity },
        wind: wind as WindDocument,
      };
    } catch (error) {
      worker.stop();
      throw error;
    }
  }

  async #edit(
    edit: Edit,
    argument: object | string,
    kind: Change['kind'],
  ): Promise<Rect | undefined> {
    const pack = await this.open();
    const dirty = await pack.worker.call('edit', edit, argument);
    if (dirty) {
      const { uid, revision } = (pack.scene = { ...pack.scene, revision: pack.scene.revision + 1 });
      const time = await this.time();
      this.announce({ type: 'change', uid, revision, kind, author: null, time, dirty: [...dirty] });
    }
    return dirty;
  }
}
