// Names for the parts of a biome that hold while other people add, remove and reorder species:
// "title", "patches/size", "species/mulga", "species/mulga/spacing" or "species/mulga/near/river".
import type { FieldChange, FieldChanges } from '../drafts.ts';
import { isObject, isSame, type Json } from '../json-merge.ts';
import { commonName, toLabel } from '../ui/format.ts';

export type Species = Json & { id: string };

export const speciesOf = (biome: Json) => biome.species as Species[];

export const nameOfSpecies = ({ id, name }: Species) =>
  commonName(typeof name === 'string' ? name : id);

function isSpeciesList(value: unknown): value is Species[] {
  return Array.isArray(value) && value.every(isObject);
}

export function childOf(parent: unknown, name: string): unknown {
  if (isSpeciesList(parent)) return parent.find(({ id }) => id === name);
  return isObject(parent) && Object.hasOwn(parent, name) ? parent[name] : undefined;
}

/** Undefined takes the child away, and an object that is left empty is undefined too. */
export function withChild(parent: unknown, name: string, child: unknown): unknown {
  if (isSpeciesList(parent)) {
    const index = parent.findIndex(({ id }) => id === name);
    const list: unknown[] = [...parent];
    list.splice(index < 0 ? list.length : index, 1, ...(child ? [child] : []));
    return list;
  }
  const members = Object.entries({ ...(isObject(parent) && parent), [name]: child });
  const given = members.filter(([, value]) => value !== undefined);
  return given.length ? Object.fromEntries(given) : undefined;
}

export function readField(biome: Json, key: string): unknown {
  return key.split('/').reduce<unknown>(childOf, biome);
}

/** False for a field of a species that the biome does not have. */
export function hasField(biome: Json, key: string): boolean {
  const species = /^species\/[^/]+(?=\/)/.exec(key);
  return !species || readField(biome, species[0]) !== undefined;
}

function withField(parent: unknown, [name, ...rest]: string[], value: unknown): unknown {
  return withChild(
    parent,
    name,
    rest.length ? withField(childOf(parent, name), rest, value) : value,
  );
}

export function withFields(biome: Json, changes: FieldChanges): Json {
  return Object.entries(changes).reduce(
    (made, [key, { to }]) =>
      hasField(made, key) ? (withField(made, key.split('/'), to) as Json) : made,
    biome,
  );
}

/** The names of the parts by which a value is compared, or undefined if it is compared whole. */
function partsOf(names: string[], value: unknown): string[] | undefined {
  if (names.join() === 'species') return (value as Species[]).map(({ id }) => id);
  const isOfSpecies = names[0] === 'species';
  const isField = names.length === (isOfSpecies ? 3 : 1);
  // The keys within `extras` are the game's own, and may hold anything.
  if (names.length > (isOfSpecies ? 3 : 1) || (isField && names.at(-1) === 'extras'))
    return undefined;
  if (value === undefined) return isField ? [] : undefined;
  return isObject(value) && Object.keys(value).length > 0 ? Object.keys(value) : undefined;
}

function compare(names: string[], from: unknown, to: unknown): [string, FieldChange][] {
  if (isSame(from, to)) return [];
  const [before, after] = [partsOf(names, from), partsOf(names, to)];
  if (!before || !after) return [[names.join('/'), { from, to }]];
  return [...new Set([...before, ...after])].flatMap((name) =>
    compare([...names, name], childOf(from, name), childOf(to, name)),
  );
}

/** The changes that make `to` of `from`. */
export function differencesOf(from: Json, to: Json): FieldChanges {
  return Object.fromEntries(compare([], from, to));
}

/** "Patch size", "Near river" or "Mask wet", from the names of members within one another. */
export function labelOf(names: string[]): string {
  const [first, name, ...rest] = names;
  if (name && first === 'masks') return ['Mask', name, ...rest].join(' ');
  if (name && first === 'near') return ['Near', name, ...rest].join(' ');
  return toLabel(names.join(' ')).replace(/olor$/, 'olour').replace('Patches ', 'Patch ');
}

/** "Mulga: Spacing". The species' name is from the first of these biomes that has it. */
export function titleOfField(key: string, ...biomes: Json[]): string {
  const [first, id, ...names] = key.split('/');
  if (first !== 'species') return labelOf(key.split('/'));
  const species = biomes.map((biome) => readField(biome, `species/${id}`)).find(Boolean);
  const name = nameOfSpecies((species as Species | undefined) ?? { id });
  return names.length ? `${name}: ${labelOf(names)}` : name;
}

function textOf(value: unknown): string {
  if (Array.isArray(value)) {
    const isRange = value.length === 2 && value.every((one) => typeof one === 'number');
    return value.map(textOf).join(isRange ? ' to ' : ', ') || 'none';
  }
  if (isObject(value)) {
    const members = Object.entries(value).map(
      ([name, one]) => `${name.replaceAll('_', ' ')} ${textOf(one)}`,
    );
    return members.join(', ') || 'yes';
  }
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  return typeof value === 'string' || typeof value === 'number' ? String(value) : 'empty';
}

/** A field's value, for people. */
export function textOfField(key: string, value: unknown): string {
  if (!/^species\/[^/]+$/.test(key)) return value === undefined ? 'the default' : textOf(value);
  return isObject(value) ? `${textOf(value.per_hectare)} a hectare` : 'not there';
}
