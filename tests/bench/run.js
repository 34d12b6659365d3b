// Runs the benchmarks that are named, or all of them. Tables go to standard output.
import { cpus } from 'node:os';

import { camera, codings } from './bytes.js';
import { busy, dab } from './dab.js';
import { frames } from './frames.js';
import { grass, plants, scale, species, threads } from './generate.js';
import { godot } from './godot.js';
import { history } from './history.js';
import { models } from './models.js';
import { pack, walk } from './pack.js';
import { rays } from './rays.js';
import { rooms } from './rooms.js';
import { serve } from './serve.js';
import { COMPARISON_HEAD, printTable } from './table.js';
import { generators, tiles } from './terrain.js';
import { wasm } from './wasm.js';
import { wind } from './wind.js';

/** Each gives rows of the main table. */
const comparisons = {
  species,
  plants,
  grass,
  generators,
  tiles,
  threads,
  dab,
  busy,
  serve,
  wind,
  camera,
  scale,
  pack,
  walk,
  wasm,
  rays,
  rooms,
  models,
  godot,
};

/** Each prints a table of its own. */
const others = { codings, history, frames };

const known = Object.keys({ ...comparisons, ...others });
const isQuick = process.argv.includes('--quick');
const names = process.argv.slice(2).filter((word) => word !== '--quick');
const unknown = names.find((name) => !known.includes(name));
if (unknown) {
  console.error(`No benchmark '${unknown}'. There are: ${known.join(', ')}.`);
  process.exit(2);
}

/** `shrink` divides the size of the work. */
const effort = isQuick ? { rounds: 3, shrink: 16 } : { rounds: 5, shrink: 1 };

async function runChosen(benchmarks) {
  const results = [];
  for (const [name, benchmark] of Object.entries(benchmarks)) {
    if (names.length === 0 || names.includes(name)) {
      console.error(`${process.uptime().toFixed(0).padStart(4)} s  ${name}`);
      results.push(await benchmark(effort));
    }
  }
  return results;
}

// Leaving by `exit` stops the servers.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.versions.node}.`);
console.log('Biomes are calibrated beforehand. Bins that are generated are never in the cache.');
if (isQuick) console.log('This is a quick run on small sizes, so its verdicts are only a guide.');
const rows = (await runChosen(comparisons)).flat();
if (rows.length) printTable('Beside the peers', [COMPARISON_HEAD, ...rows]);
await runChosen(others);
