// The server as this tab knows it: who is editing, the scenes and biomes, the outbox and drafts.
import { Api, type Schemas } from '../api/index.ts';
import { Drafts } from './drafts.ts';
import { Outbox } from './outbox.ts';
import { localStore, randomId, sessionStore } from './storage.ts';
import type { Choice } from './ui/controls.ts';
import { warnOfError } from './ui/notices.ts';
import { Value } from './ui/value.ts';

type Role = Schemas['Access']['role'];

function newGuest(): string {
  const name = `Guest ${randomId(3)}`;
  sessionStore.set('guest', name);
  return name;
}

export class Workspace {
  readonly api = new Api(undefined, sessionStore.get('token') ?? localStore.get('token'));
  readonly outbox = new Outbox(this.api, warnOfError);
  readonly drafts = new Drafts();
  /** Undo takes this author's last step. Each tab has its own until the user gives a name. */
  readonly author = new Value(sessionStore.get('author') ?? localStore.get('author') ?? newGuest());
  /** What the token allows. It is fixed once it is known: another role loads the page afresh. */
  #role: Role | undefined;
  readonly scenes = new Value<Choice[]>([]);
  readonly library = new Value<Schemas['BiomeList']['biomes']>([]);
  readonly biomes = new Value<Choice[]>([]);

  constructor() {
    this.author.watch((name) => sessionStore.set('author', name));
    addEventListener('beforeunload', (event) => {
      const isAtRisk = [this.outbox, ...this.drafts.unsaved.get()].some((one) => one.isAtRisk);
      if (isAtRisk) event.preventDefault();
    });
  }

  get canEdit(): boolean {
    return this.#role === 'edit';
  }

  get canSteerWind(): boolean {
    return this.#role !== 'read';
  }

  /** The names that this user's steps are under: the present one, and then the tab's guest name. */
  get ownNames(): string[] {
    return [...new Set([this.author.get(), sessionStore.get('guest') ?? this.author.get()])];
  }

  setAuthor(name: string): void {
    this.author.set(name);
    localStore.set('author', name);
  }

  /** Tries a token, and takes it if the server does. */
  async signIn(token: string | undefined, isRemembered: boolean): Promise<void> {
    const { role } = await new Api(this.api.base, token).call('get', '/v1/access');
    this.api.token = token;
    sessionStore.set('token', token);
    localStore.set('token', isRemembered ? token : undefined);
    if (this.#role && role !== this.#role) location.reload();
    else this.outbox.retry();
  }

  /** Edits that wait, and unsaved changes, stay in the browser for the next token. */
  signOut(): void {
    for (const store of [sessionStore, localStore]) store.set('token', undefined);
    location.reload();
  }

  async start(): Promise<void> {
    const [{ role }] = await Promise.all([this.api.call('get', '/v1/access'), this.refresh()]);
    this.#role = role;
  }

  async refresh(): Promise<void> {
    const [{ scenes }, { biomes }] = await Promise.all([
      this.api.call('get', '/v1/scenes'),
      this.api.call('get', '/v1/biomes'),
    ]);
    this.scenes.setIfDifferent(scenes.map(({ name }) => [name, name]));
    this.library.setIfDifferent(biomes);
    this.biomes.setIfDifferent(
      biomes.map(({ name, title }) => {
        const isShared = biomes.some((other) => other.title === title && other.name !== name);
        return [name, title && isShared ? `${title} (${name})` : title || name];
      }),
    );
  }

  biomeTitle(name: string): string {
    return this.biomes.get().find(([key]) => key === name)?.[1] ?? name;
  }
}
