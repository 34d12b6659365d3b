// The optimised daemon gives the same bytes with its AVX2 kernels as with their plain C.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { seededRandom } from './lib/fixtures.js';
import { addHills, sharedServer } from './lib/scenes.js';

const hasAvx2 = /\bavx2\b/.test(readFileSync('/proc/cpuinfo', 'utf8'));
const skip = !hasAvx2 && 'This processor has no AVX2.';

const servers = ['on', 'off'].map((SPINIFEX_SIMD) =>
  sharedServer({ fast: true, env: { SPINIFEX_SIMD } }),
);

async function assertSameOnBoth(work) {
  const [wide, plain] = await Promise.all(servers.map(({ daemon }) => work(daemon)));
  assert.deepEqual(wide, plain);
  return wide;
}

function randomPaint(random, [x, z]) {
  const point = () => [x + random.between(-70, 70), z + random.between(-70, 70)];
  const stroke = (mode) => ({
    layer: random.pick(['vegetation', 'grass']),
    stroke: { points: [1, 2, 3].map(() => [...point(), random.between(0.1, 1)]), radius: 17 },
    mode,
    value: random.between(0, 1),
    strength: random.between(0.3, 1),
  });
  return [
    { layer: 'vegetation', fill: {}, pattern: { noise: { size: 35 } } },
    { layer: 'vegetation', fill: { polygon: [point(), point(), point()] }, soft_edge: 5 },
    ...['set', 'add', 'erase', 'smooth'].map(stroke),
  ];
}

for (const [seed, biome] of ['mulga', 'jarrah', 'spinifex', 'scrub'].entries()) {
  test(`paint and plants of ${biome}`, { skip }, async () => {
    const [x, z] = [
      [0, 0],
      [-100000, 90000],
    ][seed % 2];
    const { bins } = await assertSameOnBoth(async (daemon) => {
      const scene = await daemon.createScene(
        { biome, seed, rect: [x - 75, z - 75, x + 75, z + 75] },
        biome,
      );
      if (seed < 3) await addHills(scene);
      await scene.post('paint', randomPaint(seededRandom(seed), [x, z]));
      await scene.put('objects/well', { circle: { center: [x, z], radius: 4 }, roots: 6 });
      return {
        density: await scene.get('layers/grass/density?format=r16'),
        bins: (await scene.get('bins')).bins,
        digest: await scene.digest(),
      };
    });
    assert.ok(bins.reduce((sum, { count }) => sum + count, 0) > 1000);
  });
}

test('samples of the wind', { skip }, async () => {
  const author = await servers[0].daemon.createScene({ biome: 'scrub', rect: [-9, -9, 9, 9] });
  for (const type of ['gust', 'dust_devil', 'dust_storm']) {
    await author.post('wind/events', { type, duration: 600, position: [0, 0], speed: 0 });
  }
  const document = await author.get('wind');
  const time = document.valid_from + 100;
  const random = seededRandom(1);
  const points = Array.from({ length: 333 }, () => [1, 2, 3].map(() => random.between(-30, 40)));
  const { samples } = await assertSameOnBoth(async (daemon) => {
    const scene = await daemon.createScene({ biome: 'scrub' });
    await scene.put('wind', { ...document, time });
    return scene.post('wind/sample', { time, points });
  });
  assert.ok(samples.some(({ dust }) => dust > 0.1));
});
