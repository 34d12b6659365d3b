// The fields of a biome's form, made from proto/biome.schema.json so that they keep up with it.
// Each writes straight into the document. An empty one leaves its member out, for the default.
import schema from '../../../../../proto/biome.schema.json';
import { field, numberInput } from '../ui/controls.ts';
import { type Child, h, swatch } from '../ui/dom.ts';
import { commonName, formatCount, titled } from '../ui/format.ts';

interface Schema {
  $ref?: string;
  type?: string;
  description?: string;
  default?: unknown;
  properties?: Record<string, Schema>;
  items?: Schema;
  minItems?: number;
}

export type Json = Record<string, unknown>;
type Path = (string | number)[];

const BIOME = schema as unknown as Schema;
const DEFINITIONS = schema.$defs as unknown as Record<string, Schema>;

function resolved({ $ref, ...own }: Schema): Schema {
  return $ref ? { ...DEFINITIONS[$ref.replace('#/$defs/', '')], ...own, $ref } : own;
}

function read(document: Json, path: Path): unknown {
  return path.reduce<unknown>((at, key) => (at as Json | undefined)?.[key], document);
}

/** Makes the objects on the way, and drops one that is left empty. */
function write(document: Json, path: Path, value: unknown): void {
  const [key, ...rest] = path;
  if (rest.length) {
    const inner = (document[key] ?? {}) as Json;
    write(inner, rest, value);
    value = Object.keys(inner).length ? inner : undefined;
  }
  if (value === undefined) delete document[key];
  else document[key] = value;
}

function numberInputs(biome: Json, path: Path, label: string, about: Schema): HTMLElement[] {
  const ends = about.type === 'array' ? ['min', 'max'] : [''];
  const [values, defaults] = [read(biome, path), about.default].map((n) => [n].flat() as number[]);
  const update = () => {
    const numbers = inputs.map((input, i) =>
      input.value || input.validity.badInput ? input.valueAsNumber : (defaults[i] ?? NaN),
    );
    const isEmpty = inputs.every((input) => !input.value && !input.validity.badInput);
    write(biome, path, isEmpty ? undefined : ends.length > 1 ? numbers : numbers[0]);
  };
  const inputs = ends.map((end, i) =>
    numberInput(values[i], update, {
      placeholder: defaults[i],
      'aria-label': end ? `${label} ${end}` : undefined,
    }),
  );
  return inputs;
}

/** None for a member that is not a number, a range, a colour or a switch. */
function inputsFor(biome: Json, path: Path, label: string, about: Schema): HTMLElement[] {
  const value = read(biome, path) ?? about.default;
  if (about.type === 'number' || about.type === 'integer' || about.minItems === 2) {
    return numberInputs(biome, path, label, about);
  }
  if (about.type === 'boolean') {
    const onchange = () => write(biome, path, input.checked);
    const input: HTMLInputElement = h('input', { type: 'checkbox', checked: value, onchange });
    return [input];
  }
  if (about.$ref?.endsWith('/color')) {
    const onchange = () => write(biome, path, input.value);
    const input: HTMLInputElement = h('input', { type: 'color', value, onchange });
    return [input];
  }
  return [];
}

function fieldsOf(biome: Json, path: Path, { properties = {} }: Schema, prefix = ''): Child {
  return Object.entries(properties).map(([key, unresolved]) => {
    const [about, at] = [resolved(unresolved), [...path, key]];
    const label = titled(prefix + key)
      .replace(/olor$/, 'olour')
      .replace('Patches', 'Patch');
    if (about.properties) return fieldsOf(biome, at, about, `${key} `);
    if (key === 'gathers') {
      return ((read(biome, at) ?? []) as Json[]).map(({ species }, i) =>
        fieldsOf(biome, [...at, i], about.items ?? {}, `${String(species)} `),
      );
    }
    const inputs = inputsFor(biome, at, label, about);
    const options = { pointer: `/${at.join('/')}`, help: about.description };
    return inputs.length > 0 && field(label, options, ...inputs);
  });
}

function speciesFields(biome: Json, species: Json, index: number): Child {
  const { id, name = id, color = 'gray', stratum } = species as Record<string, string>;
  const count = h('small');
  const recount = () => {
    const number = Number(species.per_hectare);
    count.textContent = Number.isFinite(number) ? `${formatCount(number)}/ha` : '';
  };
  recount();
  return h(
    'details',
    { onchange: recount },
    h(
      'summary',
      { title: `${name}: ${stratum}` },
      swatch(color),
      h('span', {}, commonName(name)),
      count,
    ),
    h(
      'div.stack',
      { 'data-pointer': `/species/${index}`, role: 'group', 'aria-label': commonName(name) },
      fieldsOf(biome, ['species', index], DEFINITIONS.species),
    ),
  );
}

export function biomeFields(biome: Json): Child {
  const species = (biome.species as Json[]).map((one, i) => speciesFields(biome, one, i));
  return [fieldsOf(biome, [], BIOME), h('div.species', {}, species)];
}
