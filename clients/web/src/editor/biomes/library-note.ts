// Says how the library's biome stands to the copy that a layer grows, and settles the difference.
import { regenerate } from '../regenerate.ts';
import type { Session } from '../session.ts';
import { button } from '../ui/controls.ts';
import { openDialog } from '../ui/dialog.ts';
import { fill, h, hint } from '../ui/dom.ts';
import { attempt } from '../ui/form.ts';
import { notify } from '../ui/notices.ts';
import type { Value } from '../ui/value.ts';
import { differenceTable } from './differences.ts';
import { layersLike, putInLibrary, readFromLibrary, readFromScene } from './saving.ts';

const NOTES = {
  later: 'The library has a newer version than this scene grows.',
  other: "This scene grows its own numbers, which differ from the library's.",
  missing: 'This scene has its own copy of a biome that the library lacks.',
};

async function showDifference(session: Session, layer: string, name: string): Promise<void> {
  const { workspace } = session;
  const [own, library] = await Promise.all([
    readFromScene(session, layer),
    readFromLibrary(workspace, name),
  ]);
  const take = async () => {
    const biomes = Object.fromEntries(
      layersLike(session.scene.get(), layer).map((one) => [one, name]),
    );
    await regenerate(session, { biomes }, { label: `taking the library's ${name}` });
  };
  const give = async () => {
    await putInLibrary(workspace, name, own.biome, library.hash);
    notify(`The library's ${name} is now this scene's. The one before is among its versions.`);
  };
  const settle = (work: () => Promise<void>) => async () =>
    (await attempt(body, work)) && dialog.close();
  const body: HTMLElement = h(
    'div.stack',
    {},
    differenceTable(['This scene', 'The library'], own.biome, library.biome),
    workspace.canEdit && [
      hint("Taking the library's regenerates the scene, and can be undone."),
      h(
        'footer',
        {},
        button("Put this scene's in the library", settle(give)),
        button("Take the library's", settle(take), { look: 'primary' }),
      ),
    ],
  );
  const dialog = openDialog(`How ${name} differs`, body);
  dialog.classList.add('import');
}

export function libraryNote(
  session: Session,
  layer: string,
  name: string,
  isSaving: Value<boolean>,
): HTMLElement {
  const text = h('p.caution');
  const add = async () =>
    putInLibrary(session.workspace, name, (await readFromScene(session, layer)).biome);
  const compare = button('See the difference', () =>
    attempt(element, () => showDifference(session, layer, name)),
  );
  const publish = button('Add it to the library', () => attempt(element, add));
  const element: HTMLElement = h('div.stack', {}, text, compare, publish);
  const show = () => {
    const now = session.scene.get().layers[layer];
    const match = now?.biome && !isSaving.get() ? now.library : 'same';
    element.hidden = match === 'same';
    fill(text, match !== 'same' && NOTES[match]);
    compare.hidden = match === 'missing';
    publish.hidden = match !== 'missing' || !session.workspace.canEdit;
  };
  for (const value of [session.scene, isSaving]) value.watch(show);
  return element;
}
