// The base wind, the server's clock, and the wind on the stream.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { assertClose } from './lib/checks.js';
import { root } from './lib/daemon.js';
import { subscribe } from './lib/events.js';
import { sharedServer } from './lib/scenes.js';

const server = sharedServer({ args: ['--heartbeat', '0.1'] });
const newScene = () => server.daemon.createScene({ biome: 'scrub' });

/** The velocity and gust offset of a document at a time, by proto/wind.md. */
function flowAt({ flow }, time) {
  const ease = flow.findLast(({ start }) => start <= time) ?? flow[0];
  const { start, duration, slope: a, from, to, offset } = ease;
  const [s, b, c] = [time - start, 3 - 2 * a, a - 2];
  const u = s < 0 ? 0 : s / duration;
  const [share, integral] =
    time >= start + duration
      ? [1, s - (duration * (6 - a)) / 12]
      : [u * (a + u * (b + u * c)), duration * u * u * (a / 2 + u * (b / 3 + (u * c) / 4))];
  return {
    velocity: from.map((n, i) => n + (to[i] - n) * share),
    offset: from.map((n, i) => offset[i] + n * s + (to[i] - n) * integral),
  };
}

test('the formulas of wind.md give its vector', () => {
  const { document, bases } = JSON.parse(readFileSync(join(root, 'proto/vectors/wind.json')));
  for (const { time, mean, offset } of bases) {
    assertClose(Object.values(flowAt(document, time)).flat(), [...mean, ...offset], 1e-6);
  }
});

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
      assertClose(flowAt(next, time).velocity, flowAt(wind, time).velocity, 1e-6);
      assertClose(flowAt(next, time).offset, flowAt(wind, time).offset, 1e-6);
    }
    assertClose(flowAt(next, start + duration).velocity, velocity, 1e-9);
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
