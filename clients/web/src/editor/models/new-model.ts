// A GLB that has been dropped: seen and checked first, and then added to the library.
import { checkedName, nameOfFile } from '../names.ts';
import type { Session } from '../session.ts';
import * as ui from '../ui/controls.ts';
import { lifeOf, openForm } from '../ui/dialog.ts';
import { fill, h } from '../ui/dom.ts';
import { clearProblem, markProblem } from '../ui/form.ts';
import { notify } from '../ui/notices.ts';
import { restartable, Value } from '../ui/value.ts';
import type { Quality } from '../view/quality.ts';
import { givingForm } from './giving.ts';
import { followModels, type ListedModel } from './library.ts';
import { Turntable } from './turntable.ts';

const COLOR_SETS: ui.Choice[] = [
  ['', 'Tell from the file'],
  ['none', 'None of them'],
  ['COLOR_0', 'The first set'],
  ['COLOR_1', 'The second set'],
  ['COLOR_2', 'The third set'],
];

export interface ModelFileOptions {
  /** The name of the model that it is to replace. */
  name?: string;
  /** Offers the file as ground instead. */
  asGround?: () => void;
}

/** The choice of which vertex colours do what, for a file that has some. */
function colorsForm() {
  const [wind, paint] = [new Value(''), new Value('')];
  const fields = h(
    'div.stack',
    {},
    ui.selectField('For the wind', wind, COLOR_SETS),
    ui.selectField('As colour', paint, COLOR_SETS),
  );
  const element = h('details', { hidden: true }, h('summary', {}, 'Vertex colours'), fields);
  return {
    element,
    query: () => ({ wind: wind.get() || undefined, paint: paint.get() || undefined }),
  };
}

export function openModelFile(
  session: Session,
  quality: Quality,
  file: File,
  options: ModelFileOptions = {},
): void {
  const { workspace } = session;
  const name = new Value(options.name ?? nameOfFile(file));
  const library = new Value<ListedModel[]>([]);
  const [turntable, colors, giving] = [
    new Turntable(session, quality),
    colorsForm(),
    givingForm(session),
  ];
  const replaced = () => library.get().find((one) => one.name === name.get().trim());

  async function tryIt(signal: AbortSignal): Promise<void> {
    const query = { ...colors.query(), dry_run: true, plot: true };
    clearProblem(form); // and not once it is answered, when a save may have failed
    try {
      const report = await workspace.api.call('put', '/v1/models/{model}', {
        path: { model: 'trial' },
        query,
        body: file,
        signal,
      });
      colors.element.hidden &&= !report.colors?.guessed;
      turntable.show(report);
    } catch (error) {
      if (signal.aborted) return;
      turntable.show(undefined);
      markProblem(form, error);
    }
  }

  async function submit(signal: AbortSignal): Promise<void> {
    const [model, old] = [checkedName(name.get()), replaced()];
    await workspace.api.call('put', '/v1/models/{model}', {
      path: { model },
      query: { ...colors.query(), author: workspace.author.get() },
      headers: old ? { 'If-Match': `"${old.hash}"` } : { 'If-None-Match': '*' },
      body: file,
      signal,
    });
    notify(`The library has ${model} now.`);
    if (giving.species.get()) await giving.give(model);
  }

  const asGround = () => {
    dialog.close();
    options.asGround?.();
  };
  const caution = h('p.caution');
  const nameField = ui.textField('Name', name, { pointer: 'name' });
  const side = h(
    'div.stack',
    {},
    turntable.about,
    nameField,
    caution,
    colors.element,
    giving.element,
  );
  const dialog = openForm(
    { title: `The model in ${file.name}`, action: 'Save', submit },
    h('div.columns', {}, turntable.picture, side),
  );
  dialog.classList.add('wide', 'model');
  const [form, life] = [dialog.querySelector('form') as HTMLFormElement, lifeOf(dialog)];
  if (options.asGround)
    form
      .querySelector('footer')
      ?.prepend(ui.button('Use it as ground instead', asGround, { look: 'quiet' }));

  for (const value of [name, library]) {
    value.watch(() =>
      fill(
        caution,
        replaced() &&
          'It replaces the model of that name in every scene. That one stays among its versions.',
      ),
    );
  }
  followModels(session, (models) => library.set(models), life);
  const trial = restartable(tryIt, life);
  colors.element.addEventListener('change', trial.start);
  life.addEventListener('abort', () => turntable.dispose());
  trial.start();
}
