// A place in a biome that a control edits, and what JSON Schema says of it.
import { isSame } from '../json-merge.ts';
import { field } from '../ui/controls.ts';
import { childOf, labelOf, withChild } from './paths.ts';

/** As much of JSON Schema as the form reads. */
export interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  type?: string | string[];
  description?: string;
  default?: unknown;
  examples?: string[];
  enum?: string[];
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | false;
  maxProperties?: number;
  items?: Schema;
  minItems?: number;
  maxItems?: number;
}

export interface Slot {
  /** As the server's problems have it, but with a species' id in place of its index. */
  pointer: string;
  /** The names that its label is made of. */
  names: string[];
  get(): unknown;
  /** What it holds without the unsaved changes. */
  stored(): unknown;
  /** Undefined leaves it out, so that its default applies. `by` is the slot that the user edited. */
  set(value: unknown, by?: Slot): void;
}

/** What the controls of one form share. */
export interface FormContext {
  /** Aborts when the controls are taken away. */
  life: AbortSignal | undefined;
  /** Calls back now, and whenever the biome may have changed, for as long as the controls last. */
  watch(show: () => void): void;
  /** The schema with what its `$ref` says filled in. */
  resolve(schema: Schema): Schema;
  /** Names to offer for the member of this name. */
  suggest(member: string): string[];
  /** A control for a member that needs more than its schema says. */
  special(member: string, slot: Slot, schema: Schema): HTMLElement | undefined;
}

export function memberOf(parent: Slot, name: string, names = [...parent.names, name]): Slot {
  const slot: Slot = {
    pointer: `${parent.pointer}/${name}`,
    names,
    get: () => childOf(parent.get(), name),
    stored: () => childOf(parent.stored(), name),
    set: (value, by = slot) => parent.set(withChild(parent.get(), name, value), by),
  };
  return slot;
}

/** An object in a list. Emptied, it stays in the list. */
export function itemOf(parent: Slot, index: number): Slot {
  const listOf = (value: unknown) => (Array.isArray(value) ? (value as unknown[]) : []);
  return {
    pointer: `${parent.pointer}/${index}`,
    names: [],
    get: () => listOf(parent.get())[index],
    stored: () => listOf(parent.stored())[index],
    set: (value = {}, by) =>
      parent.set(
        listOf(parent.get()).map((one, i) => (i === index ? value : one)),
        by,
      ),
  };
}

/** JSON Schema has no keyword for a unit, so it is the one that the description names. */
function unitIn(description = ''): string | undefined {
  if (/\bmetres\b/.test(description)) return 'm';
  return /\bdegrees\b/.test(description) ? '°' : undefined;
}

/** A labelled row, which is marked while the slot has an unsaved change. */
export function rowOf(
  context: FormContext,
  slot: Slot,
  { description }: Schema,
  inputs: HTMLElement[],
  { label = labelOf(slot.names), pointer = slot.pointer } = {},
): HTMLElement {
  // The rest is about how the file is written.
  const help = description?.replace(/ (\[min, max\]|At most \d+ bytes).*/, '').replaceAll('_', ' ');
  const unit = inputs[0].matches('[type=number]') ? unitIn(description) : undefined;
  const row = field(label, { pointer, help, unit }, ...inputs);
  context.watch(() => row.classList.toggle('changed', !isSame(slot.get(), slot.stored())));
  return row;
}

/** Undefined if it is empty. Null, which the server refuses at the field, if it is no number. */
export function numberIn(input: HTMLInputElement): number | null | undefined {
  return input.validity.badInput ? null : input.value ? input.valueAsNumber : undefined;
}
