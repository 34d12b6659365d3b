// A source file that is behind its scene.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { fill, restart, smallScene, startWithBiomes, stroke } from './lib/editing.js';

const daemon = await startWithBiomes();
after(() => daemon.stop());

const hut = (x) => ({ circle: { center: [x, 9], radius: 2 } });
const sourceOf = async (scene) => `${await scene.get('source')}`;
const moveHut = (file, x) => file.replace(/"center":\[-?\d+,9\]/, `"center":[${x},9]`);
const importAs = (author, scene, file) => scene.put(`source?replace=false&author=${author}`, file);

async function assertBehind(scene, file, words) {
  const before = await scene.get('');
  const { detail } = await scene.refuse(
    'unseen_changes',
    'PUT',
    'source?replace=false&author=me',
    file,
  );
  assert.match(detail, words);
  assert.deepEqual(await scene.get(''), before);
}

async function level() {
  const scene = await daemon.createScene(smallScene);
  await scene.post('paint', fill({}, { value: 0.5 }));
  await scene.put('objects/hut', hut(1));
  return scene;
}

for (const [words, change] of [
  [/: the object 'later'\./, (scene) => scene.put('objects/later', { rect: [0, 0, 2, 2] })],
  [/: the object 'hut'\./, (scene) => scene.put('objects/hut', hut(5))],
  [/: the deletion of the object 'hut'\./, (scene) => scene.delete('objects/hut')],
  [/: the deletion of the object 'hut'\./, (scene) => scene.post('undo', { revision: 3 })],
  [/: paint on 'grass'\./, (scene) => scene.post('paint', stroke([[0, 0]], 9, { layer: 'grass' }))],
  [/: a heightmap\./, (scene) => scene.put('terrain?format=r8&width=2', Uint8Array.of(1, 2, 3, 4))],
  [/: the setting 'seed'\./, (scene) => scene.post('regenerate', { seed: 4 })],
  [/: the wind\./, (scene) => scene.put('wind', { speed: 30 })],
]) {
  test(`a file is refused if it never saw${words.source}`, async () => {
    const scene = await level();
    const file = await sourceOf(scene);
    await change(scene);
    await assertBehind(scene, file, words);
    const later = await sourceOf(scene); // as a backup would
    await assertBehind(scene, moveHut(file, 7), words);

    assert.match((await scene.put('source?author=me', file)).warnings[0], words);
    assert.equal(await sourceOf(scene), file);
    await scene.post('undo?author=me');
    assert.equal(await sourceOf(scene), later);
  });
}

test('a file that has seen all may be edited, again and again, by whoever imports it', async () => {
  const scene = await level();
  const file = await sourceOf(scene);
  await restart(daemon);
  for (const x of [2, 3])
    assert.deepEqual((await importAs('me', scene, moveHut(file, x))).warnings, []);
  await assertBehind(scene, file, /'hut'/);
  await importAs('me', scene, moveHut(file, 4));
  await scene.refuse(
    'unseen_changes',
    'PUT',
    'source?replace=false&author=other',
    moveHut(file, 5),
  );

  const without = (await sourceOf(scene)).replace(/.*"object":"hut".*\n/, '');
  await scene.refuse('unseen_changes', 'PUT', 'source?replace=false', moveHut(file, 6));
  assert.deepEqual((await importAs('me', scene, without)).removed.object_ids, ['hut']);
});

test("a merge of the scene's last export and another branch is taken", async () => {
  const [ours, theirs] = [await level(), daemon.scene('theirs')];
  await theirs.put('source', await sourceOf(ours));
  const work = (scene) => scene.put('objects/well', { rect: [-20, -20, -18, -18] });
  await work(ours);
  await sourceOf(ours);
  await theirs.post('paint', fill({}, { value: 0.9 }));
  await work(theirs);
  assert.equal((await importAs('me', ours, await sourceOf(theirs))).removed.paint_tiles, 4);
});

test('a merge in which git has dropped a deletion is caught', async () => {
  const [ours, theirs] = [await level(), daemon.scene('mover')];
  await theirs.put('source', await sourceOf(ours));
  await ours.delete('objects/hut');
  await theirs.put('objects/hut', hut(-20));
  for (const scene of [ours, theirs]) await scene.put('objects/well', { rect: [0, 0, 2, 2] });
  await sourceOf(ours);
  await assertBehind(ours, await sourceOf(theirs), /: the deletion of the object 'hut'\./);
});

test('a file from elsewhere may fill a new scene, and replaces an edited one only if asked', async () => {
  const other = await daemon.createScene({ ...smallScene, biome: 'heath', seed: 3 });
  const file = await sourceOf(other);
  await importAs('me', await daemon.createScene(smallScene), file);

  const scene = await level();
  await scene.put('layers/creek', { biome: 'heath' });
  await scene.put('terrain?format=r8&width=2', Uint8Array.of(1, 2, 3, 4));
  await scene.delete(`instances/${(await scene.get('instances')).instances[0].id}`);
  await assertBehind(scene, file, /'hut'/);
  await sourceOf(scene);
  await assertBehind(scene, file, /'hut'/);
  assert.deepEqual((await scene.put('source', file)).removed, {
    objects: 1,
    object_ids: ['hut'],
    removals: 1,
    layers: ['creek'],
    heightmaps: 1,
    paint_tiles: 4,
  });
});

test('undoing an import restores its wind, but for what others have set since', async () => {
  const scene = await level();
  const wind = () => scene.get('wind').then(({ speed, gustiness }) => [speed, gustiness]);
  const importWind = async (author, speed) => {
    const file = (await sourceOf(scene)).replace(/"speed":[\d.]+/, `"speed":${speed}`);
    await scene.put(
      `source?author=${author}`,
      file.replace(/"gustiness":[\d.]+/, '"gustiness":0.9'),
    );
  };
  await scene.put('wind', { speed: 5, gustiness: 0.1 });
  await importWind('a', 10);
  await scene.put('wind', { speed: 7 });
  await importWind('b', 20);
  await scene.post('undo?author=a&dry_run=true');
  assert.deepEqual(await wind(), [20, 0.9]);
  await scene.post('undo?author=a');
  assert.deepEqual(await wind(), [20, 0.1]);
  await scene.post('undo?author=b');
  await daemon.kill();
  await daemon.launch();
  assert.deepEqual(await wind(), [7, 0.1]);
});

test('one change in common does not pass for having seen the rest', async () => {
  const scene = await level();
  const file = await sourceOf(scene);
  await scene.put('objects/later', { rect: [0, 0, 2, 2] });
  await scene.put('objects/hut', hut(5));
  await sourceOf(scene);
  await assertBehind(scene, moveHut(file, 5), /: the object 'later'\./);
});

test('importers without a name are not one person', async () => {
  const scene = await level();
  const file = await sourceOf(scene);
  await scene.put('source?replace=false', moveHut(file, 2));
  await scene.refuse('unseen_changes', 'PUT', 'source?replace=false', moveHut(file, 3));
});

test('a scene that was made from a file is kept from an unrelated one', async () => {
  const scene = daemon.scene('from-file');
  await scene.put('source', await sourceOf(await level()));
  const other = await daemon.createScene({ ...smallScene, biome: 'heath', seed: 3 });
  await assertBehind(scene, await sourceOf(other), /'hut'/);
});
