// What belongs to the scene as a whole: its seed, its ground, its extent, how it is drawn, and
// deleting it.
import type { Schemas } from '../../api/index.ts';
import { openScene } from '../address.ts';
import { chooseImage } from '../dialogs/import.ts';
import { regenerate } from '../regenerate.ts';
import type { Session } from '../session.ts';
import { randomId } from '../storage.ts';
import * as ui from '../ui/controls.ts';
import { openForm } from '../ui/dialog.ts';
import { fill, h, hint, section } from '../ui/dom.ts';
import { attempt, form } from '../ui/form.ts';
import { Value } from '../ui/value.ts';
import { qualityField } from '../view/quality.ts';

type Scene = Schemas['Scene'];

/** A draft of part of the scene, which starts again when that part changes. */
function draftOf<T>(session: Session, read: (scene: Scene) => T): Value<T> {
  const stored = new Value(read(session.scene.get()));
  const draft = new Value(stored.get());
  session.scene.onChange((scene) => stored.setIfDifferent(read(scene)));
  stored.onChange((value) => draft.set(value));
  return draft;
}

function seedForm(session: Session): HTMLElement {
  const seed = draftOf(session, (scene) => scene.seed);
  const roll = () => {
    seed.set(parseInt(randomId(2), 16));
    element.requestSubmit();
  };
  const outdated = hint('A biome has changed in the library. Regenerate to take it on.');
  session.scene.watch((scene) => (outdated.hidden = !scene.outdated));
  const element = form(
    () => regenerate(session, { seed: seed.get() }),
    ui.numberField('Seed', seed, { pointer: '/seed' }, { step: 1, min: 0 }),
    outdated,
    ui.row(
      ui.button('New seed', roll, { icon: 'dice' }),
      ui.button('Regenerate', undefined, { icon: 'regenerate' }),
    ),
  );
  return element;
}

function groundForm(session: Session): HTMLElement {
  const about = hint();
  const flatten = ui.button('Flatten', () =>
    attempt(element, () => session.edit('delete', '/terrain')),
  );
  session.scene.watch(({ terrain }) => {
    const low = Math.min(...terrain.map((map) => map.low)).toFixed(1);
    const high = Math.max(...terrain.map((map) => map.high)).toFixed(1);
    const state = terrain.length ? `From ${low} m to ${high} m high.` : 'It is flat.';
    fill(about, `${state} Drop a heightmap or a mask anywhere on the page to bring it in.`);
    flatten.disabled = terrain.length === 0;
  });
  const choose = ui.button('Import heightmap', () => chooseImage(session), { icon: 'upload' });
  const element = h('div.stack', {}, about, ui.row(choose, flatten));
  return element;
}

function extentForm(session: Session): HTMLElement {
  const from = draftOf(session, ({ rect }) => rect.slice(0, 2));
  const to = draftOf(session, ({ rect }) => rect.slice(2));
  const binSize = draftOf(session, (scene) => String(scene.bin_size));
  const sizes = [8, 16, 32, 64].map((size) => [String(size), `${size} m`] as const);
  const submit = () => {
    const bin_size = Number(binSize.get()) as Schemas['BinSize'];
    return session.edit('patch', '', { body: { rect: [...from.get(), ...to.get()], bin_size } });
  };
  return form(
    submit,
    ui.pairField('From', ['x', 'z'], from, { unit: 'm', pointer: '/rect/0 /rect/1' }),
    ui.pairField('To', ['x', 'z'], to, { unit: 'm', pointer: '/rect' }),
    ui.selectField('Bin size', binSize, sizes, { pointer: '/bin_size' }),
    ui.button('Apply'),
  );
}

function confirmDeletion(session: Session): void {
  async function submit(): Promise<void> {
    await session.api.call('delete', '', { query: await session.turn() });
    openScene();
  }
  openForm(
    { title: `Delete ${session.api.name}?`, action: 'Delete', isDangerous: true, submit },
    h('p', {}, 'Its paint, objects and history go too, for everyone. This cannot be undone.'),
  );
}

export function scenePanel(session: Session): HTMLElement {
  return h(
    'div.stack',
    {},
    section('Growth', seedForm(session)),
    section('Ground', groundForm(session)),
    section('Extent', extentForm(session)),
    section('Display', qualityField()),
    h(
      'section.stack',
      {},
      ui.button('Delete scene', () => confirmDeletion(session), { icon: 'trash' }),
    ),
  );
}
