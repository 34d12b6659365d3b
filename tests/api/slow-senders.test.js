// Clients that send too slowly, too much, or only a part, while a good one goes on working.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { bystander } from './lib/bystander.js';
import { daemonFor } from './lib/daemon.js';
import { fill } from './lib/editing.js';
import { isLong, seededRandom } from './lib/fixtures.js';
import {
  HANDSHAKE,
  RawConnection,
  connectRaw,
  frame,
  head,
  headerLines,
  post,
} from './lib/raw-connection.js';
import { descriptorsOf, peakMegabytes } from './lib/process.js';
import { bareScene, paintedScene } from './lib/scenes.js';
import { as, tokenFile } from './lib/tokens.js';
import { eventually } from './lib/waiting.js';

const [MEGABYTE, SMALL_BYTES] = [1 << 20, 16 << 10];
const [CHUNKED, EXPECT] = ['Transfer-Encoding: chunked', 'Expect: 100-continue'];
const paint = JSON.stringify(fill({}));
const padding = Buffer.alloc(MEGABYTE, ' ');

test('a request that stops or trickles is timed out, and a slow, steady one is not', async (t) => {
  const daemon = await daemonFor(t, { args: isLong ? [] : ['--timeout', '1.5'] });
  const timeoutMs = isLong ? 30000 : 1500;
  const good = await bystander(t, daemon);
  const path = good.scene.path('paint');

  async function dawdle([start, drip]) {
    const [line, began] = [connectRaw(t, daemon).write(start), performance.now()];
    const timer = drip && setInterval(() => line.write(drip), timeoutMs / 10);
    t.after(() => clearInterval(timer));
    await line.refusal('timeout');
    assert.ok(performance.now() - began > 0.9 * timeoutMs);
  }

  // 4 kB a second, for twice the timeout. A machine that stands still may spoil a try.
  async function plod(tries) {
    const [steps, step] = [timeoutMs / 50, ' '.repeat(400)];
    const line = connectRaw(t, daemon);
    line.write(
      head('POST', `${path}?dry_run=true`, `Content-Length: ${400 * steps + paint.length}`),
    );
    for (let i = 0; i < steps; i++) await sleep(100, line.write(step));
    const { status } = await line.write(paint).reply();
    return status === 200 || tries === 1 ? status : plod(tries - 1);
  }

  const dawdlers = [
    ['P'],
    ['GET /v1/health', 'h'],
    ['GET /v1/health HTTP/1.1\r\n', 'A: b\r\n'],
    [head('POST', path, 'Content-Length: 9999')],
    [head('POST', path, 'Content-Length: 9999') + paint, ' '],
    [head('POST', path, `Content-Length: ${MEGABYTE}`) + paint.padEnd(MEGABYTE / 2), ' '],
    [head('PUT', good.scene.path('terrain'), `Content-Length: ${100 * MEGABYTE}`), '\0'],
    [head('POST', path, CHUNKED), '1\r\n \r\n'],
    [`${head('POST', path, CHUNKED)}1;`, 'x'],
    [`${head('POST', path, CHUNKED)}2\r\n{}\r\n0\r\n`, 'A: b\r\n'],
    [head('GET', '/v1/health', 'Content-Length: 9999'), ' '],
  ];
  const all = Array.from({ length: isLong ? 50 : 5 }, () => dawdlers.map(dawdle)).flat();
  const [status] = await good.workDuring(Promise.all([plod(3), ...all]));
  assert.equal(status, 200);
  await good.work();
});

test('bodies share one budget, which promises do not take and small ones do not need', async (t) => {
  const lowered = isLong ? [] : ['--limit', `body_budget_bytes=${32 * MEGABYTE}`];
  const daemon = await daemonFor(t, { fast: true, args: ['--timeout', '3600', ...lowered] });
  const { limits } = await daemon.get('/v1/health');
  const good = await bystander(t, daemon);
  const path = good.scene.path('paint?dry_run=true');
  const [size, fitting] = [limits.json_bytes, limits.body_budget_bytes / limits.json_bytes];
  const sendLarge = () => daemon.send('POST', path, paint.padEnd(SMALL_BYTES + 1));

  const lines = [];
  while (lines.length < 4 * fitting) {
    lines.push(connectRaw(t, daemon).write(head('POST', path, `Content-Length: ${size}`, EXPECT)));
    assert.equal((await lines.at(-1).reply()).status, 100);
  }
  assert.equal((await sendLarge()).status, 200);

  // Each sends all but its last byte. Exactly so many fit, and then not a byte more.
  const body = Buffer.from(paint.padEnd(size - 1));
  const send = (line) => new Promise((resolve) => line.socket.write(body, resolve));
  const holders = lines.splice(0, fitting);
  await Promise.all(holders.map(send));
  await eventually('the budget was full', async () => {
    const line = connectRaw(t, daemon);
    line.write(head('POST', path, `Content-Length: ${SMALL_BYTES + 1}`, EXPECT));
    return (await line.reply()).status === 503;
  });
  await Promise.all(lines.map(send));
  for (const line of lines) {
    assert.match((await line.refusal('overloaded')).detail, /body_budget_bytes/);
  }
  await daemon.post(path, paint.padEnd(SMALL_BYTES));
  await good.work();
  t.diagnostic(`${peakMegabytes(daemon)} MB at most, for ${(4 * fitting * size) / MEGABYTE} sent`);
  assert.ok(peakMegabytes(daemon) < limits.body_budget_bytes / MEGABYTE + 64);

  for (const line of holders) assert.equal((await line.write(' ').reply()).status, 200);
  assert.equal((await sendLarge()).status, 200);
});

test('without the right token, no body is waited for, kept or counted', async (t) => {
  const args = ['--token-file', tokenFile, '--limit', `body_budget_bytes=${16 * MEGABYTE}`];
  const daemon = await daemonFor(t, { fast: true, args: [...args, '--timeout', '3600'] });
  const good = await bystander(t, daemon, as('edit'));
  const [terrain, huge] = [good.scene.path('terrain'), `Content-Length: ${1024 * MEGABYTE}`];
  const peak = peakMegabytes(daemon);
  for (const [code, start] of [
    ['unauthorized', head('PUT', terrain, huge, EXPECT)],
    ['unauthorized', head('PUT', terrain, huge)],
    ['unauthorized', `${head('PUT', terrain, CHUNKED)}40000000\r\n`],
    ['forbidden_role', head('PUT', terrain, huge, ...headerLines(as('wind')))],
    ['body_too_large', head('GET', '/v1/health', huge)],
    ['body_too_large', head('OPTIONS', terrain, huge)],
    ['body_too_large', `${head('GET', '/v1/health', CHUNKED)}40000000\r\n${' '.repeat(20000)}`],
  ]) {
    const line = connectRaw(t, daemon).write(start);
    assert.equal(JSON.parse((await line.reply()).body).code, code);
    for (let sent = 0; sent < 32 && !line.error; sent++) {
      await new Promise((resolve) => line.socket.write(padding, resolve));
    }
  }
  assert.ok(peakMegabytes(daemon) < peak + 16);

  // What it does read is too small to count, so the whole budget is left.
  for (const [path, size] of Array(20)
    .fill([
      ['/v1/health', SMALL_BYTES],
      [terrain, 9999],
    ])
    .flat()) {
    connectRaw(t, daemon).write(
      head('GET', path, `Content-Length: ${size}`) + ' '.repeat(size - 1),
    );
  }
  await good.work();
  await good.scene.post('paint?dry_run=true', paint.padEnd(16 * MEGABYTE));
});

test('a client that ends its half gets its replies, and half a request does nothing', async (t) => {
  const daemon = await daemonFor(t);
  const good = await bystander(t, daemon);
  const scene = await bareScene(daemon, { rect: [0, 0, 8, 8] });
  const request = post(scene.path('paint'), `${paint} `);
  const send = (text) => {
    const line = connectRaw(t, daemon);
    line.socket.end(text);
    return line;
  };
  const stream = send(head('GET', scene.path('stream?topics=changes&after=1')));
  const poll = send(head('GET', scene.path('wind?after=1&timeout=300')));
  for (const length of [1, 30, request.indexOf('{'), request.length - 1]) {
    await send(request.slice(0, length)).refusal('bad_request');
  }
  assert.equal(await send('').reply(), undefined);
  await good.work();

  const line = send(request.repeat(3));
  for (const revision of [2, 3, 4]) {
    assert.equal(JSON.parse((await line.reply()).body).revision, revision);
  }
  assert.equal(await line.reply(), undefined);
  assert.ok(await stream.takeThrough('"revision":4'));
  await scene.put('wind', { speed: 9 });
  assert.equal(JSON.parse((await poll.reply()).body).revision, 2);
});

test('a reset or a close at any moment leaves nothing behind', async (t) => {
  const daemon = await daemonFor(t, { args: ['--timeout', '3600', '--limit', 'exports=2'] });
  const good = await bystander(t, daemon);
  const scene = await paintedScene(daemon, { rect: [0, 0, 24, 24] });
  const objects = { a: { circle: { center: [1, 1], radius: 1 } } };
  const requests = [
    post(scene.path('paint'), paint),
    post(scene.path('regenerate'), '{}', 'Accept: application/x-ndjson'),
    post(scene.path('wind/sample'), '{"points": [[0, 0, 0]]}'.padEnd(100000), EXPECT),
    `${head('PATCH', scene.path('objects'), CHUNKED)}2c\r\n${JSON.stringify(objects).padEnd(44)}\r\n0\r\n\r\n`,
    head('PUT', scene.path('terrain'), `Content-Length: ${20 * MEGABYTE}`) + ' '.repeat(200000),
    head('GET', scene.path('export.csv?set=grass')),
    head('GET', scene.path('bins')).repeat(5),
    head('GET', scene.path('stream')),
    head('GET', scene.path('wind?after=1&timeout=300')),
    head('GET', scene.path('stream'), ...headerLines(HANDSHAKE)) +
      frame(0x81, '{"type":"ping"}').toString('latin1'),
  ];
  await good.work();
  const [before, files] = [descriptorsOf(daemon).length, readdirSync(daemon.data)];

  const rounds = isLong ? 1000 : 30;
  async function misbehave(request, seed) {
    const random = seededRandom(seed);
    for (let round = 0; round < rounds; round++) {
      const line = new RawConnection(daemon);
      await once(line.socket, 'connect');
      const sent = random.below(2) ? request : request.slice(0, random.below(request.length));
      await new Promise((resolve) => line.socket.write(sent, 'latin1', resolve));
      if (random.below(3)) await sleep(random.below(8));
      if (random.below(3)) line.socket.resetAndDestroy();
      else line.close();
    }
  }
  await good.workDuring(Promise.all(requests.map(misbehave)));
  await eventually('all sockets closed', () => descriptorsOf(daemon).length <= before);
  assert.deepEqual(readdirSync(daemon.data), files);
  await eventually('an export had a place', async () => {
    return (await scene.send('GET', 'export.csv')).status === 200;
  });
  await good.work();
});
