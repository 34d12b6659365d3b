// The field of a species that lists its models, one for each variant.
import { type FormContext, rowOf, type Schema, type Slot } from '../biomes/slot.ts';
import type { Session } from '../session.ts';
import { type Choice, iconButton, select } from '../ui/controls.ts';
import { fill, h, lines } from '../ui/dom.ts';
import { Value } from '../ui/value.ts';
import { followModels, type ListedModel, thumbnail } from './library.ts';

export function modelsField(
  session: Session,
  context: FormContext,
  slot: Slot,
  schema: Schema,
): HTMLElement {
  const [library, names] = [
    new Value<ListedModel[] | undefined>(undefined),
    new Value<string[]>([]),
  ];
  const [added, choices] = [new Value(''), new Value<Choice[]>([])];
  const list = h('ul.list.chosen-models');
  const set = (all: string[]) => slot.set(all.length ? all : undefined);

  const entry = (name: string, index: number) => {
    const model = library.get()?.find((one) => one.name === name);
    const remove = () => set(names.get().filter((_, i) => i !== index));
    return h(
      'li.entry',
      {},
      model && thumbnail(session.workspace, model),
      lines(name, library.get() && !model && 'The library lacks it'),
      iconButton('close', `Take away ${name}`, remove),
    );
  };
  const show = () => {
    const models = library.get() ?? [];
    const prompt =
      models.length === 0
        ? 'Drop a GLB first'
        : names.get().length
          ? 'Add a variant…'
          : 'A stand-in';
    choices.setIfDifferent([['', prompt], ...models.map(({ name }): Choice => [name, name])]);
    fill(list, names.get().map(entry));
  };
  for (const value of [library, names]) value.watch(show);
  followModels(session, (models) => library.setIfDifferent(models), context.life);
  context.watch(() => names.setIfDifferent((slot.get() ?? []) as string[]));
  added.onChange((name) => {
    if (name) set([...names.get(), name]);
    added.set('');
  });
  const description = 'Its models from the library, one for each variant.';
  return h(
    'div.stack',
    {},
    rowOf(context, slot, { ...schema, description }, [select(added, choices)]),
    list,
  );
}
