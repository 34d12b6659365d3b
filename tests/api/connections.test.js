// As many connections as the server takes and more, and a server with no file descriptors left.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { bystander } from './lib/bystander.js';
import { checkedProgram, daemonFor, temporaryFolder } from './lib/daemon.js';
import { fill, restart } from './lib/editing.js';
import { isLong } from './lib/fixtures.js';
import { HANDSHAKE, RawConnection, connectRaw, head, headerLines } from './lib/raw-connection.js';
import { descriptorsOf, loopSecondsUsed, peakMegabytes } from './lib/process.js';
import { bareScene } from './lib/scenes.js';
import { eventually } from './lib/waiting.js';

const health = head('GET', '/v1/health');

/** Node has raised it as far as it goes. */
const fileLimit = Number(/open files +(\d+)/.exec(readFileSync('/proc/self/limits', 'utf8'))[1]);

/** A hundred at a time, so that the system's queue of new connections never overflows. */
async function openMany(test, daemon, count, requestOf) {
  const lines = [];
  test.after(() => lines.forEach((line) => line.close()));
  while (lines.length < count) {
    const batch = Array.from({ length: Math.min(100, count - lines.length) }, (_, i) =>
      new RawConnection(daemon).write(requestOf(lines.length + i)),
    );
    lines.push(...batch);
    for (const line of batch) assert.ok((await line.reply()).status <= 200);
  }
  return lines;
}

async function isLetIn(test, daemon) {
  return (await connectRaw(test, daemon).write(health).reply()).status === 200;
}

const isWhole = isLong || fileLimit >= 16384;
const served = (count) => `${count} connections are served, and one more is told to come back`;
if (!isWhole) test(served('10,000'), { skip: `Only ${fileLimit} files may be open.` });

test(served(isWhole ? '10,000' : '500'), async (t) => {
  const args = isWhole ? [] : ['--limit', 'connections=500'];
  const daemon = await daemonFor(t, { fast: true, args: ['--heartbeat', '3600', ...args] });
  const good = await bystander(t, daemon);
  const most = (await good.client.get('/v1/health')).limits.connections;
  assert.equal(most, isWhole ? 10000 : 500);

  // The poll follows a request that shows the connection to be in.
  const scene = await bareScene(good.client);
  const requests = [
    head('GET', scene.path('stream?topics=wind')),
    head('GET', scene.path('stream?topics=wind'), ...headerLines(HANDSHAKE)),
    head('GET', scene.path('time')) + head('GET', scene.path('wind?after=1&timeout=300')),
  ];
  const lines = await good.workDuring(openMany(t, daemon, most - 2, (i) => requests[i % 3]));
  for (let n = 0; n < 3; n++) {
    const { detail } = await connectRaw(t, daemon).write(health).refusal('overloaded');
    assert.match(detail, new RegExp(`${most} connections.*limit`));
  }
  await good.work();
  await scene.put('wind', { speed: 9 });
  for (const line of lines) assert.ok(await line.takeThrough('"revision":2'));
  t.diagnostic(`${most} connections in ${peakMegabytes(daemon)} MB`);
  assert.ok(peakMegabytes(daemon) < 256);

  lines[0].close();
  await eventually('the place was free', () => isLetIn(t, daemon));
  lines.forEach((line) => line.socket.resetAndDestroy());
  await eventually('all sockets closed', () => descriptorsOf(daemon).length < 100);
  await good.work();
});

test('under a low limit on files, connections leave enough of them for scenes', async (t) => {
  const program = join(temporaryFolder(), 'confined');
  writeFileSync(program, '#!/bin/sh\nulimit -n 256 && exec "$PROGRAM" "$@"\n', { mode: 0o755 });
  const daemon = await daemonFor(t, { program, env: { PROGRAM: checkedProgram } });
  const good = await bystander(t, daemon);
  const most = (await good.client.get('/v1/health')).limits.connections;
  await eventually('it warned', () => daemon.log.includes(`${most} connections`));

  await openMany(t, daemon, most - 2, () => health);
  const surplus = Array.from({ length: 300 }, () => connectRaw(t, daemon));
  for (const line of surplus) await line.refusal('overloaded');
  for (let n = 0; n < 20; n++) await bareScene(good.client, { rect: [0, 0, 8, 8] });
  await good.work();
});

function limitFiles(daemon, limit) {
  execFileSync('prlimit', [`--pid=${daemon.child.pid}`, `--nofile=${limit}:`]);
}

/** Lowers the running daemon's limit, so that it can open only so many more files. */
function leaveDescriptors(daemon, count) {
  const used = new Set(descriptorsOf(daemon));
  let limit = 0;
  while (used.has(limit) || count-- > 0) limit++;
  limitFiles(daemon, limit);
}

test('with no file descriptors left it says so, rests, loses nothing and recovers', async (t) => {
  const daemon = await daemonFor(t, { fast: true });
  const good = await bystander(t, daemon);
  await good.work();
  leaveDescriptors(daemon, 0);

  // The first is refused on a descriptor kept for that, and the rest wait until it has left.
  const lines = Array.from({ length: 20 }, () => connectRaw(t, daemon).write(health));
  const before = loopSecondsUsed(daemon);
  await sleep(1000);
  assert.ok(loopSecondsUsed(daemon) - before < 0.1, 'The loop spins.');
  await good.work();
  await Promise.all(
    lines.map(async (line) => {
      assert.match((await line.refusal('overloaded')).detail, /file descriptors/);
      line.close();
    }),
  );
  await good.work();
  limitFiles(daemon, 3); // for the descriptor that was kept is free until it is next looked for
  const upload = await good.scene.send('PUT', 'terrain', Buffer.alloc(17 << 20));
  assert.match(`${upload.status} ${upload.json.detail}`, /^503 .*file descriptors/);

  leaveDescriptors(daemon, 100);
  await eventually('a client was let in', () => isLetIn(t, daemon));
  await good.work();
  good.leave();
  await restart(daemon);
  assert.equal((await daemon.scene('bystander').get('')).revision, good.revision);
});

test('whichever file cannot be opened, the answer is 503 and a retry succeeds', async (t) => {
  const daemon = await daemonFor(t);
  const settings = { biome: 'bare', rect: [0, 0, 256, 256] };
  const scene = await bareScene(daemon, settings);
  await scene.post('paint', fill({}));
  await scene.put('rooms/a', {});
  const source = await scene.get('source');
  await restart(daemon);
  await daemon.get('/v1/health');

  const noise = fill({}, { pattern: { noise: { size: 9 } } });
  for (const [leastRefusals, method, path, body] of [
    [1, 'GET', '/v1/scenes'],
    [5, 'GET', scene.path('wind?room=a')],
    [0, 'POST', scene.path('paint'), noise],
    [0, 'POST', scene.path('undo'), { revision: 3 }],
    [5, 'PUT', '/v1/scenes/made', settings],
    [5, 'PUT', '/v1/scenes/copied/source', source],
    [0, 'DELETE', '/v1/scenes/made'],
  ]) {
    const key = { 'idempotency-key': `${method} ${path}` };
    for (let free = 0; ; free++) {
      leaveDescriptors(daemon, free);
      const { status, json } = await daemon.send(method, path, body, key);
      if (status < 300) {
        assert.ok(free >= leastRefusals, `${method} ${path} took ${free}`);
        break;
      }
      assert.match(`${status} ${json.detail}`, /^503 .*file descriptors/, `${method} ${path}`);
      assert.ok(free < 30);
    }
  }
  leaveDescriptors(daemon, 100);
  await restart(daemon);
  const { scenes } = await daemon.get('/v1/scenes');
  assert.deepEqual(
    scenes.map(({ name }) => name),
    ['copied', scene.name],
  );
  assert.equal((await scene.get('')).revision, 4);
  assert.deepEqual(await scene.get('source'), source);
  assert.deepEqual(await daemon.scene('copied').get('source'), source);
});
