// Scenes and their layers.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertClose, assertSameItems } from './lib/checks.js';
import { idsOf, instancesOf, paintedScene, sharedServer } from './lib/scenes.js';

const server = sharedServer();
const names = async () => (await server.daemon.get('/v1/scenes')).scenes.map(({ name }) => name);

test('a biome alone makes a scene with two empty layers', async () => {
  const scene = server.daemon.scene('plain');
  const { status, json } = await scene.send('PUT', '', { biome: 'scrub' });
  assert.deepEqual([status, json.revision, json.cell, json.bin_size], [201, 1, 0.5, 32]);
  assert.deepEqual([json.layers.vegetation.link, json.layers.grass.link], [null, 'vegetation']);
  assertSameItems(Object.keys(json.species), [
    'vegetation/tree',
    'vegetation/bush',
    'vegetation/twig',
    'grass/blade',
  ]);
  assert.deepEqual(await scene.get(''), json);
  assert.deepEqual((await scene.get('bins')).bins, []);
  assert.ok((await names()).includes('plain'));
});

test('creating again is fine with the same body, and 409 with another', async () => {
  const scene = await server.daemon.createScene({ biome: 'scrub', seed: 4 });
  await scene.patch('', { bin_size: 8 });
  const again = await scene.send('PUT', '', '{"seed": 4.0, "cell": 0.5, "biome": "scrub"}');
  assert.deepEqual([again.status, again.json.revision, again.json.bin_size], [200, 2, 8]);
  await scene.refuse('conflict', 'PUT', '', { biome: 'scrub', seed: 5 });
});

test('of many who create one scene at once, one makes it and all get it', async () => {
  const create = () => server.daemon.scene('raced').send('PUT', '', { biome: 'scrub' });
  const replies = await Promise.all(Array.from({ length: 8 }, create));
  assert.deepEqual(replies.map(({ status }) => status).sort(), [...Array(7).fill(200), 201]);
  assert.equal(new Set(replies.map(({ json }) => json.uid)).size, 1);
});

test('a scene deleted and made again is a new one', async () => {
  const scene = await paintedScene(server.daemon, {}, 'twice');
  const old = await scene.get('bins');
  await scene.delete('?dry_run=true');
  await scene.refuse('revision_mismatch', 'DELETE', '?if_revision=1');
  await scene.delete('');
  await scene.refuse('not_found', 'GET', '');
  await scene.refuse('not_found', 'DELETE', '');
  await scene.put('?dry_run=true', { biome: 'scrub' });
  assert.ok(!(await names()).includes('twice'));

  await scene.put('', { biome: 'scrub' });
  const fresh = await scene.get('bins');
  assert.notEqual(fresh.uid, old.uid);
  assert.deepEqual(fresh.bins, []);
  await scene.refuse('stale_bin', 'GET', old.bins[0].url);
});

test('a smaller rect hides what is outside it, and growing it back loses nothing', async () => {
  const scene = await paintedScene(server.daemon);
  const whole = await scene.digest();
  assert.equal((await scene.patch('', { bin_size: 32 })).changed, false);
  assert.deepEqual((await scene.patch('', { rect: [-5, -7, 20, 9] })).dirty, [-32, -32, 32, 32]);
  const left = await instancesOf(scene, 'rect=-64,-64,64,64&set=plants,grass');
  assert.ok(left.length > 100);
  assert.ok(left.every(({ position: [x, , z] }) => x >= -5 && x < 20 && z >= -7 && z < 9));
  await scene.patch('', { rect: [-32, -32, 32, 32] });
  assert.equal(await scene.digest(), whole);
});

test('paint changes nothing outside the dirty rect, which is its bounds and the reach', async () => {
  const scene = await paintedScene(server.daemon, { rect: [-64, -64, 64, 64] });
  const { reach } = await scene.get('');
  const before = await instancesOf(scene);
  const erase = { layer: 'vegetation', fill: { rect: [0, 0, 8, 8] }, mode: 'erase' };
  const { dirty } = await scene.post('paint', erase);
  assertClose(dirty, [-reach, -reach, 8 + reach, 8 + reach], 1e-9);
  const isOutside = ({ position: [x, , z] }) =>
    x < dirty[0] || z < dirty[1] || x > dirty[2] || z > dirty[3];
  assert.ok(before.some(isOutside));
  assert.deepEqual((await instancesOf(scene)).filter(isOutside), before.filter(isOutside));
  assert.deepEqual(await idsOf(scene, 'rect=1,1,7,7&species=tree,bush,blade'), []);
});

test('a layer competes with another, or replaces it, and deleting it leaves no trace', async () => {
  const scene = await paintedScene(server.daemon);
  const alone = await scene.digest();
  await scene.put('layers/creek', { biome: 'scrub' });
  await scene.post('paint', { layer: 'creek', fill: { rect: [0, -32, 32, 32] } });
  const count = async (species) =>
    (await idsOf(scene, `rect=2,-30,30,30&species=${species}`)).length;
  assert.ok((await count('creek/bush')) > 20 && (await count('vegetation/bush')) > 20);

  const bushes = await instancesOf(scene, 'species=bush');
  const isTooClose = (a, b) =>
    a !== b && Math.hypot(a.position[0] - b.position[0], a.position[2] - b.position[2]) < 1.2;
  assert.ok(!bushes.some((a) => bushes.some((b) => isTooClose(a, b))));

  await scene.put('layers/creek', { replaces: ['vegetation'] });
  assert.deepEqual((await scene.get('')).layers.creek.replaces, ['vegetation']);
  assert.equal(await count('vegetation/bush'), 0);

  await scene.delete('layers/creek');
  assert.equal(await scene.digest(), alone);
  await scene.put('layers/creek', { biome: 'scrub' });
  assert.equal(await count('creek/bush'), 0);
});

test('grass follows its link, or has a biome and paint of its own', async () => {
  const scene = await paintedScene(server.daemon);
  assert.ok((await idsOf(scene, 'set=grass')).length > 2000);
  await scene.refuse('conflict', 'DELETE', 'layers/vegetation');
  await scene.put('layers/grass', { biome: 'scrub' });
  assert.ok((await idsOf(scene, 'set=grass')).length > 2000);
  await scene.post('paint', { layer: 'grass', mode: 'erase', fill: {} });
  assert.deepEqual(await idsOf(scene, 'set=grass'), []);
  await scene.post('paint', { layer: 'grass', fill: { rect: [0, 0, 10, 10] } });
  assertClose((await idsOf(scene, 'set=grass')).length, 80, 25);

  await scene.delete('layers/vegetation');
  await scene.delete('layers/grass');
  assert.deepEqual((await scene.get('')).species, {});
  assert.deepEqual((await scene.get('bins')).bins, []);
  assert.equal((await scene.post('regenerate')).instances, 0);
  assert.deepEqual((await scene.get('explain?at=0,0')).species, {});
});

test('regenerate reports what it built, for a rect or a set, with progress if asked', async () => {
  const scene = await paintedScene(server.daemon);
  const report = await scene.post('regenerate', {});
  assert.deepEqual([report.changed, report.changed_bins, report.bins], [false, 0, 8]);
  assert.equal(report.instances, (await scene.get('bins')).instances);
  for (const [key, count] of Object.entries(report.species)) {
    assert.equal((await idsOf(scene, `species=${key}`)).length, count);
  }
  const part = await scene.post('regenerate', { rect: [0, 0, 32, 32], sets: ['plants'] });
  assert.equal(part.instances, (await idsOf(scene, 'rect=0,0,32,32')).length);

  const text = await scene.post('regenerate', { seed: 4 }, { accept: 'application/x-ndjson' });
  const lines = text.toString().trim().split('\n').map(JSON.parse);
  const [progress, last] = lines.slice(-2);
  assert.deepEqual([progress.done, progress.instances], [progress.total, last.instances]);
  assert.deepEqual([last.revision, last.changed_bins], [3, 8]);
  assert.notEqual(last.digest, report.digest);
  assert.equal((await scene.post('regenerate', { seed: 3 })).digest, report.digest);
});

test('the largest scene costs only where it is painted', async () => {
  const rect = [65536, 65536, 131072, 131072];
  const scene = await server.daemon.createScene({ biome: 'scrub', rect, bin_size: 8 });
  const corner = [131056, 131056, 131072, 131072];
  await scene.post('paint', { layer: 'vegetation', fill: { rect: corner } });
  const { instances } = await scene.post('regenerate');
  assertClose(instances, 250, 80);
  assert.equal((await scene.get('bins')).instances, instances);
  assert.equal((await idsOf(scene, 'set=plants,grass')).length, instances);
});

test('a layer can be sent back as the scene shows it', async () => {
  const scene = await paintedScene(server.daemon);
  for (const [name, { kind, biome, link, replaces }] of Object.entries(
    (await scene.get('')).layers,
  )) {
    assert.equal(
      (await scene.put(`layers/${name}`, { kind, biome, link, replaces })).changed,
      false,
    );
  }
  await scene.refuse('invalid_value', 'PUT', 'layers/grass', {
    biome: 'mulga',
    link: 'vegetation',
  });
});

test('a report on a rect covers just that rect, whatever the bin size', async () => {
  const scene = await paintedScene(server.daemon);
  const rect = [-13.5, 3, 20, 21.25];
  const inside = await idsOf(scene, `rect=${rect}&set=plants,grass`);
  const digests = new Set();
  for (const size of [8, 64]) {
    await scene.patch('', { bin_size: size });
    const report = await scene.post('regenerate', { rect });
    assert.equal(report.instances, inside.length);
    digests.add(report.digest);
    const trial = await scene.post('regenerate?dry_run=true', { rect, seed: 99 });
    assert.equal(trial.instances - trial.added + trial.removed, inside.length);
  }
  await scene.patch('', { rect });
  assert.deepEqual([...digests], [await scene.digest()]);
});

test('a fill of exactly the most cells is taken wherever it lies', async () => {
  const body = { biome: 'scrub', rect: [0, 0, 9000, 9000] };
  const scene = await server.daemon.createScene(body);
  const fill = (end) => ({ layer: 'vegetation', fill: { rect: [10, 10, end, 8202] } });
  await scene.refuse('limit_exceeded', 'POST', 'paint', fill(8203));
  // The second operation is refused only after the first has passed the limit.
  const problem = await scene.refuse('unknown_layer', 'POST', 'paint', [
    fill(8202),
    { layer: 'none', fill: {} },
  ]);
  assert.equal(problem.pointer, '/1/layer');
});
