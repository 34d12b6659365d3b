// Where puffs of dust are: in devils' columns, along storms' fronts, and blowing over the ground.
// They follow from the wind's time alone, so every client sees the same, and a still can be made.
import { MathUtils } from 'three';

import type { WindEvent } from '../../core/index.ts';
import { random } from '../textures.ts';
import type { WindMoment } from '../wind/wind.ts';

const { smoothstep, euclideanModulo } = MathUtils;
const TURN = 2 * Math.PI;
/** The mean speed, in m/s, below which the strongest gust lifts no dust worth drawing. */
const LEAST_DUSTY_SPEED = 8;

/** `[x, z]` */
type Point = readonly number[];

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
  /** Takes x, a height and z for each point. */
  dustAt: (points: number[]) => Float32Array;
}

const dustOf = ({ dust, presence }: WindEvent) => dust * presence;

/** Of a pattern that repeats every `side`, the copy nearest to 0. */
const wrapped = (at: number, side: number) => euclideanModulo(at + side / 2, side) - side / 2;
const edgeFade = (at: number, side: number) => 1 - smoothstep(Math.abs(at) / side, 0.35, 0.5);

/**
 * A dust devil: strands that wind up a swaying column, over a skirt of dust flung out at its foot.
 */
function* devil(event: WindEvent): Generator<Puff> {
  const { centre_m: centre, age_s: age } = event;
  const turning =
    (event.is_clockwise ? 1 : -1) *
    Math.min((0.2 * event.strength_mps) / Math.sqrt(event.radius_m / 10), 6);
  for (let i = 0; i < 520; i++) {
    const life = (random(i, 1) + age * (0.1 + 0.08 * random(i, 2))) % 1;
    const isSkirt = i % 5 === 0;
    const rise = isSkirt ? 0.05 * life * random(i, 3) : life ** 1.5;
    const width = isSkirt ? 0.15 + 0.55 * life : 0.08 + 0.3 * rise + 0.1 * (1 - life) ** 8;
    const strand = isSkirt ? random(i, 4) : (i % 2) / 2 + 0.22 * random(i, 4);
    const angle = TURN * strand + turning * (age - 6 * life);
    const sway = (pace: number) => 0.07 * event.height_m * rise * Math.sin(pace * age - 5 * rise);
    const fade = smoothstep(life, 0, 0.05) * (1 - smoothstep(life, isSkirt ? 0.2 : 0.45, 1));
    yield {
      x: centre[0] + event.radius_m * width * Math.cos(angle) + sway(0.7),
      z: centre[1] + event.radius_m * width * Math.sin(angle) + sway(0.53),
      height: 0.4 + event.height_m * rise,
      radius: event.radius_m * (isSkirt ? 0.14 + 0.2 * life : 0.09 + 0.26 * rise),
      opacity: (0.5 - 0.3 * rise) * dustOf(event) * fade,
      shade: 1 + 0.5 * rise + 0.45 * Math.cos(angle - 2.4) + 0.2 * random(i, 5),
      spin: angle,
      shape: random(i, 6),
    };
  }
}

/** Billows that roll up the face of a storm. */
function* front(event: WindEvent, area: DustArea): Generator<Puff> {
  const { centre_m: centre, direction } = event;
  const [[dx, dz], span] = [direction, 2 * area.side];
  const middle = (area.centre[0] - centre[0]) * dz - (area.centre[1] - centre[1]) * dx;
  const tall = Math.min(0.5 * event.height_m, 0.07 * area.side);
  for (let i = 0; i < 260; i++) {
    const life = (random(i, 11) + event.age_s * (0.05 + 0.05 * random(i, 12))) % 1;
    const off = wrapped(span * random(i, 13) - middle, span);
    const lobe = Math.sin((TURN * 7 * (middle + off)) / span);
    const behind = event.radius_m * (0.45 + 0.12 * lobe + 0.2 * random(i, 14)) + tall * life * life;
    yield {
      x: centre[0] + (middle + off) * dz - behind * dx,
      z: centre[1] - (middle + off) * dx - behind * dz,
      height: tall * life,
      radius: tall * (0.22 + 0.3 * life + 0.15 * random(i, 15)),
      opacity: 0.5 * dustOf(event) * edgeFade(off, span) * Math.sin(Math.PI * Math.sqrt(life)),
      shade: 0.7 + 0.75 * life + 0.2 * random(i, 16),
      spin: TURN * random(i, 17) + life,
      shape: random(i, 18),
    };
  }
}

/** Low drifting dust, carried along by `travel`, and as thick as the dust where it is. */
function* scud(travel: Point, { centre, side, dustAt }: DustArea): Generator<Puff> {
  const offsets = Array.from({ length: 200 }, (_, i) => {
    const pace = 0.8 + 0.5 * random(i, 21);
    return [0, 1].map((axis) =>
      wrapped(side * random(i, 22 + axis) + pace * travel[axis] - centre[axis], side),
    );
  });
  const dust = dustAt(offsets.flatMap(([x, z]) => [centre[0] + x, 1, centre[1] + z]));
  for (const [i, [x, z]] of offsets.entries()) {
    const radius = side * (0.02 + 0.03 * random(i, 24));
    yield {
      x: centre[0] + x,
      z: centre[1] + z,
      height: 0.35 * radius,
      radius,
      opacity: 0.24 * Math.sqrt(dust[i]) * edgeFade(x, side) * edgeFade(z, side),
      shade: 0.8 + 0.6 * random(i, 25),
      spin: TURN * random(i, 26) + (travel[0] + travel[1]) / 60,
      shape: random(i, 27),
    };
  }
}

/** A ring that a blast, or any dusty gust, throws up. */
function* burst(event: WindEvent): Generator<Puff> {
  const centre = event.centre_m;
  const spread = Math.sqrt(event.age_s / event.duration_s);
  for (let i = 0; i < 60; i++) {
    const [angle, out] = [
      TURN * random(i, 31),
      event.radius_m * spread * (0.5 + 0.4 * random(i, 32)),
    ];
    const radius = event.radius_m * (0.08 + 0.15 * spread);
    yield {
      x: centre[0] + out * Math.cos(angle),
      z: centre[1] + out * Math.sin(angle),
      height: 0.4 * radius,
      radius,
      opacity: dustOf(event),
      shade: 1 + 0.4 * random(i, 33),
      spin: angle,
      shape: random(i, 34),
    };
  }
}

export function* puffsOf(wind: WindMoment, area: DustArea): Generator<Puff> {
  const away = ({ centre_m: [x, z] }: WindEvent) =>
    Math.hypot(x - area.centre[0], z - area.centre[1]);
  for (const storm of wind.events.filter(({ type }) => type === 'dust_storm').slice(0, 2)) {
    yield* scud(storm.centre_m, area);
    yield* front(storm, area);
  }
  if (Math.hypot(...wind.mean_mps) > LEAST_DUSTY_SPEED) {
    yield* scud(wind.offset_m, area);
  }
  const locals = wind.events.filter(({ type, dust }) => type !== 'dust_storm' && dust > 0);
  for (const local of locals.sort((a, b) => away(a) - away(b))) {
    yield* (local.type === 'dust_devil' ? devil : burst)(local);
  }
}
