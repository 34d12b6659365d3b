// The library's versions, and which of them a scene takes.
import assert from 'node:assert/strict';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { daemonFor, temporaryFolder } from './lib/daemon.js';
import { biomeWith, restart, smallScene } from './lib/editing.js';
import { signpost } from './lib/glb.js';

const model = (n) => signpost({ extras: { padding: `${n}`.repeat(2000) } });
const kinds = { biomes: (n) => biomeWith(n * 100), models: model };

const bushes = async (scene, layer = 'vegetation') =>
  (await scene.get('')).species[`${layer}/bush`]?.per_hectare;

for (const [kind, make] of Object.entries(kinds)) {
  const path = `/v1/${kind}/x`;

  test(`${kind}: a save over one that was not seen is refused`, async (t) => {
    const daemon = await daemonFor(t);
    await daemon.refuse('precondition_failed', 'PUT', path, make(1), { 'if-match': '*' });
    const first = await daemon.send('PUT', path, make(1), { 'if-none-match': '*' });
    const seen = { 'if-match': (await daemon.send('GET', path)).headers.etag };
    assert.deepEqual([first.headers.etag, `"${first.json.hash}"`], Array(2).fill(seen['if-match']));

    const saves = await Promise.all([2, 3].map((n) => daemon.send('PUT', path, make(n), seen)));
    assert.deepEqual(saves.map(({ status }) => status).sort(), [200, 412]);
    const winner = 2 + saves.findIndex(({ status }) => status === 200);
    await daemon.refuse('precondition_failed', 'PUT', `${path}?dry_run=true`, make(4), seen);
    await daemon.refuse('precondition_failed', 'PUT', path, make(4), { 'if-none-match': '*' });
    await daemon.refuse('precondition_failed', 'DELETE', path, undefined, seen);
    await daemon.refuse('precondition_failed', 'POST', `${path}/versions/1/restore`, {}, seen);
    assert.deepEqual(await daemon.get(path), make(winner));
  });

  test(`${kind}: each different save is a version, which can be read and restored`, async (t) => {
    const daemon = await daemonFor(t);
    await daemon.refuse('not_found', 'GET', `${path}/versions`);
    for (const [n, author] of [
      [1, 'a'],
      [1, 'b'],
      [2, 'c'],
    ]) {
      await daemon.put(`${path}?author=${author}`, make(n));
    }
    await daemon.delete(path);
    await restart(daemon);
    await daemon.refuse('not_found', 'GET', path);
    assert.equal((await daemon.send('POST', `${path}/versions/1/restore?author=d`)).status, 201);
    assert.deepEqual(await daemon.get(path), make(1));

    const { versions, next } = await daemon.get(`${path}/versions?limit=2`);
    versions.push(...(await daemon.get(`${path}/${next}`)).versions);
    assert.deepEqual(
      versions.map(({ version, author }) => `${version}${author}`),
      ['3d', '2c', '1a'],
    );
    assert.ok(versions[0].time > versions[2].time && versions[0].hash === versions[2].hash);
    assert.deepEqual(await daemon.get(`${path}/${versions[1].url}`), make(2));
    await daemon.refuse('not_found', 'GET', `${path}/versions/4`);
  });
}

test('past model_history_bytes, the models replaced longest ago go', async (t) => {
  const args = ['--limit', `model_history_bytes=${2 * model(1).length}`];
  const daemon = await daemonFor(t, { args });
  const kept = async (name) =>
    (await daemon.get(`/v1/models/${name}/versions`)).versions.map(({ version }) => version);
  await daemon.put('/v1/models/old', model(1));
  for (const n of [1, 2, 3]) await daemon.put('/v1/models/busy', model(n));
  assert.deepEqual(await kept('busy'), [3, 2, 1]);
  await daemon.put('/v1/models/old', model(4));
  assert.deepEqual(
    [await kept('old'), await kept('busy')],
    [
      [2, 1],
      [3, 2],
    ],
  );
  assert.deepEqual(await daemon.get('/v1/models/old/versions/1'), model(1));
});

test('a model that scenes use is deleted only by force', async (t) => {
  const daemon = await daemonFor(t);
  await daemon.put('/v1/models/gum', model(1));
  const species = [{ id: 'gum', stratum: 'canopy', per_hectare: 9, models: ['gum'] }];
  await daemon.put('/v1/biomes/gums', { species });
  await daemon.put('/v1/biomes/bare', { species: [] });
  for (const name of ['east', 'west']) await daemon.createScene({ biome: 'gums' }, name);
  await daemon.createScene({ biome: 'bare' }, 'plain');
  await restart(daemon);
  const { detail } = await daemon.refuse('model_in_use', 'DELETE', '/v1/models/gum');
  assert.match(detail, /scenes 'east', 'west'\./);
  await daemon.delete('/v1/models/gum?force=true');
});

test('a scene takes later versions of its biome, and any other only by name', async (t) => {
  const [home, other] = [await daemonFor(t), await daemonFor(t)];
  const shipped = await home.get('/v1/biomes/mulga');
  const scene = await home.createScene({ ...smallScene, biome: 'mulga' });
  await home.put('/v1/biomes/mulga', biomeWith(100));
  const { hash } = await home.put('/v1/biomes/mulga', biomeWith(200));
  const { biomes_taken: taken } = await scene.post('regenerate', {});
  assert.deepEqual(taken, [{ layer: 'vegetation', biome: 'mulga', hash }]);
  assert.deepEqual(await home.get('/v1/biomes/mulga/versions/shipped'), shipped);

  const copy = other.scene('copy');
  await copy.put('source', await scene.get('source'));
  async function assertKeepsItsOwn(level) {
    const report = await level.post('regenerate', {});
    assert.deepEqual([report.changed, report.biomes_taken], [false, []]);
    assert.match(report.warnings[0], /'mulga' is not a later version/);
    const { library, outdated, biome_hash: own } = (await level.get('')).layers.vegetation;
    assert.deepEqual([library, outdated, own], ['other', false, hash]);
  }
  await assertKeepsItsOwn(copy);
  await other.put('/v1/biomes/mulga', biomeWith(300));
  await assertKeepsItsOwn(copy);
  await home.delete('/v1/biomes/mulga');
  await assertKeepsItsOwn(scene);
  await home.put('/v1/biomes/mulga', biomeWith(400));
  await assertKeepsItsOwn(scene);

  await copy.post('regenerate', { biomes: { vegetation: 'mulga' } });
  assert.equal(await bushes(copy), 300);
});

test("a biome's file has versions too, and a typo in it outlasts a restart harmlessly", async (t) => {
  const folder = temporaryFolder();
  const file = join(folder, 'mulga.json');
  writeFileSync(file, JSON.stringify(biomeWith(100)));
  writeFileSync(join(folder, 'jarrah.json'), '{');
  const daemon = await daemonFor(t, { args: ['--biomes', folder] });
  await daemon.refuse('unknown_biome', 'PUT', '/v1/scenes/s', { biome: 'jarrah' });
  const scene = await daemon.createScene({ ...smallScene, biome: 'mulga' });
  await daemon.stop();
  appendFileSync(file, ',');
  await daemon.launch();
  const { changed, warnings } = await scene.post('regenerate', {});
  assert.deepEqual([changed, warnings.length], [false, 1]);
  assert.match(warnings[0], /cannot be read/);
  assert.deepEqual(await daemon.get('/v1/biomes/mulga'), biomeWith(100));

  await daemon.stop();
  writeFileSync(file, JSON.stringify(biomeWith(200)));
  await daemon.launch();
  await scene.post('regenerate', {});
  assert.equal(await bushes(scene), 200);
  const { versions } = await daemon.get('/v1/biomes/mulga/versions');
  assert.deepEqual(
    versions.map(({ source }) => source),
    ['file', 'file'],
  );
});

test('a new seed, or a swap on one layer, takes no other change from the library', async (t) => {
  const daemon = await daemonFor(t);
  for (const name of ['scrub', 'heath']) await daemon.put(`/v1/biomes/${name}`, biomeWith(100));
  const scene = await daemon.createScene(smallScene);
  await scene.put('layers/creek', { biome: 'scrub' });
  await daemon.put('/v1/biomes/scrub', biomeWith(200));
  for (const body of [{ seed: 5 }, { biomes: { creek: 'heath' } }]) {
    await scene.post('regenerate', body);
    assert.equal(await bushes(scene), 100);
  }
  await scene.post('regenerate', { seed: 6, update_biomes: true });
  assert.equal(await bushes(scene), 200);
});
