// GET /metrics: each figure moves by the amount that it should.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { daemonFor, root } from './lib/daemon.js';
import { subscribe } from './lib/events.js';
import { scrub } from './lib/fixtures.js';
import { movement, scrape, untilReading } from './lib/metrics.js';
import { descriptorsOf, residentMegabytes, secondsUsed } from './lib/process.js';
import { bareScene, lawn, paintedScene, sharedServer } from './lib/scenes.js';
import { subscribeBySocket } from './lib/socket.js';

const server = sharedServer({ args: ['--threads', '2'] });
const S = '/v1/scenes/{scene}';
const dab = { layer: 'vegetation', stroke: { points: [[0, 0]], radius: 4 }, value: 0.5 };

test('docs/monitoring.md lists each metric with its type and labels', async () => {
  await bareScene(server.daemon);
  const { text } = await scrape(server.daemon);
  const served = [...text.matchAll(/^# HELP (\w+) .+\n# TYPE \1 (\w+)\n\1\w*({.*})? /gm)].map(
    ([, name, type, labels = '']) => {
      const keys = [...labels.matchAll(/(\w+)="/g)].map(([, key]) => key);
      return [name, type, keys.filter((key) => key !== 'le').join(', ')];
    },
  );
  assert.equal(served.length, text.match(/^# TYPE/gm).length);
  const page = readFileSync(join(root, 'docs/monitoring.md'), 'utf8');
  const rows = [...page.matchAll(/^\| `(\w+_\w+)` \| (\w+) \|(.*?)\|/gm)];
  assert.deepEqual(
    rows.map(([, name, type, labels]) => [name, type, labels.replaceAll('`', '').trim()]),
    served,
  );
  for (const [name] of page.matchAll(/\b(spinifex|process)_\w+/g)) assert.ok(text.includes(name));
});

test('requests are counted by route and status, under no name of a user', async () => {
  const { daemon } = server;
  const scene = await bareScene(daemon, {}, 'secret');
  const moved = await movement(daemon, async () => {
    for (let i = 0; i < 3; i++) await scene.get('');
    await scene.send('HEAD', '');
    await daemon.refuse('not_found', 'GET', '/v1/scenes/secret-2');
    await daemon.refuse('not_found', 'GET', '/secret');
    await daemon.refuse('method_not_allowed', 'PURGE', scene.path());
  });
  assert.equal(moved('http_requests_total', { method: 'GET', route: S, code: 200 }), 4);
  assert.equal(moved('http_requests_total', { route: S, code: 404 }), 1);
  assert.equal(moved('http_requests_total', { method: 'other', route: 'other' }), 2);
  assert.equal(moved('http_requests_total'), 8); // with the first scrape
  assert.equal(moved('problems_total', { problem: 'not_found' }), 2);
  assert.equal(moved('problems_total'), 3);
  assert.doesNotMatch((await scrape(daemon)).text, /secret|PURGE/);
});

test('a request is timed from its arrival to its reply', async () => {
  const { daemon } = server;
  const scene = await bareScene(daemon);
  const { revision } = await scene.get('wind');
  const startedMs = performance.now();
  const moved = await movement(daemon, async () => {
    const poll = scene.get(`wind?after=${revision}&timeout=60`);
    await untilReading(daemon, 1, 'subscribers');
    await sleep(30);
    await Promise.all([poll, scene.put('wind', { speed: 2 })]);
  });
  const polls = (part, more) =>
    moved(`http_request_duration_seconds_${part}`, { method: 'GET', route: `${S}/wind`, ...more });
  const within = ['0.025', '60', '+Inf'].map((le) => polls('bucket', { le }));
  assert.deepEqual([polls('count'), within], [1, [0, 1, 1]]);
  assert.ok(polls('sum') > 0.025 && polls('sum') < (performance.now() - startedMs) / 1000);
});

test('bytes and connections are those that a client counts', async (t) => {
  const daemon = await daemonFor(t);
  const socket = connect(new URL(daemon.url).port, '127.0.0.1');
  socket.write('GET /v1/openapi.json HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n');
  await socket.toArray();
  const first = await scrape(daemon);
  assert.equal(first('http_sent_bytes_total'), socket.bytesRead);
  assert.equal(first('http_accepted_connections_total'), 2);

  await untilReading(daemon, 1, 'http_connections');
  const quiet = await movement(daemon, () => {});
  const idle = [1, 2, 3].map(() => connect(new URL(daemon.url).port, '127.0.0.1'));
  const held = await untilReading(daemon, 4, 'http_connections');
  assert.equal(held('http_accepted_connections_total'), 5);
  assert.equal(held('process_open_fds'), descriptorsOf(daemon).length);
  const moved = await movement(daemon, () =>
    idle[0].end(`GET /v1/health HTTP/1.0\r\n\r\n`).toArray(),
  );
  assert.equal(
    moved('http_received_bytes_total') - quiet('http_received_bytes_total'),
    idle[0].bytesWritten,
  );
  idle.forEach((one) => one.destroy());
  await untilReading(daemon, 1, 'http_connections');
});

test('subscribers are counted by transport while they stay', async () => {
  const { daemon } = server;
  const scene = await bareScene(daemon);
  const streams = [await subscribe(scene), await subscribe(scene), await subscribeBySocket(scene)];
  const poll = scene.get(`wind?after=${(await scene.get('wind')).revision}&timeout=60`);
  const read = await untilReading(daemon, 1, 'subscribers', { transport: 'poll' });
  assert.equal(read('subscribers', { transport: 'sse' }), 2);
  assert.equal(read('subscribers', { transport: 'websocket' }), 1);
  assert.equal(read('http_requests_total', { route: `${S}/stream`, code: 101 }), 1);
  await scene.put('wind', { speed: 2 });
  await poll;
  streams.forEach((stream) => stream.close());
  await untilReading(daemon, 0, 'subscribers');
});

test('a bin is grown and missed once, and is a hit from then on', async () => {
  const { daemon } = server;
  const scene = await paintedScene(daemon, { bin_size: 32 });
  let bins;
  const cold = await movement(daemon, async () => ({ bins } = await scene.get('bins?set=plants')));
  const total = (key) => bins.reduce((sum, bin) => sum + bin[key], 0);
  assert.equal(bins.length, 4);
  assert.equal(cold('grown_bins_total'), 4);
  assert.equal(cold('grown_instances_total'), total('count'));
  assert.equal(cold('cache_misses_total'), 4);
  assert.ok(cold('cache_bytes') > total('bytes') && cold('cache_bytes') < total('bytes') + 4096);
  assert.ok(cold('worker_busy_seconds_total') > 0);

  const warm = await movement(daemon, () => Promise.all(bins.map(({ url }) => scene.get(url))));
  assert.equal(warm('cache_hits_total'), 4);
  for (const still of ['cache_misses_total', 'grown_bins_total', 'worker_busy_seconds_total']) {
    assert.equal(warm(still), 0);
  }
});

test('a full cache evicts, waiting work shows, and a client that leaves is no failure', async (t) => {
  const daemon = await daemonFor(t, { fast: true, args: ['--threads', '1', '--cache-mb', '0'] });
  await daemon.put('/v1/biomes/lawn', lawn);
  const scene = await paintedScene(daemon, { biome: 'lawn', rect: [0, 0, 2048, 2048], cell: 4 });
  const builds = Array.from({ length: 6 }, () =>
    request(daemon.url + scene.path('regenerate'), { method: 'POST', agent: false })
      .on('error', () => {})
      .end('{"update_biomes": false}'),
  );
  await untilReading(daemon, 6 - 4, 'lane_waiting_requests', { lane: 'bulk_edits' });
  await untilReading(daemon, 4, 'lane_running_requests', { lane: 'bulk_edits' });
  let busy;
  do busy = await scrape(daemon);
  while (!busy('worker_busy_seconds_total'));
  assert.ok(busy('worker_waiting_jobs') > 200 && busy('worker_waiting_jobs') < 4 * 16 * 16);

  builds.forEach((build) => build.destroy());
  await untilReading(daemon, 6, 'http_requests_total', { code: 499 });
  const idle = await untilReading(daemon, 0, 'lane_running_requests');
  for (const name of ['lane_waiting_requests', 'worker_waiting_jobs', 'cache_bytes']) {
    assert.equal(idle(name), 0, name);
  }
  assert.ok(idle('cache_misses_total') > 0);
  assert.equal(idle('cache_evictions_total'), idle('cache_misses_total'));
});

test('commits, open scenes and failures of storage are counted', async (t) => {
  const launchedMs = performance.now();
  const daemon = await daemonFor(t);
  await daemon.put('/v1/biomes/scrub', scrub);
  const [scene, other] = [await paintedScene(daemon, {}, 'torn'), await paintedScene(daemon)];
  await scene.put('wind', { speed: 2 });
  const [commits, startedMs] = ['storage_commit_duration_seconds', performance.now()];
  const moved = await movement(daemon, async () => {
    await scene.post('paint', dab);
    await scene.post('paint', dab);
    await scene.put('wind', { speed: 3 });
    await scene.get('');
  });
  const clockMarks = Math.floor((performance.now() - launchedMs) / 30_000); // each is a commit
  assert.ok(moved(`${commits}_count`) >= 3 && moved(`${commits}_count`) <= 3 + clockMarks);
  assert.ok(moved(`${commits}_sum`) > 0);
  assert.ok(moved(`${commits}_sum`) < (performance.now() - startedMs) / 1000);
  assert.equal((await scrape(daemon))('open_scenes'), 2);
  await other.delete('');
  assert.equal((await untilReading(daemon, 1, 'open_scenes'))('storage_errors_total'), 0);

  await daemon.stop();
  writeFileSync(join(daemon.data, 'scenes/scene-torn.db'), 'not a database '.repeat(500));
  await daemon.launch();
  await scene.refuse('damaged', 'GET', '');
  const read = await untilReading(daemon, 0, 'open_scenes');
  assert.equal(read('storage_errors_total'), 1);
  assert.equal(read('problems_total', { problem: 'damaged' }), 1);
});

test('the figures of the build and the process are those that the system gives', async () => {
  const { daemon } = server;
  const limits = readFileSync(`/proc/${daemon.child.pid}/limits`, 'utf8');
  const { version, generator } = await daemon.get('/v1/health');
  const [least, read, most] = [
    secondsUsed(daemon),
    await scrape(daemon),
    secondsUsed(daemon) + 0.03,
  ];
  assert.equal(read('build_info', { version, generator }), 1);
  assert.deepEqual([read('workers'), read('cache_budget_bytes')], [2, 512 << 20]);
  assert.ok(read('process_cpu_seconds_total') > least - 0.001);
  assert.ok(read('process_cpu_seconds_total') <= most);
  const residentBytes = residentMegabytes(daemon) * 2 ** 20;
  assert.ok(Math.abs(read('process_resident_memory_bytes') / residentBytes - 1) < 0.5);
  assert.equal(read('process_max_fds'), Number(/open files\s*(\d+)/.exec(limits)[1]));
  const startedMs = read('process_start_time_seconds') * 1000;
  assert.ok(startedMs > performance.timeOrigin - 2000 && startedMs <= Date.now());
});
