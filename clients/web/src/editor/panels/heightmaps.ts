// The scene's heightmaps, from the top down. Each can be replaced or deleted alone.
import type { Schemas } from '../../api/index.ts';
import { chooseHeightmap } from '../imports/open-files.ts';
import type { Session } from '../session.ts';
import * as ui from '../ui/controls.ts';
import { type Child, fill, h, hint } from '../ui/dom.ts';
import { attempt } from '../ui/form.ts';
import { pluralize, rounded } from '../ui/format.ts';
import { Value } from '../ui/value.ts';

type Heightmap = Schemas['Heightmap'];

const FIRST_SHOWN = 8;

function entry(session: Session, map: Heightmap): Child {
  const { name, width, height, low, high, holes } = map;
  const [x0, z0, x1, z1] = map.rect.map((metres) => rounded(metres, 1));
  const remove = () =>
    session.edit(`deleting the heightmap ${name}`, 'delete', '/heightmaps/{heightmap}', {
      path: { heightmap: name },
    });
  const lines = [
    `${width} × ${height}, ${rounded(low, 1)} to ${rounded(high, 1)} m high`,
    `From ${x0}, ${z0} to ${x1}, ${z1}`,
    holes !== undefined && pluralize(holes, 'hole'),
  ].map((text) => text && h('small', { title: text }, text));
  const item: HTMLElement = h(
    'li.entry',
    {},
    h('span.lines', {}, h('strong', {}, name), lines),
    ui.iconButton('upload', `Replace heightmap ${name}`, () => chooseHeightmap(session, map)),
    ui.iconButton('trash', `Delete heightmap ${name}`, () => attempt(item, remove)),
  );
  return item;
}

export function heightmapList(session: Session): HTMLElement {
  const [about, list] = [hint(), h('ol.list', { 'aria-label': 'Heightmaps' })];
  const [maps, count] = [new Value<Heightmap[]>([]), new Value(FIRST_SHOWN)];
  const more = ui.button('Show more heightmaps', () => count.set(4 * count.get()));
  const flatten = ui.button('Flatten', () =>
    attempt(element, () => session.edit('flattening the ground', 'delete', '/terrain')),
  );
  const show = () => {
    const all = maps.get();
    const low = Math.min(...all.map((map) => map.low)).toFixed(1);
    const high = Math.max(...all.map((map) => map.high)).toFixed(1);
    const state = all.length ? `From ${low} m to ${high} m high.` : 'It is flat.';
    fill(about, state);
    const shown = all.slice(-count.get()).reverse();
    fill(
      list,
      shown.map((map) => entry(session, map)),
    );
    list.hidden = flatten.disabled = all.length === 0;
    more.hidden = shown.length === all.length;
  };
  session.scene.watch(({ terrain }) => maps.setIfDifferent(terrain));
  for (const value of [maps, count]) value.watch(show);
  const choose = ui.button('Import heightmap', () => chooseHeightmap(session), { icon: 'upload' });
  const element: HTMLElement = h('div.stack', {}, about, list, more, ui.row(choose, flatten));
  return element;
}
