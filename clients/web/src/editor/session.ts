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
import type { Choice } from './ui/controls.ts';
import { isAbort } from './ui/form.ts';
import { tell, warn, warnOf } from './ui/notices.ts';
import { coalesced, Value } from './ui/value.ts';
import type { Workspace } from './workspace.ts';

/** `missing`: the scene has been deleted. `locked`: the server wants a token. */
export type Link = Connection | 'locked';

/** What work in the background fails with while the link is down, which the page says already. */
function isOutage(error: unknown): boolean {
  return error instanceof ApiError && (error.isPassing || [401, 404, 410].includes(error.status));
}

export class Session {
  readonly api: SceneApi;
  readonly scene: Value<Schemas['Scene']>;
  readonly link = new Value<Link>('connecting');
  readonly wind = new Value<Schemas['Wind'] | undefined>(undefined);
  readonly revision = new Value(0);
  /** Rises whenever the scene may have changed. */
  readonly changes = new Value(0);
  readonly layers = new Value<Choice[]>([]);
  /** The one that is painted, filled and shown as cubes. */
  readonly layer = new Value('');
  /** How many refreshes are under way. */
  readonly refreshes = new Value(0);
  readonly #refreshers: (() => void)[] = [];

  constructor(
    readonly workspace: Workspace,
    scene: Schemas['Scene'],
  ) {
    this.api = workspace.api.scene(scene.name);
    this.scene = new Value(scene);
    this.scene.watch(() => this.#listLayers());
    this.scene.watch(({ revision }) => this.revision.set(revision));
    this.link.onChange((link) => {
      if (link !== 'open') return;
      workspace.outbox.retry();
      this.#refreshers.forEach((refresh) => refresh());
    });
  }

  #listLayers(): void {
    const { layers } = this.scene.get();
    const rank = (name: string) => (name === 'vegetation' ? 0 : name === 'grass' ? 1 : 2);
    const names = Object.keys(layers).sort((a, b) => rank(a) - rank(b));
    this.layers.setIfDifferent(names.map((name) => [name, name]));
    if (!names.includes(this.layer.get())) this.layer.set(names[0] ?? '');
  }

  /** The renderer holds the page's one stream, since a browser allows a host few connections. */
  follow(renderer: SceneRenderer): void {
    renderer.addEventListener('scene', () => renderer.scene && this.scene.set(renderer.scene));
    renderer.addEventListener('wind', () => this.wind.set(renderer.wind.document));
    renderer.addEventListener('change', ({ change }) => this.revision.set(change.revision));
    for (const type of ['change', 'resync'] as const) {
      renderer.addEventListener(type, () => this.changes.set(this.changes.get() + 1));
    }
    renderer.addEventListener('connection', ({ connection, error }) => {
      const isLocked = error instanceof ApiError && error.code === 'unauthorized';
      this.link.set(isLocked ? 'locked' : connection);
    });
    renderer.addEventListener('error', ({ error }) => isOutage(error) || warn(error.message));
  }

  /**
   * Makes a function that brings something up to date in the background. It runs once at a time,
   * and again whenever the link comes back.
   */
  refresher(work: () => Promise<void>): () => void {
    const run = coalesced(work);
    const count = (step: number) => this.refreshes.set(this.refreshes.get() + step);
    const refresh = () => {
      count(1);
      void run()
        .catch((error) => isOutage(error) || isAbort(error) || warnOf(error))
        .finally(() => count(-1));
    };
    this.#refreshers.push(refresh);
    return refresh;
  }

  /** Sends an edit through the outbox, as this tab's author. */
  edit<M extends Method, P extends RouteWith<SceneRoutes, M>>(
    method: M,
    route: P,
    options: { path?: Record<string, string>; body?: BodyOf<Operation<SceneRoutes, M, P>> } = {},
  ): Promise<ReplyOf<Operation<SceneRoutes, M, P>>> {
    const { name: scene, uid } = this.scene.get();
    const author = this.workspace.author.get();
    const reply = this.workspace.outbox.post({ scene, uid, author, method, route, ...options });
    return reply as Promise<ReplyOf<Operation<SceneRoutes, M, P>>>;
  }

  /** Undoes or redoes this author's last step. */
  step(verb: 'undo' | 'redo'): void {
    this.edit('post', `/${verb}`).catch((error) => {
      if (error instanceof ApiError && error.code === 'no_step') tell(error.message);
      else warnOf(error);
    });
  }

  /** The query for a change too large or slow for the outbox, once all before it have gone. */
  async turn(): Promise<{ author: string }> {
    const obstacle = this.workspace.outbox.obstacle.get();
    if (obstacle) throw obstacle;
    await this.workspace.outbox.drained();
    return { author: this.workspace.author.get() };
  }
}
