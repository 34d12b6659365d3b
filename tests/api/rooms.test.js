// Rooms, and long polls.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';

import { daemonFor } from './lib/daemon.js';
import { subscribe } from './lib/events.js';
import { bareScene, sharedServer } from './lib/scenes.js';
import { subscribeBySocket } from './lib/socket.js';

const server = sharedServer({ biomes: {} });
const newScene = () => bareScene(server.daemon);
const namesIn = async (scene) => (await scene.all('rooms', 'rooms')).map(({ name }) => name);

test("a room starts as a copy of the scene's wind, and then goes its own way", async () => {
  const scene = await newScene();
  await scene.post('wind/events', { type: 'dust_storm', duration: 3600 });
  const wind = await scene.get('wind');
  const made = await scene.send('PUT', 'rooms/match-17');
  assert.deepEqual(
    [made.status, made.json],
    [201, { name: 'match-17', ttl: 3600, revision: 2, created: true }],
  );
  assert.deepEqual(await scene.get('wind?room=match-17'), wind);

  const [outside, inside] = [await subscribe(scene), await subscribe(scene, '?room=match-17')];
  const gale = await scene.put('wind?room=match-17', { speed: 30 });
  assert.deepEqual(await scene.get('wind'), wind);
  await scene.put('wind', { speed: 1 });
  await scene.post('paint', { layer: 'vegetation', fill: {} });
  for (const [stream, speed] of [
    [outside, 1],
    [inside, 30],
  ]) {
    assert.equal((await stream.next('wind')).speed, 5);
    assert.equal((await stream.next('wind')).speed, speed);
    assert.equal((await stream.next('change')).revision, 2);
    stream.close();
  }

  const again = await scene.send('PUT', 'rooms/match-17', { ttl: 600 });
  assert.deepEqual([again.status, again.json.ttl, again.json.created], [200, 600, false]);
  assert.equal((await scene.put('rooms/match-17')).ttl, 600);
  assert.deepEqual(await scene.get('wind?room=match-17'), gale);
});

test('a long poll waits for another revision of its own wind, or for its timeout', async () => {
  const scene = await newScene();
  await scene.put('rooms/a');
  const calm = await scene.get('wind');
  for (const query of ['after=0', 'after=9', 'after=1&timeout=0', 'after=1&timeout=0.05']) {
    assert.deepEqual(await scene.get(`wind?${query}`), calm);
  }
  // More than all pools have threads, and yet the changes below get through.
  const polls = Array.from({ length: 100 }, () => scene.get('wind?after=1&timeout=300'));
  const inRoom = scene.get('wind?room=a&after=1&timeout=300');
  const impatient = get(server.daemon.url + scene.path('wind?after=1&timeout=300'));
  await scene.get('wind?after=1&timeout=0.05');
  await assert.rejects(once(impatient.destroy(), 'response'), /hang up/);
  await scene.get('wind?after=1&timeout=0.2'); // by when the server has seen it go
  await scene.patch('', { bin_size: 8 });
  const gale = await scene.put('wind?room=a', { speed: 30 });
  assert.deepEqual(await inRoom, gale);
  const breeze = await scene.put('wind', { speed: 2 });
  for (const poll of polls) assert.deepEqual(await poll, breeze);
});

test('deleting a room ends its streams and polls, and no others', async () => {
  const scene = await newScene();
  await scene.put('rooms/a');
  const poll = scene.refuse('unknown_room', 'GET', 'wind?room=a&after=1&timeout=300');
  const outerPoll = scene.refuse('not_found', 'GET', 'wind?after=1&timeout=300');
  const [events, other] = [await subscribe(scene, '?room=a'), await subscribe(scene)];
  const socket = await subscribeBySocket(scene, '?room=a');
  await scene.delete('rooms/a');
  assert.equal((await events.next('end')).reason, 'room_deleted');
  assert.equal(await events.next(), undefined);
  assert.deepEqual(await socket.closed, [4404, 'room_deleted']);
  await poll;

  await scene.put('rooms/b');
  await scene.delete('');
  assert.equal((await other.next('end')).reason, 'scene_deleted');
  await outerPoll;
  assert.ok(!readdirSync(join(server.daemon.data, 'scenes')).join().includes(`${scene.name}.`));
  await scene.put('', { biome: 'bare' });
  assert.deepEqual(await namesIn(scene), []);
});

test('every change takes a dry run, a revision and a key, which outlives a crash', async (t) => {
  const daemon = await daemonFor(t);
  const scene = await bareScene(daemon);
  await scene.put('rooms/old');
  const { id } = await scene.post('wind/events?room=old', { type: 'gust', starts_in: 3600 });
  const state = () => Promise.all(['wind', 'wind?room=old', 'rooms'].map((p) => scene.get(p)));
  const retries = [];
  for (const [method, path, body, revision] of [
    ['PUT', 'rooms/new?', { ttl: 9999 }, 0],
    ['DELETE', 'rooms/new?', undefined, 1],
    ['PUT', 'wind?', { speed: 9 }, 1],
    ['POST', 'wind/events?', { type: 'dust_devil', duration: 3600 }, 2],
    ['DELETE', `wind/events/${id}?room=old&`, undefined, 2],
  ]) {
    const [before, key] = [await state(), { 'idempotency-key': `${retries.length}` }];
    assert.ok((await scene.send(method, `${path}dry_run=true`, body, key)).status < 300);
    await scene.refuse('revision_mismatch', method, `${path}if_revision=7`, body, key);
    assert.deepEqual(await state(), before);
    const request = [method, `${path}author=ana&group=g&if_revision=${revision}`, body, key];
    retries.push([request, await scene.send(...request)]);
    assert.notDeepEqual(await state(), before);
    await scene.refuse('idempotency_key_reused', method, `${path}author=bo`, body, key);
  }
  const before = await state();
  await daemon.kill();
  await daemon.launch();
  const gist = ({ status, json, headers }) => [status, json, headers['spinifex-wind-revision']];
  for (const [request, first] of retries) {
    const retry = await scene.send(...request);
    assert.deepEqual([gist(retry), retry.headers['idempotent-replayed']], [gist(first), 'true']);
  }
  assert.deepEqual(await state(), before);
});

test('a room expires unused, but not under a subscriber or a poll, nor by a restart', async (t) => {
  const daemon = await daemonFor(t);
  const scene = await bareScene(daemon);
  for (const name of ['heard', 'idle', 'kept', 'polled']) await scene.put(`rooms/${name}`);
  const poll = scene.send('GET', 'wind?room=polled&after=1&timeout=300');
  const stream = await subscribeBySocket(scene, '?room=heard');
  for (const name of ['heard', 'polled', 'idle']) await scene.put(`rooms/${name}`, { ttl: 1 });
  const untilGone = async (name) => {
    while ((await namesIn(scene)).includes(name)) await pause(50);
  };
  await untilGone('idle');
  assert.deepEqual(await namesIn(scene), ['heard', 'kept', 'polled']);
  await scene.delete('rooms/polled');
  await poll;
  stream.close();
  await daemon.stop();
  await daemon.launch();
  await untilGone('heard');
  assert.deepEqual(await namesIn(scene), ['kept']);
});

test('rooms are listed in pages, by name', async () => {
  const scene = await newScene();
  for (const name of ['m-2', 'Z', 'm-10', 'a', 'm-1', 'z']) await scene.put(`rooms/${name}`);
  const first = await scene.get('rooms?limit=2');
  assert.deepEqual(
    first.rooms,
    ['Z', 'a'].map((name) => ({ name, ttl: 3600, revision: 1 })),
  );
  await scene.delete('rooms/a');
  const rest = (await scene.all(first.next, 'rooms')).map(({ name }) => name);
  assert.deepEqual(rest, ['m-1', 'm-10', 'm-2', 'z']);
});

test('a damaged wind file is left alone, and without one a scene has a breeze', async (t) => {
  const daemon = await daemonFor(t);
  const scene = await bareScene(daemon, {}, 'Level');
  await scene.put('wind', { speed: 30 });
  await daemon.stop();
  const [file, rubbish] = [join(daemon.data, 'scenes/wind-+level.db'), 'rubbish'.repeat(1000)];
  writeFileSync(file, rubbish);
  await daemon.launch();
  assert.match((await scene.refuse('damaged', 'GET', 'wind')).detail, /wind of the scene 'Level'/);
  assert.equal(readFileSync(file, 'utf8'), rubbish);
  rmSync(file);
  assert.equal((await scene.get('wind')).speed, 5);
});

test('a room that is given no ttl keeps to a lowered room_ttl_seconds', async (t) => {
  const scene = await bareScene(await daemonFor(t, { args: ['--limit', 'room_ttl_seconds=600'] }));
  assert.equal((await scene.put('rooms/match', {})).ttl, 600);
});
