// Editing a biome, and how scenes take the change on.
import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { assertClose } from './lib/checks.js';
import { temporaryFolder } from './lib/daemon.js';
import { scrub } from './lib/fixtures.js';
import { idsOf, instancesOf, paintedScene, scrubWith, sharedServer } from './lib/scenes.js';

const folder = temporaryFolder();
const server = sharedServer({ args: ['--biomes', folder] });

const pathOf = (name) => join(folder, `${name}.json`);
const save = (name, biome) => writeFileSync(pathOf(name), JSON.stringify(biome));
const allIds = (scene) => idsOf(scene, 'set=plants,grass');

async function listed(name, list = 'biomes') {
  return (await server.daemon.get('/v1/biomes'))[list].find((entry) => entry.name === name);
}

function sceneOf(name) {
  save(name, scrub);
  return paintedScene(server.daemon, { biome: name });
}

test('a file shadows a shipped biome, and a stored one shadows both', async () => {
  const { daemon } = server;
  const shipped = await listed('mulga');
  assert.equal(shipped.source, 'shipped');
  save('mulga', scrub);
  assert.equal((await listed('mulga')).source, 'file');
  await daemon.put('/v1/biomes/mulga', { ...scrub, title: 'Mine' });
  assert.equal((await daemon.get('/v1/biomes/mulga')).title, 'Mine');
  await daemon.delete('/v1/biomes/mulga');
  assert.deepEqual(await daemon.get('/v1/biomes/mulga'), scrub);
  rmSync(pathOf('mulga'));
  assert.deepEqual(await listed('mulga'), shipped);
});

test('a changed file marks scenes outdated, and regenerate takes it on', async () => {
  const scene = await sceneOf('edited');
  const [before, paint] = [await scene.post('regenerate'), await scene.get('layers/grass/density')];
  save('edited', scrubWith({ bush: { per_hectare: 600 } }));
  const { outdated, layers } = await scene.get('');
  assert.deepEqual([outdated, layers.vegetation.outdated], [true, true]);
  assert.equal(await scene.digest(), before.digest);

  const after = await scene.post('regenerate');
  assert.equal(after.revision, before.revision + 1);
  assert.equal(after.species['vegetation/tree'], before.species['vegetation/tree']);
  assertClose(after.species['vegetation/bush'] / before.species['vegetation/bush'], 0.5, 0.1);
  assert.equal((await scene.get('')).outdated, false);
  assert.deepEqual(await scene.get('layers/grass/density'), paint);
});

test('a broken file is reported and keeps its last good version; a lost one is warned of', async () => {
  const scene = await sceneOf('fragile');
  const digest = await scene.digest();
  writeFileSync(pathOf('fragile'), '{"species": [');
  assert.equal((await listed('fragile', 'problems')).code, 'invalid_json');
  save('fragile', scrubWith({ bush: { spaceing: 1 } }));
  assert.equal((await listed('fragile', 'problems')).pointer, '/species/1/spaceing');
  assert.deepEqual(await server.daemon.get('/v1/biomes/fragile'), scrub);
  const stuck = await scene.post('regenerate');
  assert.equal(stuck.digest, digest);
  assert.match(stuck.warnings.join(), /fragile.*\/species\/1\/spaceing/);

  save('fragile', scrub);
  assert.equal(await listed('fragile', 'problems'), undefined);
  assert.deepEqual((await scene.post('regenerate')).warnings, []);
  rmSync(pathOf('fragile'));
  const report = await scene.post('regenerate');
  assert.equal(report.digest, digest);
  assert.match(report.warnings.join(), /no biome 'fragile'/);
});

test('a dry run counts exactly what the real one adds and removes', async () => {
  const scene = await sceneOf('tried');
  save('tried', scrubWith({ tree: { per_hectare: 220 }, bush: { id: 'acacia' } }));
  save('bare', { species: [] });
  const swap = (vegetation) => ({ biomes: { vegetation } });
  for (const request of [{}, { seed: 8 }, swap('bare'), swap('scrub')]) {
    const before = await allIds(scene);
    const dry = await scene.post('regenerate?dry_run=true', request);
    assert.deepEqual(await allIds(scene), before);
    const real = await scene.post('regenerate', request);
    const after = await allIds(scene);
    const common = before.length + after.length - new Set([...before, ...after]).size;
    assert.ok(dry.added + dry.removed > 0);
    assert.deepEqual(
      [dry.added, dry.removed, dry.digest, dry.changed_bins, dry.revision + 1],
      [
        after.length - common,
        before.length - common,
        real.digest,
        real.changed_bins,
        real.revision,
      ],
    );
  }
});

test('looks and the order of species move nothing', async () => {
  const scene = await sceneOf('dressed');
  const places = async () =>
    (await instancesOf(scene, 'set=plants,grass'))
      .map(({ id, position, yaw, scale }) => [id, position, yaw, scale].join())
      .sort();
  const before = await places();
  const looks = { name: 'Gum', color: '#102030', form: 'tree', flexibility: 0.9 };
  const dressed = scrubWith({ tree: { ...looks, models: ['gum-a', 'gum-b'] } });
  save('dressed', { ...dressed, ground_color: '#ffffff', species: dressed.species.reverse() });
  const dry = await scene.post('regenerate?dry_run=true');
  assert.deepEqual([dry.changed, dry.added, dry.removed], [true, 0, 0]);
  await scene.post('regenerate');
  assert.equal((await scene.get('')).species['vegetation/tree'].color, '#102030');
  assert.deepEqual(await places(), before);
});

test('a swap keeps the species that objects name, for as long as they do', async () => {
  const scene = await paintedScene(server.daemon);
  save('heath', { species: [{ id: 'heath', stratum: 'shrub', per_hectare: 500 }] });
  await scene.put('objects/gum', { species: 'vegetation/tree', position: [0, 0] });
  const report = await scene.post('regenerate', { biomes: { vegetation: 'heath' } });
  assert.equal(report.species['vegetation/tree'], 1);
  assertClose(report.species['vegetation/heath'], 205, 45);
  assert.match(report.warnings.join(), /vegetation\/tree.*keeps it/);
  const { species, layers, outdated } = await scene.get('');
  assert.deepEqual(
    [species['vegetation/tree'].kept, layers.grass.biome, outdated],
    [true, 'heath', false],
  );
  assert.equal((await scene.post('regenerate')).changed, false);

  await scene.delete('objects/gum');
  const rid = await scene.post('regenerate');
  assert.deepEqual([Object.keys(rid.species), rid.warnings], [['vegetation/heath'], []]);
});

test('a count that cannot fit is a warning', async () => {
  const packed = { species: [{ id: 'gum', stratum: 'canopy', per_hectare: 5000, spacing: 5 }] };
  const { warnings } = await server.daemon.put('/v1/biomes/packed', packed);
  assert.match(warnings.join(), /gum.*5000/);
  const scene = await paintedScene(server.daemon, { biome: 'packed' });
  assert.match((await scene.post('regenerate')).warnings.join(), /vegetation\/gum/);
});
