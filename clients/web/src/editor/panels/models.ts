// The Models tab: the library that all scenes share.
import { type ListedModel, listModels, thumbnail, usersOf } from '../models/library.ts';
import { openModelFile } from '../models/new-model.ts';
import { openStoredModel } from '../models/stored-model.ts';
import type { Session } from '../session.ts';
import { button, textField } from '../ui/controls.ts';
import { type Child, fill, h, hint, lines } from '../ui/dom.ts';
import { chooseFile } from '../ui/files.ts';
import { attempt } from '../ui/form.ts';
import { formatBytes } from '../ui/format.ts';
import { Value } from '../ui/value.ts';
import type { Quality } from '../view/quality.ts';

/** With more models than this, there is a field to find one. */
const FEW_MODELS = 8;

function entry(session: Session, quality: Quality, model: ListedModel, place: HTMLElement): Child {
  const users = usersOf(model);
  const species = [...new Set(model.uses?.map((use) => use.species))];
  const attributes = {
    type: 'button',
    title: users.join('\n'),
    'data-key': model.name,
    onclick: () => attempt(place, () => openStoredModel(session, quality, model)),
  };
  const about = `${formatBytes(model.bytes)} · ${users.length ? `used by ${species.join(', ')}` : 'unused'}`;
  return h(
    'button.entry',
    attributes,
    thumbnail(session.workspace, model),
    lines(model.name, about),
  );
}

/** The models that this scene's species name, and that the library lacks. */
function missingFrom({ scene }: Session): string[] {
  const names = Object.values(scene.get().species).flatMap(({ models, looks }) =>
    models.filter((_, variant) => !looks[variant]?.model),
  );
  return [...new Set(names)];
}

export function modelsPanel(
  session: Session,
  quality: Quality,
  isShown: Value<boolean>,
): HTMLElement {
  const { canEdit } = session.workspace;
  const [models, wanted] = [new Value<ListedModel[]>([]), new Value('')];
  const [list, missing] = [
    h('div.list', { role: 'group', 'aria-label': 'Models' }),
    h('p.caution'),
  ];
  const finder = textField('Find', wanted);
  const about = hint();
  const show = () => {
    const all = models.get();
    const found = all.filter(({ name }) =>
      name.toLowerCase().includes(wanted.get().trim().toLowerCase()),
    );
    finder.hidden = all.length <= FEW_MODELS && !wanted.get();
    fill(
      about,
      all.length
        ? 'All scenes share these.'
        : 'The library has no models, so species have stand-ins.',
      canEdit && ' Drop a GLB anywhere to add one.',
    );
    fill(
      list,
      found.map((model) => entry(session, quality, model, element)),
    );
  };
  const refresh = session.refresher(async () => {
    if (isShown.get()) models.setIfDifferent(await listModels(session.workspace, { uses: true }));
  });
  const choose = () => chooseFile(([file]) => openModelFile(session, quality, file));
  const element: HTMLElement = h(
    'div.stack',
    {},
    about,
    missing,
    canEdit && button('Add a model', choose, { icon: 'plus' }),
    finder,
    list,
  );

  // Listing who uses each opens every scene, so it is not done for each edit.
  const named = new Value<string[][]>([]);
  session.scene.watch(({ species }) => {
    const names = missingFrom(session).join(', ');
    fill(missing, names && `This scene names models that the library lacks: ${names}.`);
    named.setIfDifferent(Object.entries(species).map(([key, one]) => [key, ...one.models]));
  });
  for (const value of [models, wanted]) value.watch(show);
  for (const value of [isShown, named, session.modelChanges, session.workspace.library])
    value.onChange(refresh);
  return element;
}
