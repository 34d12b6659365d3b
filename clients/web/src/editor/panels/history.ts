// The History tab: everyone's steps, newest first. Each can be undone and redone alone, and shows
// its place in the view while it is pointed at.
import { readSteps, type Step } from '../history/steps.ts';
import { titleOf } from '../history/titles.ts';
import type { Session } from '../session.ts';
import { between, clamped, cornersOf, type Rect } from '../shapes.ts';
import { button, iconButton } from '../ui/controls.ts';
import { type Child, fill, h, hint, lines } from '../ui/dom.ts';
import { attempt } from '../ui/form.ts';
import { formatTime, toLabel } from '../ui/format.ts';
import { Value } from '../ui/value.ts';
import { LINE_COLORS } from '../view/overlay-2d.ts';
import type { Viewport } from '../view/viewport.ts';

const STEPS_A_PAGE = 30;
const LEAST_VIEW_M = 20;
const DOT_RADIUS_PX = 5;

interface Context {
  session: Session;
  viewport: Viewport;
  /** The place of the step that is pointed at. */
  shown: Value<Rect | undefined>;
}

/** The user's own name has a badge, which no name can imitate. */
function person({ workspace }: Session, name: string | null): Child {
  const isOwn = workspace.ownNames.includes(name ?? '');
  return [h('bdi', {}, name ?? 'Someone'), isOwn && h('span.badge', {}, 'you')];
}

function switchButton(session: Session, { first }: Step, item: () => HTMLElement): Child {
  const { step, kind, undone } = first;
  if (step === null || kind === 'create' || !session.workspace.canEdit) return undefined;
  const verb = undone ? 'redo' : 'undo';
  const flip = () => attempt(item(), () => session.undoOrRedoStep(verb, step));
  const control = iconButton(verb, `${toLabel(verb)} step ${step}`, flip);
  control.dataset.key = `step ${step}`;
  return control;
}

function goTo({ rig }: Viewport, [x0, z0, x1, z1]: Rect): void {
  const size = Math.max(1.3 * Math.hypot(x1 - x0, z1 - z0), LEAST_VIEW_M);
  rig.move({ at: between([x0, z0], [x1, z1]), size });
}

function entry({ session, viewport, shown }: Context, step: Step): Child {
  const { first, time, place, lastSwitch } = step;
  const title = titleOf(first, session.scene.get());
  const number = first.step ?? first.revision;
  const switched = lastSwitch && [
    lastSwitch.kind === 'undo' ? 'Undone by ' : 'Redone by ',
    person(session, lastSwitch.author),
  ];
  const text = lines(
    title,
    [person(session, first.author), ` · ${formatTime(time)} · step ${number}`],
    switched,
  );
  const attributes = {
    type: 'button',
    title: place ? `${title}. Click to go there.` : title,
    'data-key': `place ${number}`,
    onclick: () => place && goTo(viewport, place),
  };
  const [show, hide] = [() => shown.set(place), () => shown.set(undefined)];
  const item: HTMLElement = h(
    first.undone ? 'li.entry.undone' : 'li.entry',
    { onpointerenter: show, onpointerleave: hide, onfocusin: show, onfocusout: hide },
    h('button.plain', attributes, text),
    switchButton(session, step, () => item),
  );
  return item;
}

export function historyPanel(
  session: Session,
  viewport: Viewport,
  isShown: Value<boolean>,
): HTMLElement {
  let count = STEPS_A_PAGE;
  const context = { session, viewport, shown: new Value<Rect | undefined>(undefined) };
  const list = h('ol.list', { 'aria-label': 'Steps' });
  const refresh = session.refresher(async () => {
    if (!isShown.get()) return;
    const [steps, hasMore] = await readSteps(session, count);
    more.hidden = !hasMore;
    context.shown.set(undefined);
    fill(
      list,
      steps.map((step) => entry(context, step)),
    );
  });
  const more = button('Show older steps', () => {
    count += STEPS_A_PAGE;
    refresh();
  });
  more.hidden = true;
  for (const value of [isShown, session.changes, session.workspace.author]) value.onChange(refresh);

  context.shown.onChange(() => viewport.redrawOverlay());
  viewport.overlayDrawers.push((overlay) => {
    const place = isShown.get() && context.shown.get();
    if (!place) return;
    const corners = cornersOf(place).map((at) => clamped(at, session.scene.get().rect));
    overlay.loop(corners, { color: LINE_COLORS.chosen, width: 2, fill: 0.25 });
    // One plant's place is too small to see.
    overlay.dot(between(corners[0], corners[2]), DOT_RADIUS_PX, LINE_COLORS.chosen);
  });
  return h('div.stack', {}, hint('Undoing a step leaves all later ones in force.'), list, more);
}
