// The server as this tab knows it: who is editing, the scenes and biomes, the outbox and drafts.
import { Api, type Schemas } from '../api/index.ts';
import { Drafts } from './drafts.ts';
import { Outbox } from './outbox.ts';
import { localStore, randomId, sessionStore } from './storage.ts';
import type { Choice } from './ui/controls.ts';
import { warnOfError } from './ui/notices.ts';
import { Value } from './ui/value.ts';

export class Workspace {
  readonly api = new Api(undefined, sessionStore.get('token') ?? localStore.get('token'));
  readonly outbox = new Outbox(this.api, warnOfError);
  readonly drafts = new Drafts();
  /** Undo takes this author's last step. Each tab has its own until the user gives a name. */
  readonly author = new Value(
    sessionStore.get('author') ?? localStore.get('author') ?? `Guest ${randomId(3)}`,
  );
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

  setAuthor(name: string): void {
    this.author.set(name);
    localStore.set('author', name);
  }

  setToken(token: string | undefined, isRemembered: boolean): void {
    this.api.token = token;
    sessionStore.set('token', token);
    localStore.set('token', isRemembered ? token : undefined);
    this.outbox.retry();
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
