// From the request that paints a dab until the painter holds every buffer that it changed.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

import { seededRandom } from '../api/lib/fixtures.js';
import {
  cpuMs,
  fetched,
  interleave,
  median,
  medianOf,
  paintedScene,
  percentile,
  sideOf,
  startDaemon,
  timed,
} from './measure.js';
import { startBlender } from './peers.js';
import { atLeast, atMost, comparison, figure } from './table.js';

const RADIUS_M = 10;
const VIEW_M = 64; // each way from the dab, which is beyond the reference biome's reach

/** As the editor's browser asks. */
const headers = { 'accept-encoding': 'gzip, deflate, br, zstd', 'sec-fetch-site': 'same-origin' };

const random = seededRandom(1);

function randomDab(km2) {
  const at = [0, 1].map(() => random.between(VIEW_M, sideOf(km2) - VIEW_M));
  return { at, radius: RADIUS_M, value: random.between(0, 0.5) };
}

/** The painter is looking at the place, so it holds both sets there, in full, beforehand. */
async function paint(daemon, scene, { at, radius, value }) {
  const manifest = async (rect) => {
    const { bytes } = await fetched(daemon, 'GET', `${scene}/bins?rect=${rect}`, undefined, {
      headers,
    });
    return JSON.parse(bytes).bins;
  };
  const view = [-VIEW_M, VIEW_M].flatMap((offset) => at.map((n) => n + offset));
  const held = new Set((await manifest(view)).map(({ hash }) => hash));

  const started = performance.now();
  const stroke = { layer: 'vegetation', stroke: { points: [at], radius }, value };
  const { dirty } = await timed(daemon, 'POST', `${scene}/paint`, stroke);
  const changed = (await manifest(dirty)).filter(({ hash }) => !held.has(hash));
  const bins = changed.map(({ x, z, set }) => ({ x, z, set }));
  await fetched(daemon, 'POST', `${scene}/buffers`, { bins }, { headers });
  const ms = performance.now() - started;
  assert.ok(bins.length > 0, 'The dab changed nothing.');
  return ms;
}

async function paintMany(daemon, scene, km2, count) {
  const times = [];
  while (times.length < count) times.push(await paint(daemon, scene, randomDab(km2)));
  return times;
}

export async function dab({ rounds, shrink }) {
  const [daemon, km2] = [await startDaemon(), 1 / shrink];
  const [scene, blender] = [await paintedScene(daemon, km2), startBlender(sideOf(km2))];
  await blender.dab(randomDab(km2));
  const [ours, theirs] = await interleave(rounds, [
    () => paintMany(daemon, scene, km2, 20),
    () => blender.dab(randomDab(km2)),
  ]);
  await Promise.all([daemon.stop(), blender.stop()]);
  return [
    comparison({
      work: `A dab of 10 m radius on ${km2} km², until every changed buffer is held`,
      ours: median(ours.flat()),
      beside: `Blender's Poisson scatter of ${figure(medianOf(theirs, 'points'))} points`,
      theirs: medianOf(theirs, 'ms'),
      unit: 'ms',
      ratio: medianOf(theirs, 'ms') / median(ours.flat()),
      goal: atLeast(50),
    }),
  ];
}

/** Keeps a regenerate of the whole scene running for as long as `work` takes. */
async function whileRegenerating(daemon, scene, work) {
  let [current, isWanted] = [undefined, true];
  const start = async () => {
    const options = { method: 'POST', headers: { accept: 'application/x-ndjson' } };
    current = request(`${daemon.url}/v1/${scene}/regenerate`, options).on('error', () => {});
    const [response] = await once(current.end(), 'response');
    assert.equal(response.statusCode, 200);
    response.resume().on('end', () => isWanted && start().catch(() => assert.ok(!isWanted)));
  };
  await start();
  const result = await work();
  isWanted = false;
  current.destroy();
  await untilIdle(daemon);
  return result;
}

async function untilIdle({ child }) {
  for (let before = -Infinity; cpuMs(child) - before > 5; await sleep(100)) before = cpuMs(child);
}

export async function busy({ rounds, shrink }) {
  const daemon = await startDaemon();
  const [small, large] = [await paintedScene(daemon, 1), await paintedScene(daemon, 64)];
  const count = Math.ceil(100 / Math.sqrt(shrink));
  const results = await interleave(rounds, [
    () => paintMany(daemon, small, 1, count),
    () => paintMany(daemon, large, 64, count),
    () => whileRegenerating(daemon, large, () => paintMany(daemon, large, 64, count)),
  ]);
  await daemon.stop();
  const [onSmall, onLarge, during] = results.map((times) => times.flat());
  return [
    comparison({
      work: 'The same dab on 64 km²',
      ours: median(onLarge),
      beside: 'On 1 km²',
      theirs: median(onSmall),
      unit: 'ms',
      goal: atMost(1.2),
    }),
    comparison({
      work: `The same while all 64 km² regenerate, 99th percentile of ${during.length}`,
      ours: percentile(during, 0.99),
      beside: 'On 1 km², idle, 99th percentile',
      theirs: percentile(onSmall, 0.99),
      unit: 'ms',
      goal: atMost(3),
    }),
  ];
}
