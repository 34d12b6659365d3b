// What an edit did, in a few words: "Moved road", or "Erased vegetation".
import type { Schemas } from '../../api/index.ts';
import { commonName, pluralize, toLabel } from '../ui/format.ts';

export type HistoryEdit = Schemas['HistoryPage']['edits'][number];
type Summary = Schemas['EditSummary'];
type Words = Partial<Record<string, string>>;

/** For an edit with no summary, as are all that 0.1.0 stored. */
const BY_KIND: Words = {
  create: 'Made the scene',
  source: 'Restored a source file',
  paint: 'Painted',
  density: 'Imported a mask',
  terrain: 'Changed the ground',
  object: 'Changed an object',
  removal: 'Removed or restored a plant',
  pin: 'Pinned a plant',
  layer: 'Changed a layer',
  scene: 'Changed the extent',
  regenerate: 'Regenerated',
};

const VERBS: Words = {
  paint: 'Painted',
  fill: 'Filled',
  erase: 'Erased',
  smooth: 'Smoothed',
  reset: 'Reset',
  import: 'Imported',
  add: 'Placed',
  move: 'Moved',
  reshape: 'Reshaped',
  change: 'Changed',
  delete: 'Deleted',
  pin: 'Pinned',
  remove: 'Removed',
  restore: 'Restored',
};

const SETTINGS: Words = {
  rect: 'Changed the extent',
  bin_size: 'Changed the bin size',
  seed: 'Changed the seed',
  generator: 'Changed the generator',
  downwind: 'Turned plants to the wind',
};

/** As the fields of an object are labelled. */
const FIELDS: Words = {
  yaw: 'turn',
  every: 'spacing',
  y: 'height',
  up: 'tilt',
  clears: 'clearing',
};

/** An id that the page or the server made up, which tells people nothing. */
const MADE_UP_ID = /^[a-z]+-[\da-f]{8,}$|~/;

function objectNoun({ subject, name, count, species }: Summary, scene: Schemas['Scene']): string {
  if (count !== 1) return pluralize(count, subject);
  const plant = species && commonName(scene.species[species]?.name ?? species.split('/')[1]);
  const noun = subject === 'plant' && plant ? plant : plant ? `${subject} of ${plant}` : subject;
  return !name || name === subject || MADE_UP_ID.test(name) ? noun : `${noun} ${name}`;
}

function titleOfSummary(summary: Summary, scene: Schemas['Scene']): string | undefined {
  const { action, subject, name, count, layer, fields = [] } = summary;
  const verb = VERBS[action] ?? toLabel(action);
  switch (subject) {
    case 'paint':
      return action === 'import' ? `Imported a mask for ${name}` : `${verb} ${name}`;
    case 'layer':
      return `${action === 'add' ? 'Added' : verb} layer ${name}`;
    case 'biome':
      return action === 'swap'
        ? `Gave ${layer} the biome ${name}`
        : `Changed the biome of ${layer}`;
    case 'setting':
      return SETTINGS[name ?? ''];
    case 'heightmap':
      if (count !== 1) return `${verb} ${pluralize(count, 'heightmap')}`;
      return /^\d{10}/.test(name ?? '') ? `${verb} a heightmap` : `${verb} heightmap ${name}`;
  }
  const labels = fields.map((field) => FIELDS[field] ?? field.replaceAll('_', ' '));
  const what = action === 'change' && labels.length ? `${labels.join(' and ')} of ` : '';
  return `${verb} ${what}${objectNoun(summary, scene)}`;
}

export function titleOf({ kind, summary }: HistoryEdit, scene: Schemas['Scene']): string {
  return (summary && titleOfSummary(summary, scene)) ?? BY_KIND[kind] ?? 'Changed the scene';
}
