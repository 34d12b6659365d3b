// What `explain` says of a point: the ground there, and why each species does or does not grow.
import type { Schemas } from '../../api/index.ts';
import type { Session } from '../session.ts';
import type { Point } from '../shapes.ts';
import { type Child, definitionList, fill, h, section, swatch } from '../ui/dom.ts';
import { showProblem } from '../ui/form.ts';
import { commonName, formatPercent } from '../ui/format.ts';
import type { Value } from '../ui/value.ts';

/** Species that share a reason are listed under it together, those that grow first. */
function reasons({ species }: Schemas['Explanation'], scene: Schemas['Scene']): Child {
  const groups = new Map<string, { grows: boolean; keys: string[] }>();
  for (const [key, { grows, reason }] of Object.entries(species)) {
    groups.set(reason, { grows, keys: [...(groups.get(reason)?.keys ?? []), key] });
  }
  const chip = (key: string) => {
    const { name = key, color = 'gray' } = scene.species[key] ?? {};
    return h('span.chip', { title: key }, swatch(color), commonName(name));
  };
  return [...groups]
    .sort(([, a], [, b]) => Number(b.grows) - Number(a.grows) || a.keys.length - b.keys.length)
    .map(([reason, { grows, keys }]) =>
      h(grows ? 'li.grows' : 'li', {}, h('div.chips', {}, keys.map(chip)), h('p', {}, reason)),
    );
}

function view(found: Schemas['Explanation'], scene: Schemas['Scene']): Child {
  const paint = Object.entries(found.layers).filter(([, layer]) => layer.painted > 0);
  return section(
    `Ground at ${found.at.map((n) => n.toFixed(1)).join(', ')}`,
    definitionList([
      ['Height', `${found.height.toFixed(1)} m`],
      ['Slope', `${found.slope.toFixed(0)}°`],
      ['Roots', found.roots.toFixed(2)],
      ['Soil', found.soil.toFixed(2)],
      ...paint.map(([name, { density }]): [string, string] => [name, formatPercent(density)]),
    ]),
    h('ul.reasons', {}, reasons(found, scene)),
  );
}

export function explanation(session: Session, probe: Value<Point | undefined>): HTMLElement {
  const element = h('div');
  const refresh = session.refresher(async () => {
    const at = probe.get();
    try {
      const found = at && (await session.api.call('get', '/explain', { query: { at } }));
      fill(element, found && view(found, session.scene.get()));
    } catch (error) {
      fill(element);
      showProblem(element, error);
    }
  });
  probe.onChange(refresh);
  session.changes.onChange(refresh);
  return element;
}
