// Edits on their way to the server.
//
// They go one at a time and in order. Each is stored in the browser, under its Idempotency-Key,
// from before it is first sent until it is answered. So none is lost or doubled when the server
// goes away, the page is reloaded, or two tabs both send what an earlier one left.
import {
  type Api,
  ApiError,
  type Method,
  type Query,
  catchNetworkError,
  type Schemas,
} from '../api/index.ts';
import { type Change, rebasedBody } from './rebase.ts';
import { localStore, randomId } from './storage.ts';
import { Value } from './ui/value.ts';

const RETRY_MS = 1000;
/** After this many rebases an edit is sent with no `if_revision`, so a painter cannot starve it. */
const MOST_REBASES = 3;
/** An edit that is refused for one of these waits for another token. */
const WANT_OF_TOKEN = ['unauthorized', 'forbidden_role'];

export interface Edit {
  scene: string;
  /** The uid of the scene that it was meant for. */
  uid: string;
  author: string;
  method: Method;
  route: string;
  path?: Record<string, string>;
  query?: Query;
  body?: unknown;
  headers?: Record<string, string>;
  /** An id shared by edits that are undone as one. An undo or redo has the id of its target. */
  step?: string;
  /** The change from which the body is computed, just before it is sent. */
  change?: Change;
  /** The revision that the body was made for. */
  ifRevision?: number;
}

/** Empty for an undo or a redo that was not sent, since its step had changed nothing. */
export type Reply = Partial<Schemas['Edited']>;

function isUndoOrRedo({ route }: Edit): boolean {
  return route === '/undo' || route === '/redo';
}

interface Entry {
  key: string;
  edit: Edit;
  isStored: boolean;
  rebases: number;
  resolve(reply: Reply): void;
  reject(error: unknown): void;
}

export class Outbox {
  readonly waiting = new Value<readonly Edit[]>([]);
  /** Why the first waiting edit cannot be sent just now. */
  readonly blockingError = new Value<ApiError | undefined>(undefined);
  readonly #api: Api;
  readonly #entries: Entry[] = [];
  /** For each step that has had answers, its latest revision, or 0 if it has changed nothing. */
  readonly #revisions = new Map<string, number>();
  #isDraining = false;
  #lastTimeMs = 0;
  #endWait: (() => void) | undefined;

  /** `onRefused` hears of edits from an earlier page that the server now refuses. */
  constructor(api: Api, onRefused: (error: unknown) => void) {
    this.#api = api;
    for (const key of localStore.keys('outbox:')) {
      const edit = JSON.parse(localStore.get(key) ?? 'null') as Edit | null;
      if (edit) this.#add(key, edit, true, true).catch(onRefused);
    }
  }

  /** Settles when the server has answered, however long that takes. */
  post(edit: Edit): Promise<Reply> {
    this.#lastTimeMs = Math.max(Date.now(), this.#lastTimeMs + 1);
    const key = `outbox:${this.#lastTimeMs}-${randomId()}`;
    return this.#add(key, edit, localStore.set(key, JSON.stringify(edit)), false);
  }

  /** Whether closing the page now would lose an edit. */
  get isAtRisk(): boolean {
    return this.#entries.some((entry) => !entry.isStored);
  }

  /** Whether an undo of this step is waiting, and no redo after it. */
  willUndo(step: string | undefined): boolean {
    const undosAndRedos = this.waiting
      .get()
      .filter((edit) => isUndoOrRedo(edit) && edit.step === step);
    return step !== undefined && undosAndRedos.at(-1)?.route === '/undo';
  }

  /** Whether all the edits of a step have been answered, and were refused or changed nothing. */
  hadNoEffect(step: string | undefined): boolean {
    const isWaiting = this.#entries.some(({ edit }) => !isUndoOrRedo(edit) && edit.step === step);
    return step !== undefined && !isWaiting && this.#revisions.get(step) === 0;
  }

  /** Records the revision that an undo of this step must name. */
  noteReply(step: string, reply: Reply): void {
    this.#revisions.set(
      step,
      (reply.changed && reply.revision) || (this.#revisions.get(step) ?? 0),
    );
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

  #add(key: string, edit: Edit, isStored: boolean, isLate: boolean): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.#entries.push({ key, edit, isStored, rebases: 0, resolve, reject });
      this.waiting.set(this.#entries.map((entry) => entry.edit));
      if (!this.#isDraining) void this.#drain(isLate);
    });
  }

  async #drain(isLate: boolean): Promise<void> {
    this.#isDraining = true;
    while (this.#entries.length) {
      const [entry] = this.#entries;
      let reply: Reply = {};
      try {
        // The server would switch some earlier step in place of one that it never made.
        if (!isUndoOrRedo(entry.edit) || !this.hadNoEffect(entry.edit.step)) {
          reply = await this.#deliver(entry, isLate);
        }
        entry.resolve(reply);
      } catch (error) {
        if (error instanceof ApiError && (error.isPassing || WANT_OF_TOKEN.includes(error.code))) {
          isLate = true;
          await this.#wait(error);
          continue;
        }
        entry.reject(error);
      }
      const { step } = entry.edit;
      if (step && !isUndoOrRedo(entry.edit)) this.noteReply(step, reply);
      localStore.set(entry.key, undefined);
      this.#entries.shift();
      this.blockingError.set(undefined);
      this.waiting.set(this.#entries.map(({ edit }) => edit));
    }
    this.#isDraining = false;
  }

  /** While an edit waited, its scene may have given way to another of the same name. */
  async #readScene({ scene: name, uid }: Edit): Promise<Schemas['Scene']> {
    const scene = await this.#api.scene(name).call('get', '');
    if (scene.uid !== uid) {
      const detail = `The scene '${name}' was replaced while an edit waited, so it was not sent.`;
      throw new ApiError({ status: 409, code: 'conflict', detail });
    }
    return scene;
  }

  /**
   * A body that is made late is stored before it is sent, since a retry must be the same request.
   */
  #setBody(entry: Entry, body: unknown): void {
    entry.edit.body = body;
    entry.isStored = localStore.set(entry.key, JSON.stringify(entry.edit));
  }

  async #rebase(entry: Entry, change: Change): Promise<void> {
    const { edit } = entry;
    const scene = await this.#readScene(edit);
    const body = await rebasedBody(this.#api.scene(edit.scene), scene, edit.path, change);
    edit.ifRevision = ++entry.rebases < MOST_REBASES ? scene.revision : undefined;
    this.#setBody(entry, body);
  }

  async #deliver(entry: Entry, isLate: boolean): Promise<Schemas['Edited']> {
    const { edit } = entry;
    // Without a revision, the server takes the author's last step, from whichever tab.
    if (isUndoOrRedo(edit) && edit.step && edit.body === undefined) {
      this.#setBody(entry, { revision: this.#revisions.get(edit.step) });
    }
    if (edit.change && edit.body === undefined) await this.#rebase(entry, edit.change);
    else if (isLate) await this.#readScene(edit);
    for (;;) {
      try {
        return await this.#send(entry);
      } catch (error) {
        const isStale = error instanceof ApiError && error.code === 'revision_mismatch';
        if (!isStale || !edit.change) throw error;
        await this.#rebase(entry, edit.change);
      }
    }
  }

  async #send({ key, edit }: Entry): Promise<Schemas['Edited']> {
    const response = await this.#api.scene(edit.scene).send(edit.method, edit.route, {
      path: edit.path,
      body: edit.body,
      query: { ...edit.query, author: edit.author, if_revision: edit.ifRevision },
      headers: { ...edit.headers, 'Idempotency-Key': key },
    });
    return (await catchNetworkError(response.json())) as Schemas['Edited'];
  }

  #wait(error: ApiError): Promise<void> {
    this.blockingError.set(error);
    return new Promise((resolve) => {
      this.#endWait = resolve;
      if (error.isPassing) setTimeout(resolve, RETRY_MS);
    });
  }
}
