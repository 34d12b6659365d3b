// Clients that read slowly or never, while a good one goes on working.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { bystander } from './lib/bystander.js';
import { daemonFor } from './lib/daemon.js';
import { subscribe } from './lib/events.js';
import { isLong } from './lib/fixtures.js';
import { HANDSHAKE, connectRaw, frame, head, headerLines, post } from './lib/raw-connection.js';
import { peakMegabytes } from './lib/process.js';
import { bareScene, lawn, paintedScene } from './lib/scenes.js';
import { subscribeBySocket } from './lib/socket.js';
import { eventually } from './lib/waiting.js';

const MEGABYTE = 1 << 20;

/** About what the system holds for a client that has read nothing: its buffer, and the server's. */
const systemBytes =
  2 * readFileSync('/proc/sys/net/ipv4/tcp_rmem', 'utf8').split(/\s/)[1] + MEGABYTE / 2;

/** A scene whose every wind message is long. `blow(bytes)` sends so many, or just more. */
async function stormyScene(daemon) {
  const scene = await bareScene(daemon, { rect: [0, 0, 8, 8] });
  const storm = { type: 'dust_storm', duration: 86400 };
  for (let n = 0; n < 64; n++) await scene.post('wind/events', storm);
  let turn = 0;
  scene.blow = async (bytes) => {
    for (let sent = 0; sent < bytes;) {
      scene.wind = await scene.put('wind', { speed: 1 + (++turn % 2) });
      await scene.get('time'); // a turn of the loop, so that two changes are never told as one
      sent += JSON.stringify(scene.wind).length;
    }
  };
  return scene;
}

/** Gives a request for about so many megabytes of buffers. */
async function lawnScene(daemon) {
  await daemon.put('/v1/biomes/lawn', lawn);
  const scene = await paintedScene(daemon, { biome: 'lawn', rect: [0, 0, 32, 32], bin_size: 16 });
  const [{ x, z, set, bytes }] = (await scene.get('bins')).bins;
  scene.bundle = (megabytes) =>
    JSON.stringify({ bins: Array(Math.floor((megabytes * MEGABYTE) / bytes)).fill({ x, z, set }) });
  return scene;
}

test('a subscriber misses nothing within its backlog, and past it gets the newest', async (t) => {
  const daemon = await daemonFor(t, { fast: true, args: ['--timeout', '3600'] });
  const most = (await daemon.get('/v1/health')).limits.reader_backlog_bytes;
  const scene = await stormyScene(daemon);
  for (const [bytes, isInside] of [
    [0.95 * most, true],
    [1.2 * (most + systemBytes), false],
  ]) {
    const [events, socket] = await Promise.all(
      [subscribe, subscribeBySocket].map((open) => open(scene, '?topics=wind')),
    );
    const first = (await events.next('wind')).revision;
    await socket.next('wind');
    socket.socket.pause();
    await scene.blow(bytes);
    socket.socket.resume();
    for (const stream of [events, socket]) {
      let [revision, unbrokenBytes, skips] = [first, 0, 0];
      while (revision < scene.wind.revision) {
        const wind = await stream.next('wind');
        skips += wind.revision !== revision + 1;
        unbrokenBytes += skips ? 0 : JSON.stringify(wind).length;
        revision = wind.revision;
      }
      assert.equal(skips === 0, isInside);
      assert.ok(isInside || (unbrokenBytes > most && unbrokenBytes < most + systemBytes));
      stream.close();
    }
  }
});

test('a reader that stalls is dropped after its time, and a slow, steady one is not', async (t) => {
  const args = isLong ? [] : ['--limit', 'reader_stall_seconds=2'];
  const daemon = await daemonFor(t, { fast: true, args });
  const stallMs = 1000 * (await daemon.get('/v1/health')).limits.reader_stall_seconds;
  const good = await bystander(t, daemon);
  const [stormy, grassy] = [await stormyScene(daemon), await lawnScene(daemon)];
  const bundle = post(grassy.path('buffers'), grassy.bundle(8));
  const upgrade = head('GET', stormy.path('stream?topics=wind'), ...headerLines(HANDSHAKE));
  const flood = (bytes) => bytes.toString('latin1').repeat((2 * systemBytes) / bytes.length);

  async function stall(request) {
    const [line, began] = [connectRaw(t, daemon).write(request), performance.now()];
    await eventually(`${request.slice(0, 60)} was dropped`, () => line.isReset);
    assert.ok(performance.now() - began > 0.9 * stallMs);
  }

  // A megabyte in each timeout, for two of them. A machine that stands still may spoil a try.
  async function plod(tries) {
    const line = connectRaw(t, daemon).write(bundle);
    const { length } = await line.reply({ hasBody: false });
    try {
      for (let step = 0; step < 32; step++) await sleep(stallMs / 16, await line.take(65536));
      await line.take(length - 2 * MEGABYTE);
    } catch (error) {
      if (tries === 1) throw error;
      await plod(tries - 1);
    }
  }

  const stalls = [
    head('GET', stormy.path('stream?topics=wind')),
    `GET ${stormy.path('stream?topics=wind')} HTTP/1.0\r\n\r\n`,
    upgrade,
    upgrade + flood(frame(0x89, 'x'.repeat(125))),
    upgrade + flood(frame(0x81, JSON.stringify({ type: 'ping', id: 'x'.repeat(4000) }))),
    bundle,
    head('GET', grassy.path('export.csv?set=grass')),
    head('GET', '/v1/openapi.json').repeat(1000),
  ].map(stall);
  let isOver = false;
  const all = Promise.all([plod(3), ...stalls]).finally(() => (isOver = true));
  const storm = async () => {
    while (!isOver) await sleep(stallMs / 4, await stormy.blow(systemBytes / 2));
  };
  await good.workDuring(Promise.all([all, storm()]));
  await good.work();
});

test('replies that wait share one budget, and the stalled give way to the rest', async (t) => {
  const lowered = isLong ? [] : ['--limit', `reply_budget_bytes=${32 * MEGABYTE}`];
  const daemon = await daemonFor(t, { fast: true, args: ['--timeout', '3600', ...lowered] });
  const budget = (await daemon.get('/v1/health')).limits.reply_budget_bytes;
  const good = await bystander(t, daemon);
  const scene = await lawnScene(daemon);
  const body = scene.bundle(budget / MEGABYTE / 4);
  const ask = async () => {
    const line = connectRaw(t, daemon).write(post(scene.path('buffers'), body));
    return { line, ...(await line.reply({ hasBody: false })) };
  };
  const peak = peakMegabytes(daemon);

  // Four fit, and are all kept. Each further one is refused, or has another dropped.
  const readers = [await ask(), await ask(), await ask(), await ask()];
  await good.work();
  assert.ok(readers.every(({ status, line }) => status === 200 && !line.isReset));
  while (readers.length < 24) readers.push(await ask());
  for (const { line, head, length } of readers.filter(({ status }) => status !== 200)) {
    assert.match(head, /^HTTP\S+ 503[^]*Retry-After: 1/);
    assert.match(await line.take(length), /reply_budget_bytes/);
  }
  await good.work();
  await eventually('a good reader was served', async () => {
    const { status } = await scene.send('POST', 'buffers', body);
    return status === 200 || sleep(500, false);
  });
  const waiting = () => readers.filter(({ status, line }) => status === 200 && !line.isReset);
  await eventually('a stalled one was dropped', () => waiting().length <= 3);
  const grown = peakMegabytes(daemon) - peak;
  t.diagnostic(`${grown} MB more at most, for ${(6 * budget) / MEGABYTE} asked`);
  assert.ok(grown < (1.5 * budget) / MEGABYTE + 64);
});

test('requests that pile up behind an unread reply are neither read nor done', async (t) => {
  const daemon = await daemonFor(t, { fast: true, args: ['--timeout', '3600'] });
  const good = await bystander(t, daemon);
  const scene = await lawnScene(daemon);
  const line = connectRaw(t, daemon).write(post(scene.path('buffers'), scene.bundle(8)));
  const { length } = await line.reply({ hasBody: false });
  const peak = peakMegabytes(daemon);
  const change = post(scene.path('paint'), '{"layer": "grass", "fill": {}}'.padEnd(4 * MEGABYTE));
  for (let n = 0; n < 8; n++) line.write(change);
  for (let n = 0; n < 5; n++) await good.work();
  assert.equal((await scene.get('')).revision, 2);
  assert.ok(line.socket.writableLength > 0 && peakMegabytes(daemon) < peak + 16);

  await line.take(length);
  for (let n = 0; n < 8; n++) assert.equal(JSON.parse((await line.reply()).body).revision, 3 + n);
});
