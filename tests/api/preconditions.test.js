// No route passes over a precondition, or takes a part of a file for the whole.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { Daemon } from './lib/daemon.js';
import { stateOf } from './lib/allocation-failures.js';
import { makeRouteFixture, SCENE_PATH } from './lib/route-fixture.js';

const fixture = await makeRouteFixture();
const daemon = await Daemon.start({ data: fixture.data, args: fixture.args });
after(() => daemon.stop());

const everything = [
  '/v1/biomes',
  '/v1/models',
  '/v1/scenes',
  '/v1/trash',
  SCENE_PATH,
  `${SCENE_PATH}/wind`,
  `${SCENE_PATH}/rooms`,
  `${SCENE_PATH}/wind?room=match`,
];

async function assertAllRefused(code, requests, headers) {
  const before = await stateOf(daemon, everything);
  assert.ok(requests.length > 5);
  for (const [method, path, body] of requests)
    await daemon.refuse(code, method, path, body, headers);
  assert.deepEqual(await stateOf(daemon, everything), before);
}

test('every route refuses an If-Match that does not match', async () => {
  const reads = [['GET', `${SCENE_PATH}/stream`]];
  for (const request of fixture.reads) {
    if (request[0] !== 'OPTIONS' && (await daemon.send(...request)).status < 300)
      reads.push(request);
  }
  await assertAllRefused('precondition_failed', [...reads, ...fixture.edits], {
    'if-match': '"0"',
  });
});

test('every change refuses a date, which nothing here has', async () => {
  const since = { 'if-unmodified-since': 'Thu, 01 Jan 2015 00:00:00 GMT' };
  await assertAllRefused('precondition_failed', fixture.edits, since);
});

test('a body with a Content-Range is refused', async () => {
  const uploads = fixture.edits.filter(([, , body]) => body);
  await assertAllRefused('bad_request', uploads, { 'content-range': 'bytes 10-90/91' });
});

test('with If-None-Match: *, a PUT makes and does not replace', async () => {
  const scene = daemon.scene('fresh');
  const image = Uint8Array.of(1, 2, 3, 4);
  const absent = { 'if-none-match': '*' };
  for (const [path, body] of [
    ['', { biome: 'heath', rect: [0, 0, 8, 8] }],
    ['layers/creek', { biome: 'heath' }],
    ['layers/creek/density?format=r8&width=2', image],
    ['terrain?format=r8&width=2', image],
    ['objects/rock', { circle: { center: [1, 1], radius: 1 } }],
    ['rooms/match', {}],
  ]) {
    await scene.refuse('precondition_failed', 'PUT', path, body, { 'if-match': '*' });
    await scene.put(path, body, absent);
    await scene.refuse('precondition_failed', 'PUT', path, body, absent);
    await scene.put(path, body, { 'if-match': '*' });
  }
  const source = await scene.get('source');
  await scene.refuse('precondition_failed', 'PUT', 'source', source, absent);
  await scene.refuse('precondition_failed', 'PUT', 'wind', { speed: 3 }, absent);
  await daemon.put('/v1/scenes/copy/source', source, absent);
});
