// Labelled controls, each bound to a Value. All are native elements, so the keyboard works.
//
// A control stays subscribed to its value, so make it once for a value that outlives it.
import { type Attributes, type Child, fill, h, newElementId } from './dom.ts';
import { rounded } from './format.ts';
import { icon, type IconName } from './icons.ts';
import { enterNow, isBeingTyped, onEntry, showText } from './typing.ts';
import type { Value } from './value.ts';

export interface FieldOptions {
  /** The JSON pointer of what it edits, or several between spaces. See form.ts. */
  pointer?: string;
  unit?: string;
  help?: string;
  /** Each key that is typed sets the value, as a draft needs in order to outlast a reload. */
  isLive?: boolean;
}

/** A row with a label for the first of its inputs. */
export function field(label: string, options: FieldOptions, ...inputs: HTMLElement[]): HTMLElement {
  const id = (inputs[0].id = newElementId());
  inputs.forEach((input, index) => (input.dataset.key = `${label} ${index}`));
  const unit = options.unit && h('span.unit', { 'aria-hidden': 'true' }, options.unit);
  return h(
    'div.field',
    { 'data-pointer': options.pointer, title: options.help },
    h('label', { for: id }, label),
    h('div.inputs', {}, inputs, unit),
  );
}

export function textField(
  label: string,
  value: Value<string>,
  options: FieldOptions = {},
  attributes: Attributes = {},
): HTMLElement {
  const input = h('input', { autocomplete: 'off', spellcheck: 'false', ...attributes });
  input.addEventListener('input', () => value.set(input.value));
  onEntry(input, () => value.set(input.value));
  value.watch((text) => showText(input, text));
  return field(label, options, input);
}

/** Names between commas or spaces. It takes them when the typing is entered, not at each key. */
export function namesField(
  label: string,
  value: Value<string[]>,
  options: FieldOptions = {},
): HTMLElement {
  const input = h('input', { autocomplete: 'off', spellcheck: 'false' });
  onEntry(input, () => value.set([...new Set(input.value.match(/[^\s,]+/g))]));
  value.watch((names) => showText(input, names.join(', ')));
  return field(label, options, input);
}

/**
 * Empty is NaN, which goes to the server as null, for it to refuse at this field. Enter takes the
 * number, and submits no form.
 */
export function numberInput(
  onEnter: (number: number) => void,
  attributes: Attributes = {},
): HTMLInputElement {
  const input = h('input', { type: 'number', step: 'any', ...attributes });
  onEntry(input, () => onEnter(input.valueAsNumber));
  input.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter') return;
    event.preventDefault();
    if (isBeingTyped(input)) enterNow(input);
  });
  return input;
}

export function showNumber(input: HTMLInputElement, number: number): void {
  showText(input, Number.isFinite(number) ? String(number) : '');
}

export function numberField(
  label: string,
  value: Value<number>,
  options: FieldOptions = {},
  attributes: Attributes = {},
): HTMLElement {
  const take = () => value.set(input.valueAsNumber);
  const input: HTMLInputElement = numberInput(take, {
    oninput: options.isLive ? take : undefined,
    ...attributes,
  });
  value.watch((number) => showNumber(input, number));
  return field(label, options, input);
}

/** Two numbers in a row, such as x and z. */
export function pairField(
  label: string,
  names: [string, string],
  value: Value<number[]>,
  options: FieldOptions & { placeholders?: [string, string] } = {},
): HTMLElement {
  const inputs = names.map((name, index) => {
    const take = () =>
      value.set(value.get().map((n, i) => (i === index ? input.valueAsNumber : n)));
    const input: HTMLInputElement = numberInput(take, {
      'aria-label': `${label} ${name}`,
      title: name,
      placeholder: options.placeholders?.[index],
      oninput: options.isLive ? take : undefined,
    });
    return input;
  });
  value.watch((pair) => inputs.forEach((input, i) => showNumber(input, pair[i])));
  return field(label, options, ...inputs);
}

export interface SliderOptions extends FieldOptions {
  min: number;
  max: number;
  step: number;
  /** What is shown is the value times this: 100 for a share. `min` and the rest are as shown. */
  scale?: number;
  /** Gives small values more of the track. */
  isLogarithmic?: boolean;
  /** A number past either end comes round from the other, as an angle does. */
  isCircular?: boolean;
  /** Called when the user, and not the program, has changed the value. */
  onInput?: () => void;
}

export const PERCENT = { min: 0, max: 100, step: 1, scale: 100, unit: '%' };
export const ANGLE = { min: 0, max: 360, step: 1, unit: '°', isCircular: true };

/** A track, with a box to type the number in. */
export function slider(label: string, value: Value<number>, options: SliderOptions): HTMLElement {
  const { min, max, step, scale = 1, isLogarithmic } = options;
  const toTrack = (shown: number) => (isLogarithmic ? Math.log2(shown) : shown);
  const [low, high] = [toTrack(min), toTrack(max)];
  const track = h('input', {
    type: 'range',
    min: low,
    max: high,
    step: isLogarithmic ? 'any' : step,
  });
  const box = numberInput(take, { 'aria-label': `${label}, exactly`, min, max, step });

  function show(): void {
    const shown = rounded(value.get() * scale);
    showNumber(box, shown);
    track.setAttribute('aria-valuetext', `${shown} ${options.unit ?? ''}`);
    track.style.setProperty('--filled', `${(100 * (toTrack(shown) - low)) / (high - low)}%`);
  }
  function take(shown: number): void {
    if (!Number.isNaN(shown)) {
      const within = Math.min(Math.max(shown, min), max);
      const comesRound = options.isCircular && within !== shown;
      const turns = comesRound ? Math.floor((shown - min) / (max - min)) : 0;
      value.set((comesRound ? shown - turns * (max - min) : within) / scale);
      options.onInput?.();
    }
    show();
  }
  track.addEventListener('input', () => {
    const at = track.valueAsNumber;
    take(isLogarithmic ? rounded(2 ** at, 2 ** at < 10 ? 1 : 0) : at);
  });
  value.watch((number) => {
    track.value = String(toTrack(number * scale));
    show();
  });
  const row = field(label, options, track, box);
  row.classList.add('slider');
  return row;
}

export type Choice<T extends string = string> = readonly [value: T, label: string];

export function select<T extends string>(
  value: Value<T>,
  choices: readonly Choice<T>[] | Value<Choice<T>[]>,
  attributes: Attributes = {},
): HTMLSelectElement {
  const element = h('select', attributes);
  const offer = (list: readonly Choice<T>[]) => {
    fill(
      element,
      list.map(([key, text]) => h('option', { value: key }, text)),
    );
    element.value = value.get();
  };
  if ('watch' in choices) choices.watch(offer);
  else offer(choices);
  element.addEventListener('change', () => value.set(element.value as T));
  value.onChange((key) => (element.value = key));
  return element;
}

export function selectField<T extends string>(
  label: string,
  value: Value<T>,
  choices: readonly Choice<T>[] | Value<Choice<T>[]>,
  options: FieldOptions = {},
): HTMLElement {
  return field(label, options, select(value, choices));
}

export function checkbox(label: string, value: Value<boolean>): HTMLElement {
  const input = h('input', { type: 'checkbox', 'data-key': label });
  input.addEventListener('change', () => value.set(input.checked));
  value.watch((isOn) => (input.checked = isOn));
  return h('label.check', {}, input, label);
}

export interface Segment<T> {
  value: T;
  label: string;
  /** Takes the place of the label where room is short. */
  icon?: IconName;
  shortcut?: string;
}

/** Radio buttons that look like one control. */
export function segments<T>(
  label: string,
  value: Value<T>,
  choices: readonly Segment<T>[],
): HTMLElement {
  const name = newElementId();
  const labels = choices.map((choice) => {
    const input = h('input', { type: 'radio', name, 'aria-keyshortcuts': choice.shortcut });
    input.addEventListener('change', () => value.set(choice.value));
    value.watch((current) => (input.checked = current === choice.value));
    const title = choice.shortcut && `${choice.label} (${choice.shortcut})`;
    return h(
      'label',
      { title },
      input,
      choice.icon && icon(choice.icon),
      h('span', {}, choice.label),
    );
  });
  return h('div.segments', { role: 'radiogroup', 'aria-label': label }, labels);
}

export interface ButtonOptions {
  icon?: IconName;
  look?: 'primary' | 'quiet' | 'danger';
  shortcut?: string;
}

/** Without `onClick` it submits its form. */
export function button(
  label: string,
  onClick?: () => unknown,
  { icon: name, look, shortcut }: ButtonOptions = {},
): HTMLButtonElement {
  const attributes = {
    type: onClick ? 'button' : 'submit',
    class: look,
    title: shortcut && `${label} (${shortcut})`,
    'data-key': label,
    onclick: onClick,
  };
  return h('button', attributes, name && icon(name), h('span', {}, label));
}

/** The label is its tooltip, and what a screen reader says. */
export function iconButton(
  name: IconName,
  label: string,
  onClick: () => unknown,
  shortcut?: string,
): HTMLButtonElement {
  const element = button(label, onClick, { icon: name, look: 'quiet', shortcut });
  element.title ||= label;
  element.classList.add('icon-only');
  return element;
}

export function toggle(name: IconName, label: string, value: Value<boolean>, shortcut?: string) {
  const element = iconButton(name, label, () => value.set(!value.get()), shortcut);
  value.watch((isOn) => element.setAttribute('aria-pressed', String(isOn)));
  return element;
}

/** Controls that only show their values, and no buttons, unless they are enabled. */
export function controlGroup(isEnabled: boolean, ...children: Child[]): HTMLElement {
  return h('fieldset.stack', { disabled: !isEnabled }, children);
}

export function row(...children: Child[]): HTMLElement {
  return h('div.row', {}, children);
}
