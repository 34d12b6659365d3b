// The offer of a newer generator, with what would come and go.
import type { Schemas } from '../../api/index.ts';
import { regenerate, tryRegenerating } from '../regenerate.ts';
import type { Session } from '../session.ts';
import { speciesLabel } from '../species-choices.ts';
import { openForm } from '../ui/dialog.ts';
import { type Child, fill, h, hint } from '../ui/dom.ts';
import { showProblem } from '../ui/form.ts';
import { formatCount, pluralize } from '../ui/format.ts';
import { type Progress, progressBar } from '../ui/notices.ts';
import { inPageWords } from '../ui/wording.ts';

type Report = Schemas['Report'];

function differences(scene: Schemas['Scene'], now: Report, then: Report): Child {
  const { added = 0, removed = 0 } = then;
  const rows = Object.keys(scene.species).flatMap((key) => {
    const counts = [now, then].map(({ species }) => species[key] ?? 0);
    const cells = counts.map((count) => h('td', {}, formatCount(count)));
    const name = h('th', { scope: 'row' }, speciesLabel(scene, key));
    return counts[0] === counts[1] ? [] : [h('tr', {}, name, cells)];
  });
  const headings = ['Species', 'Now', 'After'].map((text) => h('th', { scope: 'col' }, text));
  const summary =
    added + removed === 0
      ? 'No plant would come or go.'
      : `Of ${pluralize(now.instances, 'instance')}, ${formatCount(removed)} would go, and ${formatCount(added)} would come.`;
  return [
    h('p', {}, summary),
    rows.length > 0 && h('div.counts', {}, h('table', {}, h('tr', {}, headings), rows)),
    then.warnings.map((text) => h('p.caution', {}, inPageWords(text))),
  ];
}

/** `isNeeded`: an edit has just been refused for want of it. */
export function offerGenerator(session: Session, { isNeeded = false } = {}): void {
  const { generator, newest_generator: newest } = session.scene.get();
  if (generator >= newest || document.querySelector('dialog.generator')) return;
  const [bar, report] = progressBar();
  const outcome = h('div.stack', { role: 'status' }, bar);
  const comparing = new AbortController();

  async function compare(): Promise<void> {
    const progressFrom =
      (start: number): Progress =>
      (_, share = 0) =>
        report('Growing the scene both ways', start + share / 2);
    const grow = (version: number, start: number) =>
      tryRegenerating(session, { generator: version }, progressFrom(start), comparing.signal);
    progressFrom(0)('');
    const [now, then] = [await grow(generator, 0), await grow(newest, 0.5)];
    fill(outcome, differences(session.scene.get(), now, then));
  }

  async function submit(): Promise<void> {
    comparing.abort();
    await regenerate(session, { generator: newest }, { label: `taking on generator ${newest}` });
    await session.reread();
  }

  const dialog = openForm(
    { title: `Take on generator ${newest}?`, action: 'Take it on', submit },
    isNeeded && h('p.caution', {}, 'What you tried needs it. Take it on, and then try again.'),
    hint(
      `This scene grows with generator ${generator}, and keeps the same plants while it does. `,
      'The newer one has more rules. Paint and objects stay, and Undo brings the old plants back.',
    ),
    outcome,
  );
  dialog.classList.add('generator');
  dialog.addEventListener('close', () => comparing.abort());
  compare().catch((error: unknown) => {
    fill(outcome);
    showProblem(outcome, error);
  });
}
