// Seeded cameras of every kind, as requests of `visible`.
import assert from 'node:assert/strict';

import { describe, seenBy } from './probe.js';

/** Looks along -Z from this far, with depth running over this range. */
function matrixRequest(distance, depth) {
  const [[start, end], near, far] = [depth.split('..').map(Number), 0.5, distance + 10];
  const bend = (start - end) / (1 / near - 1 / far);
  const slope = start - bend / near;
  const columns = [
    [1.2, 0, 0, 0],
    [0, 2.1, 0, 0],
    [0, 0, -slope, -1],
    [0, 0, bend + slope * distance, distance],
  ];
  return { view_projection: columns.flat(), depth };
}

export function randomRequest(random) {
  const maybe = (value) => (random.below(3) ? undefined : value);
  const spot = (reach) => [0, 1, 2].map(() => random.between(-reach, reach));
  const size = 2 ** random.between(4, 10);
  const lens = random.below(3) ? { fov_y: random.between(10, 100) } : { ortho_height: size };
  const pose = { position: spot(size), target: spot(40), up: maybe(spot(1)) };
  const camera = { ...pose, ...lens, aspect: maybe(0.7), near: 0.5, far: maybe(size * 1.5) };
  return {
    ...(random.below(5) ? { camera } : matrixRequest(size, random.pick(['-1..1', '0..1', '1..0']))),
    margin: maybe(9.5),
    detail: maybe(random.between(0.1, 4)),
    budget: maybe(1 + random.below(1500)),
    sets: maybe([random.pick(['plants', 'grass'])]),
    distance: { plants: maybe(size), grass: maybe(2000) },
  };
}

/** Aims the probe, and holds its bins and its events to the server's manifest, which it gives. */
export async function assertSeesAsServer(probe, scene, request) {
  const [mark, held] = [probe.history.length, new Set([...probe.bins.values()].map(describe))];
  const [ready, manifest] = await Promise.all([probe.look(request), seenBy(scene, request)]);
  const [wanted, what] = [manifest.bins.map(describe), JSON.stringify(request)];
  assert.deepEqual([...probe.bins.values()].map(describe).sort(), [...wanted].sort(), what);
  const fresh = wanted.filter((bin) => !held.has(bin));
  assert.deepEqual(probe.since(mark, 'load').map(describe), fresh, what);
  assert.deepEqual([ready.count, !!ready.over_budget], [manifest.instances, manifest.over_budget]);
  return manifest;
}
