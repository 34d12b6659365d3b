// A real file system that a test may fill: a tmpfs in a mount namespace of its own, which goes with
// the last process in it, or else the one that SPINIFEX_SMALL_DISK names.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { temporaryFolder } from './daemon.js';

/** The options of unshare and of nsenter: for root, and for anyone who may have a user namespace. */
const WAYS = [
  { make: '--mount', enter: '--mount' },
  { make: '--user --map-root-user --mount', enter: '--user --preserve-credentials --mount' },
];

/** Gives {folder, program, remove}, or {unavailable} with the system's reason. */
async function mountPrivately(program, { make, enter }) {
  const mountPoint = temporaryFolder();
  const script = 'mount -t tmpfs -o size=64m tmpfs "$0" && echo mounted && exec cat';
  // It holds the namespace until its input closes, as that does even if this process is killed.
  const holder = spawn('unshare', [...make.split(' '), 'sh', '-c', script, mountPoint]);
  const closed = once(holder, 'close');
  let refusal = '';
  holder.stderr.on('data', (text) => (refusal += text));
  const isMounted = await Promise.race([
    once(holder.stdout, 'data').then(() => true),
    closed.then(() => false),
  ]);
  if (!isMounted) return { unavailable: `No tmpfs can be mounted: ${refusal.split('\n')[0]}` };

  const inside = join(temporaryFolder(), 'inside');
  const command = `nsenter --target ${holder.pid} ${enter} '${program}'`;
  writeFileSync(inside, `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
  return {
    folder: `/proc/${holder.pid}/root${mountPoint}`,
    program: inside,
    async remove() {
      holder.stdin.end();
      await closed;
    },
  };
}

async function findDisk(program) {
  if (process.env.SPINIFEX_SMALL_DISK) {
    const folder = mkdtempSync(join(process.env.SPINIFEX_SMALL_DISK, 'spinifex-'));
    return { folder, program, remove: () => rmSync(folder, { recursive: true }) };
  }
  let disk;
  for (const way of WAYS) {
    disk = await mountPrivately(program, way);
    if (!disk.unavailable) break;
  }
  return disk;
}

/**
 * Gives an empty `folder` on it, and the `program` to start so that it sees that folder. `fill()`
 * takes all the room, `free()` gives it back, and `remove()` is for the end. Where there can be no
 * such disk, `unavailable` says why.
 */
export async function smallDisk(program) {
  const disk = await findDisk(program);
  if (disk.unavailable) return disk;
  const ballast = join(disk.folder, 'ballast');
  const fill = () => {
    for (const size of [1 << 20, 1024]) {
      assert.throws(() => {
        for (;;) appendFileSync(ballast, Buffer.alloc(size));
      }, /ENOSPC/);
    }
  };
  return { ...disk, fill, free: () => rmSync(ballast) };
}
