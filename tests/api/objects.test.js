// Hand-placed objects, and removing and pinning single instances.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { fetchRecords } from './lib/buffer.js';
import { assertClose, assertSameItems } from './lib/checks.js';
import { daemonFor } from './lib/daemon.js';
import { scrub } from './lib/fixtures.js';
import { addHills, idsOf, instancesOf, paintedScene, sharedServer } from './lib/scenes.js';

const server = sharedServer();
const repaint = (scene) => scene.post('paint', { layer: 'vegetation', fill: {} });
const everything = (scene) => instancesOf(scene, 'set=plants,grass');
const ids = (items) => items.map((item) => item.id);

// Each shape, with how far outside it a point is (negative inside, and never overstated).
// prettier-ignore
const shapes = [
  [{ circle: { center: [3, -2], radius: 12 } }, (x, z) => Math.hypot(x - 3, z + 2) - 12],
  [
    { box: { center: [0, 0], size: [40, 10], yaw: 45 } },
    (x, z) => Math.max(Math.abs(x - z) / Math.SQRT2 - 20, Math.abs(x + z) / Math.SQRT2 - 5),
  ],
  [{ polygon: [[-9, -9], [29, -9], [-9, 29]] }, (x, z) => Math.max(-9 - x, -9 - z, (x + z - 20) / Math.SQRT2)],
  [{ path: { points: [[-99, 4], [0, 4], [99, 4]], width: 6 } }, (x, z) => Math.abs(z - 4) - 3],
];

test('each shape is kept clear, whatever is painted, until it is deleted', async () => {
  const scene = await paintedScene(server.daemon);
  const untouched = await scene.digest();
  const grass = await instancesOf(scene, 'set=grass');
  for (const [shape, outside] of shapes) {
    const gap = ({ position }) => outside(position[0], position[2]);
    await scene.put('objects/thing', shape);
    await repaint(scene);
    assert.deepEqual(await scene.get('objects/thing'), { id: 'thing', ...shape });
    const left = await everything(scene);
    assert.deepEqual(ids(left.filter((instance) => gap(instance) < 0)), []);
    const isBeside = (one) => one.species === 'grass/blade' && gap(one) > 1 && gap(one) < 3;
    assert.ok(left.filter(isBeside).length > 0.9 * grass.filter(isBeside).length);
  }
  await scene.delete('objects/thing');
  await scene.refuse('not_found', 'DELETE', 'objects/thing');
  assert.equal(await scene.digest(), untouched);
});

test('a margin holds back only its stratum', async () => {
  const scene = await paintedScene(server.daemon);
  await scene.put('objects/mast', { circle: { center: [0, 0], radius: 1 }, margin: { shrub: 20 } });
  const { instances } = await scene.get('instances?near=0,0&radius=21');
  const species = new Set(instances.map((instance) => instance.species));
  assert.deepEqual(species, new Set(['vegetation/tree', 'vegetation/twig']));
});

test('a placed plant stands on unpainted terrain, gathers debris and wins its room', async () => {
  const scene = await server.daemon.createScene({ biome: 'scrub', rect: [-32, -32, 32, 32] });
  await addHills(scene);
  const gum = { species: 'vegetation/tree', position: [0.5, -0.25], yaw: 90, scale: 4 };
  await scene.put('objects/gum', gum);
  assert.equal((await scene.put('objects/gum', gum)).changed, false);
  const [tree, ...twigs] = await instancesOf(scene, 'near=0.5,-0.25&radius=99');
  assert.deepEqual(
    [tree.id, tree.object, tree.yaw, tree.scale],
    ['vegetation~tree~512~-256', 'gum', 90, 4],
  );
  assertClose(tree.position[1], (await scene.get('explain?at=0.5,-0.25')).height, 1e-4);
  assert.ok(twigs.length >= 2 && twigs.length <= 5);
  assert.ok(twigs.every(({ species, distance }) => species === 'vegetation/twig' && distance <= 2));
  assertSameItems(ids(await fetchRecords(scene)), ids([tree, ...twigs]));

  await repaint(scene);
  assert.deepEqual(await idsOf(scene, 'near=0.5,-0.25&radius=6.9&species=tree'), [tree.id]);
  assert.deepEqual(await idsOf(scene, 'near=0.5,-0.25&radius=1.59&species=bush,blade'), []);
  const { detail } = await scene.refuse('conflict', 'DELETE', `instances/${tree.id}`);
  assert.match(detail, /DELETE objects\/gum/);
});

test('PATCH sets and deletes many as one edit, and the list pages by id', async () => {
  const scene = await paintedScene(server.daemon);
  const posts = Array.from({ length: 25 }, (_, i) => ({
    id: `post-${10 + i}`,
    circle: { center: [4 * i, 0], radius: 1 },
  }));
  assert.equal((await scene.patch('objects', [...posts].reverse())).revision, 3);
  assert.deepEqual(await scene.all('objects?limit=4', 'objects'), posts);
  assert.deepEqual(await scene.all('objects?rect=6,-1,18,1', 'objects'), posts.slice(2, 5));

  const first = await scene.get('objects?limit=4');
  await scene.patch('objects', { 'post-30': null, 'post-10': { circle: posts[9].circle } });
  assert.deepEqual(await scene.all(first.next, 'objects'), posts.slice(4));
  const now = await scene.all('objects', 'objects');
  assert.deepEqual([now.length, now[0].circle], [24, posts[9].circle]);
});

test('a removed instance stays away with its debris, and nothing takes its room', async () => {
  const scene = await paintedScene(server.daemon);
  const digest = await scene.digest();
  const [trees, twigs] = [await idsOf(scene, 'species=tree'), await idsOf(scene, 'species=twig')];
  const [{ id }] = await instancesOf(scene, 'species=tree&near=0,0&radius=25');
  await scene.delete(`instances/${id}`);
  assert.equal((await scene.delete(`instances/${id}`)).changed, false);

  await scene.post('paint', { layer: 'vegetation', fill: {}, mode: 'erase' });
  const report = await scene.post('regenerate');
  assert.deepEqual(report.stale_removals, [id]);
  assert.match(report.warnings.join(), /no longer grow/);
  await repaint(scene);
  await scene.patch('', { bin_size: 8 });
  assertSameItems([...(await idsOf(scene, 'species=tree')), id], trees);
  assert.ok((await idsOf(scene, 'species=twig')).length < twigs.length);
  assert.deepEqual((await scene.post('regenerate')).stale_removals, []);

  await scene.post(`instances/${id}/restore`);
  assert.equal(await scene.digest(), digest);
});

test('pinning moves nothing, and makes an object that outlives the paint and can be moved', async () => {
  const scene = await paintedScene(server.daemon);
  await addHills(scene);
  const before = await everything(scene);
  const tree = before.find(({ species }) => species === 'vegetation/tree');
  const { object } = await scene.post(`instances/${tree.id}/pin`, { id: 'old-gum' });
  assert.equal((await scene.post(`instances/${tree.id}/pin`)).changed, false);
  const after = await everything(scene);
  assertSameItems(ids(after), ids(before));
  assert.deepEqual(
    after.find(({ id }) => id === tree.id),
    { ...tree, object: 'old-gum' },
  );

  await scene.put('objects/old-gum', { ...object, position: [1, 2] });
  assert.ok(!(await idsOf(scene)).includes(tree.id));
  await scene.post('paint', { layer: 'vegetation', fill: {}, mode: 'erase' });
  assert.deepEqual(await idsOf(scene, 'species=tree'), ['vegetation~tree~1024~2048']);
});

test('100,000 objects clear their ground, change no other, and survive a restart', async (t) => {
  const daemon = await daemonFor(t, { fast: true });
  await daemon.put('/v1/biomes/scrub', scrub);
  const scene = await paintedScene(daemon, { rect: [-512, 0, 4000, 2500], cell: 4 });
  const elsewhere = async () => (await scene.get('bins?rect=-512,0,-256,256')).bins;
  const before = await elsewhere();
  const huts = Array.from({ length: 100000 }, (_, i) => ({
    id: `hut-${i}`,
    circle: { center: [10 * (i % 400), 10 * Math.floor(i / 400)], radius: 3 },
  }));
  await scene.patch('objects', huts);
  await daemon.stop();
  await daemon.launch();

  assert.deepEqual(await elsewhere(), before);
  const among = await instancesOf(scene, 'rect=2000,1000,2064,1064&set=plants,grass');
  const offset = (n) => n - 10 * Math.round(n / 10);
  assert.ok(among.length > 1000);
  assert.ok(among.every(({ position: [x, , z] }) => Math.hypot(offset(x), offset(z)) >= 3));
  assertSameItems(ids(await scene.all('objects?limit=30000', 'objects')), ids(huts));
  const { dirty } = await scene.delete('objects/hut-40200');
  assertClose(dirty, [2000, 1000, 2000, 1000], 5 + (await scene.get('')).reach);
});

test('a merge patch changes only its fields, and finds no object that has gone', async () => {
  const scene = await paintedScene(server.daemon);
  const points = [
    [0, 0],
    [9, 9],
  ];
  await scene.put('objects/road', { path: { points, width: 6 }, margin: { canopy: 4 }, roots: 2 });
  await scene.patch('objects/road', { path: { width: 12 }, margin: { shrub: 1 }, roots: null });
  const road = { id: 'road', path: { points, width: 12 }, margin: { canopy: 4, shrub: 1 } };
  assert.deepEqual(await scene.get('objects/road'), road);
  assert.equal(
    (await scene.patch('objects/road', { id: 'road', path: { width: 12 } })).changed,
    false,
  );
  for (const [code, pointer, patch] of [
    ['invalid_value', '/path/width', { path: { width: -1 } }],
    ['missing_field', '/path/points', { path: { points: null } }],
    ['unknown_field', '/margn', { margn: null }],
    ['invalid_value', '/id', { id: 'track' }],
    ['wrong_type', undefined, []],
  ]) {
    assert.equal((await scene.refuse(code, 'PATCH', 'objects/road', patch)).pointer, pointer);
  }
  assert.deepEqual(await scene.get('objects/road'), road);
  await scene.delete('objects/road');
  await scene.refuse('not_found', 'PATCH', 'objects/road', { path: { points, width: 1 } });
});

test('a list is made once for all of its pages, and may be of one origin', async () => {
  const scene = await paintedScene(server.daemon);
  const ids = Array.from({ length: 40 }, (_, i) => `o${10 + i}`);
  await scene.patch(
    'objects',
    ids.map((id, i) => ({ id, rect: [i - 20, 0, i - 19, 1], origin: `${i % 2}.csv` })),
  );
  const odd = await scene.all('objects?origin=1.csv&limit=3', 'objects');
  assert.deepEqual(
    odd.map(({ id }) => id),
    ids.filter((_, i) => i % 2),
  );

  // Whatever is made for a list is put in the cache, which counts it as a miss.
  const made = async () =>
    Number(/^spinifex_cache_misses_total (\d+)/m.exec(await server.daemon.get('/metrics'))[1]);
  for (const [path, key] of [
    ['objects?', 'objects'],
    ['instances?', 'instances'],
    ['instances?near=0,0&radius=30&', 'instances'],
  ]) {
    const whole = await scene.all(`${path}limit=100000`, key);
    const before = await made();
    assert.deepEqual(await scene.all(`${path}limit=4`, key), whole);
    const lists = (await made()) - before;
    assert.ok(whole.length >= 40 && lists >= 1 && lists <= 5, `${path} was made ${lists} times`);
  }
});
