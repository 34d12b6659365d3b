// The base wind, and the buttons that send a gust, a dust devil or a storm through the view.
// These requests bypass the outbox: a change of weather that fails is not sent later.
import { ApiError, type Schemas } from '../../api/index.ts';
import { isSame } from '../json-merge.ts';
import type { Session } from '../session.ts';
import { plus, type Point, roundToCm } from '../shapes.ts';
import * as ui from '../ui/controls.ts';
import { fill, h, hint, section } from '../ui/dom.ts';
import { attempt } from '../ui/form.ts';
import { rounded, toLabel } from '../ui/format.ts';
import { icon } from '../ui/icons.ts';
import { coalesced, Value } from '../ui/value.ts';
import type { UndoOutcome } from '../undo-stack.ts';
import type { Viewport } from '../view/viewport.ts';

type EventType = Schemas['WindEvent']['type'];

/** One of the three numbers of the base wind. */
interface Setting {
  name: string;
  read(wind: Schemas['Wind']): number;
  changeTo(value: number): Schemas['WindChange'];
}

const TRANSITION_S = 1;
/** For this long after the user moves a control, the server's echoes do not move it back. */
const QUIET_MS = 1000;

/** A bearing is in degrees clockwise from -Z, which is up in a preview. */
function directionOf(bearing: number): Point {
  const radians = (bearing * Math.PI) / 180;
  return [rounded(Math.sin(radians), 6), rounded(-Math.cos(radians), 6)];
}

function bearingOf([x, z]: Point): number {
  return (Math.round((Math.atan2(x, -z) * 180) / Math.PI) + 360) % 360;
}

const DIRECTION: Setting = {
  name: 'direction',
  read: ({ direction }) => bearingOf(direction),
  changeTo: (bearing) => ({ direction: directionOf(bearing) }),
};
const SPEED: Setting = {
  name: 'speed',
  read: ({ speed }) => speed,
  changeTo: (speed) => ({ speed }),
};
const GUSTINESS: Setting = {
  name: 'gustiness',
  read: ({ gustiness }) => gustiness,
  changeTo: (gustiness) => ({ gustiness }),
};

/** Sets it to `to` only if the server still has `from`, so that another person's change stays. */
async function replaceSetting(
  session: Session,
  setting: Setting,
  from: number,
  to: number,
): UndoOutcome {
  const body = { ...setting.changeTo(to), transition: TRANSITION_S };
  for (;;) {
    const wind = await session.api.call('get', '/wind');
    const isAt = (value: number) =>
      isSame(setting.changeTo(rounded(setting.read(wind), 6)), setting.changeTo(rounded(value, 6)));
    if (isAt(to)) return `The wind already has that ${setting.name}.`;
    if (!isAt(from)) return `Someone has changed the wind ${setting.name} since, so it stays.`;
    try {
      const query = { author: session.workspace.author.get(), if_revision: wind.revision };
      await session.api.call('put', '/wind', { body, query });
      return undefined;
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 'revision_mismatch')) throw error;
    }
  }
}

/** An arrow to drag, which turns with the camera. The slider beside it serves the keyboard. */
function dial(bearing: Value<number>, { rig }: Viewport, onInput: () => void): HTMLElement {
  const [needle, north] = [h('div.needle', {}, icon('needle')), h('div.north')];
  const aim = ({ buttons, clientX, clientY }: PointerEvent) => {
    if (!buttons) return;
    const { left, top, width } = element.getBoundingClientRect();
    const onScreen = bearingOf([clientX - left - width / 2, clientY - top - width / 2]);
    bearing.set(Math.round(onScreen - rig.pose.get().yaw + 360) % 360);
    onInput();
  };
  const onpointerdown = (event: PointerEvent) => {
    element.setPointerCapture(event.pointerId);
    aim(event);
  };
  const attributes = { 'aria-hidden': 'true', onpointerdown, onpointermove: aim };
  const element: HTMLElement = h('div.dial', attributes, north, needle);
  const turn = () => {
    north.style.rotate = `${rig.pose.get().yaw}deg`;
    needle.style.rotate = `${bearing.get() + rig.pose.get().yaw}deg`;
  };
  bearing.watch(turn);
  rig.pose.onChange(turn);
  return element;
}

function baseWind(session: Session, viewport: Viewport): HTMLElement {
  const [bearing, speed, gustiness] = [90, 0, 0].map((n) => new Value(n));
  let unsent: Schemas['WindChange'] = {};
  /** Settles when all that was asked for so far has been answered. */
  let answered: Promise<unknown> = Promise.resolve();
  let quiet: ReturnType<typeof setTimeout> | undefined;

  function follow(): void {
    const wind = session.wind.get();
    if (!wind || quiet) return;
    bearing.set(bearingOf(wind.direction));
    speed.set(wind.speed);
    gustiness.set(wind.gustiness);
  }

  const send = coalesced(async () => {
    const body = { ...unsent, transition: TRANSITION_S };
    const query = { author: session.workspace.author.get() };
    unsent = {};
    await attempt(element, () => session.api.call('put', '/wind', { body, query }));
  });

  /** Only what the user moved is sent, so that two people can steer different things. */
  function steer(change: Schemas['WindChange']): void {
    Object.assign(unsent, change);
    clearTimeout(quiet);
    quiet = setTimeout(() => {
      quiet = undefined;
      follow();
    }, QUIET_MS);
    viewport.isAnimated.set(true);
    answered = Promise.all([answered, send()]);
  }

  function undoOrRedo(setting: Setting, from: number, to: number): UndoOutcome {
    const outcome = answered.then(() => replaceSetting(session, setting, from, to));
    answered = outcome.catch(() => undefined);
    clearTimeout(quiet);
    quiet = undefined;
    follow();
    return outcome;
  }

  /** Returns a control's handler. The server has no undo for wind, so this records the action. */
  function sender(setting: Setting, value: Value<number>) {
    const [owner, key] = [session.wind, setting.name];
    let [before, latest] = [value.get(), value.get()];
    let lastChange = { from: before, to: latest };
    value.onChange((number) => ([before, latest] = [latest, number]));
    return () => {
      if (before !== latest) {
        if (!session.undo.continues(owner, key)) lastChange = { from: before, to: latest };
        const change = Object.assign(lastChange, { to: latest });
        session.undo.add({
          label: `the change of wind ${key}`,
          owner,
          key,
          undo: () => undoOrRedo(setting, change.to, change.from),
          redo: () => undoOrRedo(setting, change.from, change.to),
        });
      }
      before = latest;
      steer(setting.changeTo(latest));
    };
  }

  const onTurn = sender(DIRECTION, bearing);
  const onSpeed = sender(SPEED, speed);
  const onGusts = sender(GUSTINESS, gustiness);
  const help = 'Where it blows to, clockwise from north, which is -Z.';
  const element: HTMLElement = h(
    'div.stack',
    {},
    dial(bearing, viewport, onTurn),
    ui.slider('Direction', bearing, {
      ...ui.ANGLE,
      help,
      onInput: onTurn,
    }),
    ui.slider('Speed', speed, { min: 0, max: 40, step: 0.5, unit: 'm/s', onInput: onSpeed }),
    ui.slider('Gustiness', gustiness, { ...ui.PERCENT, onInput: onGusts }),
  );
  session.wind.watch(follow);
  return element;
}

/** An event placed upwind of the middle of the view, so that it passes through the view. */
function eventFor(type: EventType, session: Session, { rig }: Viewport) {
  const { at, size } = rig.pose.get();
  const upwind = { gust: 12, dust_devil: Math.min(size / 4, 30), dust_storm: 30 + size }[type];
  const back = (session.wind.get()?.direction ?? [1, 0]).map((part) => -part * upwind);
  return { type, position: roundToCm(plus(at, back)) };
}

function events(session: Session, viewport: Viewport): HTMLElement {
  const query = () => ({ author: session.workspace.author.get() });
  const start = (type: EventType) => () => {
    viewport.isAnimated.set(true);
    const body = eventFor(type, session, viewport);
    return attempt(element, () =>
      session.api.call('post', '/wind/events', { body, query: query() }),
    );
  };
  const end = (id: string) => () =>
    attempt(element, () =>
      session.api.call('delete', '/wind/events/{id}', { path: { id }, query: query() }),
    );

  const list = h('ul.list', { 'aria-label': 'Weather under way' });
  const running = new Value<Schemas['WindEvent'][]>([]);
  const update = () => {
    const { time } = viewport.renderer.wind;
    const all = session.wind.get()?.events ?? [];
    running.setIfDifferent(
      all.filter((event) => event.cancelled === undefined && time < event.start + event.duration),
    );
  };
  running.onChange((all) => {
    const entry = ({ id, type }: Schemas['WindEvent']) =>
      h(
        'li.entry',
        {},
        h('span.lines', {}, toLabel(type)),
        ui.button('End', end(id), { look: 'quiet' }),
      );
    fill(list, all.map(entry));
  });
  session.wind.watch(update);
  setInterval(update, 1000); // an event that ends sends no message

  const buttons = h(
    'div.tiles',
    {},
    ui.button('Gust', start('gust'), { icon: 'wind' }),
    ui.button('Dust devil', start('dust_devil'), { icon: 'devil' }),
    ui.button('Storm', start('dust_storm'), { icon: 'storm' }),
  );
  const element: HTMLElement = h('div.stack', {}, buttons, list);
  return element;
}

export function windPanel(session: Session, viewport: Viewport): HTMLElement {
  return ui.controlGroup(
    session.workspace.canSteerWind,
    section('Base wind', baseWind(session, viewport)),
    section(
      'Weather',
      hint('Each passes through the view, and everyone sees it.'),
      events(session, viewport),
    ),
  );
}
