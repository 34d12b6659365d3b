// Runs the benchmarks that are named, or all of them.
import { cpus } from 'node:os';

import { generate } from './generate.js';
import { history } from './history.js';

const benchmarks = { generate, history };
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks);
const unknown = names.find((name) => !Object.hasOwn(benchmarks, name));
if (unknown) {
  console.error(`No benchmark '${unknown}'. There are: ${Object.keys(benchmarks).join(', ')}.`);
  process.exit(2);
}

console.log(`${cpus().length} x ${cpus()[0].model}`);
for (const name of names) await benchmarks[name]();
