// A table of how two biomes differ.
import type { Json } from '../json-merge.ts';
import { h, hint } from '../ui/dom.ts';
import { differencesOf, textOfField, titleOfField } from './paths.ts';

export function differenceTable(headings: [string, string], from: Json, to: Json): HTMLElement {
  const rows = Object.entries(differencesOf(from, to)).map(([key, change]) =>
    h(
      'tr',
      {},
      h('th', { scope: 'row' }, titleOfField(key, to, from)),
      [change.from, change.to].map((value) => h('td', {}, textOfField(key, value))),
    ),
  );
  if (rows.length === 0) return hint('No field differs.');
  const top = ['', ...headings].map((text) => h('th', { scope: 'col' }, text));
  return h('div.counts.differences', {}, h('table', {}, h('tr', {}, top), rows));
}
