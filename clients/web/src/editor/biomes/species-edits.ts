// Adding, copying, renaming and removing a species. Each gives a new biome, in which the species
// that gather it, or keep near it, still make sense.
import { isObject, type Json } from '../json-merge.ts';
import { freeName } from '../names.ts';
import { type Species, speciesOf, withChild } from './paths.ts';

export const idsOf = (biome: Json) => speciesOf(biome).map(({ id }) => id);

/** Its id is numbered if that is taken. */
export function withSpecies(biome: Json, species: Species): [biome: Json, id: string] {
  const id = freeName(species.id, idsOf(biome));
  return [{ ...biome, species: [...speciesOf(biome), { ...species, id }] }, id];
}

/** Without `to`, it no longer refers to `from` at all. */
function withReferences(species: Species, from: string, to?: string): Species {
  const gathers = (species.gathers ?? []) as Json[];
  if (gathers.some((one) => one.species === from)) {
    const kept = gathers.flatMap((one) =>
      one.species !== from ? [one] : to ? [{ ...one, species: to }] : [],
    );
    species = withChild(species, 'gathers', kept.length ? kept : undefined) as Species;
  }
  const { near } = species;
  if (!isObject(near) || !Object.hasOwn(near, from)) return species;
  const others = withChild(near, from, undefined);
  return withChild(species, 'near', to ? withChild(others, to, near[from]) : others) as Species;
}

/** Without `to`, it is removed. */
export function withId(biome: Json, from: string, to?: string): Json {
  const species = speciesOf(biome).flatMap((one) =>
    one.id !== from ? [one] : to ? [{ ...one, id: to }] : [],
  );
  return { ...biome, species: species.map((one) => withReferences(one, from, to)) };
}
