// The page's side of a pack's worker. Its script is part of this bundle, so it has no URL to get
// wrong.
import { unreadable } from '../static-source.ts';
import type { PackHost } from './pack-host.ts';
import code from './worker.ts?worker';

export interface Call {
  id: number;
  method: keyof PackHost;
  values: unknown[];
}

export interface Answer {
  id: number;
  result?: unknown;
  failure?: { isFinal: boolean; message: string };
}

export class PackWorker {
  readonly #url = URL.createObjectURL(new Blob([code], { type: 'text/javascript' }));
  readonly #worker = new Worker(this.#url, { name: 'spinifex' });
  readonly #waiting = new Map<number, (answer: Answer) => void>();
  #lastId = 0;
  /** Once it has stopped, what every call gets. */
  #failure: Answer['failure'];

  constructor() {
    this.#worker.onmessage = ({ data }: MessageEvent<Answer>) => this.#settle(data);
    this.#worker.onerror = () =>
      this.stop(
        "The pack's worker cannot run. A Content-Security-Policy must allow worker-src blob:.",
      );
  }

  async call<Method extends keyof PackHost>(
    method: Method,
    ...values: Parameters<PackHost[Method]>
  ): Promise<Awaited<ReturnType<PackHost[Method]>>> {
    const id = ++this.#lastId;
    const { result, failure } = await new Promise<Answer>((resolve) => {
      if (this.#failure) {
        return resolve({ id, failure: this.#failure });
      }
      this.#worker.postMessage({ id, method, values } satisfies Call);
      this.#waiting.set(id, resolve);
    });
    if (failure) {
      throw failure.isFinal ? unreadable(failure.message) : new Error(failure.message);
    }
    return result as Awaited<ReturnType<PackHost[Method]>>;
  }

  stop(message = 'The pack is closed.'): void {
    this.#worker.terminate();
    URL.revokeObjectURL(this.#url);
    this.#failure ??= { isFinal: true, message };
    [...this.#waiting.keys()].forEach((id) => this.#settle({ id, failure: this.#failure }));
  }

  #settle(answer: Answer): void {
    this.#waiting.get(answer.id)?.(answer);
    this.#waiting.delete(answer.id);
  }
}
