// Deleted scenes wait in the trash. tests/api/lib/numbered-editors.js takes one through crashes and faults.
import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';

import { fill, restart, smallScene, startWithBiomes, stateOf } from './lib/editing.js';

async function start(t, options) {
  const daemon = await startWithBiomes(options);
  t.after(() => daemon.stop());
  return daemon;
}

const trashOf = async (daemon) => (await daemon.get('/v1/trash')).scenes;
const filesOf = (daemon) => readdirSync(join(daemon.data, 'scenes'));

test('a deleted scene comes back with its history, wind and rooms', async (t) => {
  const daemon = await start(t);
  const scene = await daemon.createScene(smallScene, 'Creek');
  await scene.post('paint?author=a', fill({}));
  await scene.put('wind', { speed: 17 });
  await scene.put('rooms/match', {});
  const state = await stateOf(scene);
  await daemon.kill(); // so that it is deleted unopened, with its logs
  await daemon.launch();
  await scene.delete('');
  await restart(daemon);
  const [{ uid, name, deleted, expires }, ...rest] = await trashOf(daemon);
  assert.deepEqual(
    [uid, name, Math.round(expires - deleted), rest],
    [state.uid, 'Creek', 30 * 86400, []],
  );

  await daemon.post(`/v1/trash/${uid}/restore?dry_run=true`);
  await scene.refuse('not_found', 'GET', '');
  const key = { 'idempotency-key': 'back' };
  const reply = await daemon.post(`/v1/trash/${uid}/restore`, {}, key);
  assert.deepEqual(await daemon.post(`/v1/trash/${uid}/restore`, {}, key), reply);
  assert.deepEqual([await stateOf(scene), await trashOf(daemon)], [state, []]);
  assert.equal((await scene.get('wind?room=match')).speed, 17);
  assert.equal((await scene.post('undo?author=a')).step, 2);
  await daemon.refuse('not_found', 'POST', `/v1/trash/${uid}/restore`);
});

test('one whose name has been taken comes back under another', async (t) => {
  const daemon = await start(t);
  const { uid } = await daemon.put('/v1/scenes/s', { ...smallScene, seed: 1 });
  await daemon.delete('/v1/scenes/s');
  await daemon.put('/v1/scenes/s', { ...smallScene, seed: 2 });
  await daemon.refuse('conflict', 'POST', `/v1/trash/${uid}/restore`);
  await daemon.refuse('invalid_value', 'POST', `/v1/trash/${uid}/restore`, { name: '../x' });
  await daemon.post(`/v1/trash/${uid}/restore`, { name: 'old' });
  const [old, now] = [await daemon.get('/v1/scenes/old'), await daemon.get('/v1/scenes/s')];
  assert.deepEqual([old.name, old.seed, now.seed], ['old', 1, 2]);
});

test('a scene goes for good when that is asked, even if it is damaged', async (t) => {
  const daemon = await start(t);
  for (const name of ['a', 'b']) await daemon.createScene(smallScene, name);
  await daemon.delete('/v1/scenes/a?forever=true');
  writeFileSync(join(daemon.data, 'scenes/scene-b.db'), 'not a database');
  await daemon.delete('/v1/scenes/b');
  const trash = await trashOf(daemon);
  assert.deepEqual(
    trash.map(({ name }) => name),
    ['b'],
  );
  await daemon.delete(`/v1/trash/${trash[0].uid}`);
  assert.deepEqual([await trashOf(daemon), filesOf(daemon)], [[], []]);
});

test('and after trash_seconds', async (t) => {
  const daemon = await start(t, { args: ['--limit', 'trash_seconds=1'] });
  await (await daemon.createScene(smallScene)).delete('');
  assert.notDeepEqual(filesOf(daemon), []);
  await setTimeout(1100);
  assert.deepEqual([await trashOf(daemon), filesOf(daemon)], [[], []]);
});

test("a name that ends as a draft's does outlasts a restart there", async (t) => {
  const daemon = await start(t);
  await (await daemon.createScene(smallScene, 'level.draft')).delete('');
  await restart(daemon);
  const [{ uid }] = await trashOf(daemon);
  await daemon.post(`/v1/trash/${uid}/restore`);
  assert.equal((await daemon.scene('level.draft').get('')).uid, uid);
});
