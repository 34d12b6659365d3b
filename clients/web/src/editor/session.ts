// The open scene: its document, kept current from the stream, and the one way to edit it.
import {
  ApiError,
  type BodyOf,
  type Method,
  type Operation,
  type ReplyOf,
  type RouteWith,
  type SceneApi,
  type SceneRoutes,
  type Schemas,
} from '../api/index.ts';
import type { Connection, SceneRenderer } from '../renderer/index.ts';
import type { Edit, Reply } from './outbox.ts';
import { randomId } from './storage.ts';
import type { Choice } from './ui/controls.ts';
import { isAbort, isOutage, isRefusal } from './ui/errors.ts';
import { notify, warnOfError, warnOfRenderer } from './ui/notices.ts';
import { coalesced, Value } from './ui/value.ts';
import {
  type UndoAction,
  OPPOSITE,
  type UndoOutcome,
  UndoStack,
  type UndoVerb,
} from './undo-stack.ts';
import type { EditorSource } from './view/editor-source.ts';
import type { Workspace } from './workspace.ts';

/** `missing`: the scene has been deleted. `locked`: the server wants a token. */
export type ConnectionState = Connection | 'locked';

export interface EditOptions<Body> extends Pick<
  Edit,
  'path' | 'query' | 'headers' | 'step' | 'change'
> {
  body?: Body;
}

type SwitchRequest = Pick<Edit, 'route' | 'step' | 'body'>;

export class Session {
  readonly api: SceneApi;
  readonly scene: Value<Schemas['Scene']>;
  readonly connection = new Value<ConnectionState>('connecting');
  readonly wind = new Value<Schemas['Wind'] | undefined>(undefined);
  /** Whether the scene has no paint and no objects. */
  readonly isEmpty = new Value(false);
  /** Beyond this page's own actions, it takes the author's last step, as from before a reload. */
  readonly undo = new UndoStack(this.#stepAction('your last step'));
  /** Steps sent past the outbox that have had no reply, and so may or may not stand. */
  readonly #unanswered = new Set<string>();
  /** Rises whenever the scene may have changed. */
  readonly changes = new Value(0);
  /** Rises whenever someone may have undone or redone a step. */
  readonly switches = new Value(0);
  readonly layers = new Value<Choice[]>([]);
  /** The chosen layer, which is painted, filled and shown in the density view. */
  readonly layer = new Value('');
  /** The library's biome that the Biome tab shows in place of that layer's. Empty for none. */
  readonly libraryBiome = new Value('');
  /** Rises whenever an edit is refused because the scene's generator is too old for it. */
  readonly generatorRefusals = new Value(0);
  /** Rises whenever the model library may have changed. */
  readonly modelChanges = new Value(0);
  /** How many refreshes are under way. */
  readonly refreshes = new Value(0);
  readonly #refreshers: (() => void)[] = [];
  /**
   * Paint does not cause the scene to be read again, so its `empty` is stale before this revision.
   */
  #lastPaintRevision = 0;

  constructor(
    readonly workspace: Workspace,
    scene: Schemas['Scene'],
  ) {
    this.api = workspace.api.scene(scene.name);
    this.scene = new Value(scene);
    this.scene.watch(() => this.#listLayers());
    this.scene.watch(() => this.#checkIfEmpty());
    this.connection.onChange((connection) => {
      if (connection !== 'open') return;
      workspace.outbox.retry();
      this.#refreshers.forEach((refresh) => refresh());
    });
  }

  get isOffline(): boolean {
    return (
      this.connection.get() !== 'open' || this.workspace.outbox.blockingError.get() !== undefined
    );
  }

  #checkIfEmpty(): void {
    const { empty, revision } = this.scene.get();
    this.isEmpty.set(empty && revision >= this.#lastPaintRevision);
  }

  /** Ignores a document older than the current one, since replies can arrive out of order. */
  #take(scene: Schemas['Scene']): void {
    const { uid, revision } = this.scene.get();
    if (scene.uid !== uid) this.#lastPaintRevision = 0;
    if (scene.uid !== uid || scene.revision >= revision) this.scene.set(scene);
  }

  /** Reads the scene now, without waiting for the stream to announce a change. */
  async reread(): Promise<void> {
    this.#take(await this.api.call('get', ''));
  }

  #listLayers(): void {
    const { layers } = this.scene.get();
    const rank = (name: string) =>
      layers[name].kind === 'mask' ? 3 : name === 'vegetation' ? 0 : name === 'grass' ? 1 : 2;
    const names = Object.keys(layers).sort((a, b) => rank(a) - rank(b));
    this.layers.setIfDifferent(names.map((name) => [name, name]));
    if (!names.includes(this.layer.get())) this.layer.set(names[0] ?? '');
  }

  /** The renderer holds the page's one stream, since a browser allows a host few connections. */
  follow(renderer: SceneRenderer, source: EditorSource): void {
    const readBiomes = this.refresher(async () => {
      await Promise.all([this.workspace.refresh(), this.reread()]);
    });
    source.onLibrary = (library) =>
      library === 'biomes' ? readBiomes() : this.modelChanges.set(this.modelChanges.get() + 1);
    const noteSwitch = () => this.switches.set(this.switches.get() + 1);
    renderer.addEventListener('scene', () => renderer.scene && this.#take(renderer.scene));
    renderer.addEventListener('wind', () => this.wind.set(renderer.wind.document));
    renderer.addEventListener('change', ({ change }) => {
      if (change.kind === 'paint') this.#lastPaintRevision = change.revision;
      if (change.kind === 'undo' || change.kind === 'redo') noteSwitch();
      this.#checkIfEmpty();
    });
    renderer.addEventListener('resync', noteSwitch);
    for (const type of ['change', 'resync'] as const) {
      renderer.addEventListener(type, () => this.changes.set(this.changes.get() + 1));
    }
    renderer.addEventListener('connection', ({ connection, error }) => {
      const isLocked = isRefusal(error, 'unauthorized');
      this.connection.set(isLocked ? 'locked' : connection);
    });
    renderer.addEventListener('error', ({ error }) => warnOfRenderer(error));
  }

  /**
   * Makes a function that brings something up to date in the background. It runs once at a time,
   * and again whenever the connection comes back.
   */
  refresher(work: () => Promise<void>): () => void {
    const run = coalesced(work);
    const count = (step: number) => this.refreshes.set(this.refreshes.get() + step);
    const refresh = () => {
      count(1);
      void run()
        .catch((error) => isOutage(error) || isAbort(error) || warnOfError(error))
        .finally(() => count(-1));
    };
    this.#refreshers.push(refresh);
    return refresh;
  }

  #post(edit: Omit<Edit, 'scene' | 'uid' | 'author'> & { author?: string }): Promise<Reply> {
    const { name: scene, uid } = this.scene.get();
    const reply = this.workspace.outbox.post({
      scene,
      uid,
      ...edit,
      author: edit.author ?? this.workspace.author.get(),
    });
    reply.catch((error: unknown) => this.#noteRefusal(error));
    return reply;
  }

  #noteRefusal(error: unknown): void {
    if (!isRefusal(error, 'needs_generator')) return;
    this.generatorRefusals.set(this.generatorRefusals.get() + 1);
  }

  /** Sends an edit through the outbox, as this tab's author. `label` completes "Undid …". */
  async edit<M extends Method, P extends RouteWith<SceneRoutes, M>>(
    label: string,
    method: M,
    route: P,
    { step = randomId(), ...options }: EditOptions<BodyOf<Operation<SceneRoutes, M, P>>> = {},
  ): Promise<ReplyOf<Operation<SceneRoutes, M, P>>> {
    if (!this.undo.has(step)) this.undo.add(this.#stepAction(label, step));
    const reply = await this.#post({ method, route, step, ...options });
    return reply as ReplyOf<Operation<SceneRoutes, M, P>>;
  }

  #stepAction(label: string, step?: string): UndoAction {
    const send = (verb: UndoVerb) => async (): UndoOutcome => {
      if (step && this.#unanswered.has(step)) {
        return `The server has not said how ${label} ended. If it stands, undo it in the History tab.`;
      }
      if (this.workspace.outbox.hadNoEffect(step))
        return `Nothing came of ${label}, so nothing was undone.`;
      return this.#sendUndoOrRedo(verb, label, { route: `/${verb}`, step });
    };
    return { label, owner: step ?? this, undo: send('undo'), redo: send('redo') };
  }

  async #sendUndoOrRedo(verb: UndoVerb, label: string, edit: SwitchRequest): UndoOutcome {
    if (this.isOffline) notify(`Will ${verb} ${label} as soon as the server is back.`);
    try {
      const { changed } = await this.#postUnderOwnNames(verb, edit);
      return changed ? undefined : `There was nothing left to ${verb} of ${label}.`;
    } catch (error) {
      if (isRefusal(error, 'no_step') && !edit.step && !edit.body)
        return `You have nothing to ${verb}.`;
      throw error;
    }
  }

  /** One that names no step goes by the author, who may have made it before giving a name. */
  async #postUnderOwnNames(verb: UndoVerb, edit: SwitchRequest): Promise<Reply> {
    const names = this.workspace.ownNames;
    const isByAuthor = !edit.step && !edit.body;
    const [first, second] = !isByAuthor ? [names[0]] : verb === 'undo' ? names : names.reverse();
    const post = (author: string) => this.#post({ method: 'post', ...edit, author });
    return post(first).catch((error: unknown) => {
      if (!second || !isRefusal(error, 'no_step')) throw error;
      return post(second);
    });
  }

  /** Undoes or redoes anyone's step. That can itself be undone. */
  async undoOrRedoStep(verb: UndoVerb, revision: number): Promise<void> {
    const [label, body] = [`your ${verb} of step ${revision}`, { revision }];
    let isRefused = false;
    const send = (pressed: UndoVerb, sent: UndoVerb) => async (): UndoOutcome =>
      isRefused
        ? `Nothing came of ${label}, so nothing was undone.`
        : this.#sendUndoOrRedo(pressed, label, { route: `/${sent}`, body });
    this.undo.add({
      label,
      owner: this,
      undo: send('undo', OPPOSITE[verb]),
      redo: send('redo', verb),
    });
    await this.#post({ method: 'post', route: `/${verb}`, body }).catch((error: unknown) => {
      isRefused = true;
      throw error;
    });
  }

  /**
   * Makes a change too large or slow for the outbox. `remains` says what its undo leaves in place.
   */
  async editDirectly<T extends Reply>(
    label: string,
    send: (query: { author: string }) => Promise<T>,
    remains?: string,
  ): Promise<T> {
    const query = await this.queryAfterOutbox();
    const step = randomId();
    this.undo.add({ ...this.#stepAction(label, step), remains });
    this.#unanswered.add(step);
    const noteReply = (reply: Reply) => {
      this.#unanswered.delete(step);
      this.workspace.outbox.noteReply(step, reply);
    };
    try {
      const reply = await send(query);
      noteReply(reply);
      return reply;
    } catch (error) {
      if (error instanceof ApiError && !error.isPassing) noteReply({});
      this.#noteRefusal(error);
      throw error;
    }
  }

  /** Waits for the outbox to empty, and returns the query for a request that bypasses it. */
  async queryAfterOutbox(): Promise<{ author: string }> {
    const blockingError = this.workspace.outbox.blockingError.get();
    if (blockingError) throw blockingError;
    await this.workspace.outbox.drained();
    return { author: this.workspace.author.get() };
  }
}
