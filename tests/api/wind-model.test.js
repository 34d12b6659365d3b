// The served wind against a port of proto/wind.md: they agree, and it never jumps.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { PNG } from 'pngjs';

import { assertClose } from './lib/checks.js';
import { root } from './lib/daemon.js';
import { seededRandom } from './lib/fixtures.js';
import { bareScene, rawImage, sharedServer } from './lib/scenes.js';
import { airAt, baseAt, texels, windTime } from './lib/wind.js';

const [HOUR, MONTH] = [3600, 30 * 86400];
const vectors = JSON.parse(readFileSync(join(root, 'proto/vectors/wind.json')));
const server = sharedServer({ biomes: {} });
const newScene = () => bareScene(server.daemon, { rect: [-64, -64, 64, 64] });
const numbersOf = ({ velocity, dust }) => [...velocity, dust];

/** A scene whose wind has blown for this long, with a turn on the way. */
async function agedScene(seconds) {
  const scene = await newScene();
  const wind = await scene.put('wind', { direction: [3, -1], speed: 17, seed: 11 });
  await scene.put('wind', { ...wind, time: wind.valid_from + seconds });
  return scene;
}

test('the port gives the vectors', () => {
  const { document, times, bases, samples } = vectors;
  for (const { server_time, time } of times) {
    assertClose(windTime(document, server_time), time, 1e-6);
  }
  for (const { time, ...base } of bases) {
    assertClose(Object.values(baseAt(document, time)).flat(), Object.values(base).flat(), 1e-6);
  }
  for (const sample of samples) {
    const air = airAt(document, sample.time, sample.point);
    assertClose([...numbersOf(air), air.ripple], [...numbersOf(sample), sample.ripple], 1e-6);
  }
});

test("the served texture is the port's, with nothing that a loader would apply", async () => {
  const path = '/v1/wind/texture.png';
  const { bytes, headers } = await server.daemon.send('GET', path);
  const { width, height, data } = PNG.sync.read(bytes);
  assert.deepEqual([width, height], [256, 256]);
  assert.ok(texels.equals(data.filter((_, n) => n % 4 < 3)));
  const chunks = new Set();
  for (let at = 8; at < bytes.length; at += 12 + bytes.readUInt32BE(at)) {
    chunks.add(bytes.toString('latin1', at + 4, at + 8));
  }
  assert.deepEqual([...chunks], ['IHDR', 'IDAT', 'IEND']);
  assert.match(headers['cache-control'], /max-age=[1-9]/);
  const again = await server.daemon.send('GET', path, undefined, { 'if-none-match': headers.etag });
  assert.equal(again.status, 304);
});

test('wind/sample gives the vectors, once their document is restored', async () => {
  const { document, samples } = vectors;
  const scene = await newScene();
  const paused = { ...document, clock: { ...document.clock, rate: 0 } };
  await scene.put('wind', { ...paused, time: document.valid_from });
  for (const { time, point, ...expected } of samples) {
    const reply = await scene.post('wind/sample', { time, points: [point] });
    assertClose(numbersOf(reply.samples[0]), numbersOf(expected), 1e-6, `At ${time}:`);
  }
});

for (const age of [0, MONTH]) {
  test(`wind/sample and the port agree within 1 mm/s, after ${age} s`, async () => {
    const random = seededRandom(5);
    const scene = await agedScene(age);
    await scene.put('rooms/a');
    await scene.put('wind?room=a', { clock: { rate: 0 }, speed: 25, gustiness: 0.9, seed: 3 });
    for (const event of [
      { type: 'dust_devil', radius: 40, clockwise: true },
      { type: 'dust_storm', direction: [-1, 2] },
      { type: 'gust', blast: true, duration: 20 },
      { type: 'gust', speed: 4, duration: 30 },
    ]) {
      await scene.post('wind/events?room=a', event);
    }
    const wind = await scene.get('wind?room=a');
    for (const later of [0.5, 2, 5, 11, 19, 45, 80, MONTH]) {
      const time = wind.valid_from + later;
      const points = Array.from({ length: 200 }, (_, n) => {
        const far = n % 10 ? 64 : 131072;
        return [random.between(-far, far), random.between(-1, 70), random.between(-far, far)];
      });
      const { samples } = await scene.post('wind/sample?room=a', { time, points });
      const expected = points.flatMap((point) => numbersOf(airAt(wind, time, point)));
      assertClose(samples.flatMap(numbersOf), expected, 1e-3);
    }
  });
}

test("a sample is of now by default, and its y may be the world's", async () => {
  const scene = await agedScene(HOUR);
  await scene.put('terrain?format=r32&width=2', rawImage([100, 228, 100, 228], 'FloatLE'));
  const before = await scene.get('time');
  const reply = await scene.post('wind/sample', { points: [[16, 182, 5]], y_from: 'world' });
  assert.ok(before.wind_time < reply.time && reply.time < (await scene.get('time')).wind_time);
  const wind = await scene.get('wind');
  assert.equal(reply.revision, wind.revision);
  assertClose(before.wind_time, windTime(wind, before.time), 1e-6);
  assertClose(numbersOf(reply.samples[0]), numbersOf(airAt(wind, reply.time, [16, 2, 5])), 1e-3);
});

/** All that a player could see jump: the gusts' position, and the air here and there. */
function seenAt(wind, time) {
  const places = [-50, -5, 8, 60].map((x) => [x, 6, x / 3]);
  return [...baseAt(wind, time).offset, ...places.flatMap((p) => numbersOf(airAt(wind, time, p)))];
}

/** The formulas are smooth in between, so only these times could hide a jump. */
function jointsOf({ flow, gusts, events }) {
  const cancellations = events.map((one) => ({ start: one.cancelled, duration: one.fade_out }));
  return [...flow, ...gusts, ...events, ...cancellations.filter(({ start }) => start)].flatMap(
    ({ start, duration }) => [start, start + duration],
  );
}

/** `asked` and `replied` are the server's times before and after the change. */
function assertNoJump(old, wind, [asked, replied], what) {
  // It was taken up at some time between the two, and both documents were right just then.
  const takenUp = Math.max(wind.valid_from, windTime(old, asked));
  assert.ok(takenUp <= windTime(wind, replied), what);
  assertClose(seenAt(wind, takenUp), seenAt(old, takenUp), 1e-3, what);
  for (const time of jointsOf(wind).filter((joint) => joint > takenUp)) {
    assertClose(seenAt(wind, time + 1e-5), seenAt(wind, time - 1e-5), 0.02, what);
  }
  const { server: turn } = wind.clock;
  if (turn !== old.clock.server) {
    assertClose(windTime(wind, turn), windTime(old, turn), 1e-6, what);
  }
}

for (const age of [HOUR, MONTH]) {
  test(`no change or restart makes the wind jump, after ${age} s`, async () => {
    const { daemon } = server;
    const scene = await agedScene(age);
    const put = (body) => () => scene.put('wind', body);
    const post = (body) => () => scene.post('wind/events', { duration: 600, ...body });
    const restart = (end) => () => daemon[end]().then(() => daemon.launch());
    const cancelFirst = async () => {
      const [{ id, start }] = (await scene.get('wind')).events;
      while ((await scene.get('time')).wind_time < start + 0.1);
      await scene.delete(`wind/events/${id}`);
    };
    for (const [what, act] of Object.entries({
      'a turn': put({ direction: [0, 1], speed: 30, transition: 2, starts_in: 0 }),
      'a reversal within it': put({ direction: [0, -1], transition: 20, starts_in: 0 }),
      'a storm': post({ type: 'dust_storm', position: [90, 0], direction: [1, 0], fade_in: 0 }),
      'a devil': post({ type: 'dust_devil', position: [0, 0], starts_in: 0 }),
      'a new seed': put({ seed: 99, gustiness: 1 }),
      'a crash': restart('kill'),
      'a deleted storm': cancelFirst,
      'slow motion': put({ clock: { rate: 0.25 } }),
      'a calm': put({ speed: 0, transition: 0 }),
      'a pause': put({ clock: { rate: 0 } }),
      'a restart': restart('stop'),
      'a gale': put({ speed: 40 }),
      'going on': put({ clock: { rate: 1 } }),
    })) {
      const began = performance.now();
      const [old, asked] = [await scene.get('wind'), (await scene.get('time')).time];
      await act();
      const [wind, replied] = [await scene.get('wind'), (await scene.get('time')).time];
      assert.equal(wind.revision, old.revision + !/crash|restart/.test(what), what);
      assertNoJump(old, wind, [asked, replied], `After ${what}:`);
      assert.ok(replied > asked, `${what} set the clock back`);
      assertClose(replied - asked, 0, (performance.now() - began) / 1000 + 1, what);
    }
  });
}
