// The scene's layers: which one is painted, what grows on it, and adding and deleting them.
import type { Schemas } from '../../api/index.ts';
import { chooseMask } from '../imports/open-files.ts';
import { checkedName, freeName, nameTaken } from '../names.ts';
import { PendingEdits } from '../pending-edits.ts';
import { changedLayer, type Layer } from '../rebase.ts';
import { regenerate } from '../regenerate.ts';
import type { Session } from '../session.ts';
import * as ui from '../ui/controls.ts';
import { openForm } from '../ui/dialog.ts';
import { type Child, fill, h, hint, lines, section, swatch } from '../ui/dom.ts';
import { isRefusal } from '../ui/errors.ts';
import { attempt } from '../ui/form.ts';
import { icon } from '../ui/icons.ts';
import { notify } from '../ui/notices.ts';
import { Value } from '../ui/value.ts';
import { MASK_COLOR } from '../view/ground-pictures.ts';

type Layers = Record<string, Layer>;

const OWN_BIOME = '';
const ICONS = { vegetation: 'tree', grass: 'grass', mask: 'mask' } as const;
const ABOUT_MASKS =
  'A mask grows nothing. In the Biome tab, a species can be kept on it or off it.';

function vegetationLayers(session: Session): string[] {
  const { layers } = session.scene.get();
  return Object.keys(layers).filter((name) => layers[name].kind === 'vegetation');
}

/** Adds a layer, and fails if someone else has just made one of that name. */
async function addLayer(session: Session, layer: string, body: Schemas['LayerRequest']) {
  const options = { path: { layer }, body, headers: { 'If-None-Match': '*' } };
  try {
    await session.edit(`the new layer ${layer}`, 'put', '/layers/{layer}', options);
  } catch (error) {
    throw isRefusal(error, 'precondition_failed') ? nameTaken() : error;
  }
}

/** The grass that follows a layer goes with it. */
async function deleteLayer(session: Session, layer: string): Promise<void> {
  const { layers } = session.scene.get();
  const grass = Object.keys(layers).filter((name) => layers[name].link === layer);
  const options = { path: { layer }, query: { with_grass: true } };
  await session.edit(`deleting ${layer}`, 'delete', '/layers/{layer}', options);
  if (grass.length) notify(`Deleted ${layer}, and ${grass.join(' and ')}, which followed it.`);
}

function openNewLayer(session: Session): void {
  const biomes = session.workspace.biomes.get();
  const [name, biome] = [new Value(''), new Value(biomes[0][0])];
  const kind = new Value<Schemas['LayerKind']>('vegetation');
  const [replaces, hasGrass] = [new Value(true), new Value(true)];
  const extras = h(
    'div.stack',
    {},
    ui.checkbox('Thin the other layers where it is painted', replaces),
    ui.checkbox('Add a grass layer that follows it', hasGrass),
  );
  const suggestedName = () => (kind.get() === 'mask' ? 'mask' : biome.get());

  async function submit(): Promise<void> {
    const taken = Object.keys(session.scene.get().layers);
    const layer = checkedName(name.get().trim() || suggestedName());
    const isVegetation = kind.get() === 'vegetation';
    if (taken.includes(layer)) throw nameTaken();
    await addLayer(session, layer, {
      kind: kind.get(),
      biome: kind.get() === 'mask' ? undefined : biome.get(),
      replaces: isVegetation && replaces.get() ? vegetationLayers(session) : undefined,
      grass:
        isVegetation && hasGrass.get() ? freeName(layer, [...taken, layer], '-grass') : undefined,
    });
    session.layer.set(layer);
  }

  const nameField = ui.textField('Name', name, { pointer: 'name' });
  const biomeField = ui.selectField('Biome', biome, biomes, { pointer: '/biome' });
  const about = hint(ABOUT_MASKS);
  const show = () => {
    nameField.querySelector('input')?.setAttribute('placeholder', suggestedName());
    extras.hidden = kind.get() !== 'vegetation';
    biomeField.hidden = kind.get() === 'mask';
    about.hidden = kind.get() !== 'mask';
  };
  for (const value of [kind, biome]) value.watch(show);
  openForm(
    { title: 'New layer', action: 'Add', submit },
    nameField,
    ui.selectField('Grows', kind, [
      ['vegetation', 'Trees, shrubs and debris'],
      ['grass', 'Grass'],
      ['mask', 'Nothing: it is a mask'],
    ]),
    biomeField,
    extras,
    about,
  );
}

function entry(session: Session, name: string, layer: Layer): Child {
  const { kind, link, biome, outdated } = layer;
  const attributes = {
    type: 'button',
    'data-key': name,
    'aria-pressed': String(name === session.layer.get()),
    onclick: () => session.layer.set(name),
  };
  const about = link ? `Follows ${link}` : biome ? session.workspace.biomeTitle(biome) : 'Mask';
  return h(
    'button.entry',
    attributes,
    icon(ICONS[kind]),
    lines(name, [about, outdated && ' · outdated']),
    swatch(kind === 'mask' ? MASK_COLOR : layer.ground_color),
  );
}

interface Context {
  /** The layers as they will be once the server has answered. */
  layers: Layers;
  pending: PendingEdits<Layers>;
  /** Where a refusal is shown. */
  place: HTMLElement;
}

function settings(session: Session, name: string, { layers, pending, place }: Context): Child {
  const layer = layers[name];
  const others = vegetationLayers(session).filter((other) => other !== name);
  /** Without `send`, the change is a PUT of the layer. */
  const bound = <T>(
    shown: T,
    fieldsFor: (value: T) => Partial<Schemas['Layer']>,
    send?: (value: T) => Promise<Schemas['Edited']>,
  ) => {
    const value = new Value(shown);
    value.onChange((next) => {
      const change = { before: layer, after: { ...layer, ...fieldsFor(next) } as Layer };
      const apply = (all: Layers) => name in all && (all[name] = changedLayer(all[name], change));
      const options = { path: { layer: name }, change };
      const put = (step: string) =>
        session.edit(`the change to ${name}`, 'put', '/layers/{layer}', { ...options, step });
      void attempt(place, () => pending.add(apply, send ? () => send(next) : put));
    });
    return value;
  };
  const own = layer.biome ?? '';
  const biome = bound(
    own,
    (key) => ({ biome: key }),
    (key) => regenerate(session, { biomes: { [name]: key } }),
  );
  const link = bound(layer.link ?? OWN_BIOME, (to) => ({ link: to || null }));
  const replacing = (other: string) =>
    bound(layer.replaces.includes(other), (isOn) => {
      const rest = layer.replaces.filter((one) => one !== other);
      return { replaces: isOn ? [...rest, other] : rest };
    });
  // Grass that follows a layer thins with it.
  const thinnable = Object.keys(layers).filter(
    (other) =>
      other !== name &&
      layers[other].kind !== 'mask' &&
      (!layers[other].link || layer.replaces.includes(other)),
  );
  const known = session.workspace.biomes.get();
  const isKnown = known.some(([key]) => key === own);
  const biomes = isKnown ? known : [...known, [own, own] as const];
  const links = [[OWN_BIOME, 'Nothing'] as const, ...others.map((one) => [one, one] as const)];
  const remove = () => deleteLayer(session, name);
  return section(
    name,
    layer.kind === 'grass' && ui.selectField('Follows', link, links, { pointer: '/link' }),
    layer.kind === 'mask' && hint(ABOUT_MASKS),
    own && !layer.link && ui.selectField('Biome', biome, biomes, { pointer: '/biomes' }),
    layer.link && hint('It grows where that layer is painted, until you paint over it.'),
    layer.kind === 'vegetation' &&
      thinnable.map((other) => ui.checkbox(`Thins ${other}`, replacing(other))),
    ui.row(
      ui.button('Import mask', () => chooseMask(session, name), { icon: 'upload' }),
      ui.button('Delete layer', () => attempt(place, remove), { icon: 'trash' }),
    ),
  );
}

export function layersPanel(session: Session): HTMLElement {
  const list = h('div.list', { role: 'group', 'aria-label': 'Layer to paint' });
  const chosen = ui.controlGroup(session.workspace.canEdit);
  let shown = '';
  const pending = new PendingEdits<Layers>(session.workspace.outbox, () => show());
  const show = () => {
    const [scene, name] = [session.scene.get(), session.layer.get()];
    const layers = pending.applyTo({ ...scene.layers }, scene.revision);
    const state = JSON.stringify([layers, name, session.workspace.biomes.get()]);
    if (state === shown) return;
    shown = state;
    const names = session.layers.get().flatMap(([key]) => (key in layers ? [key] : []));
    fill(
      list,
      names.map((one) => entry(session, one, layers[one])),
    );
    fill(
      chosen,
      names.includes(name) && settings(session, name, { layers, pending, place: chosen }),
    );
  };
  for (const value of [session.scene, session.layer, session.workspace.biomes]) value.watch(show);
  const add = ui.button('New layer', () => openNewLayer(session), { icon: 'plus' });
  return h('div.stack', {}, list, session.workspace.canEdit && add, chosen);
}
