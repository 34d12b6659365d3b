// What belongs to the scene as a whole: its seed, its ground, its extent, how it is drawn, and
// deleting it.
import { openScene } from '../address.ts';
import { offerGenerator } from '../dialogs/generator.ts';
import { restoreButtons } from '../dialogs/new-scene.ts';
import { DraftForm } from '../draft-form.ts';
import type { Json } from '../json-merge.ts';
import { regenerate } from '../regenerate.ts';
import type { Session } from '../session.ts';
import { randomId } from '../storage.ts';
import * as ui from '../ui/controls.ts';
import { openForm } from '../ui/dialog.ts';
import { fill, h, hint, section } from '../ui/dom.ts';
import { form } from '../ui/form.ts';
import { Value } from '../ui/value.ts';
import { qualityField } from '../view/quality.ts';
import { heightmapList } from './heightmaps.ts';

/** A field's key is a path into the scene: "seed", or "rect/0". */
function sceneForm(session: Session, part: string): DraftForm {
  const { name, uid } = session.scene.get();
  const draft = session.workspace.drafts.open(`${part} ${uid}`, `The ${part} of ${name}`);
  const stored = (key: string) =>
    key.split('/').reduce<unknown>((at, step) => (at as Json)[step], session.scene.get());
  const fields = new DraftForm(draft, session.undo, stored);
  session.scene.watch(() => fields.refresh());
  return fields;
}

function seedForm(session: Session): HTMLElement {
  const fields = sceneForm(session, 'seed');
  const seed = fields.bindOne<number>('Seed', 'seed');
  const roll = () => {
    seed.set(parseInt(randomId(2), 16));
    element.requestSubmit();
  };
  // Without a new seed, it takes on later versions of the scene's biomes.
  const submit = () =>
    fields.save(async (changes) => {
      await regenerate(session, { seed: changes.seed?.to as number | undefined });
      await session.reread();
    });
  const onkeydown = ({ key }: KeyboardEvent) =>
    key === 'Enter' && fields.isChanged('seed') && element.requestSubmit();
  const outdated = hint('A biome has changed in the library. Regenerate to take it on.');
  session.scene.watch((scene) => (outdated.hidden = !scene.outdated));
  const element: HTMLFormElement = form(
    submit,
    ui.numberField(
      'Seed',
      seed,
      { pointer: '/seed', isLive: true },
      { step: 1, min: 0, onkeydown },
    ),
    fields.draft.mark(),
    outdated,
    ui.row(
      ui.button('New seed', roll, { icon: 'dice' }),
      ui.button('Regenerate', undefined, { icon: 'regenerate' }),
    ),
  );
  return element;
}

function generatorOffer(session: Session): HTMLElement {
  const about = hint();
  const offer = ui.button('See what changes', () => offerGenerator(session));
  const element = h('div.stack', {}, about, offer);
  session.scene.watch(({ generator, newest_generator: newest }) => {
    element.hidden = generator >= newest;
    fill(about, `It grows with generator ${generator}, and generator ${newest} is there.`);
  });
  return element;
}

function extentForm(session: Session): HTMLElement {
  const fields = sceneForm(session, 'extent');
  const from = fields.bind<number>('From', 'rect/0', 'rect/1');
  const to = fields.bind<number>('To', 'rect/2', 'rect/3');
  const binSize = fields.bindOne<number>('Bin size', 'bin_size');
  const sizeText = new Value(String(binSize.get()));
  binSize.onChange((size) => sizeText.set(String(size)));
  sizeText.onChange((text) => binSize.set(Number(text)));
  const sizes = [8, 16, 32, 64].map((size) => [String(size), `${size} m`] as const);
  const submit = () =>
    fields.save(async () => {
      const { rect, bin_size } = session.scene.get();
      const after = { rect: [...from.get(), ...to.get()], bin_size: binSize.get() };
      const change = { before: { rect, bin_size }, after };
      await session.edit('the change of extent', 'patch', '', { change });
      await session.reread();
    });
  const options = { unit: 'm', isLive: true };
  return form(
    submit,
    ui.pairField('From', ['x', 'z'], from, { ...options, pointer: '/rect/0 /rect/1' }),
    ui.pairField('To', ['x', 'z'], to, { ...options, pointer: '/rect' }),
    ui.selectField('Bin size', sizeText, sizes, { pointer: '/bin_size' }),
    fields.draft.mark(),
    ui.button('Apply'),
  );
}

function confirmDeletion(session: Session): void {
  async function submit(): Promise<void> {
    await session.api.call('delete', '', { query: await session.queryAfterOutbox() });
    openScene();
  }
  openForm(
    { title: `Delete ${session.api.name}?`, action: 'Delete', isDangerous: true, submit },
    h('p', {}, 'It goes to the trash, for everyone, with its paint, objects and history.'),
    hint('It can be restored from there, in the Scene tab, until its time in the trash is up.'),
  );
}

export function scenePanel(session: Session): HTMLElement {
  const { workspace } = session;
  return h(
    'div.stack',
    {},
    ui.controlGroup(
      workspace.canEdit,
      section('Growth', seedForm(session), generatorOffer(session)),
      section('Ground', heightmapList(session)),
      section('Extent', extentForm(session)),
    ),
    section('Display', qualityField()),
    workspace.canEdit &&
      section(
        'Backups',
        restoreButtons(workspace, session),
        ui.button('Delete scene', () => confirmDeletion(session), { icon: 'trash' }),
      ),
  );
}
