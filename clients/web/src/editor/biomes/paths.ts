// Names for the fields of a biome that hold while other people add, remove and reorder species:
// "species/mulga/spacing", or "species/mulga/gathers/twig/count".
import type { FieldChanges } from '../drafts.ts';
import { isObject, type Json } from '../json-merge.ts';
import { toLabel } from '../ui/format.ts';

/** The name of a species, or of an item in its `gathers` list. */
export function nameOfItem({ id, species }: Json): string {
  return String(id ?? species);
}

function childOf(parent: unknown, name: string): unknown {
  if (Array.isArray(parent)) return (parent as Json[]).find((item) => nameOfItem(item) === name);
  return isObject(parent) ? parent[name] : undefined;
}

export function readField(biome: Json, key: string): unknown {
  return key.split('/').reduce<unknown>(childOf, biome);
}

/** False if it belongs to a species, or to something gathered, that the biome does not have. */
export function hasField(biome: Json, key: string): boolean {
  const item = /^species\/[^/]+(\/gathers\/[^/]+)?/.exec(key);
  return !item || readField(biome, item[0]) !== undefined;
}

/** Makes the objects on the way, and drops one that is left empty. */
function write(parent: Json, [name, ...rest]: string[], value: unknown): void {
  if (Array.isArray(parent)) return write(childOf(parent, name) as Json, rest, value);
  if (rest.length) {
    const inner = (parent[name] ?? {}) as Json;
    write(inner, rest, value);
    value = Object.keys(inner).length ? inner : undefined;
  }
  if (value === undefined) delete parent[name];
  else parent[name] = value;
}

export function withFields(biome: Json, changes: FieldChanges): Json {
  const changed = structuredClone(biome);
  for (const [key, { to }] of Object.entries(changes)) {
    if (hasField(changed, key)) write(changed, key.split('/'), to);
  }
  return changed;
}

/** "Patch size", "Near river", or "Twig count" for what a species gathers. */
export function labelOfField(key: string): string {
  const names = key.replace(/^species\/[^/]+\/(gathers\/)?/, '').split('/');
  if (names.length === 2 && names[0] === 'masks') return `Mask ${names[1]}`;
  if (names.length === 2 && names[0] === 'near') return `Near ${names[1]}`;
  return toLabel(names.join(' ')).replace(/olor$/, 'olour').replace('Patches', 'Patch');
}
