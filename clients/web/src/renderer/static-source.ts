// What bakes and packs share: files from any web server, and a wind that plays on the page's clock.
import { ApiError } from '../api/index.ts';
import { BackgroundTask, isFinal } from './background-task.ts';
import type { Follower, Message, SceneDocument, WindDocument } from './source.ts';

/** An error for a file that exists but is invalid, so that it is not fetched again. */
export function unreadable(detail: string): ApiError {
  return new ApiError({ status: 422, code: 'invalid_value', detail });
}

/** `whole` is what the file is part of, for an error to name. */
export async function fetchFile(
  url: URL,
  whole: string,
  options: RequestInit,
): Promise<ArrayBuffer> {
  const onBreak = (): never => {
    options.signal?.throwIfAborted();
    const mend = 'Check that its server is running, and allows this origin.';
    throw new ApiError({ detail: `${url.href} cannot be reached. ${mend}` });
  };
  const response = await fetch(url, options).catch(onBreak);
  const { ok, status } = response;
  if (!ok) {
    const detail = `${url.href} gave ${status}. Check that ${whole} is served there.`;
    throw new ApiError({ status, detail, ...(status === 404 && { code: 'not_found' }) });
  }
  return response.arrayBuffer().catch(onBreak);
}

export interface Level {
  scene: SceneDocument;
  wind: WindDocument;
}

export abstract class StaticSource<Opened extends Level> {
  readonly #startMs = performance.now();
  readonly #openings = new Map<Follower, BackgroundTask>();

  /** Gives the same object for as long as the level is the same. */
  protected abstract open(signal: AbortSignal): Promise<Opened>;

  /** Frees what `open` made, once nobody follows it. */
  protected abstract close(): void;

  follow(follower: Follower, signal: AbortSignal): void {
    let announced: Opened | undefined;
    let isOpen = false;
    const onError = (cause: unknown) => {
      const error = cause instanceof Error ? cause : new Error(String(cause));
      isOpen = false;
      follower.onConnection(isFinal(error) && !announced ? 'missing' : 'lost', error);
    };
    const announce = async () => {
      const level = await this.open(signal);
      signal.throwIfAborted();
      if (level !== announced || !isOpen) {
        [announced, isOpen] = [level, true];
        const { scene, wind } = level;
        const clock = { server: 0, local: wind.valid_from, rate: 1 };
        follower.onConnection('open');
        follower.onMessage({ type: 'resync', uid: scene.uid, revision: scene.revision });
        follower.onMessage({ type: 'wind', ...wind, clock });
      }
    };
    const opening = new BackgroundTask({ signal, onError, onProgress: () => undefined }, announce);
    this.#openings.set(follower, opening);
    signal.addEventListener('abort', () => {
      this.#openings.delete(follower);
      if (this.#openings.size === 0) {
        this.close();
      }
    });
    opening.request();
  }

  /** Seconds since it was made. The wind's clock starts then, from `valid_from`. */
  time(): Promise<number> {
    return Promise.resolve((performance.now() - this.#startMs) / 1000);
  }

  /** One for each follower. Requesting it opens the level again. */
  protected get openings(): BackgroundTask[] {
    return [...this.#openings.values()];
  }

  protected announce(message: Message): void {
    [...this.#openings.keys()].forEach((follower) => follower.onMessage(message));
  }
}
