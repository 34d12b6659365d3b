// A port of the wind's evaluator, written from proto/wind.md alone. Its sections are the page's.

const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const S = (x) => clamp(x, 0, 1) ** 2 * (3 - 2 * clamp(x, 0, 1));
const left = ([x, z]) => [z, -x];
const frac = (x) => x - Math.floor(x);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1];
const mix = (a, b, share) => a + (b - a) * share;

/** The sum of 2D vectors, each given as [factor, vector]. */
const sum = (...terms) => [0, 1].map((i) => terms.reduce((all, [k, v]) => all + k * v[i], 0));
const minus = (a, b) => sum([1, a], [-1, b]);

// ---- The gust texture ----

function lattice(i, j, m) {
  let h = Math.imul(1 + i + 256 * j + 65536 * m, 0x9e3779b1);
  h = Math.imul(h ^ (h >>> 15), 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
  return h >>> 24;
}

function bilinear(at, [x, y], side, shape) {
  const corner = (i, j) => at((Math.floor(x) + i) & (side - 1), (Math.floor(y) + j) & (side - 1));
  const row = (j) => mix(corner(0, j), corner(1, j), shape(frac(x)));
  return mix(row(0), row(1), shape(frac(y)));
}

function channelOf(c) {
  const values = Array.from({ length: 65536 }, (_, texel) =>
    [1, 0.794, 0.63].reduce((all, gain, k) => {
      const cell = 16 >> k;
      const place = [texel % 256, texel >> 8].map((n) => (n + 3 * k) / cell);
      return all + gain * bilinear((i, j) => lattice(i, j, 3 * c + k), place, 256 / cell, S);
    }, 0),
  );
  const mean = values.reduce((all, n) => all + n) / 65536;
  const deviation = Math.sqrt(values.reduce((all, n) => all + (n - mean) ** 2, 0) / 65536);
  return values.map((n) => Math.round(clamp(127.5 + (36 * (n - mean)) / deviation, 0, 255)));
}

const channels = [0, 1, 2].map(channelOf);

/** Red, green and blue, row by row. */
export const texels = Buffer.alloc(3 * 65536).map((_, n) => channels[n % 3][Math.floor(n / 3)]);

function texture(uv) {
  const place = uv.map((n) => 256 * n - 0.5);
  const read = (bytes) => bilinear((i, j) => bytes[256 * j + i], place, 256, Number);
  return channels.map((bytes) => (read(bytes) - 127.5) / 36);
}

// ---- 1. Wind time ----

export function windTime({ clock }, serverTime) {
  const legs = [...(clock.before ?? []), clock];
  const { server, local, rate } = legs.findLast((leg) => leg.server <= serverTime) ?? legs[0];
  return local + (serverTime - server) * rate;
}

// ---- 2. The base wind ----

function easeAt(eases, t) {
  const ease = eases.findLast(({ start }) => start <= t) ?? eases[0];
  const { start, duration: T, slope: a } = ease;
  const [s, b, c] = [t - start, 3 - 2 * a, a - 2];
  if (t >= start + T) return { ...ease, s, E: 1, I: s - (T * (6 - a)) / 12 };
  if (s < 0) return { ...ease, s, E: 0, I: 0 };
  const u = s / T;
  const E = a * u + b * u ** 2 + c * u ** 3;
  return { ...ease, s, E, I: T * ((a * u ** 2) / 2 + (b * u ** 3) / 3 + (c * u ** 4) / 4) };
}

export function baseAt(document, t) {
  const [flow, gusts] = [easeAt(document.flow, t), easeAt(document.gusts, t)];
  const change = minus(flow.to, flow.from);
  return {
    mean: sum([1, flow.from], [flow.E, change]),
    offset: sum([1, flow.offset], [flow.s, flow.from], [flow.I, change]),
    gustiness: mix(gusts.from, gusts.to, gusts.E),
    seed: gusts.seed,
  };
}

// ---- 3. The events ----

function sharesOf({ type, blast, clockwise }) {
  if (type === 'gust') return { push: blast ? 0 : 1, outflow: blast ? 1 : 0, swirl: 0, lift: 0 };
  return { push: 0, outflow: -0.25, swirl: clockwise ? -1 : 1, lift: 0.6 };
}

function eventAt(event, t) {
  const age = t - event.start;
  let presence = S(age / event.fade_in) * S((event.duration - age) / event.fade_out);
  if ('cancelled' in event) presence *= S(1 - (t - event.cancelled) / event.fade_out);
  const centre = sum([1, event.position], [event.speed * age, event.direction]);
  return { ...event, centre, strength: event.strength * presence, dust: event.dust * presence };
}

// ---- 4. Gusts ----

function gustsAt(q, seed) {
  const k = Math.imul(seed, 2654435761) >>> 0;
  const shift = [(k % 65536) / 65536, Math.floor(k / 65536) / 65536];
  const read = (a, b, size) =>
    texture(sum([a / size, q], [b / size, left(q)], [1, shift]).map(frac));
  const [broad, fine] = [read(24, 7, 25 * 1024), read(20, -21, 29 * 128)];
  const [r, across, up] = broad.map((n, i) => (n + 0.6 * fine[i]) / Math.sqrt(1.36));
  return { along: r + 0.12 * (r * r - 1), across, up, detail: fine[0] };
}

// ---- 5. The air ----

const K = (25 * Math.sqrt(5)) / 16;

function blow(air, [x, z], y) {
  air.velocity = [x, y, z].map((n, i) => air.velocity[i] + n);
}

function addFlow(air, h, m, g, n) {
  const profile = Math.log(1 + Math.min(h, 300) / 0.05) / Math.log(201);
  const spread = (g / 3) * Math.sqrt(profile);
  const level = sum([profile + spread * n.along, m], [0.75 * spread * n.across, left(m)]);
  blow(air, level, 0.5 * spread * n.up * Math.hypot(...m));
}

function addStorm(air, p, h, { centre, direction, radius, height, strength, dust }) {
  const n = gustsAt(minus(p, centre), 0);
  const behind = dot(minus(centre, p), direction) / radius;
  const cover = S(behind + 0.125 * n.across) * S(2 - (2 * h) / height);
  const w = cover * strength;
  addFlow(air, h, sum([w, direction]), 0.5, n);
  air.dust += (1 - air.dust) * cover * dust * clamp(0.9 + 0.07 * n.along, 0, 1);
  air.ripple += ((0.5 * n.detail - air.ripple) * w) / (w + 5);
}

function addLocal(air, p, h, event) {
  const { push, outflow, swirl, lift } = sharesOf(event);
  const q = sum([1 / event.radius, minus(p, event.centre)]);
  const w = Math.max(1 - dot(q, q), 0) ** 2 * S(2 - (2 * h) / event.height);
  const way = sum([push, event.direction], [K * outflow, q], [K * swirl, left(q)]);
  blow(air, sum([w * event.strength, way]), (w * event.strength * lift * h) / (h + 1));
  air.dust += (1 - air.dust) * w * event.dust;
}

/** Gives {velocity, dust, ripple} at a wind time, for [x, height above the ground, z]. */
export function airAt(document, t, [x, y, z]) {
  const [p, h] = [[x, z], Math.max(y, 0)];
  const { mean, offset, gustiness, seed } = baseAt(document, t);
  const n = gustsAt(minus(p, offset), seed);
  const gust = Math.hypot(...mean) * (1 + (gustiness / 3) * n.along);
  const dust = (0.4 * S((gust - 8) / 20)) / (1 + h / 20);
  const air = { velocity: [0, 0, 0], dust, ripple: gustiness * n.detail };
  addFlow(air, h, mean, gustiness, n);
  const present = (...types) =>
    document.events.filter(({ type }) => types.includes(type)).map((event) => eventAt(event, t));
  present('dust_storm').forEach((storm) => addStorm(air, p, h, storm));
  present('gust', 'dust_devil').forEach((event) => addLocal(air, p, h, event));
  return air;
}
