// History, undo and redo.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';

import {
  assertMap,
  assertSameMap,
  biomeWith,
  density,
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

const dab = (x, settings) => stroke([[x, 0]], 3, settings);

/** Which of these dabs are there. */
async function dabs(scene, ...places) {
  const map = await density(scene);
  return places.filter((x) => map.at(x, 0) > 0);
}

test('every kind of edit is undone and redone, across restarts', async () => {
  const scene = await furnishedScene(daemon);
  const states = [await stateOf(scene)];
  for (const change of everyChange) {
    await change.make(scene, 'author=a');
    states.push(await stateOf(scene));
    assert.notDeepEqual(states.at(-1), states.at(-2), change.name);
  }
  const { edits } = await scene.get('history?author=a');
  assert.deepEqual(
    edits.map(({ kind }) => kind).reverse(),
    everyChange.map(({ kind }) => kind),
  );
  for (let i = everyChange.length; i-- > 0;) {
    if (i % 8 === 7) await restart(daemon);
    await scene.post('undo?author=a');
    assert.deepEqual(await stateOf(scene), states[i], everyChange[i].name);
  }
  await scene.refuse('no_step', 'POST', 'undo?author=a');
  for (const [i, change] of everyChange.entries()) {
    if (i % 8 === 0) await daemon.kill().then(() => daemon.launch());
    await scene.post('redo?author=a');
    assert.deepEqual(await stateOf(scene), states[i + 1], change.name);
  }
  await scene.refuse('no_step', 'POST', 'redo?author=a');
});

test("taking on the library's biomes is undone too", async () => {
  await daemon.put('/v1/biomes/changing', biomeWith(900));
  const scene = await daemon.createScene({ ...smallScene, biome: 'changing' });
  await scene.post('paint', fill({}));
  const digest = await scene.digest();
  await daemon.put('/v1/biomes/changing', biomeWith(400));
  assert.notEqual((await scene.post('regenerate?author=a', {})).digest, digest);
  await scene.post('undo?author=a');
  assert.equal(await scene.digest(), digest);
  assert.equal((await scene.get('')).outdated, true);
});

test("undoing one author's stroke keeps those laid over it since", async () => {
  const strokes = [
    stroke(
      [
        [-9, 0],
        [9, 0],
      ],
      14,
      { value: 0.5 },
    ),
    stroke(
      [
        [0, -20],
        [0, 20],
      ],
      9,
      { value: 0.9 },
    ),
    stroke([[-5, -5]], 12, { mode: 'add', value: 0.3 }),
    stroke([[5, 5]], 12, { mode: 'erase', strength: 0.4 }),
    stroke([[0, 0]], 6, { value: 0.1, strength: 0.5 }),
  ];
  const [scene, all, without] = await Promise.all(
    [1, 2, 3].map(() => daemon.createScene(smallScene)),
  );
  for (const [i, body] of strokes.entries()) await scene.post(`paint?author=${'babcb'[i]}`, body);
  await all.post('paint', strokes);
  await without.post(
    'paint',
    strokes.filter((_, i) => i !== 1),
  );
  assert.equal((await scene.post('undo?author=a')).step, 3);
  await assertSameMap(scene, without);
  assert.equal(await scene.digest(), await without.digest());
  await scene.post('redo?author=a');
  await assertSameMap(scene, all);
});

test('a new edit ends redo by author, but any step can be named', async () => {
  const scene = await daemon.createScene(smallScene);
  await scene.post('paint?author=a', dab(0));
  await scene.post('undo?author=a');
  await scene.post('paint?author=a', dab(10));
  await scene.refuse('no_step', 'POST', 'redo?author=a');
  assert.equal((await scene.post('redo', { revision: 2 })).revision, 5);
  assert.equal((await scene.post('redo', { revision: 2 })).changed, false);
  assert.deepEqual(await dabs(scene, 0, 10), [0, 10]);
  for (const revision of [1, 3, 6]) await scene.refuse('no_step', 'POST', 'undo', { revision });
  await scene.refuse('missing_field', 'POST', 'undo');
  assert.equal(await revisionOf(scene), 5);
});

test('an edit that continues a stroke is undone whole, with all of that stroke', async () => {
  const piece = (x) => dab(x, { id: 's' });
  for (const requests of [
    [
      ['', piece(0)],
      ['', [dab(10), piece(20)]],
    ],
    [
      ['', piece(0)],
      ['g', piece(10)],
      ['g', dab(20)],
    ],
    [
      ['g', dab(0)],
      ['', piece(10)],
      ['g', piece(20)],
    ],
    [
      ['', piece(0)],
      ['', dab(10, { id: 't' })],
      ['', [piece(20), dab(10, { id: 't' })]],
    ],
  ]) {
    const scene = await daemon.createScene(smallScene);
    for (const [group, body] of requests) {
      await scene.post(`paint?author=a${group && `&group=${group}`}`, body);
    }
    await scene.post('undo?author=a');
    assert.deepEqual(await dabs(scene, 0, 10, 20), [], JSON.stringify(requests));
    await scene.post('redo?author=a');
    assert.deepEqual(await dabs(scene, 0, 10, 20), [0, 10, 20]);
  }
});

async function assertCannotStand(scene, path, body, words) {
  const before = [await stateOf(scene), await scene.get('history')];
  assert.match((await scene.refuse('conflict', 'POST', path, body)).detail, words);
  assert.deepEqual([await stateOf(scene), await scene.get('history')], before);
}

test('an undo that cannot stand says why, and changes nothing', async () => {
  const scene = await daemon.createScene(smallScene);
  await scene.put('layers/creek?author=maker', { biome: 'heath' });
  await scene.post('paint?author=a', dab(0, { layer: 'creek' }));
  await scene.put('objects/rock?author=b&group=g', { circle: { center: [0, 0], radius: 1 } });
  await scene.post('paint?author=b&group=g', dab(10, { layer: 'creek' }));
  await assertCannotStand(scene, 'undo?author=maker', {}, /paint on 'creek'/);

  await scene.delete('layers/creek?author=c');
  await assertCannotStand(scene, 'undo?author=a', {}, /'creek', which is gone/);
  await assertCannotStand(scene, 'undo?author=b', {}, /'creek', which is gone/);
  for (const author of 'cab') await scene.post(`undo?author=${author}`);
  assertMap(await density(scene, 'creek'), () => 0, 0);

  await scene.put('objects/gum?author=d', { species: 'creek/tree', position: [1, 1] });
  await assertCannotStand(scene, 'undo?author=maker', {}, /'gum'/);
  for (const author of ['d', 'maker']) await scene.post(`undo?author=${author}`);
  await assertCannotStand(scene, 'redo?author=a', {}, /'creek'/);
});

test('history lists each revision with its step, newest first, in pages', async () => {
  const scene = await daemon.createScene(smallScene);
  const author = 'Ä "b" & c';
  const by = `author=${encodeURIComponent(author)}`;
  const { dirty } = await scene.post(`paint?${by}&group=g`, dab(0));
  await scene.post('paint', dab(10));
  await scene.post(`paint?${by}&group=g`, dab(20));
  await scene.post(`undo?${by}`);
  const edits = await scene.all('history?limit=2', 'edits');
  assert.deepEqual(
    edits.map((e) => [e.revision, e.kind, e.author, e.group, e.step, e.undone]),
    [
      [5, 'undo', author, 'g', 2, true],
      [4, 'paint', author, 'g', 2, true],
      [3, 'paint', null, null, 3, false],
      [2, 'paint', author, 'g', 2, true],
      [1, 'create', null, null, 1, false],
    ],
  );
  assert.deepEqual(edits[3].dirty, dirty);
  const own = await scene.all(`history?limit=1&${by}`, 'edits');
  assert.deepEqual(
    own.map(({ revision }) => revision),
    [5, 4, 2],
  );
});

test('later pages of history are as of the first', async () => {
  const scene = await daemon.createScene(smallScene);
  for (const x of [0, 10, 20]) await scene.post('paint', dab(x));
  await scene.post('undo', { revision: 2 });
  const { edits } = await scene.get('history');
  const { next } = await scene.get('history?limit=1');
  await scene.post('redo', { revision: 2 });
  await scene.post('undo', { revision: 3 });
  assert.deepEqual(await scene.all(next, 'edits'), edits.slice(1));
});

test('steps past the undo depth stay in force for good', async (t) => {
  const shallow = await startWithBiomes({ args: ['--undo-depth', '2', '--cache-mb', '0'] });
  t.after(() => shallow.stop());
  const scene = await shallow.createScene(smallScene);
  for (const x of [-10, 0, 10, 20]) await scene.post('paint?author=a', dab(x));
  await restart(shallow);
  const problem = await scene.refuse('no_step', 'POST', 'undo', { revision: 3 });
  assert.match(problem.detail, /undo_depth/);
  await scene.post('undo?author=a');
  await scene.post('undo?author=a');
  await scene.refuse('no_step', 'POST', 'undo?author=a');
  assert.deepEqual(await dabs(scene, -10, 0, 10, 20), [-10, 0]);
});

test('the log stays bounded under a group that never ends, and under endless undo', async (t) => {
  const shallow = await startWithBiomes({ args: ['--undo-depth', '2'] });
  t.after(() => shallow.stop());
  const scene = await shallow.createScene(smallScene);
  const historyLength = async () => (await scene.all('history?limit=1000', 'edits')).length;
  for (let i = 0; i < 320; i++) await scene.post('paint?author=a&group=g', dab(i < 310 ? 0 : 20));
  assert.ok((await historyLength()) <= 200);
  for (let i = 0; i < 220; i++) await scene.post(`${i % 2 ? 'redo' : 'undo'}?author=a`);
  assert.equal(await historyLength(), 200);
  await scene.post('undo?author=a');
  assert.deepEqual(await dabs(scene, 0, 20), [0]);
});

test('a deleted layer does not come back into a new one of its name', async () => {
  const scene = await daemon.createScene(smallScene);
  await scene.put('layers/creek', { biome: 'heath' });
  await scene.post('paint', fill({}, { layer: 'creek' }));
  const whole = await stateOf(scene);
  await scene.delete('layers/creek?author=x');
  await scene.put('layers/creek?author=y', { biome: 'scrub' });
  const before = await stateOf(scene);
  assert.match((await scene.refuse('conflict', 'POST', 'undo?author=x')).detail, /'creek'/);
  assert.deepEqual(await stateOf(scene), before);
  await scene.post('undo?author=y');
  await scene.post('undo?author=x');
  assert.deepEqual(await stateOf(scene), whole);
});

test('an erase is undone beneath a later smoothing, of its own layer or of linked grass', async () => {
  for (const layer of ['vegetation', 'grass']) {
    const smooth = stroke(
      [
        [-30, 0],
        [30, 0],
      ],
      20,
      { layer, mode: 'smooth' },
    );
    const [scene, without] = await Promise.all([1, 2].map(() => daemon.createScene(smallScene)));
    for (const each of [scene, without])
      await each.post('paint', fill({ rect: [-32, -32, 3, 32] }));
    await scene.post('paint?author=a', fill({}, { mode: 'erase' }));
    for (const each of [scene, without]) await each.post('paint?author=b', smooth);
    await scene.post('undo?author=a');
    await assertSameMap(scene, without, layer);
  }
});

test("a stroke's late piece goes beneath a smoothing too", async () => {
  const smooth = stroke([[0, 0]], 25, { mode: 'smooth' });
  const points = [
    [-9, -9],
    [-1, -1],
    [9, 9],
  ];
  const [pieced, whole] = await Promise.all([1, 2].map(() => daemon.createScene(smallScene)));
  await whole.post('paint', [stroke(points, 4), smooth]);
  await pieced.post('paint?author=a', stroke(points.slice(0, 2), 4, { id: 's' }));
  await pieced.post('paint?author=b', smooth);
  await pieced.post('paint?author=a', stroke(points.slice(1), 4, { id: 's' }));
  await assertSameMap(pieced, whole);
});

test('a step holds only the fields that it changed, whether it was a PUT or a PATCH', async () => {
  const [here, there] = [
    [
      [0, 0],
      [9, 9],
    ],
    [
      [0, 5],
      [9, 20],
    ],
  ];
  for (const widen of [
    (scene) => scene.put('objects/road?author=b', { path: { points: there, width: 12 } }),
    (scene) => scene.patch('objects/road?author=b', { path: { width: 12 } }),
  ]) {
    const scene = await daemon.createScene(smallScene);
    const road = async () => (await scene.get('objects/road')).path;
    await scene.put('objects/road', { path: { points: here, width: 6 } });
    await scene.put('objects/road?author=a', { path: { points: there, width: 6 } });
    await widen(scene);
    await scene.post('undo?author=a');
    assert.deepEqual(await road(), { points: here, width: 12 });
    await scene.post('redo?author=a');
    await scene.post('undo?author=b');
    assert.deepEqual(await road(), { points: there, width: 6 });
  }
});

test('what others have built on cannot be undone from under them', async () => {
  const scene = await daemon.createScene(smallScene);
  await scene.post('paint', fill({}));
  const [tree] = (await scene.get('instances?species=tree')).instances;
  await scene.post(`instances/${tree.id}/pin?author=a`, { id: 'gum' });
  await scene.patch('objects/gum?author=b', { position: [1, 1] });
  await assertCannotStand(scene, 'undo?author=a', {}, /Revision 4 changed the object 'gum'/);
  for (const author of 'ba') await scene.post(`undo?author=${author}`);
  await assertCannotStand(scene, 'redo?author=b', {}, /the object 'gum'/);

  await scene.put('objects/pit', { circle: { center: [0, 0], radius: 2 } });
  await scene.put('objects/pit?author=c', { box: { center: [0, 0], size: [4, 4] } });
  await scene.patch('objects/pit', { box: { yaw: 30 } });
  await assertCannotStand(scene, 'undo?author=c', {}, /later changes to the object 'pit'/);

  await scene.patch('?author=d', { rect: [-32, -32, 0, 32] });
  await scene.post('paint', dab(-20));
  await scene.post('paint?author=e', dab(0));
  await assertCannotStand(scene, 'undo?author=d', {}, /an edge of the scene/);
  for (const author of 'ed') await scene.post(`undo?author=${author}`);
});

test('what a later edit would have deleted does not come back', async () => {
  const scene = await daemon.createScene(smallScene);
  const heights = (n) => ['terrain?format=r8&width=2&author=a', Uint8Array.of(n, n, n, n)];
  await scene.put(...heights(1));
  await scene.put(...heights(2));
  await scene.delete('terrain');
  await scene.post('undo?author=a');
  assert.deepEqual((await scene.get('')).terrain, []);

  await scene.put('layers/creek', { biome: 'heath' });
  await scene.post('paint', dab(0, { layer: 'creek' }));
  await scene.post('paint?author=b', fill({}, { layer: 'creek', mode: 'erase' }));
  await scene.delete('layers/creek');
  await scene.put('layers/creek', { biome: 'heath' });
  await scene.post('undo?author=b');
  assertMap(await density(scene, 'creek'), () => 0, 0);
});

test('an erase of more ground than a request may paint holds against an undo too', async () => {
  const scene = await daemon.createScene({ ...smallScene, rect: [-9000, -9000, 9000, 9000] });
  await scene.post('paint', [dab(0), dab(900)]);
  await scene.post('paint?author=a', fill({ rect: [-9, -9, 9, 9] }, { mode: 'erase' }));
  await scene.post('paint', fill({}, { mode: 'erase' }));
  await scene.post('undo?author=a');
  assert.deepEqual(await dabs(scene, 0), []);
});

test("a stroke's id starts a new stroke once its author has moved on", async () => {
  const scene = await daemon.createScene(smallScene);
  for (const id of [undefined, 'eraser']) {
    for (const x of [0, 0, 20]) {
      await scene.post('paint?author=a', dab(x, { id: '1' }));
      assert.deepEqual(await dabs(scene, 0, 20), [x]);
      await scene.post('paint?author=a', stroke([[0, 0]], 60, { id, mode: 'erase' }));
    }
  }

  await scene.post(
    'paint?author=b',
    stroke(
      [
        [-20, 0],
        [-10, 0],
      ],
      3,
      { id: 's' },
    ),
  );
  await scene.put('objects/rock?author=b', { circle: { center: [0, 20], radius: 1 } });
  await scene.post(
    'paint?author=b',
    stroke(
      [
        [-10, 0],
        [0, 0],
      ],
      3,
      { id: 's' },
    ),
  );
  await scene.post('undo?author=b');
  assert.deepEqual(await dabs(scene, -20, 0), [], 'a piece that carries on from its end joins it');
});

test('a pause ends a stroke and a group', async (t) => {
  const args = ['--limit', 'stroke_pause_seconds=1', '--limit', 'group_pause_seconds=1'];
  const hasty = await startWithBiomes({ args });
  t.after(() => hasty.stop());
  const scene = await hasty.createScene(smallScene);
  await scene.post('paint?author=a', dab(0, { id: '1' }));
  await scene.post('paint?author=c', fill({}, { mode: 'erase' }));
  await scene.post('paint?author=b&group=build', dab(-20));
  await setTimeout(1100);
  await scene.post('paint?author=a', dab(0, { id: '1' }));
  await scene.post('paint?author=b&group=build', dab(20));
  await scene.post('undo?author=b');
  assert.deepEqual(await dabs(scene, -20, 0, 20), [-20, 0]);
});

test('grass that is unlinked keeps its cards, as paint', async () => {
  await daemon.put('/v1/biomes/tuned', biomeWith(700));
  const scene = await daemon.createScene({ ...smallScene, biome: 'tuned' });
  await daemon.put('/v1/biomes/tuned', { species: [] });
  await scene.put('layers/creek', { biome: 'heath', replaces: ['vegetation'] });
  await scene.post('paint', [
    fill({}, { pattern: { noise: { size: 9 } } }),
    stroke([[9, 9]], 12, { layer: 'creek' }),
    stroke([[-9, 0]], 12, { layer: 'grass', value: 0.3 }),
  ]);
  const digest = await scene.digest();
  for (const body of [{ link: null }, { biome: 'tuned' }]) {
    await scene.put('layers/grass?author=a', body);
    assert.equal((await scene.get('')).layers.grass.link, null);
    assert.equal(await scene.digest(), digest);
    await scene.post('undo?author=a');
    assert.equal(await scene.digest(), digest);
  }
});

test('grass of a patchy biome keeps its cards when unlinked, and in a source file', async () => {
  const scene = await daemon.createScene({ rect: [0, 0, 128, 128], biome: 'mulga' });
  await scene.post('paint', fill({}));
  const digest = await scene.digest();
  await scene.put('layers/grass', { link: null });
  await scene.put('layers/grass', { replaces: [] });
  assert.equal(await scene.digest(), digest);
  const copy = daemon.scene('unlinked');
  await copy.put('source', await scene.get('source'));
  assert.equal(await copy.digest(), digest);
});

test('a group ends when someone else edits its ground, and not when they work elsewhere', async () => {
  const scene = await daemon.createScene({ ...smallScene, rect: [0, 0, 1024, 64] });
  for (const [day, x] of [
    ['mon', 0],
    ['tue', 0],
    ['wed', 1000],
    ['thu', 0],
  ]) {
    await scene.put(`objects/${day}?author=a&group=build`, { rect: [0, 0, 5, 5] });
    await scene.put(`objects/hand-${day}?author=b`, { rect: [x, 0, x + 5, 5] });
  }
  await scene.post('undo?author=a');
  const ids = (await scene.get('objects')).objects.map(({ id }) => id);
  assert.deepEqual(
    ids.filter((id) => !id.startsWith('hand')),
    ['mon', 'tue'],
  );
});

test('a link is not redone beneath the deletion of its layer, even if that is made again', async () => {
  const scene = await daemon.createScene(smallScene);
  await scene.put('layers/creek', { biome: 'heath' });
  await scene.put('layers/grass?author=a', { link: 'creek' });
  await scene.post('undo?author=a');
  await scene.delete('layers/creek');
  await scene.put('layers/creek', { biome: 'heath' });
  await assertCannotStand(
    scene,
    'redo?author=a',
    {},
    /Revision 5 deleted the layer that 'grass' follows/,
  );
});
