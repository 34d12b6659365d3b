// The optimised daemon under a cap on memory and processor time.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { daemonFor, fastProgram, temporaryFolder } from './daemon.js';
import { isLong } from './fixtures.js';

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
