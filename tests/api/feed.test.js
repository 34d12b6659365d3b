// The change feed.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import {
  everyChange,
  fill,
  furnishedScene,
  restart,
  smallScene,
  startWithBiomes,
  stroke,
} from './lib/editing.js';
import { subscribe } from './lib/events.js';
import { Mirror } from './lib/mirror.js';

const daemon = await startWithBiomes();
after(() => daemon.stop());

const dab = (x) => stroke([[x, 0]], 3);

async function firstMessage(scene, query, headers) {
  const stream = await subscribe(scene, `?topics=changes${query}`, headers);
  const { type, revision } = await stream.next();
  stream.close();
  return `${type} ${revision}`;
}

test('each revision is told once, in order, with its author and dirty rect', async () => {
  const scene = await daemon.createScene(smallScene);
  const { uid } = await scene.get('');
  const stream = await subscribe(scene, '?topics=changes&after=1');
  await scene.post('paint?dry_run=true', dab(0));
  await scene.post('paint', dab(900));
  await scene.put('wind', { speed: 7 });
  const replies = await Promise.all(
    [0, 1, 2, 3, 4, 5].map(async (i) => ({
      ...(await scene.post(`paint?author=p${i}`, dab(4 * i))),
      author: `p${i}`,
    })),
  );
  for (const { revision, author, dirty } of replies.sort((a, b) => a.revision - b.revision)) {
    const message = await stream.next('change');
    assert.deepEqual(
      [message.eventId, message.revision, message.author, message.dirty],
      [`${uid}:${revision}`, revision, author, dirty],
    );
  }
  stream.close();
});

test('a client resumes where it left off, across a restart, or is told to resync', async () => {
  const scene = await daemon.createScene(smallScene);
  const { uid } = await scene.get('');
  for (const x of [0, 5, 10]) await scene.post('paint', dab(x));
  await restart(daemon);
  assert.equal(await firstMessage(scene, `&after=${uid}:2`), 'change 3');
  assert.equal(await firstMessage(scene, '&after=1', { 'last-event-id': `${uid}:3` }), 'change 4');
  assert.equal(await firstMessage(scene, ''), 'resync 4');
  for (const id of [`${uid}:5`, `${uid}:`, 'nonsense', '0123456789abcdef:2']) {
    assert.equal(await firstMessage(scene, '', { 'last-event-id': id }), 'resync 4', id);
  }
  await scene.refuse('invalid_parameter', 'GET', 'stream?after=soon');
});

test('a scene that is deleted and made again is not taken for the old one', async () => {
  const scene = await daemon.createScene(smallScene);
  const stream = await subscribe(scene, '?topics=changes');
  const { eventId, uid } = await stream.next('resync');
  await scene.delete('');
  assert.equal(await stream.next('change'), undefined);
  assert.notEqual((await scene.put('', smallScene)).uid, uid);
  await scene.post('paint', dab(0));
  assert.equal(await firstMessage(scene, '', { 'last-event-id': eventId }), 'resync 2');
});

test("the feed and manifests alone give the server's bytes, after every kind of change", async () => {
  const scene = await furnishedScene(daemon);
  const stream = await subscribe(scene, '?topics=changes');
  const mirror = new Mirror(scene, smallScene.bin_size);
  const follow = async (type, what) => {
    const [before, fetched] = [new Map(mirror.bins), mirror.fetched];
    await mirror.take(await stream.next(type));
    await mirror.assertCurrent(what);
    const differing = [...mirror.bins].filter(
      ([name, bin]) => !before.get(name)?.buffer.equals(bin.buffer),
    );
    assert.equal(mirror.fetched - fetched, differing.length, what);
  };
  await follow('resync', 'at first');
  for (const change of everyChange) {
    await change.make(scene, 'author=a');
    await follow('change', change.name);
  }
  for (const change of [...everyChange].reverse()) {
    await scene.post('undo?author=a');
    await follow('change', `undoing ${change.name}`);
  }
  const fetched = mirror.fetched;
  await scene.post('paint', fill({}, { value: 0.7 }));
  await follow('change', 'paint that changes no cell');
  assert.equal(mirror.fetched, fetched);
  stream.close();
});

test('a subscriber that never reads holds nobody up, and gets a resync and the newest wind', async (t) => {
  const args = ['--timeout', '3600', '--limit', 'reader_backlog_bytes=1024'];
  const patient = await startWithBiomes({ args, fast: true });
  t.after(() => patient.stop());
  const scene = await patient.createScene(smallScene);
  const path = `objects/rock?author=${'%22'.repeat(128)}`; // for long messages
  let revision = 1;

  // The system's socket buffers must fill first, and their size is its own affair.
  for (let edits = 3200, resyncs = 0; !resyncs; edits *= 2) {
    assert.ok(edits < 100000, 'The server queues without bound.');
    const stream = await subscribe(scene, `?after=${revision}`);
    const last = revision + edits;
    await Promise.all(
      Array.from({ length: 32 }, async (_, x) => {
        for (let z = 0; z < edits / 32; z++) {
          await scene.put(path, { circle: { center: [x, z], radius: edits / 3200 } });
        }
      }),
    );
    const wind = await scene.put('wind', { speed: edits / 3200 });
    for (let windRevision; revision < last || windRevision !== wind.revision;) {
      const message = await stream.next();
      if (message.type === 'change') assert.equal(message.revision, revision + 1);
      if (message.type === 'wind') windRevision = message.revision;
      if (message.type === 'resync') resyncs++;
      if (message.eventId) revision = message.revision;
    }
    stream.close();
  }
  assert.equal(await firstMessage(scene, '&after=2'), `resync ${revision}`);
});
