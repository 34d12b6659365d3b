// Painters, cameras and wind subscribers on one level together, for seconds or for 20 minutes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';

import { camera, HALF_SIDE, listen, painter, visitor, weather } from './lib/simulated-users.js';
import { checkedProgram, daemonFor, fastProgram } from './lib/daemon.js';
import { subscribe } from './lib/events.js';
import { isLong, scrub, seededRandom } from './lib/fixtures.js';
import { descriptorsOf, residentMegabytes } from './lib/process.js';
import { addHills, paintedScene } from './lib/scenes.js';
import { subscribeBySocket } from './lib/socket.js';
import { eventually } from './lib/waiting.js';

const LISTENERS = 20;
const SPELLS = 20;

// The cache cannot hold the whole level, and the history is short, so both are soon turning over.
const args = ['--cache-mb', '4', '--undo-depth', '500', '--threads', '2', '--heartbeat', '1'];

function usageOf(daemon) {
  return { megabytes: residentMegabytes(daemon), files: descriptorsOf(daemon).length };
}

/** Each role, with how long it rests between turns in a long run. */
function crowdOn(scene) {
  return [
    ...['ana', 'ben', 'cy'].map((name, seed) => [painter(scene, seededRandom(seed), name), 200]),
    ...[3, 4, 5, 6].map((seed) => [camera(scene, seededRandom(seed)), 100]),
    ...[7, 8].map((seed) => [visitor(scene, seededRandom(seed)), 200]),
    [weather(scene, seededRandom(9)), 200],
  ];
}

/** Gives the daemon's usage after each spell. In one, each role takes `turns`, or plays for `ms`. */
async function soak(t, { fast, turns = Infinity, ms = Infinity }) {
  const daemon = await daemonFor(t, { args, fast });
  await daemon.put('/v1/biomes/scrub', scrub);
  const filesAtRest = usageOf(daemon).files - 1; // less that request's connection
  const scene = await paintedScene(daemon, { rect: [-1, -1, 1, 1].map((n) => n * HALF_SIDE) });
  const { revision } = await addHills(scene);
  const heard = Array.from({ length: LISTENERS }, () => ({ revision, wind: 0, messages: 0 }));
  const streams = await Promise.all(
    heard.map((_, i) => (i % 2 ? subscribe : subscribeBySocket)(scene, `?after=${revision}`)),
  );
  const listening = Promise.all(streams.map((stream, i) => listen(stream, heard[i])));

  let requests = 0;
  const send = scene.send.bind(scene);
  scene.send = (...request) => (requests++, send(...request));
  const play = async ([takeTurn, restMs]) => {
    for (let turn = 0, start = Date.now(); turn < turns && Date.now() - start < ms; turn++) {
      await takeTurn();
      if (ms < Infinity) await pause(restMs);
    }
  };
  const [crowd, usages] = [crowdOn(scene), []];
  while (usages.length < SPELLS) {
    await Promise.race([listening, Promise.all(crowd.map(play))]);
    usages.push(usageOf(daemon));
  }
  t.diagnostic(`resident MB: ${usages.map(({ megabytes }) => megabytes.toFixed(1)).join(' ')}`);
  t.diagnostic(`open files: ${usages.map(({ files }) => files).join(' ')}`);

  const last = [(await scene.get('')).revision, (await scene.get('wind')).revision];
  await eventually('all heard the last', () =>
    heard.every(({ revision, wind }) => revision === last[0] && wind === last[1]),
  );
  await scene.delete('');
  await listening;
  streams.forEach((stream) => stream.close());
  daemon.hangUp();
  await eventually('no file was left open', () => usageOf(daemon).files === filesAtRest);

  const messages = heard.reduce((sum, { messages }) => sum + messages, 0);
  t.diagnostic(
    `${requests} requests, ${last[0]} revisions, ${last[1]} winds, ${messages} messages`,
  );
  return usages;
}

/** From the second quarter of the run to the last, by their medians. The first is for warming up. */
function growthOf(usages, key) {
  const median = (start) => {
    const quarter = usages.slice(start, start + SPELLS / 4).map((usage) => usage[key]);
    return quarter.sort((a, b) => a - b)[quarter.length >> 1];
  };
  return median(SPELLS * 0.75) - median(SPELLS * 0.25);
}

const skip = fastProgram === checkedProgram && "A sanitizer's own memory grows.";

test('under a crowd no request fails, and memory and open files level off', { skip }, async (t) => {
  const usages = await soak(t, { fast: true, ...(isLong ? { ms: 60000 } : { turns: 6 }) });
  assert.ok(growthOf(usages, 'megabytes') < (isLong ? 3 : 16), 'memory keeps growing');
  assert.ok(growthOf(usages, 'files') < 12, 'open files keep growing');
});

// A short run cannot see a leak of a few bytes in resident memory, but LeakSanitizer can.
test('a crowd leaves nothing behind under the sanitizers', (t) => soak(t, { turns: 2 }));
