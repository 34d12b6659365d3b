// Starts the page: checks for WebGL2, gets past the token, finds a scene, and opens the editor.
// Whatever stands in the way is shown on a card of its own.
import { ApiError, type Schemas } from '../api/index.ts';
import { followAddress, readAddress } from './address.ts';
import { tokenForm } from './dialogs/identity.ts';
import { newSceneForm, restoreButtons } from './dialogs/new-scene.ts';
import { openSourceFile } from './dialogs/source.ts';
import { startEditor } from './editor.ts';
import { brand } from './header.ts';
import { Session } from './session.ts';
import { localStore } from './storage.ts';
import { button } from './ui/controls.ts';
import { type Child, fill, h, hint, section } from './ui/dom.ts';
import { detailOf } from './ui/errors.ts';
import { acceptDrops } from './ui/files.ts';
import { form } from './ui/form.ts';
import { openGraphics } from './view/quality.ts';
import { Workspace } from './workspace.ts';

const RETRY_MS = 1000;

function showCard(title: string, ...children: Child[]): void {
  document.body.className = 'welcome';
  fill(document.body, h('main.card.stack', {}, brand(), h('h2', {}, title), children));
  document.querySelector<HTMLElement>('[autofocus]')?.focus();
}

function askForToken(workspace: Workspace): Promise<void> {
  const [fields, submit] = tokenForm(workspace);
  return new Promise((resolve) => {
    showCard(
      'This server needs a token',
      hint('Whoever runs it can give you one.'),
      form(
        () => submit().then(resolve),
        fields,
        button('Continue', undefined, { look: 'primary' }),
      ),
    );
  });
}

/** Repeats a request until the server answers it, asking for a token if needed. */
async function retryUntilServed<T>(workspace: Workspace, request: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (error instanceof ApiError && error.code === 'unauthorized') {
        await askForToken(workspace);
      } else if (error instanceof ApiError && error.isPassing) {
        showCard('Waiting for the server', hint(detailOf(error)));
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      } else {
        throw error;
      }
    }
  }
}

function offerScenes(workspace: Workspace, title: string, about: Child, suggested?: string): void {
  const [fields, submit] = newSceneForm(workspace, suggested);
  const links = workspace.scenes
    .get()
    .map(([name]) => h('a.chip', { href: `#scene=${encodeURIComponent(name)}` }, name));
  showCard(
    title,
    about,
    workspace.canEdit && [
      form(submit, fields, button('Create the scene', undefined, { look: 'primary' })),
      restoreButtons(workspace),
    ],
    links.length > 0 && section('Scenes', h('div.chips', {}, links)),
    workspace.api.token && button('Forget the token', () => workspace.signOut(), { look: 'quiet' }),
  );
  if (workspace.canEdit) acceptDrops(([file]) => openSourceFile(workspace, file));
  followAddress(undefined);
}

/** The scene in the address; or else the last one used, the demo, or the first. */
async function findScene(workspace: Workspace): Promise<Schemas['Scene'] | undefined> {
  const names = workspace.scenes.get().map(([name]) => name);
  const usual = [localStore.get('scene'), 'demo'].find((name) => name && names.includes(name));
  const name = readAddress('scene') || (usual ?? names.at(0));
  if (!name) {
    const about = hint(
      'This server has no scenes yet.',
      workspace.canEdit && ' Make one, and paint where its plants grow.',
    );
    return void offerScenes(workspace, 'Welcome', about, 'first');
  }
  try {
    return await retryUntilServed(workspace, () => workspace.api.scene(name).call('get', ''));
  } catch (error) {
    const about = h('p.problem', { role: 'alert' }, detailOf(error));
    return void offerScenes(workspace, 'That scene cannot be opened', about, name);
  }
}

async function main(): Promise<void> {
  const graphics = openGraphics();
  if (!graphics) {
    const mend = 'Turn on graphics acceleration in its settings, or use a current browser.';
    return showCard('This browser has no WebGL2', hint(`The editor draws with it. ${mend}`));
  }
  const workspace = new Workspace();
  // A tab opened in the background gets no frame, so it takes no stream until it is shown.
  await new Promise(requestAnimationFrame);
  await retryUntilServed(workspace, () => workspace.start());
  const scene = await findScene(workspace);
  if (scene) {
    localStore.set('scene', scene.name);
    startEditor(new Session(workspace, scene), graphics);
  }
}

main().catch((error) => {
  showCard('The editor cannot start', h('p.problem', { role: 'alert' }, detailOf(error)));
});
