// Changing the wind, the server's clock, and the wind on the stream.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertClose } from './lib/checks.js';
import { Daemon } from './lib/daemon.js';
import { subscribe } from './lib/events.js';
import { bareScene, sharedServer } from './lib/scenes.js';
import { subscribeBySocket } from './lib/socket.js';
import { baseAt } from './lib/wind.js';

const server = sharedServer({ biomes: {}, args: ['--heartbeat', '0.1'] });
const newScene = () => bareScene(server.daemon);

test("time is the machine's, in seconds since 1970", async () => {
  const scene = await newScene();
  const before = Date.now() / 1000;
  const { time } = await scene.get('time');
  assert.ok(time > before - 1 && time < Date.now() / 1000 + 1);
  assert.ok((await scene.get('time')).time > time);
});

test('a change eases from wherever the wind is, without a jump', async () => {
  const scene = await newScene();
  let wind = await scene.get('wind');
  assert.deepEqual([wind.revision, wind.direction, wind.speed], [1, [1, 0], 5]);
  for (const [change, velocity] of [
    [{ direction: [0, 2], speed: 12, transition: 600, starts_in: 0 }, [0, 12]],
    [{ direction: [-3, 4], transition: 5 }, [-7.2, 9.6]],
    [{ speed: 0, starts_in: 2 }, [0, 0]],
  ]) {
    const { time: asked } = await scene.get('time');
    const next = await scene.put('wind', change);
    const { start, duration } = next.flow.at(-1);
    assert.deepEqual([next.revision, duration], [wind.revision + 1, change.transition ?? 3]);
    assert.ok(start >= asked + (change.starts_in ?? 0.25));
    for (const time of [next.valid_from, start]) {
      assertClose(baseAt(next, time).mean, baseAt(wind, time).mean, 1e-6);
      assertClose(baseAt(next, time).offset, baseAt(wind, time).offset, 1e-6);
    }
    assertClose(baseAt(next, start + duration).mean, velocity, 1e-9);
    assert.deepEqual((wind = await scene.get('wind')), next);
  }
  assert.equal((await scene.get('')).revision, 1, 'the scene has its own revisions');
});

test('the same wind, a dry run and a wrong revision change nothing', async () => {
  const scene = await newScene();
  const wind = await scene.get('wind');
  assert.deepEqual(await scene.put('wind', { speed: 5, direction: [3, 0] }), wind);
  assert.equal((await scene.put('wind?dry_run=true', { speed: 9 })).speed, 9);
  await scene.refuse('revision_mismatch', 'PUT', 'wind?if_revision=2', { speed: 9 });
  assert.deepEqual(await scene.get('wind'), wind);
});

test('a stream gives the wind on connecting and on each change, and heartbeats', async () => {
  const [scene, other] = [await newScene(), await newScene()];
  const streams = [await subscribe(scene, '?topics=wind'), await subscribe(scene)];
  assert.equal(streams[0].headers['x-accel-buffering'], 'no');
  let wind = await scene.get('wind');
  for (const speed of [1, 2, 3]) {
    for (const stream of streams) {
      const message = await stream.next('wind');
      assert.deepEqual([message, message.eventId], [{ type: 'wind', ...wind }, undefined]);
    }
    await other.put('wind', { speed: 50 + speed });
    wind = await scene.put('wind', { speed });
  }
  await streams[0].next('wind');
  await scene.patch('', { bin_size: 8 });
  const { time } = await scene.get('time');
  for (let message; !(message?.time > time);) {
    message = await streams[0].next();
    assert.equal(message.type, 'heartbeat');
  }

  await scene.delete('');
  assert.equal(await streams[0].next('wind'), undefined, 'it ends with its scene');
  streams.forEach((stream) => stream.close());
});

test('an event that ends leaves the document, and subscribers hear only heartbeats', async () => {
  const scene = await newScene();
  await scene.put('rooms/a');
  const streams = [await subscribe(scene, '?topics=wind')];
  const made = await scene.send('POST', 'wind/events', { type: 'gust', duration: 0.2 });
  assert.deepEqual([made.status, made.headers['spinifex-wind-revision']], [201, '2']);
  while ((await streams[0].next('wind')).revision < 2);
  const { start, duration, id } = made.json;
  while ((await streams[0].next('heartbeat')).time < start + duration);

  const wind = await scene.get('wind');
  assert.deepEqual([wind.revision, wind.events], [2, []]);
  await scene.refuse('not_found', 'DELETE', `wind/events/${id}`);
  streams.push(await subscribeBySocket(scene, '?topics=wind'));
  assert.deepEqual(await streams[1].next(), { type: 'wind', ...wind });
  await scene.put('wind', { speed: wind.speed });
  await scene.put('wind?dry_run=true', { speed: 9 });
  await scene.put('wind?room=a', { speed: 9 });
  const { time } = await scene.get('time');
  for (const stream of streams) {
    for (let message; !(message?.time > time + 0.1);) {
      message = await stream.next();
      assert.equal(message.type, 'heartbeat');
    }
    stream.close();
  }
});

test('a saved game resumes at its own wind time, in another room', async () => {
  const scene = await newScene();
  await scene.put('rooms/loaded');
  const storm = await scene.post('wind/events', { type: 'dust_storm', duration: 600 });
  const [saved, time] = [await scene.get('wind'), storm.start + 300];
  const before = await scene.get('time');
  const loaded = await scene.put('wind?room=loaded', { ...saved, time });
  assert.deepEqual([loaded.revision, loaded.events], [2, [storm]]);
  const after = await scene.get('time?room=loaded');
  assertClose(after.wind_time, time, after.time - before.time);
  const sample = async (query) =>
    (await scene.post(`wind/sample${query}`, { time, points: [[0, 2, 0]] })).samples;
  assert.deepEqual(await sample('?room=loaded'), await sample(''));
  assert.ok((await sample(''))[0].dust > 0.5);
});

test('bad input is named, and leaves the wind as it was', async () => {
  const scene = await newScene();
  const gust = { type: 'gust', duration: 3600 };
  const wind = await scene.get('wind');
  const point = [0, 2, 0];
  for (const [request, body, code, pointer, words] of [
    ['PUT wind', { speed: 9, direction: [0, 0] }, 'invalid_value', '/direction', /Give/],
    ['PUT wind', { speed: 9, transition: -1 }, 'invalid_value', '/transition', /0 to/],
    ['PUT wind', { clock: { rate: -1 } }, 'invalid_value', '/clock/rate', /0 to 10/],
    ['PUT wind', wind, 'missing_field', '/time', /time/],
    ['PUT wind', { speed: 9, room: 'a' }, 'unknown_field', '/room', /\?room=/],
    ['POST wind/events', { ...gust, direction: [0, 0] }, 'invalid_value', '/direction', /Give/],
    ['POST wind/events', { ...gust, duration: -5 }, 'invalid_value', '/duration', /86400/],
    ['POST wind/events', { type: 'dust_strom' }, 'invalid_value', '/type', /'dust_storm'/],
    ['POST wind/events', {}, 'missing_field', '/type', /type/],
    ['DELETE wind/events/9', undefined, 'not_found', undefined, /'9'/],
    ['POST wind/sample', {}, 'missing_field', '/points', /points/],
    ['POST wind/sample', { points: [point, [1, 2]] }, 'invalid_value', '/points/1', /3 items/],
    ['POST wind/sample', { points: [], y_from: 'sea' }, 'invalid_value', '/y_from', /world/],
    [
      'POST wind/sample',
      { points: Array(10001).fill(point) },
      'limit_exceeded',
      '/points',
      /wind_s/,
    ],
    ['PUT rooms/a', { ttl: 0 }, 'invalid_value', '/ttl', /1 to/],
    ['PUT rooms/-a', {}, 'invalid_name', undefined, /letters/],
    ['DELETE rooms/a', undefined, 'unknown_room', undefined, /no room 'a'/],
    ['PUT wind?room=', { speed: 9 }, 'invalid_name', undefined, /room's name/],
    ['PUT wind?room=a', { speed: 9 }, 'unknown_room', undefined, /PUT rooms\/a/],
    ['POST wind/events?room=a', gust, 'unknown_room', undefined, /PUT rooms\/a/],
    ['DELETE wind/events/9?room=a', undefined, 'unknown_room', undefined, /PUT rooms\/a/],
    ['POST wind/sample?room=a', { points: [] }, 'unknown_room', undefined, /PUT rooms\/a/],
    ['GET wind?room=a&after=1', undefined, 'unknown_room', undefined, /PUT rooms\/a/],
    ['GET time?room=a', undefined, 'unknown_room', undefined, /PUT rooms\/a/],
    ['GET stream?room=a', undefined, 'unknown_room', undefined, /PUT rooms\/a/],
    ['GET wind?timeout=5', undefined, 'invalid_parameter', undefined, /\?after=/],
    ['GET wind?after=1&timeout=301', undefined, 'invalid_parameter', undefined, /at most 300/],
  ]) {
    const problem = await scene.refuse(code, ...request.split(' '), body);
    assert.equal(problem.pointer, pointer, request);
    assert.match(problem.detail, words);
  }
  assert.deepEqual([await scene.get('wind'), (await scene.get('rooms')).rooms], [wind, []]);

  for (let n = 0; n < 64; n++) await scene.post('wind/events', gust);
  const full = await scene.get('wind');
  assert.match((await scene.refuse('limit_exceeded', 'POST', 'wind/events', gust)).detail, /64/);
  assert.deepEqual(await scene.get('wind'), full);
});

test('a storm does not wait for a long edit, nor for a pool full of others', async (t) => {
  const daemon = await Daemon.start();
  t.after(() => daemon.kill()); // the edits would take many minutes
  const scene = await bareScene(daemon, { rect: [0, 0, 8000, 8000] });
  const fill = { layer: 'vegetation', fill: {}, pattern: { noise: { size: 9 } } };
  const replies = [];
  const paint = (key) =>
    scene.send('POST', 'paint', fill, { 'idempotency-key': key }).then(
      ({ status }) => replies.push(status),
      () => {}, // it is cut off by the kill
    );
  // Of two requests with one key, one is refused once the other is running.
  for (let n = 0; n < 31; n++) await Promise.race([paint(`${n}`), paint(`${n}`)]);
  for (let n = 31; n < 40; n++) paint(`${n}`);

  const stream = await subscribe(scene, '?topics=wind');
  await stream.next('wind');
  const storm = await scene.post('wind/events', { type: 'dust_storm', duration: 3600 });
  assert.deepEqual((await stream.next('wind')).events, [storm]);
  await scene.put('rooms/a');
  assert.deepEqual(replies, Array(31).fill(409));
  stream.close();
});
