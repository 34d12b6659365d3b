// How fast `regenerate` grows, packs and hashes bins that are not in the cache.
import FastPoissonDiskSampling from 'fast-2d-poisson-disk-sampling';

import {
  interleave,
  median,
  medianOf,
  memoryBytes,
  paintedScene,
  sideOf,
  startDaemon,
  timed,
} from './measure.js';
import { atLeast, atMost, comparison } from './table.js';

const RECORD_BYTES = 16;
const BOTH = ['plants', 'grass'];

const oneSpecies = { species: [{ id: 'bush', stratum: 'shrub', per_hectare: 3000, spacing: 1 }] };

async function build(daemon, km2, sets) {
  const scene = await paintedScene(daemon, km2);
  const report = await timed(daemon, 'POST', `${scene}/regenerate`, { sets });
  return { ...report, millionsPerS: report.instances / report.ms / 1000 };
}

function samplePoisson(side) {
  const started = performance.now();
  const points = new FastPoissonDiskSampling({ shape: [side, side], radius: 1, tries: 10 }).fill();
  return points.length / (performance.now() - started) / 1000;
}

async function besidePoisson({ rounds, shrink }, { what, biome, km2, goal }) {
  const daemon = await startDaemon(['--threads', 1], biome);
  samplePoisson(300); // so that it has been compiled
  const [builds, samples] = await interleave(rounds, [
    () => build(daemon, km2 / shrink, ['plants']),
    () => samplePoisson(sideOf(1 / shrink)),
  ]);
  await daemon.stop();
  return [
    comparison({
      work: `Generate ${what}, ${km2 / shrink} km², one thread`,
      ours: medianOf(builds, 'millionsPerS'),
      beside: '`fast-2d-poisson-disk-sampling`, 10 tries',
      theirs: median(samples),
      unit: 'M/s',
      goal,
    }),
  ];
}

export function species(effort) {
  const what = 'one species, 3,000 a hectare at 1 m';
  return besidePoisson(effort, { what, biome: oneSpecies, km2: 1, goal: atLeast(5) });
}

export function plants(effort) {
  return besidePoisson(effort, { what: 'reference plants', km2: 4, goal: atLeast(10) });
}

/** The pages are in memory already. Filling a Buffer with zeros is one call of memset. */
function memsetGbPerS(buffer) {
  const started = performance.now();
  buffer.fill(0);
  return buffer.length / (performance.now() - started) / 1e6;
}

export async function grass({ rounds, shrink }) {
  const [daemon, km2] = [await startDaemon(['--threads', 1]), 4 / shrink];
  const { instances } = await build(daemon, km2, ['grass']);
  const buffer = Buffer.alloc(instances * RECORD_BYTES, 1);
  const [without, both, fills] = await interleave(rounds, [
    () => build(daemon, km2, ['plants']),
    () => build(daemon, km2, BOTH),
    () => memsetGbPerS(buffer),
  ]);
  await daemon.stop();
  const added = (field) => medianOf(both, field) - medianOf(without, field);
  return [
    comparison({
      work: `Reference grass, by the time that it adds to ${km2} km² of plants`,
      ours: (added('instances') * RECORD_BYTES) / added('ms') / 1e6,
      beside: '`memset` of as many bytes',
      theirs: median(fills),
      unit: 'GB/s',
      goal: atLeast(0.1),
    }),
  ];
}

export async function threads({ rounds, shrink }) {
  const daemons = [await startDaemon(['--threads', 1]), await startDaemon(['--threads', 2])];
  const [km2, rows] = [4 / shrink, []];
  for (const sets of [['plants'], BOTH]) {
    const trials = daemons.map((daemon) => () => build(daemon, km2, sets));
    const [one, two] = await interleave(rounds, trials);
    rows.push(
      comparison({
        work: `Two threads, ${km2} km² of reference ${sets.join(' and ')}`,
        ours: medianOf(two, 'millionsPerS'),
        beside: 'One thread',
        theirs: medianOf(one, 'millionsPerS'),
        unit: 'M/s',
        goal: atLeast(1.8),
      }),
    );
  }
  for (const daemon of daemons) await daemon.stop();
  return rows;
}

/** Each build has a daemon of its own, so that the peak of memory is its own too. */
export async function scale({ rounds, shrink }) {
  const trial = (km2) => async () => {
    const daemon = await startDaemon(['--cache-mb', 256]);
    const { ms } = await build(daemon, km2, BOTH);
    const mb = memoryBytes(daemon.child, 'VmHWM') / 1e6;
    await daemon.stop();
    return { s: ms / 1000, mb };
  };
  const km2 = 64 / shrink;
  const [large, small] = await interleave(Math.min(rounds, 3), [trial(km2), trial(km2 / 10)]);
  return [
    comparison({
      work: `Regenerate ${km2} km² of reference with \`--cache-mb 256\``,
      ours: medianOf(large, 's'),
      beside: `${km2 / 10} km²`,
      theirs: medianOf(small, 's'),
      unit: 's',
      goal: atMost(11),
    }),
    comparison({
      work: 'The most memory resident meanwhile',
      ours: Math.max(...large.map(({ mb }) => mb)),
      beside: 'The allowance',
      theirs: 450,
      unit: 'MB',
      goal: atMost(1),
    }),
  ];
}
