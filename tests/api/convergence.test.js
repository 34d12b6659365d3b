// Eight editors paint one scene at once, over links that keep failing.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { assertSameMap, smallScene, startWithBiomes, stroke } from './lib/editing.js';
import { subscribe } from './lib/events.js';
import { seededRandom } from './lib/fixtures.js';
import { Mirror } from './lib/mirror.js';

const EDITORS = 8;
const STROKES = 20;

/** Sends a request, or part of one, and hangs up without using the reply. */
async function sendAndCut(scene, { path, body, key }, random) {
  const { hostname, port } = new URL(scene.client.url);
  const json = JSON.stringify(body);
  const text =
    `POST ${scene.path(path)} HTTP/1.1\r\nHost: localhost\r\nIdempotency-Key: ${key}\r\n` +
    `Content-Length: ${json.length}\r\n\r\n${json}`;
  const socket = connect(port, hostname);
  await once(socket, 'connect');
  const cut = random.pick(['within the request', 'after the request', 'within the reply']);
  const length = cut === 'within the request' ? 1 + random.below(text.length - 1) : text.length;
  await new Promise((resolve) => socket.write(text.slice(0, length), resolve));
  if (cut === 'within the reply') await once(socket, 'readable');
  if (random.below(2)) socket.resetAndDestroy();
  else socket.destroy();
}

async function deliver(scene, { path, body, key }) {
  for (;;) {
    const { status, json } = await scene.send('POST', path, body, { 'idempotency-key': key });
    if (status === 200) return json.revision;
    assert.equal(json.code, 'idempotency_key_in_use');
    await sleep(2);
  }
}

/** No stroke is at full strength, so one applied twice or out of order would show. */
async function paint(scene, editor) {
  const random = seededRandom(editor);
  const point = () => [random.between(-30, 30), random.between(-30, 30)];
  const sent = [];
  for (let i = 0; i < STROKES; i++) {
    const mode = ['add', 'set', 'erase'][i % 3];
    const id = random.below(2) ? `${mode}-${i >> 3}` : undefined;
    const body = stroke([point(), point()], 5, { id, mode, value: 0.8, strength: 0.3 });
    const request = { path: `paint?author=editor${editor}`, body, key: `${editor}-${i}` };
    for (let cuts = random.below(3); cuts > 0; cuts--) await sendAndCut(scene, request, random);
    const tries = Array.from({ length: 1 + random.below(2) }, () => deliver(scene, request));
    const revisions = new Set(await Promise.all(tries));
    assert.equal(revisions.size, 1);
    sent.push({ ...request, revision: [...revisions][0] });
  }
  return sent;
}

/** Follows the feed up to a revision, losing the stream every few messages. */
async function follow(scene, editor, last) {
  const random = seededRandom(100 + editor);
  const mirror = new Mirror(scene, smallScene.bin_size);
  while (mirror.revision < last) {
    const stream = await subscribe(scene, '?topics=changes', { 'last-event-id': mirror.at ?? '' });
    for (let left = 1 + random.below(20); left > 0 && mirror.revision < last; left--) {
      await mirror.take(await stream.next());
    }
    stream.close();
  }
  return mirror;
}

test('each stroke is applied once, and all editors converge', async (t) => {
  const daemon = await startWithBiomes({ args: ['--threads', '3'] });
  t.after(() => daemon.stop());
  const scene = await daemon.createScene(smallScene);
  const editors = [...Array(EDITORS).keys()];
  const last = 1 + EDITORS * STROKES;
  const [mirrors, painted] = await Promise.all([
    Promise.all(editors.map((editor) => follow(scene, editor, last))),
    Promise.all(editors.map((editor) => paint(scene, editor))),
  ]);
  assert.equal((await scene.get('')).revision, last);

  const replay = await daemon.createScene(smallScene);
  for (const { path, body, revision } of painted.flat().sort((a, b) => a.revision - b.revision)) {
    assert.equal((await replay.post(path, body)).revision, revision);
  }
  await assertSameMap(scene, replay);
  assert.equal(await scene.digest(), await replay.digest());
  for (const mirror of mirrors) await mirror.assertCurrent();
});

test('a scene may be deleted and made again under those who use it', async (t) => {
  const daemon = await startWithBiomes({ args: ['--threads', '3', '--cache-mb', '0'] });
  t.after(() => daemon.stop());
  const scene = await daemon.createScene(smallScene);
  const requests = [
    ['POST', 'paint?author=a', stroke([[0, 0]], 9, { mode: 'add', value: 0.1 })],
    ['POST', 'undo?author=a'],
    ['POST', 'regenerate'],
    ['PUT', 'wind', { speed: 3 }],
    ['GET', 'bins'],
    ['GET', 'history?limit=1'],
    ['GET', 'layers/grass/density'],
    ['PUT', '', smallScene],
    ['DELETE', ''],
  ];
  const users = Array.from({ length: EDITORS }, async (_, user) => {
    const random = seededRandom(user);
    for (let i = 0; i < 40; i++) {
      const { status, json } = await scene.send(...random.pick(requests));
      assert.ok(status < 300 || /^(not_found|no_step)$/.test(json.code), JSON.stringify(json));
    }
  });
  await Promise.all(users);
});
