// localStorage and sessionStorage. Either may be full or forbidden; the page then works without.
// Keys hold the page's path, since one origin may have several servers behind prefixes.

const PREFIX = `spinifex:${location.pathname}:`;

class BrowserStorage {
  constructor(private readonly name: 'localStorage' | 'sessionStorage') {}

  #use<T>(work: (storage: Storage) => T): T | undefined {
    try {
      return work(window[this.name]);
    } catch {
      return undefined;
    }
  }

  get(key: string): string | undefined {
    return this.#use((storage) => storage.getItem(PREFIX + key)) ?? undefined;
  }

  /** An undefined text removes the key. Returns false if storage failed. */
  set(key: string, text: string | undefined): boolean {
    const write = (storage: Storage) => {
      if (text === undefined) storage.removeItem(PREFIX + key);
      else storage.setItem(PREFIX + key, text);
      return true;
    };
    return this.#use(write) ?? false;
  }

  /** The keys with this prefix, sorted. */
  keys(start: string): string[] {
    const all = this.#use((storage) => Object.keys(storage)) ?? [];
    const ours = all.filter((key) => key.startsWith(PREFIX + start));
    return ours.map((key) => key.slice(PREFIX.length)).sort();
  }
}

export const localStore = new BrowserStorage('localStorage');
export const sessionStore = new BrowserStorage('sessionStorage');

/** Random hex digits. crypto.randomUUID is missing from pages served by plain HTTP. */
export function randomId(byteCount = 12): string {
  const bytes = crypto.getRandomValues(new Uint8Array(byteCount));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, '0')).join('');
}
