// A scene on a running server, through the public protocol alone.
import {
  catchNetworkError,
  type RequestOptions,
  type SceneApi,
  SceneStream,
  type Schemas,
} from '../api/index.ts';
import { splitBundle, withBuffer } from '../core/index.ts';
import { whenCoreLoaded } from './core.ts';
import type {
  Bin,
  Clearing,
  Follower,
  HashedBuffer,
  Manifest,
  Rect,
  SceneDocument,
  Source,
  VisibleRequest,
} from './source.ts';

/** The largest coordinate that the server accepts, in metres. */
const WORLD_EDGE = 131072;
const OBJECTS_A_PAGE = 10000;

const inWorld = (rect: Rect) => rect.map((m) => Math.min(Math.max(m, -WORLD_EDGE), WORLD_EDGE));

export class LiveSource implements Source {
  bytesFetched = 0;

  readonly #scene: SceneApi;
  readonly #room: string | undefined;
  readonly #streams = new Set<SceneStream>();

  /** With a `room`, the wind is that room's. */
  constructor(scene: SceneApi, { room }: { room?: string } = {}) {
    this.#scene = scene;
    this.#room = room;
  }

  /** Connects afresh now, as after a change of token. */
  reconnect(): void {
    this.#streams.forEach((stream) => stream.reconnect());
  }

  follow(follower: Follower, signal: AbortSignal): void {
    const stream = new SceneStream(this.#scene, {
      topics: ['wind', 'changes', 'models'],
      room: this.#room,
      onMessage: (message) => follower.onMessage(message),
      onOpen: () => follower.onConnection('open'),
      onLost: (error) => follower.onConnection(error.status === 404 ? 'missing' : 'lost', error),
    });
    this.#streams.add(stream);
    signal.addEventListener('abort', () => {
      stream.close();
      this.#streams.delete(stream);
    });
  }

  scene(signal: AbortSignal): Promise<SceneDocument> {
    return this.#json('get', '', { signal });
  }

  visible(body: VisibleRequest, signal: AbortSignal): Promise<Manifest> {
    return this.#json('post', '/visible', { body, signal });
  }

  /** A bundle has each bin as it is now, so none is ever `stale_bin`. */
  async buffers(bins: readonly Bin[], signal: AbortSignal): Promise<HashedBuffer[]> {
    const body = { bins: bins.map(({ x, z, set, lod }) => ({ x, z, set, lod })) };
    const [bundle] = await Promise.all([
      this.#bytes('post', '/buffers', { body, signal }),
      whenCoreLoaded(),
    ]);
    return splitBundle(new Uint8Array(bundle)).map((bytes) => {
      return { bytes, hash: withBuffer(bytes, 0, ({ info }) => info.hash) };
    });
  }

  model(key: string, variant: number, signal: AbortSignal, level = 0): Promise<ArrayBuffer> {
    const query = level > 0 ? { lod: level } : {};
    return this.#bytes('get', `/species/${key}/${variant}.glb`, { query, signal });
  }

  async terrain(rect: Rect, side: number, signal: AbortSignal): Promise<Float32Array> {
    const query = { rect: inWorld(rect), format: 'r32', width: side, height: side };
    return new Float32Array(await this.#bytes('get', '/terrain', { query, signal }));
  }

  async ground(rect: Rect, side: number, signal: AbortSignal): Promise<Blob> {
    const query = { rect: inWorld(rect), view: 'ground', width: side, legend: false };
    return new Blob([await this.#bytes('get', '/preview.png', { query, signal })]);
  }

  async clearings(rect: Rect, signal: AbortSignal): Promise<Clearing[]> {
    const query = { rect: inWorld(rect), limit: OBJECTS_A_PAGE };
    let page = await this.#json<Schemas['ObjectPage']>('get', '/objects', { query, signal });
    const pages: object[][] = [page.objects];
    while (page.next) {
      page = await this.#json('get', page.next, { signal });
      pages.push(page.objects);
    }
    return pages.flat().filter((object): object is Clearing => !('species' in object));
  }

  async time(signal: AbortSignal): Promise<number> {
    return (await this.#json<{ time: number }>('get', '/time', { signal })).time;
  }

  async #read(response: Response): Promise<ArrayBuffer> {
    const bytes = await catchNetworkError(response.arrayBuffer());
    this.bytesFetched += bytes.byteLength;
    return bytes;
  }

  async #bytes(method: 'get' | 'post', route: string, options: RequestOptions) {
    return this.#read(await this.#scene.send(method, route, options));
  }

  async #json<T>(method: 'get' | 'post', route: string, options: RequestOptions): Promise<T> {
    return JSON.parse(new TextDecoder().decode(await this.#bytes(method, route, options))) as T;
  }
}
