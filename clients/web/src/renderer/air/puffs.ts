// Where puffs of dust are: in devils' columns, along storms' fronts, and blowing over the ground.
// They follow from the wind's time alone, so every client sees the same, and a still can be made.
import { MathUtils } from 'three';

import { random } from '../textures.ts';
import type { ActiveEvent, Point, WindMoment } from '../wind/moment.ts';

const { smoothstep, euclideanModulo } = MathUtils;
const TURN = 2 * Math.PI;
/** The mean speed, in m/s, below which the strongest gust lifts no dust worth drawing. */
const LEAST_DUSTY_SPEED = 8;

export interface Puff {
  x: number;
  z: number;
  /** Above the ground. */
  height: number;
  radius: number;
  opacity: number;
  /** Multiplies the dust's colour. */
  shade: number;
  /** In radians, on the screen. */
  spin: number;
  /** From 0 to 1: which shape it has. */
  shape: number;
}

/** The square of ground about which the camera cares. */
export interface DustArea {
  centre: Point;
  side: number;
  dustAt: (x: number, z: number) => number;
}

/** Of a pattern that repeats every `side`, the copy nearest to 0. */
const wrapped = (at: number, side: number) => euclideanModulo(at + side / 2, side) - side / 2;
const edgeFade = (at: number, side: number) => 1 - smoothstep(Math.abs(at) / side, 0.35, 0.5);

/**
 * A dust devil: strands that wind up a swaying column, over a skirt of dust flung out at its foot.
 */
function* devil({ event, centre, dust, shares }: ActiveEvent, time: number): Generator<Puff> {
  const age = time - event.start;
  const turning = -shares[2] * Math.min((0.2 * event.strength) / Math.sqrt(event.radius / 10), 6);
  for (let i = 0; i < 520; i++) {
    const life = (random(i, 1) + age * (0.1 + 0.08 * random(i, 2))) % 1;
    const isSkirt = i % 5 === 0;
    const rise = isSkirt ? 0.05 * life * random(i, 3) : life ** 1.5;
    const width = isSkirt ? 0.15 + 0.55 * life : 0.08 + 0.3 * rise + 0.1 * (1 - life) ** 8;
    const strand = isSkirt ? random(i, 4) : (i % 2) / 2 + 0.22 * random(i, 4);
    const angle = TURN * strand + turning * (age - 6 * life);
    const sway = (pace: number) => 0.07 * event.height * rise * Math.sin(pace * age - 5 * rise);
    const fade = smoothstep(life, 0, 0.05) * (1 - smoothstep(life, isSkirt ? 0.2 : 0.45, 1));
    yield {
      x: centre[0] + event.radius * width * Math.cos(angle) + sway(0.7),
      z: centre[1] + event.radius * width * Math.sin(angle) + sway(0.53),
      height: 0.4 + event.height * rise,
      radius: event.radius * (isSkirt ? 0.14 + 0.2 * life : 0.09 + 0.26 * rise),
      opacity: (0.5 - 0.3 * rise) * dust * fade,
      shade: 1 + 0.5 * rise + 0.45 * Math.cos(angle - 2.4) + 0.2 * random(i, 5),
      spin: angle,
      shape: random(i, 6),
    };
  }
}

/** Billows that roll up the face of a storm. */
function* front(storm: ActiveEvent, time: number, area: DustArea): Generator<Puff> {
  const { event, centre, direction, dust } = storm;
  const [[dx, dz], span] = [direction, 2 * area.side];
  const middle = (area.centre[0] - centre[0]) * dz - (area.centre[1] - centre[1]) * dx;
  const tall = Math.min(0.5 * event.height, 0.07 * area.side);
  for (let i = 0; i < 260; i++) {
    const life = (random(i, 11) + (time - event.start) * (0.05 + 0.05 * random(i, 12))) % 1;
    const off = wrapped(span * random(i, 13) - middle, span);
    const lobe = Math.sin((TURN * 7 * (middle + off)) / span);
    const behind = event.radius * (0.45 + 0.12 * lobe + 0.2 * random(i, 14)) + tall * life * life;
    yield {
      x: centre[0] + (middle + off) * dz - behind * dx,
      z: centre[1] - (middle + off) * dx - behind * dz,
      height: tall * life,
      radius: tall * (0.22 + 0.3 * life + 0.15 * random(i, 15)),
      opacity: 0.5 * dust * edgeFade(off, span) * Math.sin(Math.PI * Math.sqrt(life)),
      shade: 0.7 + 0.75 * life + 0.2 * random(i, 16),
      spin: TURN * random(i, 17) + life,
      shape: random(i, 18),
    };
  }
}

/** Low drifting dust, carried along by `travel`, and as thick as the dust where it is. */
function* scud(travel: Point, { centre, side, dustAt }: DustArea): Generator<Puff> {
  for (let i = 0; i < 200; i++) {
    const pace = 0.8 + 0.5 * random(i, 21);
    const off = (axis: number) =>
      wrapped(side * random(i, 22 + axis) + pace * travel[axis] - centre[axis], side);
    const [x, z] = [centre[0] + off(0), centre[1] + off(1)];
    const radius = side * (0.02 + 0.03 * random(i, 24));
    yield {
      x,
      z,
      height: 0.35 * radius,
      radius,
      opacity: 0.24 * Math.sqrt(dustAt(x, z)) * edgeFade(off(0), side) * edgeFade(off(1), side),
      shade: 0.8 + 0.6 * random(i, 25),
      spin: TURN * random(i, 26) + (travel[0] + travel[1]) / 60,
      shape: random(i, 27),
    };
  }
}

/** A ring that a blast, or any dusty gust, throws up. */
function* burst({ event, centre, dust }: ActiveEvent, time: number): Generator<Puff> {
  const spread = Math.sqrt((time - event.start) / event.duration);
  for (let i = 0; i < 60; i++) {
    const [angle, out] = [
      TURN * random(i, 31),
      event.radius * spread * (0.5 + 0.4 * random(i, 32)),
    ];
    const radius = event.radius * (0.08 + 0.15 * spread);
    yield {
      x: centre[0] + out * Math.cos(angle),
      z: centre[1] + out * Math.sin(angle),
      height: 0.4 * radius,
      radius,
      opacity: dust,
      shade: 1 + 0.4 * random(i, 33),
      spin: angle,
      shape: random(i, 34),
    };
  }
}

export function* puffsOf(wind: WindMoment, area: DustArea): Generator<Puff> {
  const away = ({ centre }: ActiveEvent) =>
    Math.hypot(centre[0] - area.centre[0], centre[1] - area.centre[1]);
  for (const storm of wind.storms.slice(0, 2)) {
    yield* scud(storm.centre, area);
    yield* front(storm, wind.time, area);
  }
  if (Math.hypot(...wind.mean) > LEAST_DUSTY_SPEED) {
    yield* scud(wind.offset, area);
  }
  for (const local of wind.locals
    .filter(({ dust }) => dust > 0)
    .sort((a, b) => away(a) - away(b))) {
    yield* (local.event.type === 'dust_devil' ? devil : burst)(local, wind.time);
  }
}
