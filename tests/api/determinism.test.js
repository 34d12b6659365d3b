// What grows depends on a scene's inputs alone: not on bins, threads, order or the cache.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { test } from 'node:test';

import { decodeBuffer, fetchRecords } from './lib/buffer.js';
import { assertSameItems } from './lib/checks.js';
import { daemonFor, temporaryFolder } from './lib/daemon.js';
import { scrub, seededRandom } from './lib/fixtures.js';
import { addHills, idsOf, paintedScene, raster, rawImage, scrubWith } from './lib/scenes.js';

const describe = ({ id, variant, y, yaw, scale, up_x, up_z, vigour, phase }) =>
  [id, variant, y, yaw, scale, up_x, up_z, vigour, phase].join();

async function landscape(daemon, settings) {
  await daemon.put('/v1/biomes/scrub', scrub);
  const scene = await paintedScene(daemon, { rect: [-70, -45, 75, 50], ...settings }, 'land');
  await addHills(scene);
  await scene.put('layers/creek', { biome: 'scrub', replaces: ['vegetation'] });
  await scene.post('paint', [
    { layer: 'vegetation', fill: {}, strength: 0.5, pattern: { noise: { size: 20 } } },
    { layer: 'creek', fill: { circle: { center: [-9, 4], radius: 25 } }, soft_edge: 15 },
  ]);
  await scene.patch('objects', {
    yard: { box: { center: [31, 0], size: [30, 6], yaw: 20 }, roots: 3 },
    gum: { species: 'vegetation/tree', position: [0, 0], scale: 2 },
  });
  return scene;
}

/** Fetches each bin alone, a few at a time in a shuffled order, with no manifest to warm them. */
async function fetchShuffled(scene, binSize, random) {
  const paths = [];
  for (let x = Math.floor(-70 / binSize); x * binSize < 75; x++) {
    for (let z = Math.floor(-45 / binSize); z * binSize < 50; z++) {
      for (const set of ['plants', 'grass']) {
        paths.splice(random.below(paths.length + 1), 0, `bins/${x}/${z}/${set}`);
      }
    }
  }
  const fetchSome = async () => {
    const records = [];
    while (paths.length) records.push(...decodeBuffer(await scene.get(paths.pop())).records);
    return records;
  };
  return (await Promise.all([1, 2, 3, 4].map(fetchSome))).flat();
}

test('any bin size, thread count, cache size, order and build give the same', async (t) => {
  const reference = await landscape(await daemonFor(t, { args: ['--threads', '1'] }));
  const digest = await reference.digest();
  const records = (await fetchRecords(reference)).map(describe);
  assert.ok(records.length > 5000);
  for (const [binSize, threads, cacheMb, fast] of [
    [8, 4, 512, true],
    [16, 3, 1, false],
    [32, 2, 0, false],
    [64, 7, 1, true],
  ]) {
    const args = ['--threads', `${threads}`, '--cache-mb', `${cacheMb}`];
    const scene = await landscape(await daemonFor(t, { args, fast }), { bin_size: binSize });
    const shuffled = await fetchShuffled(scene, binSize, seededRandom(binSize));
    assertSameItems(shuffled.map(describe), records, args.join(' '));
    assert.equal(await scene.digest(), digest);
    await scene.patch('', { bin_size: 32 });
    assert.deepEqual((await scene.get('bins')).bins, (await reference.get('bins')).bins);
  }
});

/** Each makes one random edit of a kind. */
function editsOf(daemon, scene, random) {
  const point = () => [random.between(-75, 80), random.between(-50, 55)];
  const layer = () => random.pick(['vegetation', 'creek', 'grass']);
  const object = () => `objects/o${random.below(4)}`;
  const image = (path, high) => {
    const [x, z] = point();
    const samples = raster(5, 5, () => random.between(0, high));
    const query = `format=r32&width=5&rect=${[x, z, x + 30, z + 20]}`;
    return scene.put(`${path}?${query}`, rawImage(samples, 'FloatLE'));
  };
  const plant = async () => {
    const { instances } = await scene.get('instances?species=tree,bush');
    return `instances/${random.pick(instances.filter((one) => !one.object)).id}`;
  };
  const stroke = () =>
    scene.post('paint', {
      layer: layer(),
      stroke: { points: [point(), point()].slice(random.below(2)), radius: random.between(1, 12) },
      mode: random.pick(['set', 'add', 'erase', 'smooth']),
      value: random.between(0, 1),
    });
  return [
    stroke,
    stroke,
    stroke,
    () => image('terrain', 20),
    () => image(`layers/${layer()}/density`, 1),
    () => scene.put(object(), { circle: { center: point(), radius: 4 }, roots: random.below(9) }),
    () => scene.put(object(), { path: { points: [point(), point()], width: 2 }, margin: 2 }),
    () => scene.put(object(), { species: 'creek/tree', position: point(), scale: 3 }),
    async () => scene.delete(await plant()),
    async () => scene.post(`${await plant()}/pin`),
    () => scene.put('layers/creek', { replaces: ['vegetation'].slice(random.below(2)) }),
    () => scene.patch('', { rect: [random.between(-75, -60), -45, random.between(60, 80), 50] }),
    async () => {
      const changes = { tree: { height: random.between(2, 9) }, bush: { sink: random.below(2) } };
      await daemon.put('/v1/biomes/scrub', scrubWith(changes));
      return scene.post('regenerate', { rect: [0, 0, 1, 1] });
    },
  ];
}

for (const seed of [1, 2]) {
  test(`after random edits and reads, a server equals a fresh one (seed ${seed})`, async (t) => {
    const random = seededRandom(seed);
    const daemon = await daemonFor(t, { fast: seed !== 1 });
    const scene = await landscape(daemon, { bin_size: 16 });
    const edits = editsOf(daemon, scene, random);
    const deck = []; // so that each kind of edit is made
    const reads = ['bins', 'bins', 'bins?lod=2', 'bins?rect=-20,-20,20,20', 'bins/0/0/grass'];
    for (let round = 0; round < 4; round++) {
      for (let i = 0; i < 8; i++) {
        await scene.get(random.pick(reads));
        if (deck.length === 0) deck.push(...edits);
        await deck.splice(random.below(deck.length), 1)[0]();
      }
      const data = temporaryFolder();
      cpSync(daemon.data, data, { recursive: true });
      const fresh = (await daemonFor(t, { data, fast: true })).scene(scene.name);
      for (const path of ['', 'bins', 'bins?lod=2', 'objects']) {
        assert.deepEqual(await scene.get(path), await fresh.get(path), `${path}, round ${round}`);
      }
      assert.deepEqual(await idsOf(scene), await idsOf(fresh));
      assert.equal(await scene.digest(), await fresh.digest());
    }
  });
}
