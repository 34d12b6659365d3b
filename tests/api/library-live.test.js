// libspinifex's transport, against the daemon and against servers that misbehave.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';

import { assertClose } from './lib/checks.js';
import { proxyFor } from './lib/cli.js';
import { daemonFor, temporaryFolder } from './lib/daemon.js';
import { scrub } from './lib/fixtures.js';
import { Probe, localeWith, seenBy } from './lib/probe.js';
import { paintedScene, sharedServer } from './lib/scenes.js';
import { until } from './lib/waiting.js';

const server = sharedServer({ fast: true });

const WIDE = { rect: [-48, -48, 48, 48], bin_size: 8 };
const lookingAt = (x) => ({
  camera: { position: [x, 20.5, 40], target: [x, 0, 0], fov_y: 50.5, near: 0.25 },
});
const erasing = (x) => ({
  layer: 'vegetation',
  mode: 'erase',
  fill: { circle: { center: [x, 0], radius: 5 } },
});
const settled = async (probe, scene, request) => probe.settle((await seenBy(scene, request)).bins);

/** Starts a server of the test's own, and gives its URL. */
async function listen(t, mock) {
  const sockets = [];
  mock.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(mock.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    sockets.forEach((socket) => socket.destroy());
    mock.close();
  });
  return `http://127.0.0.1:${mock.address().port}`;
}

test('a client holds what the camera sees, and fetches only what paint changes', async (t) => {
  const scene = await paintedScene(server.daemon, WIDE);
  const probe = Probe.live(t, `${server.daemon.url}/`, scene.name);
  for (const x of [-30, 30, 0]) {
    const ready = await probe.look(lookingAt(x));
    assert.equal(ready.count, (await scene.post('visible', lookingAt(x))).instances);
    await settled(probe, scene, lookingAt(x));
  }
  const order = [...new Set(probe.history.map((event) => event.type))];
  assert.ok(order.indexOf('scene') < order.indexOf('load') && order.includes('drop'));
  assert.deepEqual(JSON.parse((await probe.next('scene')).data), await scene.get(''));

  const [mark, before] = [probe.history.length, await scene.post('visible', lookingAt(0))];
  const { revision } = await scene.post('paint', erasing(0));
  assert.equal(JSON.parse((await probe.next('change')).data).revision, revision);
  await settled(probe, scene, lookingAt(0));
  const old = new Set(before.bins.map((bin) => bin.hash));
  const fresh = (await scene.post('visible', lookingAt(0))).bins.filter((b) => !old.has(b.hash));
  assert.ok(fresh.length > 0 && fresh.length < old.size / 2);
  assert.equal(probe.since(mark, 'load').length, fresh.length);

  await scene.patch('', { bin_size: 32 });
  await probe.next('scene', (event) => JSON.parse(event.data).bin_size === 32);
  await settled(probe, scene, lookingAt(0));
});

test('a new model brings the scene again', async (t) => {
  const species = [{ ...scrub.species[1], models: ['late'] }];
  await server.daemon.put('/v1/biomes/modelled', { species });
  const scene = await paintedScene(server.daemon, { biome: 'modelled' });
  const probe = Probe.live(t, server.daemon.url, scene.name);
  const modelIn = ({ data }) => JSON.parse(data).species['vegetation/bush'].looks[0].model;
  assert.equal(modelIn(await probe.next('scene')), null);
  const { data } = await probe.request('GET', 'species/vegetation/bush/0.glb');
  await server.daemon.put('/v1/models/late', data);
  await probe.next('scene', (event) => modelIn(event) === 'late');
});

test('a client that is not polled keeps only the newest news, and then catches up', async (t) => {
  const scene = await paintedScene(server.daemon, WIDE);
  const [probe, witness] = [0, 1].map(() => Probe.live(t, server.daemon.url, scene.name));
  await probe.look(lookingAt(0));
  await probe.tell('pause');
  const mark = probe.history.length;
  for (let speed = 1; speed <= 10; speed++) {
    await scene.put('wind', { speed });
    await scene.post('regenerate', { seed: 100 + speed });
  }
  await witness.next('wind', (event) => JSON.parse(event.data).speed === 10);
  await probe.tell('resume');
  await probe.next('wind', (event) => JSON.parse(event.data).speed === 10);
  await settled(probe, scene, lookingAt(0));
  assert.ok(probe.since(mark, 'wind').length < 10);
});

test('1,024 changes wait for a client that is not polled, and bins stop being fetched', async (t) => {
  const scene = await paintedScene(server.daemon, WIDE);
  const proxy = await proxyFor(t, server.daemon);
  const count = (rest) => proxy.requests.filter(({ path }) => path === scene.path(rest)).length;
  const probe = Probe.live(t, `${proxy.url}/v1/`, scene.name);
  await probe.next('scene');
  await probe.tell('pause');
  const mark = probe.history.length;
  const above = { camera: { position: [0, 60, 1], target: [0, 0, 0], ortho_height: 200 } };
  await probe.aim(above);
  await until(() => count('buffers') > 0);
  assert.ok((await scene.post('visible', above)).bins.length > 256 + 16); // over one bundle

  // The change that finds no room has the scene fetched, to stand for it.
  const manifests = count('visible');
  for (let round = 0; round < 32; round++) {
    await Promise.all(Array.from({ length: 32 }, () => scene.post('paint', erasing(0))));
  }
  const scenes = count('');
  await scene.post('paint', erasing(0));
  await until(() => count('') > scenes);
  assert.deepEqual([count('visible'), count('buffers')], [manifests, 1]);
  await probe.tell('resume');
  await probe.next('scene', (event) => JSON.parse(event.data).revision === 2 + 1025);
  await settled(probe, scene, above);
  assert.deepEqual(
    probe.since(mark, 'change').map((event) => JSON.parse(event.data).revision),
    Array.from({ length: 1024 }, (_, i) => 3 + i),
  );
});

for (const point of [',', '\u066b']) {
  test(`the wind, time and view are the server's where 0.5 is 0${point}5`, async (t) => {
    const scene = await paintedScene(server.daemon);
    await scene.put('wind', { direction: [0.3, 0.7], speed: 12.5, transition: 0.1 });
    const probe = Probe.live(t, server.daemon.url, scene.name, { env: localeWith(point) });
    assert.equal((await probe.next('locale')).half, `0${point}5`);
    await probe.next('wind');
    await probe.look(lookingAt(0.5));
    await settled(probe, scene, lookingAt(0.5));

    const before = (await scene.get('time')).time;
    await probe.tell('air');
    const { data } = await probe.next('air');
    const [time, after] = [data.readDoubleLE(0), (await scene.get('time')).time];
    assert.ok(time > before - 0.5 && time < after + 0.5, `${before} ${time} ${after}`);
    const { samples } = await scene.post('wind/sample', { time, points: [[3, 2, 1]] });
    const air = [8, 12, 16, 20].map((at) => data.readFloatLE(at));
    assertClose(air, [...samples[0].velocity, samples[0].dust], 1e-4);
  });
}

test('a client outlasts a restart, and fetches only what changed meanwhile', async (t) => {
  const daemon = await daemonFor(t, { fast: true });
  await daemon.put('/v1/biomes/scrub', scrub);
  const scene = await paintedScene(daemon, WIDE);

  // The daemon's port changes, so the client is given one that stays.
  let target = daemon.url;
  const relay = createServer((socket) => {
    if (!target) return socket.destroy();
    const onward = connect(new URL(target).port, '127.0.0.1');
    socket.pipe(onward.on('error', () => socket.destroy())).pipe(socket);
    socket.on('close', () => onward.destroy());
  });
  const probe = Probe.live(t, await listen(t, relay), scene.name);
  await probe.look(lookingAt(0));
  await probe.next('connected');
  const [mark, held] = [probe.history.length, probe.bins.size];

  target = undefined;
  await daemon.kill();
  assert.match(String((await probe.next('disconnected')).data), /spinifexd is running/);
  assert.equal((await probe.request('GET', 'wind')).status, 0);
  assert.equal(probe.bins.size, held);
  await daemon.launch();
  await scene.post('paint', erasing(0));
  await scene.put('wind', { speed: 21 });
  target = daemon.url;

  await probe.next('connected');
  await probe.next('wind', (event) => JSON.parse(event.data).speed === 21);
  await settled(probe, scene, lookingAt(0));
  assert.equal(probe.since(mark, 'disconnected').length, 1);
  assert.ok(probe.since(mark, 'load').length < held / 2);
});

test("a room is waited for, and its wind is not the scene's", async (t) => {
  const scene = await paintedScene(server.daemon);
  const probe = Probe.live(t, server.daemon.url, scene.name, { room: 'match' });
  const missing = await probe.next('disconnected');
  assert.equal(missing.status, 404);
  assert.match(String(missing.data), /room 'match'/);
  const made = await probe.request('PUT', 'rooms/match', {});
  assert.deepEqual([made.status, made.request], [201, 1]);
  await probe.request('POST', 'wind/events?room=match', { type: 'dust_devil' });
  await probe.next('wind', (event) => JSON.parse(event.data).events.length === 1);
  assert.deepEqual(JSON.parse((await probe.request('GET', 'wind')).data).events, []);
  assert.equal((await probe.request('GET', '/v1/health')).status, 200);
  assert.equal(JSON.parse((await probe.request('PUT', 'wind', { sped: 1 })).data).status, 422);
});

test('a refused camera keeps the connection, and a scene made again is loaded', async (t) => {
  const rect = [-2048, -2048, 2048, 2048];
  const scene = await paintedScene(server.daemon, { rect, bin_size: 8, cell: 4 });
  const probe = Probe.live(t, server.daemon.url, scene.name);
  const whole = { camera: { position: [0, 99, 0], target: [0, 0, 0], ortho_height: 9000 } };
  assert.match(String((await probe.look(whole, 'refused')).data), /manifest_bins.*Lower 'far'/);
  const near = { camera: { ...whole.camera, ortho_height: 10, near: 0 } };
  await probe.look(near);
  assert.deepEqual(probe.since(0, 'disconnected'), []);

  await scene.delete('');
  await probe.next('disconnected');
  await paintedScene(server.daemon, { seed: 9 }, scene.name);
  await settled(probe, scene, near);
});

test('the token is sent, and a wrong one is named', async (t) => {
  const file = join(temporaryFolder(), 'tokens');
  writeFileSync(file, 'read hush-read\nedit hush-edit\n');
  const daemon = await daemonFor(t, { fast: true, args: ['--token-file', file] });
  daemon.headers = { authorization: 'Bearer hush-edit' };
  await daemon.put('/v1/biomes/scrub', scrub);
  const scene = await paintedScene(daemon);
  const stranger = Probe.live(t, daemon.url, scene.name, { token: 'hush-wrong' });
  const refusal = await stranger.next('disconnected');
  assert.equal(refusal.status, 401);
  assert.match(String(refusal.data), /token/);
  const reader = Probe.live(t, daemon.url, scene.name, { token: 'hush-read' });
  assert.ok((await reader.look(lookingAt(0))).count > 0);
  assert.equal((await reader.request('PUT', 'wind', { speed: 1 })).status, 403);
});

test("a server on this machine is reached without the environment's proxy", async (t) => {
  const scene = await paintedScene(server.daemon);
  const proxy = createHttpServer((request, response) => response.writeHead(502).end());
  const env = { http_proxy: await listen(t, proxy), no_proxy: '', NO_PROXY: '' };
  const probe = Probe.live(t, server.daemon.url, scene.name, { env });
  assert.equal((await probe.request('GET', 'wind')).status, 200);
});

test('a server that accepts and never answers holds up no call', async (t) => {
  const silent = createServer();
  const url = await listen(t, silent);
  const patient = Probe.live(t, url, 'a', { timeoutMs: 2 ** 31 });
  await once(silent, 'connection');
  for (const command of ['request GET wind', 'air']) await patient.tell(command);
  await patient.stop();

  const hasty = Probe.live(t, url, 'a', { timeoutMs: 100 });
  assert.match(String((await hasty.next('disconnected')).data), /silent for 100 ms/);
  await once(silent, 'connection');
  const reply = await hasty.request('PUT', 'wind', {});
  assert.deepEqual([reply.status, /No answer/.test(reply.data)], [0, true]);
});

test('what a wrong server sends is refused in words', async (t) => {
  const scene = await paintedScene(server.daemon);
  const manifest = await scene.post('visible', lookingAt(0));
  const bundleOf = (bins) => scene.post('buffers', { bins });
  const bundle = await bundleOf(manifest.bins);
  const sound = {
    time: '{"time": 5}',
    stream: ': hello\r\ndata: {"type": "new"}\r\n\r\ndata: {"type":\ndata: "resync"}\n\n',
    visible: JSON.stringify(manifest),
    buffers: bundle,
  };
  const cases = [
    [{ time: '<html>' }, /Invalid JSON/],
    [{ stream: 'data: [1]\n\n' }, /must be an object/],
    [{ stream: 'x'.repeat(2 ** 20 + 1) }, /has no end/],
    [{ visible: '{"bins": [{}]}' }, /'x' is required/],
    [{ buffers: bundle.subarray(0, -1) }, /cut short/],
    [{ buffers: await bundleOf(manifest.bins.slice(1)) }, /buffers for/],
    [{ buffers: await bundleOf([...manifest.bins].reverse()) }, /another bin/],
  ];
  const mock = createHttpServer((request, response) => {
    const [, index, route] = /scenes\/(\d+)\/?(\w*)/.exec(request.url);
    const body = { ...sound, ...cases[index][0] }[route] ?? '{}';
    response[route === 'stream' ? 'write' : 'end'](body);
  });
  const url = await listen(t, mock);
  for (const [i, [, words]] of cases.entries()) {
    const probe = Probe.live(t, url, String(i));
    await probe.aim(lookingAt(0));
    assert.match(String((await probe.next('disconnected')).data), words);
    await probe.stop();
  }
});
