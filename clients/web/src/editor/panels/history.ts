// The History tab: everyone's steps, newest first. Each can be undone and redone alone.
import type { Schemas } from '../../api/index.ts';
import type { Session } from '../session.ts';
import { button, iconButton } from '../ui/controls.ts';
import { type Child, fill, h, hint } from '../ui/dom.ts';
import { attempt } from '../ui/form.ts';
import { toLabel } from '../ui/format.ts';
import type { Value } from '../ui/value.ts';

type Edit = Schemas['HistoryPage']['edits'][number];

const STEPS_A_PAGE = 30;
const EDITS_A_REQUEST = 500;

/** Returns each step's latest edit. Undos and redos are not listed: they set a step's `undone`. */
async function readSteps(session: Session, count: number): Promise<Edit[]> {
  const steps = new Map<number, Edit>();
  let page = await session.api.call('get', '/history', { query: { limit: EDITS_A_REQUEST } });
  for (;;) {
    for (const edit of page.edits) {
      const key = edit.step ?? edit.revision;
      if (edit.kind !== 'undo' && edit.kind !== 'redo' && !steps.has(key)) steps.set(key, edit);
    }
    if (!page.next || steps.size >= count) return [...steps.values()].slice(0, count);
    page = await session.api.call('get', page.next as '/history');
  }
}

function when(seconds: number): string {
  const time = new Date(seconds * 1000);
  const isToday = time.toDateString() === new Date().toDateString();
  return time.toLocaleString([], { dateStyle: isToday ? undefined : 'medium', timeStyle: 'short' });
}

function entry(session: Session, { step, kind, author, time, undone }: Edit): Child {
  const verb = undone ? 'redo' : 'undo';
  const flip = (revision: number) => attempt(item, () => session.undoOrRedoStep(verb, revision));
  const control =
    step !== null &&
    kind !== 'create' &&
    iconButton(verb, `${toLabel(verb)} step ${step}`, () => flip(step));
  if (control) control.dataset.key = `step ${step}`;
  const who = author === session.workspace.author.get() ? 'You' : author;
  const about = [who, when(time), undone && 'undone'].filter(Boolean).join(' · ');
  const item: HTMLElement = h(
    undone ? 'li.entry.undone' : 'li.entry',
    {},
    h('span.lines', {}, h('strong', {}, toLabel(kind)), h('small', {}, about)),
    control,
  );
  return item;
}

export function historyPanel(session: Session, isShown: Value<boolean>): HTMLElement {
  let count = STEPS_A_PAGE;
  const list = h('ol.list', { 'aria-label': 'Steps' });
  const refresh = session.refresher(async () => {
    if (!isShown.get()) return;
    const steps = await readSteps(session, count + 1);
    more.hidden = steps.length <= count;
    fill(
      list,
      steps.slice(0, count).map((step) => entry(session, step)),
    );
  });
  const more = button('Show older steps', () => {
    count += STEPS_A_PAGE;
    refresh();
  });
  more.hidden = true;
  for (const value of [isShown, session.changes, session.workspace.author]) value.onChange(refresh);
  return h('div.stack', {}, hint('Undoing a step leaves all later ones in force.'), list, more);
}
