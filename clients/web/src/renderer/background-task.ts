// Background work that is asked for often and done one run at a time, and tried again if it fails.

/** What the renderer's parts share with it. */
export interface TaskHost {
  /** Aborts when the renderer is disposed of. */
  readonly signal: AbortSignal;
  /** Called when data has arrived, or some work has ended. */
  onProgress(): void;
  onError(error: unknown): void;
}

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 4000;

export function isFinal(error: unknown): boolean {
  const status = error instanceof Error && 'status' in error ? Number(error.status) : 0;
  return status >= 400 && status < 500;
}

/** Resolves early if the signal aborts. */
function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, ms);
    signal.addEventListener('abort', end);
  });
}

export class BackgroundTask {
  readonly #host: TaskHost;
  readonly #work: (signal: AbortSignal) => Promise<void>;
  readonly #gapMs: number;
  readonly #lifetime = new AbortController();
  #isWanted = false;
  #isRunning = false;

  /** Runs start at least `gapMs` apart. */
  constructor(host: TaskHost, work: (signal: AbortSignal) => Promise<void>, gapMs = 0) {
    this.#host = host;
    this.#work = work;
    this.#gapMs = gapMs;
    host.signal.addEventListener('abort', () => this.cancel(), { signal: this.#lifetime.signal });
  }

  get isIdle(): boolean {
    return !this.#isRunning;
  }

  /** Ensures that a run starts after this call. */
  request(): void {
    this.#isWanted = true;
    if (!this.#isRunning && !this.#host.signal.aborted) {
      this.#isRunning = true;
      void this.#loop();
    }
  }

  /** Stops the task permanently. */
  cancel(): void {
    this.#lifetime.abort();
  }

  async #loop(): Promise<void> {
    const { signal } = this.#lifetime;
    await Promise.resolve(); // so that requests made together make one run
    for (let retryMs = FIRST_RETRY_MS; this.#isWanted && !signal.aborted;) {
      this.#isWanted = false;
      let nextMs = performance.now() + this.#gapMs;
      try {
        await this.#work(signal);
        retryMs = FIRST_RETRY_MS;
      } catch (error) {
        if (signal.aborted) {
          break;
        }
        this.#host.onError(error);
        if (!isFinal(error)) {
          this.#isWanted = true;
          nextMs = performance.now() + retryMs;
          retryMs = Math.min(2 * retryMs, LAST_RETRY_MS);
        }
      }
      if (this.#isWanted && nextMs > performance.now()) {
        await pause(nextMs - performance.now(), signal);
      }
    }
    this.#isRunning = false;
    this.#host.onProgress();
  }
}
