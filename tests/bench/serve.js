// Requests for cached buffers, for each second of the server's CPU time.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

import { temporaryFolder } from '../api/lib/daemon.js';
import { cpuMs, fetched, interleave, median, paintedScene, startDaemon, timed } from './measure.js';
import { startNginx } from './peers.js';
import { atLeast, comparison } from './table.js';

const BUFFERS = 16;
const CONNECTIONS = 32;

/** Buffers of many sizes, from ground whose density rises from one side to the other. */
async function listBuffers(daemon) {
  const scene = await paintedScene(daemon, 0.5, { gradient: { from: [0, 0], to: [700, 100] } });
  const buffers = [];
  for (const lod of [0, 1]) {
    const { bins } = await timed(daemon, 'GET', `${scene}/bins?lod=${lod}`);
    buffers.push(...bins.map(({ url, bytes }) => ({ path: `${scene}/${url}`, bytes })));
  }
  return buffers;
}

/** Writes them where nginx finds them by the same URLs. Gives wrk's script to ask for each in turn. */
async function publish(daemon, paths, folder) {
  for (const path of paths) {
    const file = join(folder, 'v1', path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, (await fetched(daemon, 'GET', path)).bytes);
  }
  const script = join(temporaryFolder(), 'requests.lua');
  writeFileSync(
    script,
    `local requests, sent = { ${paths.map((path) => `"/v1/${path}"`)} }, 0
     function init() for i, path in ipairs(requests) do requests[i] = wrk.format("GET", path) end end
     function request() sent = sent + 1; return requests[sent % #requests + 1] end`,
  );
  return script;
}

async function thousandsPerCpuS(server, script, seconds) {
  const args = ['-t1', `-c${CONNECTIONS}`, `-d${seconds}s`, '-s', script, server.url];
  const before = cpuMs(server.child);
  const { stdout } = await promisify(execFile)('wrk', args);
  const ms = cpuMs(server.child) - before;
  assert.doesNotMatch(stdout, /Non-2xx|Socket errors/);
  return /(\d+) requests in/.exec(stdout)[1] / ms;
}

/** nginx runs with and without sendfile, and the better counts. */
export async function serve({ rounds, shrink }) {
  const [daemon, folder] = [await startDaemon(), temporaryFolder()];
  const buffers = await listBuffers(daemon);
  const servers = [daemon];
  for (const sendfile of ['on', 'off']) servers.push(await startNginx(folder, { sendfile }));
  const rows = [];
  for (const kib of [4, 64]) {
    const miss = ({ bytes }) => Math.abs(bytes - 1024 * kib);
    const nearest = buffers.sort((a, b) => miss(a) - miss(b)).slice(0, BUFFERS);
    assert.ok(miss(nearest.at(-1)) < 0.1 * 1024 * kib, `Too few buffers are near ${kib} KiB.`);
    const paths = nearest.map(({ path }) => path);
    const script = await publish(daemon, paths, folder);
    const seconds = shrink > 1 ? 1 : 2;
    const trials = servers.map((server) => () => thousandsPerCpuS(server, script, seconds));
    const [ours, ...theirs] = (await interleave(rounds, trials)).map(median);
    rows.push(
      comparison({
        work: `Cached buffers of ${kib} KiB, requests a CPU-second`,
        ours,
        beside: `nginx, one worker, \`sendfile ${theirs[0] > theirs[1] ? 'on' : 'off'}\``,
        theirs: Math.max(...theirs),
        unit: 'k',
        goal: atLeast(1),
      }),
    );
  }
  await Promise.all(servers.map((server) => server.stop()));
  return rows;
}
