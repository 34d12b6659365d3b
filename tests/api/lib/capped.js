// The optimised daemon under a cap on memory and processor time, and what it has used of them.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { daemonFor, fastProgram, temporaryFolder } from './daemon.js';
import { isLong } from './fixtures.js';

const TICKS_A_SECOND = 100;

/**
 * Starts a daemon that is stopped when the test ends. `limits` are lowered. Past `megabytes` its
 * allocations fail, and past `seconds` of processor time it is killed, which fails the test.
 */
export function cappedDaemon(test, options = {}) {
  const { limits = {}, args = [], data } = options;
  const { megabytes = isLong ? 4096 : 768, seconds = isLong ? 600 : 30 } = options;
  const program = join(temporaryFolder(), 'capped');
  // Every thread's whole stack counts as data.
  const caps = `ulimit -s 1024 && ulimit -d ${megabytes << 10} && ulimit -t ${seconds}`;
  writeFileSync(program, `#!/bin/sh\n${caps} && exec "$UNCAPPED" "$@"\n`, { mode: 0o755 });
  const lowered = Object.entries(limits).flatMap((pair) => ['--limit', pair.join('=')]);
  return daemonFor(test, {
    program,
    data,
    env: { UNCAPPED: fastProgram },
    args: ['--threads', '2', '--cache-mb', '64', ...lowered, ...args],
  });
}

export function secondsUsed(daemon) {
  const fields = readFileSync(`/proc/${daemon.child.pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / TICKS_A_SECOND;
}

export function peakMegabytes(daemon) {
  return /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${daemon.child.pid}/status`, 'utf8'))[1] >> 10;
}
