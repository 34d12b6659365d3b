// `visible` against a brute-force projection of every instance.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { decodeBuffer, fetchBins, matrixOf } from './lib/buffer.js';
import { assertSameItems } from './lib/checks.js';
import { seededRandom } from './lib/fixtures.js';
import { addHills, paintedScene, sharedServer } from './lib/scenes.js';

const server = sharedServer();

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const minus = (a, b) => a.map((n, i) => n - b[i]);
const cross = (a, b) => [1, 2, 0].map((i) => a[i] * b[(i + 1) % 3] - a[(i + 1) % 3] * b[i]);
const unit = (v) => v.map((n) => n / Math.hypot(...v));
const nameOf = ({ x, z, set }) => `${x},${z} ${set}`;
const names = (manifest) => manifest.bins.map(nameOf);

/** The rows of projection times view, as functions of a world point, for a range of depth. */
function clipRows(camera, depth = '-1..1') {
  const { position, target, up = [0, 1, 0], aspect, near, far } = camera;
  const forward = unit(minus(target, position));
  const right = unit(cross(forward, up));
  const row = (axis, factor, offset = 0) => [
    ...axis.map((n) => n * factor),
    offset - factor * dot(axis, position),
  ];
  const [start, end] = depth.split('..').map(Number);
  const half = camera.fov_y ? Math.tan((camera.fov_y * Math.PI) / 360) : camera.ortho_height / 2;
  const sides = [row(right, 1 / (half * aspect)), row(cross(right, forward), 1 / half)];
  if (!camera.fov_y) {
    const slope = (end - start) / (far - near);
    return [...sides, row(forward, slope, start - slope * near), [0, 0, 0, 1]];
  }
  const bend = (start - end) / (1 / near - 1 / far);
  return [...sides, row(forward, start - bend / near, bend), row(forward, 1)];
}

function isOnScreen(rows, point) {
  const w = dot(rows[3], point) + rows[3][3];
  for (let i = 0; i < 3; i++) {
    if (Math.abs(dot(rows[i], point) + rows[i][3]) > w) return false;
  }
  return true;
}

/** Every bin, with the root, top and edges of the crown of each of its instances as `points`. */
async function survey(scene) {
  const { species } = await scene.get('');
  return (await fetchBins(scene)).map((bin) => ({
    ...bin,
    points: bin.records.flatMap((record) => {
      const { height, crown } = species[record.key];
      const m = matrixOf(record);
      const extremes = [0, 1, 2, 3].map((i) => {
        const angle = (i * Math.PI) / 2;
        return [crown * Math.cos(angle), height * 0.7, crown * Math.sin(angle)];
      });
      return [[0, 0, 0], [0, height, 0], ...extremes].map((point) =>
        record.position.map((n, i) => n + dot(m.slice(4 * i), point)),
      );
    }),
  }));
}

function randomCamera(random, [x, z]) {
  const around = (reach, low, high) => [
    x + random.between(-reach, reach),
    random.between(low, high),
    z + random.between(-reach, reach),
  ];
  const lens = random.below(2)
    ? { fov_y: random.between(2, 120), near: random.between(0.05, 5) }
    : { ortho_height: random.between(1, 90), near: random.between(-30, 5) };
  return {
    position: around(90, -30, 70),
    target: around(64, -25, 25),
    ...(random.below(3) ? {} : { up: [1, 2, 3].map(() => random.between(-1, 1)) }),
    ...lens,
    aspect: random.between(0.4, 3),
    far: random.between(20, 250),
  };
}

for (const [x, z] of [
  [0, 0],
  [-120000, 100000],
]) {
  test(`no bin on screen is omitted, around ${x}, ${z}`, async () => {
    const rect = [x - 64, z - 64, x + 64, z + 64];
    const scene = await paintedScene(server.daemon, { rect, bin_size: 8 });
    await addHills(scene);
    const giant = { species: 'vegetation/tree', position: [x + 20, z - 9], scale: 7 };
    await scene.put('objects/giant', giant);
    const bins = await survey(scene);
    const random = seededRandom(z);
    let [needed, listed] = [0, 0];
    for (let round = 0; round < 90; round++) {
      const camera = randomCamera(random, [x, z]);
      const request = { distance: { grass: 1e6 }, ...(round % 4 ? {} : { budget: 500 }) };
      if (round % 3) {
        request.camera = camera;
      } else {
        if (camera.fov_y && random.below(2)) camera.far = Infinity;
        request.depth = random.pick(['-1..1', '0..1', '1..0']);
        const rows = clipRows(camera, request.depth);
        request.view_projection = [0, 1, 2, 3].flatMap((column) => rows.map((row) => row[column]));
      }
      const rows = clipRows(camera);
      const seen = bins.filter(({ points }) => points.some((point) => isOnScreen(rows, point)));
      const given = new Set(names(await scene.post('visible', request)));
      const omitted = seen.map(nameOf).filter((name) => !given.has(name));
      assert.deepEqual(omitted, [], JSON.stringify(request));
      needed += seen.length;
      listed += given.size;
    }
    assert.ok(needed > 5000 && listed < 1.5 * needed, `${listed} listed for ${needed} on screen`);
  });
}

const camera = { position: [0, 3, 0], target: [0, 0, 60], fov_y: 50, far: 400 };
const strip = () => paintedScene(server.daemon, { rect: [-32, -64, 32, 384] });

function distanceTo({ bounds }) {
  const gap = (n, i) => Math.max(bounds[i] - n, 0, n - bounds[i + 3]);
  return Math.hypot(...camera.position.map(gap));
}

test('bins run from near to far and coarsen, and grass ends at its distance', async () => {
  const scene = await strip();
  const { bins } = await scene.post('visible', { camera });
  assert.ok(bins.every((bin, i) => i === 0 || distanceTo(bins[i - 1]) <= distanceTo(bin) + 1e-9));
  const [plants, grass] = ['plants', 'grass'].map((set) => bins.filter((bin) => bin.set === set));
  for (const list of [plants, grass]) {
    assert.ok(list[0].lod === 0 && list.at(-1).lod > 0);
    assert.equal(decodeBuffer(await scene.get(list.at(-1).url)).count, list.at(-1).count);
  }
  assert.ok(distanceTo(plants.at(-1)) > 340);
  assert.ok(distanceTo(grass.at(-1)) > 88 && distanceTo(grass.at(-1)) <= 120);

  const limited = await scene.post('visible', { camera, distance: { plants: 50, grass: 0 } });
  assertSameItems(names(limited), plants.filter((bin) => distanceTo(bin) <= 50).map(nameOf));
  const behind = (manifest) => manifest.bins.some(({ z }) => z === -2);
  assert.ok(!behind({ bins }) && behind(await scene.post('visible', { camera, margin: 50 })));
});

test('a rect gives that part of the whole manifest, unless there is a budget', async () => {
  const scene = await paintedScene(server.daemon, { rect: [-40, -64, 40, 1500] });
  const request = { camera: { ...camera, far: 2000 }, far_bins: true };
  const whole = await scene.post('visible', request);
  const sets = new Set();
  for (const rect of [
    [0, 32, 32, 64],
    [41, 70.5, 50, 130],
    [-5, 100, 1, 1400],
  ]) {
    const part = await scene.post(`visible?rect=${rect}`, request);
    const wanted = whole.bins.filter(({ x, z, set }) => {
      const side = set === 'far' ? whole.far.bin_size : whole.bin_size;
      return [x, z].every((n, i) => n * side < rect[i + 2] && (n + 1) * side > rect[i]);
    });
    assert.ok(wanted.length > 0 && wanted.length < whole.bins.length);
    assert.deepEqual([part.rect, part.bins], [rect, wanted]);
    wanted.forEach(({ set }) => sets.add(set));
  }
  assert.ok(sets.has('far') && sets.has('grass'));
  const budgeted = { ...request, budget: 5000 };
  assert.deepEqual(
    await scene.post('visible?rect=0,32,32,64', budgeted),
    await scene.post('visible', budgeted),
  );
});

test('a budget coarsens levels, drops no bin, and says when it cannot be met', async () => {
  const scene = await strip();
  const free = await scene.post('visible', { camera });
  const floor = await scene.post('visible', { camera, budget: 0 });
  assert.deepEqual([free.over_budget, floor.over_budget], [false, true]);
  assert.ok(floor.instances < free.instances / 4);
  for (const budget of [
    free.instances,
    free.instances >> 1,
    floor.instances,
    floor.instances - 1,
  ]) {
    const fitted = await scene.post('visible', { camera, budget });
    assert.deepEqual(names(fitted), names(free));
    assert.equal(fitted.over_budget, budget < floor.instances);
    assert.ok(fitted.instances <= Math.max(budget, floor.instances));
    assert.ok(fitted.instances >= 0.8 * budget);
  }
});
