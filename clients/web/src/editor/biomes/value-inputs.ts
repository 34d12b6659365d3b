// The inputs for one value of a biome, by its type. An empty one leaves its member out.
import { iconButton, numberInput, select, showNumber } from '../ui/controls.ts';
import { fill, h, newElementId } from '../ui/dom.ts';
import { toLabel } from '../ui/format.ts';
import { enterNow, onEntry, showText } from '../ui/typing.ts';
import { Value } from '../ui/value.ts';
import { labelOf } from './paths.ts';
import { type FormContext, numberIn, type Schema, type Slot } from './slot.ts';

type Inputs = (context: FormContext, slot: Slot, schema: Schema) => HTMLElement[];

const isNumber = (schema?: Schema) => schema?.type === 'number' || schema?.type === 'integer';

/** One number, a range, or x, y and z. */
const numbers: Inputs = (context, slot, schema) => {
  const ends = isNumber(schema) ? [''] : schema.maxItems === 2 ? ['min', 'max'] : ['x', 'y', 'z'];
  const defaults = [schema.default].flat() as (number | undefined)[];
  const take = () => {
    const typed = inputs.map(numberIn);
    const whole = typed.map((one, i) => (one === undefined ? (defaults[i] ?? null) : one));
    slot.set(typed.every((one) => one === undefined) ? undefined : ends[0] ? whole : typed[0]);
  };
  const inputs = ends.map((end, i) => {
    const name = end ? `${labelOf(slot.names)} ${end}` : undefined;
    return numberInput(take, {
      placeholder: defaults[i] ?? end,
      'aria-label': name,
      oninput: take,
    });
  });
  context.watch(() => {
    const shown = [slot.get()].flat() as (number | null | undefined)[];
    inputs.forEach((input, i) => showNumber(input, shown[i] ?? NaN));
  });
  return inputs;
};

/** A text box, and the list of what it offers when it is focused. Enter submits no form. */
export function textInput(
  suggest: () => string[],
  onEnter: () => void,
): [HTMLInputElement, HTMLElement] {
  const list = h('datalist', { id: newElementId() });
  const input = h('input', {
    autocomplete: 'off',
    spellcheck: 'false',
    list: list.id,
    onfocus: () =>
      fill(
        list,
        suggest().map((value) => h('option', { value })),
      ),
    onkeydown: (event) => {
      if (event.key !== 'Enter') return;
      event.preventDefault();
      enterNow(input);
    },
  });
  onEntry(input, onEnter);
  return [input, list];
}

interface TextForm {
  show: (value: never) => string;
  read: (text: string) => unknown;
  /** What to say if `read` throws. Such text stays in its field, and stops the form being saved. */
  fault?: string;
}

const asText =
  ({ show, read, fault = '' }: TextForm): Inputs =>
  (context, slot, schema) => {
    const take = () => {
      try {
        const value = input.value.trim() ? read(input.value) : undefined;
        input.setCustomValidity('');
        slot.set(value);
      } catch {
        input.setCustomValidity(fault);
      }
    };
    const suggest = () => schema.examples ?? context.suggest(slot.names.at(-1) ?? '');
    const [input, list] = textInput(suggest, take);
    input.addEventListener('input', take);
    input.dataset.slot = slot.pointer;
    context.watch(() => {
      const value = slot.get();
      if (input.validity.valid) showText(input, value === undefined ? '' : show(value as never));
    });
    return [input, list];
  };

const wordsOf = (text: string) => text.match(/[^\s,]+/g) ?? [];

function numberOf(word: string): number {
  if (!Number.isFinite(Number(word))) throw new RangeError(word);
  return Number(word);
}

const text = asText({ show: String, read: String });
const names = asText({ show: (list: string[]) => list.join(', '), read: wordsOf });
const numberList = asText({
  show: (list: number[]) => list.join(', '),
  read: (typed) => wordsOf(typed).map(numberOf),
  fault: 'Type numbers between commas.',
});
const anything = asText({
  show: JSON.stringify,
  read: JSON.parse,
  fault: 'Type it as the game reads it, such as {"loot": "wood"}, or leave it empty.',
});

/** `read` and `write` turn the slot's value into the chosen name, and back. */
export function choiceInput(
  context: FormContext,
  options: string[],
  { isRequired = false },
  read: () => string,
  write: (name: string) => void,
): HTMLElement {
  const chosen = new Value(read());
  chosen.onChange((name) => name !== read() && write(name));
  context.watch(() => chosen.set(read()));
  const choices = options.map((name) => [name, toLabel(name)] as const);
  return select(chosen, isRequired ? choices : [['', 'Usual'], ...choices]);
}

const tick: Inputs = (context, slot, schema) => {
  const isLeftOut = () => input.checked === schema.default && slot.stored() === undefined;
  const take = () => slot.set(isLeftOut() ? undefined : input.checked);
  const input: HTMLInputElement = h('input', { type: 'checkbox', onchange: take });
  context.watch(() => (input.checked = Boolean(slot.get() ?? schema.default)));
  return [input];
};

const color: Inputs = (context, slot, schema) => {
  const input: HTMLInputElement = h('input', {
    type: 'color',
    oninput: () => slot.set(input.value),
  });
  const label = `Usual ${labelOf(slot.names).toLowerCase()}`;
  const reset = iconButton('close', label, () => slot.set(undefined));
  const note = h('small', {}, 'Usual');
  context.watch(() => {
    const value = (slot.get() ?? schema.default) as string | undefined;
    input.value = value ?? '#808080';
    input.classList.toggle('unset', value === undefined);
    reset.hidden = slot.get() === undefined;
    note.hidden = !reset.hidden;
  });
  return [input, reset, note];
};

export function valueInputs(
  context: FormContext,
  slot: Slot,
  schema: Schema,
  isRequired: boolean,
): HTMLElement[] {
  if (schema.enum) {
    const read = () => (slot.get() as string | undefined) ?? '';
    return [
      choiceInput(context, schema.enum, { isRequired }, read, (name) =>
        slot.set(name || undefined),
      ),
    ];
  }
  return inputsFor(schema, schema.items && context.resolve(schema.items))(context, slot, schema);
}

function inputsFor(schema: Schema, item: Schema | undefined): Inputs {
  const { type, minItems, maxItems, $ref } = schema;
  if (isNumber(schema)) return numbers;
  if (isNumber(item))
    return minItems === maxItems && (maxItems === 2 || maxItems === 3) ? numbers : numberList;
  if (item?.type === 'string') return names;
  if (type === 'string') return $ref?.endsWith('/color') ? color : text;
  return type === 'boolean' ? tick : anything;
}
