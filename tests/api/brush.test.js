// The brush, seen through exported density maps.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { assertClose } from './lib/checks.js';
import {
  FULL,
  assertMap,
  assertSameMap,
  density,
  fill,
  revisionOf,
  smallScene,
  startWithBiomes,
  stroke,
} from './lib/editing.js';
import { seededRandom } from './lib/fixtures.js';

const daemon = await startWithBiomes();
after(() => daemon.stop());

const clamp = (value) => Math.min(Math.max(value, 0), 1);
const ease = (value) => clamp(value) ** 2 * (3 - 2 * clamp(value));
const line = (x0, z0, x1, z1) => [
  [x0, z0],
  [x1, z1],
];

async function painted(...bodies) {
  const scene = await daemon.createScene(smallScene);
  for (const body of bodies) await scene.post('paint', body);
  return scene;
}

const mapOf = async (...bodies) => density(await painted(...bodies));

/** Heights are given at the corners of a grid of three by two. */
function layTerrain(scene, heights) {
  const samples = new Uint8Array(new Float32Array([...heights, ...heights]).buffer);
  return scene.put('terrain?format=r32&width=3&height=2', samples);
}

test('a stroke fades over the outer half of its radius, or over soft_edge', async () => {
  const depth = (x, z) => 8 - Math.hypot(Math.max(Math.abs(x) - 10, 0), z);
  const path = line(-10, 0, 10, 0);
  assertMap(await mapOf(stroke(path, 8)), (x, z) => ease(depth(x, z) / 4));
  assertMap(await mapOf(stroke(path, 8, { soft_edge: 0 })), (x, z) => Number(depth(x, z) > 0));
  const gentle = await mapOf(stroke(path, 8, { soft_edge: 7, value: 0.8, strength: 0.5 }));
  assertMap(gentle, (x, z) => 0.4 * ease(depth(x, z) / 7), 2 / FULL);
});

test('pressure scales the radius along the path', async () => {
  const map = await mapOf(
    stroke(
      [
        [-20, 0, 0.2],
        [20, 0, 1],
      ],
      10,
      { soft_edge: 0 },
    ),
  );
  assertMap(map, (x, z) => {
    let depth = -Infinity;
    for (let t = 0; t <= 200; t++) {
      depth = Math.max(depth, 2 + t / 25 - Math.hypot(x + 20 - t / 5, z));
    }
    return Math.abs(depth) < 0.02 ? undefined : Number(depth > 0);
  });
});

test('fills are hard unless given a soft edge, and a polygon may be concave', async () => {
  const inRect = (x, z) => Number(x >= -5 && x < 12 && z >= 3 && z < 50);
  assertMap(await mapOf(fill({ rect: [-5, 3, 12, 50] })), inRect);
  const circle = { circle: { center: [3, -2], radius: 15 } };
  const depth = (x, z) => 15 - Math.hypot(x - 3, z + 2);
  assertMap(await mapOf(fill(circle)), (x, z) => Number(depth(x, z) > 0));
  assertMap(await mapOf(fill(circle, { soft_edge: 6 })), (x, z) => ease(depth(x, z) / 6));
  const corners = [
    [-20, -20],
    [20, -20],
    [20, 20],
    [0, 0.1],
    [-20, 20],
  ];
  const inside = (x, z) => Math.abs(x) < 20 && z > -20 && z < 0.1 + Math.abs(x) * 0.995;
  for (const points of [corners, [...corners].reverse()]) {
    assertMap(await mapOf(fill({ polygon: { points } })), (x, z) => Number(inside(x, z)));
  }
});

test('add stops at one, and erasing reaches exactly zero', async () => {
  const add = fill({}, { mode: 'add', value: 0.4 });
  assertMap(await mapOf(add, add), () => 0.8);
  assertMap(await mapOf(add, add, add), () => 1, 0);
  const rub = fill({}, { mode: 'erase', strength: 0.3 });
  const scene = await painted(stroke([[0, 0]], 20), rub);
  assertClose((await density(scene)).at(0, 0), 0.7, 1 / FULL);
  await scene.post('paint', [rub, rub, rub]);
  assertMap(await density(scene), () => 0, 0);
  assert.deepEqual((await scene.get('bins')).bins, []);
});

test('smooth turns a step into a ramp, and does not thin the border', async () => {
  const map = await mapOf(fill({ rect: [0, -32, 32, 32] }), fill({}, { mode: 'smooth', blur: 2 }));
  assertMap(map, (x) => clamp(0.5 + x / 4.5));
});

test('reset hands grass back to its link, which stays live', async () => {
  const scene = await painted(fill({}, { value: 0.6 }), fill({}, { layer: 'grass', value: 0.1 }));
  await scene.post('paint', fill({ rect: [0, -32, 32, 32] }, { layer: 'grass', mode: 'reset' }));
  assertMap(await density(scene, 'grass'), (x) => (x > 0 ? 0.6 : 0.1));
  await scene.post('paint', fill({}, { value: 0.9 }));
  assertMap(await density(scene, 'grass'), (x) => (x > 0 ? 0.9 : 0.1));
  const problem = await scene.refuse('invalid_value', 'POST', 'paint', fill({}, { mode: 'reset' }));
  assert.equal(problem.pointer, '/mode');
});

test('stripes and gradients lie where they are asked to', async () => {
  const patterned = (pattern) => mapOf(fill({}, { pattern, value: 0.8 }));
  const stripes = { spacing: 8, width: 2, through: [3, 1] };
  const stripe = (along) => ((along + 41) % 8 < 2 ? 0.8 : 0);
  assertMap(await patterned({ stripes }), (x, z) => stripe(z - 1));
  assertMap(await patterned({ stripes: { ...stripes, yaw: 90 } }), (x) => stripe(x - 3));
  const gradient = { from: [-10, 0], to: [10, 0] };
  assertMap(await patterned({ gradient }), (x) => 0.8 * clamp(0.5 + x / 20));
  assertMap(await patterned({ gradient, invert: true }), (x) => 0.8 * clamp(0.5 - x / 20));
});

test('noise has the cover asked for, and depends on its seed and the place alone', async () => {
  const noise = (seed) => ({ pattern: { noise: { size: 3, cover: 0.3, seed } } });
  const map = await mapOf(fill({}, noise(1)));
  let sum = 0;
  for (let i = 0; i < map.bytes.length; i += 2) sum += map.bytes.readUInt16LE(i) / FULL;
  assertClose(sum / 128 ** 2, 0.3, 0.05);
  const halves = [
    [-32, -32, 5, 32],
    [5, -32, 32, 32],
  ].map((rect) => fill({ rect }, noise(1)));
  assertMap(await mapOf(...halves), map.at, 0);
  assert.ok(!map.bytes.equals((await mapOf(fill({}, noise(2)))).bytes));
});

test('slope and altitude follow the terrain as it was when they were painted', async () => {
  const cases = [
    [{ slope: { min: 30, soft_edge: 0 } }, (x) => (Math.abs(x) < 1 ? undefined : Number(x > 0))],
    [{ altitude: { min: 8, max: 16, soft_edge: 0 } }, (x) => Number(x > 8 && x < 16)],
  ];
  for (const [pattern, expected] of cases) {
    const scene = await painted();
    await layTerrain(scene, [0, 0, 32]);
    await scene.post('paint', fill({}, { pattern }));
    await scene.delete('terrain');
    assertMap(await density(scene), expected);
  }
});

const ground = fill({}, { pattern: { noise: { size: 5 } }, value: 0.7 });
const path = [
  [-25, -20, 0.5],
  [-5, 12, 1],
  [15, -12, 0.75],
  [-20, 4, 0.25],
  [26, 20, 1],
];
const brushes = [
  { value: 0.9, strength: 0.5 },
  { mode: 'add', value: 0.3 },
  { mode: 'erase', strength: 0.6, pattern: { stripes: { spacing: 5 } } },
  { mode: 'smooth', blur: 3 },
  { mode: 'smooth', layer: 'grass' },
  { mode: 'erase', layer: 'grass', value: 0.5 },
];

test('a stroke is the same however finely it was sampled', async () => {
  const random = seededRandom(1);
  const fine = path.flatMap((from, i) => {
    const shares = Array.from({ length: path[i + 1] ? 40 : 0 }, () => random.between(0, 1));
    const between = (t) => from.map((n, axis) => n + t * (path[i + 1][axis] - n));
    return [from, from, ...shares.sort((a, b) => a - b).map(between)];
  });
  for (const brush of brushes) {
    const coarse = await painted(ground, stroke(path, 7, brush));
    await assertSameMap(await painted(ground, stroke(fine, 7, brush)), coarse, brush.layer);
  }
});

test("pieces in any order, with others' strokes between, are the whole stroke", async () => {
  const random = seededRandom(2);
  for (const brush of brushes) {
    const [whole, pieced] = [await painted(ground, stroke(path, 7, brush)), await painted(ground)];
    const without = await painted(ground);
    const left = [0, 1, 2, 3, 1];
    while (left.length) {
      const [i] = left.splice(random.below(left.length), 1);
      await pieced.post('paint?author=a', stroke(path.slice(i, i + 2), 7, { ...brush, id: 's' }));
      const across = line(random.between(-30, 30), -30, random.between(-30, 30), 30);
      const other = stroke(across, 5, {
        value: 0.2,
        strength: 0.5,
        layer: brush.layer ?? 'vegetation',
      });
      for (const scene of [whole, pieced, without]) await scene.post('paint?author=b', other);
    }
    await assertSameMap(pieced, whole, brush.layer);
    await pieced.post('undo?author=a');
    await assertSameMap(pieced, without, brush.layer);
    await pieced.refuse('no_step', 'POST', 'undo?author=a');
  }
});

test("a stroke's id is its author's own, and its pieces must agree", async () => {
  const scene = await painted();
  const dab = stroke([[0, 0]], 5, { id: 's', mode: 'add', value: 0.25 });
  for (const author of 'aab') await scene.post(`paint?author=${author}`, dab);
  assertClose((await density(scene)).at(0, 0), 0.5, 1 / FULL);
  await scene.refuse('conflict', 'POST', 'paint?author=a', { ...dab, value: 0.5 });
});

test('a piece leaves alone what only earlier pieces covered', async () => {
  const scene = await painted();
  const brush = { id: 's', pattern: { altitude: [5, 15] } };
  await layTerrain(scene, [10, 10, 10]);
  await scene.post('paint', stroke([[5, 5]], 3, brush));
  await scene.delete('terrain');
  await scene.post('paint', stroke([[28, 28]], 3, brush));
  assert.equal((await density(scene)).at(5, 5), 1);
});

test('an array is its operations in order, as one edit', async () => {
  const operations = [ground, ...brushes.map((brush) => stroke(path, 7, brush))];
  const [together, apart] = [await painted(operations), await painted(...operations)];
  await assertSameMap(together, apart);
  await assertSameMap(together, apart, 'grass');
  assert.equal(await revisionOf(together), 2);
  await together.post('undo', { revision: 2 });
  assertMap(await density(together, 'grass'), () => 0, 0);
});

test('one bad operation refuses the array, with its index in the pointer', async () => {
  const scene = await painted(
    stroke(
      [
        [99, 0],
        [40, 0],
      ],
      9,
      { id: 's' },
    ),
  );
  const before = await density(scene);
  for (const [bad, code, pointer] of [
    [fill({}, { value: 2 }), 'invalid_value', '/2/value'],
    [fill({}, { layer: 'vegetatoin' }), 'unknown_layer', '/2/layer'],
    [fill({}, { pattern: { noise: { sise: 3 } } }), 'unknown_field', '/2/pattern/noise/sise'],
    [stroke([[0, 0], [1]], 2), 'invalid_value', '/2/stroke/points/1'],
    [7, 'wrong_type', '/2'],
    [stroke([[0, 0]], 2, { id: 's', mode: 'erase' }), 'conflict', '/2/stroke/id'],
  ]) {
    const problem = await scene.refuse(code, 'POST', 'paint', [fill({}), ground, bad, fill({})]);
    assert.equal(problem.pointer, pointer);
  }
  assert.equal(await revisionOf(scene), 2);
  assertMap(await density(scene), before.at, 0);
});

test('paint that covers a cell makes a revision, even if it changes none', async () => {
  const scene = await painted(fill({}));
  const { reach } = await scene.get('');
  const covering = await scene.post('paint', fill({ rect: [0, 1, 4, 6] }));
  assert.equal(covering.revision, 3);
  assertClose(covering.dirty, [-reach, 1 - reach, 4 + reach, 6 + reach], 1e-9);
  for (const body of [stroke([[500, 0]], 3), []]) {
    assert.deepEqual(await scene.post('paint', body), { revision: 3, changed: false, dirty: null });
  }
  await scene.post('undo', { revision: 2 });
  assertMap(await density(scene), (x, z) => Number(x > 0 && x < 4 && z > 1 && z < 6));
});
