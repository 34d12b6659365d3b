// The form of one biome, with the buttons that save it: a layer's own copy, or the library's.
import { ApiError } from '../../api/index.ts';
import type { FieldChanges } from '../drafts.ts';
import { regenerate } from '../regenerate.ts';
import type { Session } from '../session.ts';
import * as ui from '../ui/controls.ts';
import { confirm } from '../ui/dialog.ts';
import { type Child, fill, h, hint } from '../ui/dom.ts';
import { attempt, clearProblem, form, markProblem } from '../ui/form.ts';
import { notify } from '../ui/notices.ts';
import { Value } from '../ui/value.ts';
import { BiomeDraft } from './biome-draft.ts';
import { BiomeFields } from './biome-fields.ts';
import type { PlotSubject } from './biome-plot.ts';
import { libraryNote } from './library-note.ts';
import * as saving from './saving.ts';
import type { Schema } from './slot.ts';

export interface BiomeForm extends PlotSubject {
  /** In the library. */
  name: string;
  draft: BiomeDraft;
  element: HTMLElement;
}

/** What differs between the two kinds of form. */
interface Home {
  name: string;
  draft: BiomeDraft;
  heading: Child;
  option?: Child;
  action: string;
  save: (changes: FieldChanges) => Promise<unknown>;
}

function formOf(session: Session, schema: Schema, home: Home): BiomeForm {
  const { name, draft } = home;
  const fields = new BiomeFields(session, draft, schema);
  const reveal = (error: unknown) => error instanceof ApiError && fields.reveal(error.pointer);
  const submit = async () => {
    fields.checkTyping();
    if (draft.draft.size === 0) return notify('There is nothing to save.');
    await draft.save(home.save).catch((error: unknown) => {
      reveal(error);
      throw error;
    });
  };
  const discard = () => {
    clearProblem(element);
    draft.discard();
  };
  const buttons = [
    ui.button('Discard', discard),
    ui.button(home.action, undefined, { look: 'primary' }),
  ];
  const footer =
    session.workspace.canEdit &&
    h('footer', {}, h('div.heading', {}, home.option, draft.draft.mark()), buttons);
  const element = form(submit, home.heading, fields.element, footer);

  // The plot's faults come and go with the typing. One from saving stays.
  let plotFault: HTMLElement | undefined;
  const onProblem = (error: unknown) => {
    if (plotFault?.isConnected) clearProblem(element);
    reveal(error);
    plotFault = error ? markProblem(element, error) : undefined;
  };
  return { name, draft, element, biome: draft.biome, onProblem };
}

export function layerForm(
  session: Session,
  schema: Schema,
  layer: string,
  name: string,
): BiomeForm {
  const { uid, name: scene } = session.scene.get();
  const draft = new BiomeDraft(
    session.workspace.drafts.open(
      `biome ${uid} ${layer} ${name}`,
      `The biome of ${layer}, in ${scene}`,
    ),
    session.undo,
    async () => (await saving.readFromScene(session, layer)).biome,
  );
  const [follows, isShared] = [new Value(false), new Value(false)];
  const option = ui.checkbox('In the library too', isShared);
  option.title = 'Other scenes can then take on these changes.';
  follows.onChange((isOn) => isShared.set(isOn));
  session.scene.watch(({ layers }) => {
    const now = layers[layer];
    option.hidden = !now?.biome || now.library === 'missing';
    if (!draft.isSaving.get() || option.hidden) follows.set(saving.followsLibrary(now));
  });
  return formOf(session, schema, {
    name,
    draft,
    heading: libraryNote(session, layer, name, draft.isSaving),
    option,
    action: 'Save and regenerate',
    save: (changes) =>
      saving.saveInScene(
        session,
        layer,
        changes,
        isShared.get() && !option.hidden ? name : undefined,
      ),
  });
}

function libraryActions(session: Session, name: string, draft: BiomeDraft): HTMLElement {
  const { workspace } = session;
  const layer = () => saving.ownerOf(session.scene.get(), session.layer.get());
  const grow = async () => {
    if (draft.draft.size)
      await draft.save((changes) => saving.saveInLibrary(workspace, name, changes));
    await regenerate(session, { biomes: { [layer()]: name } }, { label: `growing ${name}` });
    await session.reread();
    session.libraryBiome.set('');
  };
  const remove = async () => {
    await confirm(
      { title: `Delete ${name} from the library?`, action: 'Delete', isDangerous: true },
      hint('Scenes keep their own copies. If one of that name was shipped, that comes back.'),
    );
    await workspace.api.call('delete', '/v1/biomes/{biome}', {
      path: { biome: name },
      query: { author: workspace.author.get() },
    });
    draft.draft.discard();
    session.libraryBiome.set('');
  };
  const growButton = ui.button('', () => attempt(element, grow));
  const removeButton = ui.iconButton('trash', 'Delete the biome', () => attempt(element, remove));
  const show = () => {
    growButton.hidden = !session.scene.get().layers[layer()]?.biome;
    fill(growButton, h('span', {}, `Grow it on ${layer()}`));
    removeButton.hidden =
      workspace.library.get().find((one) => one.name === name)?.source !== 'stored';
  };
  for (const value of [session.scene, session.layer, workspace.library]) value.watch(show);
  const element: HTMLElement = h('div.stack', {}, ui.row(growButton, removeButton));
  return element;
}

export function libraryForm(session: Session, schema: Schema, name: string): BiomeForm {
  const { workspace } = session;
  const draft = new BiomeDraft(
    workspace.drafts.open(`biome ${name}`, `The library's biome ${name}`),
    session.undo,
    async () => (await saving.readFromLibrary(workspace, name)).biome,
  );
  const save = async (changes: FieldChanges) => {
    await saving.saveInLibrary(workspace, name, changes);
    notify(`Saved ${name} in the library. Scenes that grow it can now take it on.`);
  };
  const heading = workspace.canEdit && libraryActions(session, name, draft);
  return formOf(session, schema, { name, draft, heading, action: 'Save in the library', save });
}
