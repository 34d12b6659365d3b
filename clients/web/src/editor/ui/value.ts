// A value that can be watched: all the state that the page shares is made of these.

export class Value<T> {
  #value: T;
  readonly #watchers = new Set<(value: T) => void>();

  constructor(value: T) {
    this.#value = value;
  }

  get(): T {
    return this.#value;
  }

  set(value: T): void {
    if (Object.is(value, this.#value)) return;
    this.#value = value;
    [...this.#watchers].forEach((watcher) => watcher(value));
  }

  /** Calls back on each change, until the signal aborts. */
  onChange(watcher: (value: T) => void, signal?: AbortSignal): void {
    this.#watchers.add(watcher);
    signal?.addEventListener('abort', () => this.#watchers.delete(watcher));
  }

  /** Calls back now, and on each change. */
  watch(watcher: (value: T) => void, signal?: AbortSignal): void {
    this.onChange(watcher, signal);
    watcher(this.#value);
  }

  /** Sets the value only if its JSON differs, as suits a document that was fetched again. */
  setIfDifferent(value: T): void {
    if (JSON.stringify(value) !== JSON.stringify(this.#value)) this.set(value);
  }
}

/** Wraps work so that one run goes at a time, and calls made meanwhile share one more run. */
export function coalesced(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () =>
    (next ??= running.then(() => {
      next = undefined;
      const run = work();
      running = run.catch(() => undefined);
      return run;
    }));
}

/** Lets typing pause, and a click that ended it land, before anything on the page moves. */
const TRIAL_DELAY_MS = 250;

export interface Restartable {
  /** Aborts the last run, and begins another shortly. */
  start: () => void;
  stop: () => void;
}

/** Wraps work that follows the user's typing. It stops for good when `life` aborts. */
export function restartable(
  work: (signal: AbortSignal) => Promise<void>,
  life?: AbortSignal,
): Restartable {
  let latest = new AbortController();
  const stop = () => latest.abort();
  const start = () => {
    stop();
    const { signal } = (latest = new AbortController());
    setTimeout(() => signal.aborted || life?.aborted || void work(signal), TRIAL_DELAY_MS);
  };
  life?.addEventListener('abort', stop);
  return { start, stop };
}
