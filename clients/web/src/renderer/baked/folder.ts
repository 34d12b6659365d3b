// A bake's folder on a web server. A file that is named by its hash never changes, so the latest
// few that were decoded are kept.
import { ApiError } from '../../api/index.ts';
import { fetchFile, unreadable } from '../static-source.ts';
import type { Index, Region, RegionEntry } from './format.ts';

const FORMAT = 'spinifex-bake';
const VERSION = 1;
/** A browser refuses requests once some thousand are waiting. */
const FETCHERS = 12;

/** The most files that list bins, near or far, that one view may need. */
export const MOST_LISTS = 5120;
const REGIONS_KEPT = 128;

const pathOf = (hash: string, ending: string) => `data/${hash.slice(0, 2)}/${hash}${ending}`;

/** `Promise.all` of a map, a few at a time. It starts no more once one has failed. */
export async function mapLimited<In, Out>(items: readonly In[], work: (item: In) => Promise<Out>) {
  const [results, queue] = [[] as Out[], [...items.entries()].reverse()];
  const worker = async () => {
    for (let next = queue.pop(); next; next = queue.pop()) {
      results[next[0]] = await work(next[1]);
    }
  };
  await Promise.all(Array.from({ length: FETCHERS }, worker)).finally(() => queue.splice(0));
  return results;
}

/** Keeps the most recently used of some results, and no failure. */
export class LruCache<T> {
  readonly #items = new Map<string, Promise<T>>();
  readonly #capacity: number;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get(key: string, make: () => Promise<T>): Promise<T> {
    const item = this.#items.get(key) ?? make();
    if (!this.#items.delete(key)) {
      item.catch(() => this.#items.delete(key));
    }
    this.#items.set(key, item);
    if (this.#items.size > this.#capacity) {
      const [oldest] = this.#items.keys();
      this.#items.delete(oldest);
    }
    return item;
  }
}

export class BakeFolder {
  bytesFetched = 0;

  readonly #index: URL;
  readonly #onGone: () => void;
  readonly #regions = new LruCache<Region>(REGIONS_KEPT);
  readonly #lists = new LruCache<Uint8Array>(MOST_LISTS);

  /** `onGone` hears that a file was not found, as happens once the scene is baked again. */
  constructor(url: string | URL, onGone: () => void) {
    this.#index = new URL(url, globalThis.location?.href);
    this.#index.pathname = this.#index.pathname.replace(/\/bake\.json$|\/?$/, '/bake.json');
    this.#onGone = onGone;
  }

  async index(signal: AbortSignal): Promise<Index> {
    const url = this.#index;
    const index = parse<Index | null>(url, await this.#fetch(url, { signal, cache: 'no-cache' }));
    if (index?.format !== FORMAT) {
      throw unreadable(`${url.href} is not the index of a bake. Make one with \`spinifex bake\`.`);
    }
    if (index.version !== VERSION) {
      throw unreadable(`${url.href} is of version ${index.version}, which needs a newer client.`);
    }
    return index;
  }

  urlOf(hash: string, ending: string): URL {
    return new URL(pathOf(hash, ending), this.#index);
  }

  bytes(hash: string, ending: string, signal?: AbortSignal): Promise<ArrayBuffer> {
    return this.#file(pathOf(hash, ending), signal);
  }

  async json<T>(hash: string, signal?: AbortSignal): Promise<T> {
    return parse(this.urlOf(hash, '.json'), await this.bytes(hash, '.json', signal));
  }

  /** A file that lists bins, by its path in the bake. */
  list(path: string, signal: AbortSignal): Promise<Uint8Array> {
    signal.throwIfAborted();
    return this.#lists.get(path, async () => new Uint8Array(await this.#file(path)));
  }

  regions(entries: readonly RegionEntry[], signal: AbortSignal): Promise<Region[]> {
    return mapLimited(entries, ({ hash }) => {
      signal.throwIfAborted();
      const [url, path] = [this.urlOf(hash, '.json'), pathOf(hash, '.json')];
      return this.#regions.get(hash, async () => parse(url, await this.list(path, signal)));
    });
  }

  async #file(path: string, signal?: AbortSignal): Promise<ArrayBuffer> {
    try {
      return await this.#fetch(new URL(path, this.#index), { signal });
    } catch (error) {
      // Some object stores answer 403 for a file that is not there.
      if (error instanceof ApiError && [403, 404].includes(error.status)) {
        this.#onGone();
      }
      throw error;
    }
  }

  async #fetch(url: URL, options: RequestInit): Promise<ArrayBuffer> {
    const bytes = await fetchFile(url, 'the whole bake', options);
    this.bytesFetched += bytes.byteLength;
    return bytes;
  }
}

function parse<T>(url: URL, bytes: ArrayBuffer | Uint8Array): T {
  try {
    return JSON.parse(new TextDecoder().decode(bytes)) as T;
  } catch {
    throw unreadable(`${url.href} is not JSON. Check that the whole bake is served there.`);
  }
}
