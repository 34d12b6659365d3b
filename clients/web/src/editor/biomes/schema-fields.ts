// The fields of a biome's form, made from proto/biome.schema.json so that they keep up with it.
// An empty field leaves its member out, so that the default applies.
import schema from '../../../../../proto/biome.schema.json';
import type { LibraryBiome } from './saving.ts';
import { labelOfField, nameOfItem, readField } from './paths.ts';
import type { DraftForm } from '../draft-form.ts';
import type { Json } from '../json-merge.ts';
import { field, type FieldOptions, numberInput, showNumber } from '../ui/controls.ts';
import { type Child, fill, h, swatch } from '../ui/dom.ts';
import { clearProblem, showProblem, validationError } from '../ui/form.ts';
import { commonName, formatCount } from '../ui/format.ts';
import type { Value } from '../ui/value.ts';
import { bandInputs } from './band-fields.ts';

interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  default?: unknown;
  properties?: Record<string, Schema>;
  items?: Schema;
  minItems?: number;
  enum?: string[];
  additionalProperties?: Schema | false;
}

/** What the fields are made from. They follow the form until the signal aborts. */
interface FieldContext {
  biome: Json;
  form: DraftForm;
  signal: AbortSignal;
}

/** Where a member is: by names for the draft, and by indexes for the server's problems. */
interface FieldPath {
  names: string[];
  pointer: string;
}

const BIOME = schema as unknown as Schema;
const DEFINITIONS = schema.$defs as unknown as Record<string, Schema>;
const NAME = new RegExp(schema.$defs.name.pattern);

function resolved({ $ref, ...own }: Schema): Schema {
  return $ref ? { ...DEFINITIONS[$ref.replace('#/$defs/', '')], ...own, $ref } : own;
}

function childPath({ names, pointer }: FieldPath, name: string, index?: number): FieldPath {
  return { names: [...names, name], pointer: `${pointer}/${index ?? name}` };
}

function numberInputs({ form, signal }: FieldContext, key: string, about: Schema): HTMLElement[] {
  const [label, ends] = [labelOfField(key), about.type === 'array' ? ['min', 'max'] : ['']];
  const defaults = [about.default].flat() as (number | undefined)[];
  const update = () => {
    const numbers = inputs.map((input, i) =>
      input.value || input.validity.badInput ? input.valueAsNumber : (defaults[i] ?? NaN),
    );
    const isEmpty = inputs.every((input) => !input.value && !input.validity.badInput);
    form.set(key, isEmpty ? undefined : ends.length > 1 ? numbers : numbers[0], label);
  };
  const inputs = ends.map((end, i) =>
    numberInput(update, {
      placeholder: defaults[i],
      'aria-label': end ? `${label} ${end}` : undefined,
      oninput: update,
    }),
  );
  form.updates.watch(() => {
    const numbers = [form.get(key)].flat() as (number | null | undefined)[];
    inputs.forEach((input, i) => showNumber(input, numbers[i] ?? NaN));
  }, signal);
  return inputs;
}

/** Returns no inputs for a member that is not a number, a range, a colour or a switch. */
function inputsFor(context: FieldContext, key: string, about: Schema): HTMLElement[] {
  const { form, signal } = context;
  if (about.type === 'number' || about.type === 'integer' || about.minItems === 2) {
    return numberInputs(context, key, about);
  }
  const isUndoOrRedo = about.type === 'boolean';
  if (!isUndoOrRedo && !about.$ref?.endsWith('/color')) return [];
  const member = isUndoOrRedo ? 'checked' : 'value';
  const input: HTMLInputElement = h('input', {
    type: isUndoOrRedo ? 'checkbox' : 'color',
    oninput: () => form.set(key, input[member], labelOfField(key)),
  });
  const show = () => Object.assign(input, { [member]: form.get(key) ?? about.default ?? '' });
  form.updates.watch(show, signal);
  return [input];
}

/** A row that is marked while the member at `key` has an unsaved change. */
function rowOf(
  { form, signal }: FieldContext,
  key: string,
  label: string,
  options: FieldOptions,
  inputs: HTMLElement[],
): HTMLElement {
  const row = field(label, options, ...inputs);
  inputs.forEach((input, i) => (input.dataset.key = `${key} ${label} ${i}`));
  form.updates.watch(() => row.classList.toggle('changed', form.isChanged(key)), signal);
  return row;
}

/** The second row is shown once the band is given. */
function bandFields(
  context: FieldContext,
  { names, pointer }: FieldPath,
  about: Schema,
): HTMLElement[] {
  const [{ form, signal }, key] = [context, names.join('/')];
  const { from, soft_edge: edge } = about.properties ?? {};
  const options = { usual: about.default as number[] | undefined, origins: from?.enum };
  const { ends, more, moreLabel } = bandInputs(form, key, options, signal);
  const moreOptions = { pointer: `${pointer}/soft_edge ${pointer}/from`, help: edge?.description };
  const second = rowOf(context, key, moreLabel, moreOptions, more);
  form.updates.watch(() => {
    second.hidden = form.get(key) === undefined && !second.contains(document.activeElement);
  }, signal);
  return [
    rowOf(context, key, labelOfField(key), { pointer, help: about.description }, ends),
    second,
  ];
}

/** A band for each name that is stored or drafted, and a field to add a name. Emptied, one goes. */
function namedBands(context: FieldContext, place: FieldPath, about: Schema): Child {
  const [{ form, signal }, key] = [context, place.names.join('/')];
  const band = { ...resolved(about.additionalProperties || {}), description: about.description };
  const shown = new Map<string, HTMLElement>();
  const input = h('input', {
    placeholder: 'Add by name',
    autocomplete: 'off',
    spellcheck: 'false',
  });
  const adding = field(
    labelOfField(key),
    { pointer: place.pointer, help: about.description },
    input,
  );
  const element = h('div.stack.bands', {}, adding);
  const add = (name: string) => {
    if (shown.has(name)) return;
    const rows = bandFields(context, childPath(place, name), band);
    shown.set(name, rows[0]);
    element.append(...rows);
  };
  const enter = () => {
    const name = input.value.trim();
    if (!name) return;
    if (!NAME.test(name)) {
      const text = 'Type a name of letters, digits, dots, hyphens and underscores.';
      return showProblem(element, validationError(text, place.pointer));
    }
    clearProblem(element);
    input.value = '';
    add(name);
    shown.get(name)?.querySelector('input')?.focus();
  };
  input.addEventListener('change', enter);
  input.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter') return;
    event.preventDefault();
    enter();
  });
  form.updates.watch(() => {
    const drafted = Object.keys(form.draft.changes.get()).filter((one) =>
      one.startsWith(`${key}/`),
    );
    Object.keys(form.stored(key) ?? {}).forEach(add);
    drafted.forEach((one) => add(one.slice(key.length + 1)));
  }, signal);
  return element;
}

function fieldsOf(context: FieldContext, parent: FieldPath, { properties = {} }: Schema): Child {
  return Object.entries(properties).map(([name, unresolved]) => {
    const [about, place] = [resolved(unresolved), childPath(parent, name)];
    const key = place.names.join('/');
    if (about.properties?.min) return bandFields(context, place, about);
    if (about.additionalProperties) return namedBands(context, place, about);
    if (about.properties) return fieldsOf(context, place, about);
    if (name === 'gathers') {
      return ((readField(context.biome, key) ?? []) as Json[]).map((item, i) =>
        fieldsOf(context, childPath(place, nameOfItem(item), i), about.items ?? {}),
      );
    }
    const inputs = inputsFor(context, key, about);
    const options = { pointer: place.pointer, help: about.description };
    return inputs.length > 0 && rowOf(context, key, labelOfField(key), options, inputs);
  });
}

function speciesFields(
  context: FieldContext,
  species: Json,
  index: number,
  isOpen: boolean,
): Child {
  const { id, name = id, stratum } = species as Record<string, string>;
  const { form, signal } = context;
  const place = { names: ['species', id], pointer: `/species/${index}` };
  const [count, color] = [h('small'), swatch('gray')];
  const summary = h(
    'summary',
    { title: `${name}: ${stratum}` },
    color,
    h('span', {}, commonName(name)),
    count,
  );
  form.updates.watch(() => {
    const number = Number(form.get(`species/${id}/per_hectare`));
    count.textContent = Number.isFinite(number) ? `${formatCount(number)}/ha` : '';
    color.style.background = (form.get(`species/${id}/color`) as string | undefined) ?? 'gray';
    const keys = Object.keys(form.draft.changes.get());
    const isChanged = keys.some((key) => key.startsWith(`species/${id}/`));
    summary.classList.toggle('changed', isChanged);
  }, signal);
  return h(
    'details',
    { open: isOpen, 'data-id': id },
    summary,
    h(
      'div.stack',
      { 'data-pointer': place.pointer, role: 'group', 'aria-label': commonName(name) },
      fieldsOf(context, place, DEFINITIONS.species),
    ),
  );
}

/** The fields are rebuilt only if the biome needs different ones, so they keep the focus. */
export function biomeFields(form: DraftForm, stored: Value<LibraryBiome | undefined>): HTMLElement {
  const element = h('div.stack');
  let shown = { outline: '', life: new AbortController() };
  stored.onChange((read) => {
    if (!read) return;
    const all = read.biome.species as Json[];
    const outline = JSON.stringify(all, ['id', 'name', 'stratum', 'gathers', 'species']);
    if (outline === shown.outline) return;
    shown.life.abort();
    shown = { outline, life: new AbortController() };
    const context = { biome: read.biome, form, signal: shown.life.signal };
    const open = [...element.querySelectorAll<HTMLElement>('[open]')].map((one) => one.dataset.id);
    const species = all.map((one, i) =>
      speciesFields(context, one, i, open.includes(nameOfItem(one))),
    );
    fill(
      element,
      fieldsOf(context, { names: [], pointer: '' }, BIOME),
      h('div.species', {}, species),
    );
  });
  return element;
}
