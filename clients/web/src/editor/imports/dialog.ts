// Bringing in ground, a mask or objects. The server tries the file after each answer, as a dry
// run, so the dialog shows what would come of it, or what the file still leaves open.
import type { Schemas } from '../../api/index.ts';
import type { Session } from '../session.ts';
import * as ui from '../ui/controls.ts';
import { lifeOf, openForm } from '../ui/dialog.ts';
import { fill, h, hint } from '../ui/dom.ts';
import { clearProblem, showProblem, validationError } from '../ui/form.ts';
import { formatBytes } from '../ui/format.ts';
import { notify, progressBar, warn } from '../ui/notices.ts';
import { restartable, Value } from '../ui/value.ts';
import { inPageWords } from '../ui/wording.ts';
import type { FileKind } from './file-kind.ts';
import type { FileUse } from './file-use.ts';
import { asGroundMesh, asHeightmap, asMask } from './maps.ts';
import { asObjects } from './survey.ts';

/** A file's use is a layer's name or one of these, which are not valid layer names. */
export const TERRAIN = ' terrain';
const [UNCHOSEN, OBJECTS] = ['', ' objects'];

/** What the user chose a file for, if they did not drop it. */
export interface Purpose {
  use?: string;
  replaces?: Schemas['Heightmap'];
}

type UseChoice = [key: string, label: string, make: () => FileUse];

function usesOf(session: Session, file: File, kind: FileKind, { replaces }: Purpose): UseChoice[] {
  if (kind === 'mesh') return [[TERRAIN, 'Ground', () => asGroundMesh(session, file, replaces)]];
  return [
    [TERRAIN, 'Heightmap', () => asHeightmap(session, file, replaces)],
    ...session.layers
      .get()
      .map(([name]): UseChoice => [name, `Mask for ${name}`, () => asMask(session, file, name)]),
    [OBJECTS, 'Plants, roads and clearings', () => asObjects(session, file, kind !== 'features')],
  ];
}

/** What the user `asked` for, unless the file says otherwise. Nothing is guessed from pixels. */
function firstUse(session: Session, file: File, kind: FileKind, asked = UNCHOSEN): string {
  if (kind === 'table' || kind === 'features') return asked ? UNCHOSEN : OBJECTS;
  if (kind === 'mesh' || kind === 'heightmap')
    return asked === UNCHOSEN || asked === TERRAIN ? TERRAIN : UNCHOSEN;
  if (kind !== 'mask') return asked;
  if (asked) return asked === TERRAIN ? UNCHOSEN : asked;
  const isItsExport = ([layer]: ui.Choice) => file.name === `${session.api.name}-${layer}.png`;
  return session.layers.get().find(isItsExport)?.[0] ?? UNCHOSEN;
}

export function openImport(session: Session, file: File, kind: FileKind, purpose: Purpose): void {
  const uses = usesOf(session, file, kind, purpose);
  const chosen = new Value(firstUse(session, file, kind, purpose.use));
  const [fields, outcome] = [h('div.stack'), h('div.stack', { role: 'status' })];
  const [bar, report] = progressBar();
  let use: FileUse | undefined;

  async function tryIt(signal: AbortSignal): Promise<void> {
    if (!use || form.hasAttribute('aria-busy')) return;
    report('Reading it');
    try {
      const { summary, warnings, changed } = await use.send({ dry_run: true }, signal);
      clearProblem(form);
      const found = h('p', {}, `It reads as ${summary}.`, !changed && ' It changes nothing.');
      fill(
        outcome,
        found,
        warnings.map((text) => h('p.caution', {}, inPageWords(text))),
      );
    } catch (error) {
      if (signal.aborted) return;
      fill(outcome);
      showProblem(form, error);
    }
    bar.hidden = true;
  }

  async function submit(signal: AbortSignal): Promise<void> {
    const sent = use;
    if (!sent) throw validationError('Choose what this file is to be.', 'use');
    trial.stop();
    fill(outcome);
    report('Importing');
    const { summary, warnings } = await session
      .editDirectly(`importing ${file.name}`, (author) => sent.send(author, signal))
      .finally(() => (bar.hidden = true));
    notify(`Imported ${file.name}, ${summary}.`);
    if (warnings.length) warn(warnings.map(inPageWords).join('\n'));
  }

  const choices = uses.map(([key, label]): ui.Choice => [key, label]);
  const dialog = openForm(
    { title: 'Import a file', action: 'Import', submit },
    hint(`${file.name}, ${formatBytes(file.size)}`),
    ui.selectField('Use as', chosen, [[UNCHOSEN, 'Choose…'], ...choices], { pointer: 'use' }),
    fields,
  );
  const form = dialog.querySelector('form') as HTMLFormElement;
  form.querySelector('footer')?.prepend(outcome, bar);
  dialog.classList.add('import');
  const trial = restartable(tryIt, lifeOf(dialog));
  fields.addEventListener('change', trial.start);
  chosen.watch((key) => {
    use = uses.find(([one]) => one === key)?.[2]();
    clearProblem(form);
    fill(fields, use?.fields);
    fill(outcome);
    bar.hidden = true;
    trial.start();
  });
}
