// Banners that stay over the view while the server is unreachable, the scene is empty, or a newer
// generator is there.
import { openScene } from './address.ts';
import { offerGenerator } from './dialogs/generator.ts';
import { openTokenPrompt } from './dialogs/identity.ts';
import { openTrash } from './dialogs/trash.ts';
import type { Session } from './session.ts';
import { localStore } from './storage.ts';
import { button, iconButton } from './ui/controls.ts';
import { type Child, fill, h } from './ui/dom.ts';
import { attempt } from './ui/form.ts';
import type { Viewport } from './view/viewport.ts';

export function connectionBanner(session: Session, { source }: Viewport): HTMLElement {
  const { workspace, connection } = session;
  const { blockingError } = workspace.outbox;
  const element = h('div.notice.warning', { role: 'alert' });
  const askForToken = () => openTokenPrompt(workspace, () => source.reconnect());
  const contents: Record<string, Child> = {
    lost: h('span', {}, 'The server has gone away. Your edits are kept, and sent when it is back.'),
    locked: [
      h('span', {}, 'The server needs another token.'),
      button('Enter a token', askForToken),
    ],
    missing: [
      h('span', {}, 'This scene has been deleted.'),
      workspace.canEdit &&
        button('Restore it', () => openTrash(workspace, session.scene.get().uid)),
      button('Open another', () => openScene()),
    ],
  };
  let shown: string | undefined;
  const show = () => {
    const held = blockingError.get() && (blockingError.get()?.isPassing ? 'lost' : 'locked');
    const state = connection.get() in contents ? connection.get() : held;
    element.hidden = !state;
    if (state && state !== shown) fill(element, contents[state]);
    if (state === 'locked' && shown !== 'locked') askForToken();
    shown = state;
  };
  connection.watch(show);
  blockingError.onChange(show);
  return element;
}

/** Offers to paint a scene with no paint and no objects. It checks again before painting. */
export function emptySceneBanner(session: Session): HTMLElement {
  const paint = async (query: { author: string }) => {
    const { empty, revision, layers } = await session.api.call('get', '');
    const names = [session.layer.get(), ...session.layers.get().map(([name]) => name)];
    const layer = names.find((name) => layers[name]?.biome);
    if (!empty || !layer) return { changed: false };
    const pattern = { noise: { size: 80, cover: 0.75 } };
    const body = { layer, fill: {}, pattern };
    return session.api.call('post', '/paint', { body, query: { ...query, if_revision: revision } });
  };
  const cover = () => attempt(element, () => session.editDirectly('covering the scene', paint));
  const element: HTMLElement = h(
    'div.notice',
    {},
    h('span', {}, 'Nothing grows here yet. Drag to paint, or'),
    button('Cover the scene', cover, { look: 'primary' }),
  );
  session.isEmpty.watch((isEmpty) => (element.hidden = !isEmpty));
  return element;
}

/** Once dismissed, it stays away in this browser. The Scene tab still makes the offer. */
export function generatorBanner(session: Session): HTMLElement {
  const key = () => `dismissed generator:${session.scene.get().uid}`;
  const show = () => {
    const { generator, newest_generator: newest } = session.scene.get();
    element.hidden = generator >= newest || localStore.get(key()) === String(newest);
  };
  const dismiss = () => {
    localStore.set(key(), String(session.scene.get().newest_generator));
    element.hidden = true;
  };
  const element: HTMLElement = h(
    'div.notice',
    {},
    h('span', {}, 'A newer generator is there.'),
    button('See what changes', () => offerGenerator(session)),
    iconButton('close', 'Not now', dismiss),
  );
  session.scene.watch(show);
  return element;
}
