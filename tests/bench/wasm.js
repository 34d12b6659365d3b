// spinifex.wasm, beside the same code as a native library.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';

import { importCore, wasmPath } from '../builds/lib/wasm.js';
import { interleave, median, sideOf, startDaemon } from './measure.js';
import { built, makeLevel } from './pack.js';
import { atLeast, atMost, comparison } from './table.js';

/** As `bench-viewer grow`: the CPU milliseconds for one view of the whole level. */
function grow({ World }, pack, side) {
  const world = new World(pack);
  const started = process.cpuUsage();
  const [middle, size] = [side / 2, { ortho_height_m: side, aspect: 1 }];
  const pose = { position_m: [middle, 500, middle], target_m: [middle, 0, middle] };
  world.setCamera({ type: 'orthographic', ...pose, ...size });
  while (world.poll()?.type !== 'view_ready');
  const { user, system } = process.cpuUsage(started);
  world.destroy();
  return (user + system) / 1000;
}

export async function wasm({ rounds, shrink }) {
  const [daemon, core, km2] = [await startDaemon(), await importCore(), 0.25 / Math.sqrt(shrink)];
  const rows = [];
  for (const [biome, label] of [
    ['bench', 'reference'],
    ['jarrah', 'jarrah'],
  ]) {
    const file = (await makeLevel(daemon, km2, biome))('pack', 'level.spx');
    const native = () => Number(execFileSync(built('tests/bench/bench-viewer'), ['grow', file]));
    const inNode = () => grow(core, readFileSync(file), sideOf(km2));
    const [ours, theirs] = (await interleave(rounds, [inNode, native])).map(median);
    const work = `Growing ${km2} km² of ${label} from a pack in WebAssembly, in Node, CPU time`;
    const beside = 'libspinifex on one thread';
    rows.push(
      comparison({
        work,
        ours,
        beside,
        theirs,
        unit: 'ms',
        ratio: theirs / ours,
        goal: atLeast(0.5),
      }),
    );
  }
  await daemon.stop();
  const ours = gzipSync(readFileSync(wasmPath)).length / 1000;
  const size = { work: 'spinifex.wasm, with gzip', ours, beside: 'Its limit', theirs: 400 };
  return [...rows, comparison({ ...size, unit: 'kB', goal: atMost(1) })];
}
