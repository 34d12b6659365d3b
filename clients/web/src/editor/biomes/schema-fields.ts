// The fields of a biome's form, made from the schema that the server gives, so that a new field
// appears by itself.
import { isObject } from '../json-merge.ts';
import { checkedName } from '../names.ts';
import { button, iconButton } from '../ui/controls.ts';
import { type Child, h } from '../ui/dom.ts';
import { clearProblem, showProblem } from '../ui/form.ts';
import { showText } from '../ui/typing.ts';
import { bandFields } from './band-fields.ts';
import { labelOf } from './paths.ts';
import { type FormContext, itemOf, memberOf, rowOf, type Schema, type Slot } from './slot.ts';
import { choiceInput, textInput, valueInputs } from './value-inputs.ts';

/** Members of any name, such as masks: one field adds a name, and emptying a member drops it. */
function namedFields(context: FormContext, slot: Slot, schema: Schema): HTMLElement {
  const each = {
    ...context.resolve(schema.additionalProperties || {}),
    description: schema.description,
  };
  const shown = new Map<string, HTMLElement>();
  const add = (name: string) => {
    if (shown.has(name)) return;
    const fields = h('div.stack', {}, fieldFor(context, memberOf(slot, name), each));
    shown.set(name, element.appendChild(fields));
  };
  const enter = () => {
    if (!input.value.trim()) return;
    try {
      const name = checkedName(input.value, slot.pointer);
      clearProblem(element);
      showText(input, '');
      add(name);
      shown.get(name)?.querySelector('input')?.focus();
    } catch (error) {
      showProblem(element, error);
    }
  };
  const [input, list] = textInput(() => context.suggest(slot.names.join()), enter);
  input.placeholder = 'Add by name';
  const element = h('div.stack', {}, rowOf(context, slot, schema, [input, list]));
  context.watch(() => Object.keys(slot.get() ?? {}).forEach(add));
  return element;
}

/** An object with just one of its members, as a collider has one shape. */
function choiceFields(context: FormContext, slot: Slot, schema: Schema): Child {
  const options = Object.entries(schema.properties ?? {});
  const read = () => Object.keys(slot.get() ?? {}).at(0) ?? '';
  const write = (name: string) => slot.set(name ? { [name]: {} } : undefined);
  const groups = options.map(([name, option]) => {
    const member = memberOf(slot, name, [name]);
    const kept: Slot = { ...member, set: (value = {}, by) => member.set(value, by) };
    const group = h('div.stack', {}, fieldsOf(context, kept, context.resolve(option)));
    context.watch(() => (group.hidden = read() !== name));
    return group;
  });
  const choice = choiceInput(
    context,
    options.map(([name]) => name),
    {},
    read,
    write,
  );
  return [rowOf(context, slot, schema, [choice]), groups];
}

/** A list of objects, such as what a species gathers. Groups beyond its end are kept, hidden. */
function listFields(context: FormContext, slot: Slot, schema: Schema, item: Schema): HTMLElement {
  const label = labelOf(slot.names);
  const list = () => (slot.get() ?? []) as unknown[];
  const groupAt = (index: number) => {
    const remove = () => {
      const rest = list().filter((_, i) => i !== index);
      slot.set(rest.length ? rest : undefined);
    };
    const name = `${label} ${index + 1}`;
    return h(
      'div.stack.item',
      { role: 'group', 'aria-label': name },
      h('div.heading', {}, h('small', {}, name), iconButton('trash', `Remove ${name}`, remove)),
      fieldsOf(context, itemOf(slot, index), item),
    );
  };
  const groups: HTMLElement[] = [];
  const add = button('Add', () => slot.set([...list(), {}]), { icon: 'plus' });
  add.ariaLabel = `Add to ${label}`;
  const element = h('div.stack', {}, rowOf(context, slot, schema, [add]));
  context.watch(() => {
    while (groups.length < list().length) groups.push(element.appendChild(groupAt(groups.length)));
    groups.forEach((group, i) => (group.hidden = i >= list().length));
    add.disabled = list().length >= (schema.maxItems ?? Infinity);
  });
  return element;
}

function fieldFor(context: FormContext, slot: Slot, schema: Schema, isRequired = false): Child {
  const item = schema.items && context.resolve(schema.items);
  if (schema.properties?.min) return bandFields(context, slot, schema);
  if (isObject(schema.additionalProperties)) return namedFields(context, slot, schema);
  if (schema.maxProperties === 1) return choiceFields(context, slot, schema);
  if (schema.properties) return fieldsOf(context, slot, schema);
  if (item?.properties) return listFields(context, slot, schema, item);
  return rowOf(context, slot, schema, valueInputs(context, slot, schema, isRequired));
}

/** A field for each of an object's members, in the order of `names`, or else of the schema. */
export function fieldsOf(
  context: FormContext,
  parent: Slot,
  { properties = {}, required = [] }: Schema,
  names = Object.keys(properties),
): Child {
  return names.map((name) => {
    const [slot, schema] = [memberOf(parent, name), context.resolve(properties[name])];
    return (
      context.special(name, slot, schema) ??
      fieldFor(context, slot, schema, required.includes(name))
    );
  });
}
