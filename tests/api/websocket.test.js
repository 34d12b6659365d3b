// The stream over a WebSocket: its messages, its handshake, and clients that break the protocol.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { test } from 'node:test';

import { Daemon } from './lib/daemon.js';
import { subscribe } from './lib/events.js';
import { HANDSHAKE, frame, head, headerLines } from './lib/raw-connection.js';
import { bareScene, sharedServer } from './lib/scenes.js';
import { subscribeBySocket } from './lib/socket.js';

const server = sharedServer({ biomes: {}, args: ['--heartbeat', '3600'] });
const newScene = () => bareScene(server.daemon, { rect: [0, 0, 16, 16] });

// To the key of HANDSHAKE, from RFC 6455, 1.3.
const ANSWER = 'Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=';

const [CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG, FINAL] = [0, 1, 2, 8, 9, 10, 0x80];

/** The first byte of a text frame, with its length in eight bytes. */
function announcing(length) {
  const bytes = Buffer.from([FINAL | TEXT, 0xff, ...Array(12).fill(0), 0x7b]);
  bytes.writeBigUInt64BE(length, 2);
  return bytes;
}

/** Sends the frames on the heels of the handshake. Gives the server's, up to its hanging up. */
async function converse(scene, frames) {
  const { hostname, port } = new URL(scene.client.url);
  const request = head(
    'GET',
    scene.path('stream?topics=changes&after=1'),
    ...headerLines(HANDSHAKE),
  );
  const socket = connect(port, hostname);
  socket.write(Buffer.concat([Buffer.from(request), ...frames]));
  const bytes = Buffer.concat(await socket.toArray());
  const start = bytes.indexOf('\r\n\r\n') + 4;
  assert.match(bytes.toString('latin1', 0, start), /^HTTP\/1.1 101 /);
  assert.ok(bytes.subarray(0, start).includes(ANSWER));
  const answers = [];
  for (let at = start; at < bytes.length; at += 2 + bytes[at + 1]) {
    answers.push([bytes[at] - FINAL, bytes.subarray(at + 2, at + 2 + bytes[at + 1])]);
  }
  return answers;
}

test('both transports carry the same messages, up to the end of the scene', async () => {
  const scene = await newScene();
  const [events, socket] = [await subscribe(scene), await subscribeBySocket(scene)];
  for (const [type, act] of [
    ['wind', () => {}],
    ['resync', () => {}],
    ['wind', () => scene.post('wind/events', { type: 'dust_storm' })],
    ['change', () => scene.post('paint?author=ana', { layer: 'vegetation', fill: {} })],
    ['end', () => scene.delete('')],
  ]) {
    await act();
    const message = await socket.next();
    assert.deepEqual([message.type, message], [type, await events.next()]);
  }
  assert.deepEqual(await socket.closed, [4404, 'scene_deleted']);
  assert.equal(await events.next(), undefined);
});

test('a ping gets its id and the time, and other types are passed over', async () => {
  const scene = await newScene();
  const stream = await subscribeBySocket(scene, '?topics=changes&after=1');
  for (const id of [7, 1234.000000001, 'é"', { sent: [1] }, undefined]) {
    const before = await scene.get('time');
    stream.send({ type: 'hello', id: 'unheard' });
    stream.send({ type: 'ping', id, more: true });
    const pong = await stream.next();
    assert.deepEqual([pong.type, pong.id], ['pong', id]);
    assert.ok(before.time < pong.time && pong.time < (await scene.get('time')).time);
  }
  stream.socket.close(4000, 'done');
  assert.deepEqual(await stream.closed, [4000, 'done']);
});

test('a message may come in fragments, with a control ping among them', async () => {
  const answers = await converse(await newScene(), [
    frame(TEXT, '{"type":'),
    frame(FINAL | PING, 'there?'),
    frame(FINAL | PONG),
    frame(FINAL | CONTINUATION, '"ping","id":3}'),
    frame(FINAL | CLOSE),
    frame(FINAL | PING, 'too late'),
  ]);
  assert.deepEqual(
    answers.map(([opcode, payload]) => `${opcode} ${payload}`.replace(/,"time".*/, '')),
    [`${PONG} there?`, `${TEXT} {"type":"pong","id":3`, `${CLOSE} `],
  );
});

test('each fault is answered with its close code, and nothing else', async () => {
  const scene = await newScene();
  const most = (await server.daemon.get('/v1/health')).limits.client_message_bytes;
  const longest = '{"type":"hello"}'.padEnd(most);
  for (const [what, code, ...frames] of [
    ['no mask', 1002, Buffer.from([FINAL | TEXT, 2, 0x7b, 0x7d])],
    ['a reserved bit', 1002, frame(FINAL | 0x40 | TEXT, '{}')],
    ['an unknown opcode', 1002, frame(FINAL | 3)],
    ['a stray continuation', 1002, frame(FINAL | CONTINUATION, '{}')],
    ['a message within a message', 1002, frame(TEXT, '{'), frame(FINAL | TEXT, '{}')],
    ['a ping in fragments', 1002, frame(PING)],
    ['a long ping', 1002, frame(FINAL | PING, 'x'.repeat(126))],
    ['half a close code', 1002, frame(FINAL | CLOSE, [3])],
    ['an unknown close code', 1002, frame(FINAL | CLOSE, [0, 1])],
    ['an unknown control opcode', 1002, frame(FINAL | 11)],
    ['a close in fragments', 1002, frame(CLOSE)],
    ['a long pong', 1002, frame(FINAL | PONG, 'x'.repeat(126))],
    ['a long close', 1002, frame(FINAL | CLOSE, [3, 232, ...Buffer.alloc(124, 'x')])],
    ...[999, 1004, 1005, 1006, 1015, 2999, 5000].map((code) => [
      `the close code ${code}`,
      1002,
      frame(FINAL | CLOSE, [code >> 8, code & 255]),
    ]),
    ['a length in more bytes than it needs', 1002, announcing(2n)],
    ['a length with its top bit set', 1002, announcing(2n ** 63n)],
    ['a reason that is not UTF-8', 1007, frame(FINAL | CLOSE, [3, 232, 0xff])],
    ['a surrogate', 1007, frame(TEXT, [0x22, 0xed]), frame(CONTINUATION, [0xa0, 0x80])],
    ['half a letter', 1007, frame(FINAL | TEXT, [0x22, 0xc3])],
    ['JSON nested too deeply', 1007, frame(FINAL | TEXT, '['.repeat(most))],
    ['the greatest length', 1009, announcing(2n ** 63n - 1n)],
    ['binary', 1003, frame(FINAL | BINARY, '{}'), frame(FINAL | TEXT, '{"type":"ping"}')],
    ['not UTF-8', 1007, frame(FINAL | TEXT, [0x22, 0xff, 0x22])],
    ['not JSON', 1007, frame(FINAL | TEXT, 'ping')],
    ['nothing', 1007, frame(FINAL | TEXT)],
    ['no type', 1007, frame(FINAL | TEXT, '{"id":1}')],
    ['too long', 1009, frame(FINAL | TEXT, `${longest} `)],
    ['too long in all', 1009, frame(TEXT, longest), frame(FINAL | CONTINUATION, ' ')],
    ['no fault', 1000, frame(FINAL | TEXT, longest), frame(FINAL | CLOSE, [3, 232])],
  ]) {
    const answers = await converse(scene, frames);
    const codes = answers.map(([opcode, payload]) => [opcode, payload.readUInt16BE()]);
    assert.deepEqual(codes, [[CLOSE, code]], what);
  }
});

test('a bad handshake gets a problem', async () => {
  const scene = await newScene();
  for (const [code, query, headers, words] of [
    ['bad_request', '', { 'sec-websocket-version': '8' }, /Version: 13/],
    ['bad_request', '', { 'sec-websocket-key': 'short==' }, /16 bytes/],
    ['bad_request', '', { connection: 'keep-alive' }, /Connection: Upgrade/],
    ['forbidden_origin', '', { origin: 'http://other.test' }, /--allow-origin/],
    ['unknown_room', '?room=none', {}, /PUT rooms\/none/],
    ['invalid_parameter', '?after=soon', {}, /uid:revision/],
  ]) {
    const sent = { ...HANDSHAKE, ...headers };
    assert.match(
      (await scene.refuse(code, 'GET', `stream${query}`, undefined, sent)).detail,
      words,
    );
  }
});

test('pings that pile up unread are all answered in order, once the client reads', async () => {
  const stream = await subscribeBySocket(await newScene(), '?topics=changes&after=1');
  const [count, padding] = [3000, 'x'.repeat(4000)];
  stream.socket.pause();
  for (let n = 0; n < count; n++) stream.send({ type: 'ping', id: [n, padding] });
  await server.daemon.get('/v1/health');
  stream.socket.resume();
  for (let n = 0; n < count; n++) assert.equal((await stream.next()).id[0], n);
  stream.socket.ping();
  await once(stream.socket, 'pong');
  stream.close();
});

test('a stopping server says so to streams, and answers long polls', async () => {
  const daemon = await Daemon.start();
  const scene = await bareScene(daemon);
  const wind = await scene.get('wind');
  const poll = scene.get('wind?after=1&timeout=300'); // on the connection that is open
  const [events, socket] = [await subscribe(scene), await subscribeBySocket(scene)];
  const stopped = daemon.stop();
  assert.deepEqual(await poll, wind);
  assert.equal((await events.next('end')).reason, 'server_stopping');
  assert.deepEqual(await socket.closed, [1001, 'server_stopping']);
  await stopped;
});
