// A scene's stream, which connects again for as long as it is open and resumes where it stopped.
// It reads the events through fetch, since EventSource can neither send a token in a header nor
// tell why it failed.
//
// It lets go of its connection while the page is hidden. A browser allows only six to a host, for
// all its tabs together, so otherwise a sixth tab would stall them all.
import { ApiError, linesOf, type SceneApi } from './client.ts';
import type { Schemas } from './types.ts';

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 3000;
/** The server sends a heartbeat every 10 s. */
const SILENCE_MS = 35_000;

export interface StreamOptions {
  /** By default `wind` and `changes`. */
  topics?: string[];
  /** The room whose wind to follow, in place of the scene's. */
  room?: string;
  onMessage(message: Schemas['StreamMessage']): void;
  /** Called each time that it connects. */
  onOpen?(): void;
  /**
   * Called each time that the connection fails or ends. It then connects again, whatever the cause.
   */
  onLost?(error: ApiError): void;
}

export class SceneStream {
  readonly #scene: SceneApi;
  readonly #options: StreamOptions;
  #attempt = new AbortController();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #retryMs = FIRST_RETRY_MS;
  #lastId: string | undefined;

  constructor(scene: SceneApi, options: StreamOptions) {
    this.#scene = scene;
    this.#options = options;
    globalThis.document?.addEventListener('visibilitychange', this.#onVisibility);
    this.reconnect();
  }

  /** Connects afresh now, as after a change of token. */
  reconnect(): void {
    this.#stop();
    const { signal } = (this.#attempt = new AbortController());
    this.#listen(signal).then(
      () => signal.aborted || this.#lose(new ApiError({ detail: 'The server ended the stream.' })),
      (error: unknown) => signal.aborted || this.#lose(error as ApiError),
    );
  }

  close(): void {
    globalThis.document?.removeEventListener('visibilitychange', this.#onVisibility);
    this.#stop();
  }

  readonly #onVisibility = () => (document.hidden ? this.#stop() : this.reconnect());

  #stop(): void {
    this.#attempt.abort();
    clearTimeout(this.#timer);
  }

  #lose(error: ApiError): void {
    this.#stop();
    this.#timer = setTimeout(() => this.reconnect(), this.#retryMs * (0.5 + Math.random() / 2));
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
    this.#options.onLost?.(error);
  }

  #restartSilenceTimer(): void {
    clearTimeout(this.#timer);
    const lose = () => this.#lose(new ApiError({ detail: 'The server has gone silent.' }));
    this.#timer = setTimeout(lose, SILENCE_MS);
  }

  async #listen(signal: AbortSignal): Promise<void> {
    const topics = (this.#options.topics ?? ['wind', 'changes']).join();
    const query = { topics, room: this.#options.room, after: this.#lastId };
    this.#restartSilenceTimer();
    const response = await this.#scene.send('get', '/stream', { query, signal });
    this.#retryMs = FIRST_RETRY_MS;
    this.#options.onOpen?.();
    let event = { id: this.#lastId, data: '' };
    for await (const line of linesOf(response)) {
      if (signal.aborted) return;
      if (line.startsWith('id:')) event.id = line.slice(3).trim();
      if (line.startsWith('data:')) event.data += line.slice(5);
      if (line.trim() === '' && event.data) {
        this.#lastId = event.id;
        this.#restartSilenceTimer();
        this.#deliver(event.data);
        event = { id: this.#lastId, data: '' };
      }
    }
  }

  /** An exception in the listener is reported, and does not end the connection. */
  #deliver(json: string): void {
    try {
      this.#options.onMessage(JSON.parse(json) as Schemas['StreamMessage']);
    } catch (error) {
      reportError(error);
    }
  }
}
