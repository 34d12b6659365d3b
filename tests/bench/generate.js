// How fast the reference biome grows on a square kilometre, from a cold cache.
import { Daemon } from '../api/lib/daemon.js';
import { median, printTable, referenceBiome, timed } from './measure.js';

const ROUNDS = 9;

/** Each build has a seed of its own, so none finds a bin in the cache. */
async function measure(threads) {
  const daemon = await Daemon.start({ fast: true, args: ['--threads', String(threads)] });
  await timed(daemon, 'PUT', 'biomes/reference', referenceBiome);
  const build = async (seed, sets) => {
    const scene = `scenes/seed-${seed}`;
    await timed(daemon, 'PUT', scene, { biome: 'reference', rect: [0, 0, 1000, 1000], seed });
    await timed(daemon, 'POST', `${scene}/paint`, { layer: 'vegetation', fill: {} });
    return timed(daemon, 'POST', `${scene}/regenerate`, { sets });
  };
  const [plants, both] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    plants.push(await build(2 * round, ['plants']));
    both.push(await build(2 * round + 1, ['plants', 'grass']));
  }
  await daemon.stop();

  const middle = (builds, field) => median(builds.map((one) => one[field]));
  const added = (field) => middle(both, field) - middle(plants, field);
  return [
    row(`plants, ${threads} thread(s)`, middle(plants, 'instances'), middle(plants, 'ms')),
    row(`grass on top, ${threads} thread(s)`, added('instances'), added('ms')),
  ];
}

function row(name, instances, ms) {
  return [name, instances.toLocaleString('en'), ms.toFixed(0), (instances / ms / 1000).toFixed(1)];
}

export async function generate() {
  printTable('Regenerating 1 km² of the reference biome', [
    ['', 'instances', 'ms', 'million a second'],
    ...(await measure(1)),
    ...(await measure(2)),
  ]);
}
