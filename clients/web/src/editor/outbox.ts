// Edits on their way to the server.
//
// They go one at a time and in order. Each is stored in the browser, under its Idempotency-Key,
// from before it is first sent until it is answered. So none is lost or doubled when the server
// goes away, the page is reloaded, or two tabs both send what an earlier one left.
import { type Api, ApiError, type Method, reaching } from '../api/index.ts';
import { browserShelf, randomId } from './storage.ts';
import { Value } from './ui/value.ts';

const RETRY_MS = 1000;

export interface Edit {
  scene: string;
  /** Of the scene that it was meant for. */
  uid: string;
  author: string;
  method: Method;
  route: string;
  path?: Record<string, string>;
  body?: unknown;
}

interface Entry {
  key: string;
  edit: Edit;
  isStored: boolean;
  resolve(reply: unknown): void;
  reject(error: unknown): void;
}

export class Outbox {
  readonly waiting = new Value<readonly Edit[]>([]);
  /** Why the first edit cannot go just now. */
  readonly obstacle = new Value<ApiError | undefined>(undefined);
  readonly #api: Api;
  readonly #entries: Entry[] = [];
  #isDraining = false;
  #lastTimeMs = 0;
  #endWait: (() => void) | undefined;

  /** `onRefused` hears of edits from an earlier page that the server now refuses. */
  constructor(api: Api, onRefused: (error: unknown) => void) {
    this.#api = api;
    for (const key of browserShelf.keys('outbox:')) {
      const edit = JSON.parse(browserShelf.get(key) ?? 'null') as Edit | null;
      if (edit) this.#add(key, edit, true, true).catch(onRefused);
    }
  }

  /** Settles when the server has answered, however long that takes. */
  post(edit: Edit): Promise<unknown> {
    this.#lastTimeMs = Math.max(Date.now(), this.#lastTimeMs + 1);
    const key = `outbox:${this.#lastTimeMs}-${randomId()}`;
    return this.#add(key, edit, browserShelf.set(key, JSON.stringify(edit)), false);
  }

  /** Whether closing the page now would lose an edit. */
  get isAtRisk(): boolean {
    return this.#entries.some((entry) => !entry.isStored);
  }

  /** Resolves once no edit is waiting. */
  drained(): Promise<void> {
    const done = new AbortController();
    return new Promise<void>((resolve) => {
      this.waiting.watch((edits) => edits.length === 0 && resolve(), done.signal);
    }).finally(() => done.abort());
  }

  /** Tries again at once, as when the server is known to be back. */
  retry(): void {
    this.#endWait?.();
  }

  #add(key: string, edit: Edit, isStored: boolean, isLate: boolean): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.#entries.push({ key, edit, isStored, resolve, reject });
      this.waiting.set(this.#entries.map((entry) => entry.edit));
      if (!this.#isDraining) void this.#drain(isLate);
    });
  }

  async #drain(isLate: boolean): Promise<void> {
    this.#isDraining = true;
    while (this.#entries.length) {
      const [entry] = this.#entries;
      try {
        if (isLate) await this.#checkScene(entry.edit);
        entry.resolve(await this.#send(entry));
      } catch (error) {
        if (error instanceof ApiError && (error.isPassing || error.code === 'unauthorized')) {
          isLate = true;
          await this.#wait(error);
          continue;
        }
        entry.reject(error);
      }
      browserShelf.set(entry.key, undefined);
      this.#entries.shift();
      this.obstacle.set(undefined);
      this.waiting.set(this.#entries.map(({ edit }) => edit));
    }
    this.#isDraining = false;
  }

  /** While an edit waited, its scene may have given way to another of the same name. */
  async #checkScene({ scene, uid }: Edit): Promise<void> {
    if ((await this.#api.scene(scene).call('get', '')).uid !== uid) {
      const detail = `The scene '${scene}' was replaced while an edit waited, so it was not sent.`;
      throw new ApiError({ status: 409, code: 'conflict', detail });
    }
  }

  async #send({ key, edit }: Entry): Promise<unknown> {
    const response = await this.#api.scene(edit.scene).send(edit.method, edit.route, {
      path: edit.path,
      body: edit.body,
      query: { author: edit.author },
      headers: { 'Idempotency-Key': key },
    });
    return reaching(response.json());
  }

  #wait(error: ApiError): Promise<void> {
    this.obstacle.set(error);
    return new Promise((resolve) => {
      this.#endWait = resolve;
      if (error.isPassing) setTimeout(resolve, RETRY_MS);
    });
  }
}
