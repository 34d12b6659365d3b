// What every change takes: group, dry_run, if_revision and Idempotency-Key.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import {
  everyChange,
  fill,
  furnishedScene,
  restart,
  revisionOf,
  smallScene,
  startWithBiomes,
  stateOf,
  stroke,
} from './lib/editing.js';

const daemon = await startWithBiomes();
after(() => daemon.stop());

const keyed = (key) => ({ 'idempotency-key': key });

function switchOf(verb) {
  const send = (scene, query, headers) =>
    scene.send('POST', `${verb}?${query}`, { revision: 2 }, headers);
  return { ...everyChange[0], name: verb, send };
}

const changes = [...everyChange, switchOf('undo'), switchOf('redo')];

test("a group of every kind of edit is one step, and is its author's own", async () => {
  const scene = await furnishedScene(daemon);
  const far = { circle: { center: [-200, 0], radius: 1 } };
  await scene.put('objects/far?author=b&group=g', far);
  const before = await stateOf(scene);
  for (const change of everyChange) await change.make(scene, 'author=a&group=g');
  const afterwards = await stateOf(scene);
  await scene.post('undo?author=a');
  assert.deepEqual(await stateOf(scene), before);
  await scene.refuse('no_step', 'POST', 'undo?author=a');
  await scene.post('redo?author=a');
  assert.deepEqual(await stateOf(scene), afterwards);
});

test('a dry run or a stale if_revision changes nothing, and the dry run foretells the reply', async () => {
  const scene = await furnishedScene(daemon);
  for (const change of changes) {
    const [before, revision] = [await stateOf(scene), await revisionOf(scene)];
    const dry = await change.make(scene, 'dry_run=true', keyed(change.name));
    for (const query of [
      `if_revision=${revision - 1}`,
      `if_revision=${revision + 1}&dry_run=true`,
    ]) {
      const { status, json } = await change.send(scene, query, keyed(change.name));
      assert.deepEqual([status, json.code], [409, 'revision_mismatch'], change.name);
    }
    assert.deepEqual([await stateOf(scene), dry.revision], [before, revision], change.name);

    const real = await change.make(scene, `if_revision=${revision}`, keyed(change.name));
    assert.equal(real.revision, revision + 1, change.name);
    assert.deepEqual(
      [dry.changed, dry.dirty, dry.digest],
      [true, real.dirty, real.digest],
      change.name,
    );
  }
});

test('a retry of any change applies once and gets the first reply, across restarts', async () => {
  const scene = await furnishedScene(daemon);
  const retries = [];
  for (const change of changes) {
    const query = `author=a&if_revision=${await revisionOf(scene)}`;
    const first = await change.make(scene, query, keyed(change.name));
    retries.push(async () => {
      const again = await change.send(
        scene,
        query.split('&').reverse().join('&'),
        keyed(change.name),
      );
      assert.deepEqual(again.json, first, change.name);
      assert.equal(again.headers['idempotent-replayed'], 'true');
      const other = await change.send(scene, 'author=b', keyed(change.name));
      assert.deepEqual([other.status, other.json.code], [422, 'idempotency_key_reused']);
    });
    await retries.at(-1)();
  }
  const revision = await revisionOf(scene);
  await daemon.kill();
  await daemon.launch();
  for (const retry of retries) await retry();
  assert.equal(await revisionOf(scene), revision);
});

test('a key is tied to its body, belongs to one scene, and is not spent by a refusal', async () => {
  const [scene, other] = [
    await daemon.createScene(smallScene),
    await daemon.createScene(smallScene),
  ];
  await scene.refuse('invalid_value', 'POST', 'paint', fill({}, { value: 3 }), keyed('k'));
  await scene.post('paint', fill({}), keyed('k'));
  await scene.refuse('idempotency_key_reused', 'POST', 'paint', fill({}, { value: 0 }), keyed('k'));
  assert.equal((await other.post('paint', fill({}, { value: 0 }), keyed('k'))).revision, 2);
  await scene.refuse('bad_request', 'POST', 'paint', fill({}), keyed('k'.repeat(256)));
});

test('the retry of a request that changed nothing changes nothing either', async () => {
  const scene = await daemon.createScene(smallScene);
  await scene.post('regenerate', { seed: 0 }, keyed('k'));
  await scene.post('regenerate', { seed: 5 });
  await scene.post('regenerate', { seed: 0 }, keyed('k'));
  assert.equal((await scene.get('')).seed, 5);
});

test('wind takes dry_run, if_revision and a key', async () => {
  const scene = await daemon.createScene(smallScene);
  const calm = await scene.get('wind');
  await scene.put('wind?dry_run=true', { speed: 9 });
  await scene.refuse('revision_mismatch', 'PUT', `wind?if_revision=${calm.revision + 1}`, {
    speed: 9,
  });
  assert.deepEqual(await scene.get('wind'), calm);
  const path = `wind?if_revision=${calm.revision}`;
  const first = await scene.put(path, { speed: 9 }, keyed('k'));
  const latest = await scene.put('wind', { speed: 2 });
  await restart(daemon);
  assert.deepEqual(await scene.put(path, { speed: 9 }, keyed('k')), first);
  await scene.refuse('idempotency_key_reused', 'PUT', path, { speed: 8 }, keyed('k'));
  assert.deepEqual(await scene.get('wind'), latest);
  assert.equal(await revisionOf(scene), 1);
});

test('making and deleting a scene take dry_run and if_revision', async () => {
  const scene = daemon.scene('brief');
  await scene.put('?dry_run=true', smallScene);
  await scene.refuse('revision_mismatch', 'PUT', '?if_revision=1', smallScene);
  await scene.refuse('not_found', 'DELETE', '?if_revision=1');
  await scene.put('?if_revision=0', smallScene);
  await scene.refuse('revision_mismatch', 'DELETE', '?if_revision=2');
  await scene.refuse('revision_mismatch', 'DELETE', '?if_revision=2&dry_run=true');
  await scene.delete('?dry_run=true');
  await scene.post('paint', fill({}));
  await scene.delete('?if_revision=2');
  await scene.refuse('not_found', 'GET', '');
});

test('a late retry of making or deleting a scene leaves its successor alone', async () => {
  const scene = daemon.scene('phoenix');
  const make = () => scene.put('?if_revision=0', smallScene, keyed('make'));
  const made = await make();
  assert.deepEqual(await make(), made);
  await scene.refuse(
    'idempotency_key_reused',
    'PUT',
    '?if_revision=0',
    { biome: 'heath' },
    keyed('make'),
  );
  await scene.delete('', keyed('delete'));
  await scene.delete('', keyed('delete'));
  assert.deepEqual(await make(), made);
  await scene.refuse('not_found', 'GET', '');
  const { uid } = await scene.put('', smallScene);
  await restart(daemon);
  await scene.delete('', keyed('delete'));
  assert.equal((await scene.get('')).uid, uid);
});

test('of changes that race from one revision, exactly one wins', async () => {
  for (let round = 0; round < 10; round++) {
    const scene = await daemon.createScene(smallScene);
    const replies = await Promise.all(
      Array.from({ length: 6 }, (_, i) =>
        i === round % 6
          ? scene.send('DELETE', '?if_revision=1')
          : scene.send('POST', 'paint?if_revision=1', stroke([[i, 0]], 30)),
      ),
    );
    const losers = replies.filter(({ status }) => status >= 300);
    assert.equal(losers.length, 5);
    losers.forEach(({ json }) => assert.match(json.code, /revision_mismatch|not_found/));
  }
});
