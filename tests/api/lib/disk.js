// The test's side of tests/faults/failing_disk.c: planning faults, and replaying a trace as far as
// a power cut.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';

import { checkedProgram, temporaryFolder } from './daemon.js';

const SECTOR_BYTES = 512;

/** The environment that puts the library under either build of the daemon. */
export function preloading(settings) {
  return {
    LD_PRELOAD: join(dirname(checkedProgram), '../tests/faults/libfailing-disk.so'),
    ASAN_OPTIONS: `${process.env.ASAN_OPTIONS ?? ''}:verify_asan_link_order=0`,
    ...settings,
  };
}

/** Chooses which writes, syncs and renames fail in a daemon that was given `env`. */
export class FailingDisk {
  #plan = join(temporaryFolder(), 'plan');
  env = preloading({ SPINIFEX_DISK_PLAN: this.#plan });

  constructor() {
    writeFileSync(this.#plan, new Int32Array(5));
  }

  /** Fails the nth call from now with the errno named, and if it `lasts` every one after. */
  fail(n, { error, lasts }) {
    const plan = Int32Array.of(n, lasts ? 2 ** 31 - 1 : n, constants.errno[error], 0, 0);
    writeFileSync(this.#plan, plan, { flag: 'r+' });
  }

  /** Ends the fault, and says what met it: 'write', 'other' or nothing. */
  mend() {
    const [first, , , calls, wasWrite] = new Int32Array(
      Uint8Array.from(readFileSync(this.#plan)).buffer,
    );
    writeFileSync(this.#plan, new Int32Array(5), { flag: 'r+' });
    return calls < first ? undefined : wasWrite ? 'write' : 'other';
  }
}

export const faults = [
  { error: 'EIO', lasts: false, status: 500 },
  { error: 'ENOSPC', lasts: true, status: 507 },
  { error: 'EIO', lasts: true, status: 500 },
  { error: 'ENOSPC', lasts: false, status: 507 },
];

/** Each call of a trace, with the offset in it at which that call ends. */
export function* callsIn(trace) {
  for (let end = 0; end < trace.length;) {
    const start = trace.indexOf('\n', end) + 1;
    const [what, path, other, number, size] = trace.toString('utf8', end, start - 1).split('\t');
    end = start + Number(size);
    const data = trace.subarray(start, end);
    yield { what, path: resolve(path), other: resolve(other), number: Number(number), data, end };
  }
}

/** A file's bytes after some changes. One with no data sets its length. */
function changedBytes(before, changes) {
  const room = changes.reduce((most, { at, data }) => Math.max(most, at + (data?.length ?? 0)), 0);
  const bytes = Buffer.concat([before], Math.max(before.length, room));
  let size = before.length;
  for (const { at, data } of changes) {
    if (data) data.copy(bytes, at);
    else bytes.fill(0, at);
    size = data ? Math.max(size, at + data.length) : at;
  }
  return bytes.subarray(0, size);
}

/** A folder's entries after some changes, each of which drops a name, adds one or does both. */
function changedEntries(before, changes) {
  const entries = new Map(before);
  for (const { drops, adds, node } of changes) {
    if (entries.get(drops) === node) entries.delete(drops);
    if (adds) entries.set(adds, node);
  }
  return entries;
}

const newFile = () => ({ synced: Buffer.alloc(0), changes: [], apply: changedBytes });
const newFolder = () => ({ synced: new Map(), changes: [], apply: changedEntries });

/**
 * A disk that promises no more than POSIX: a sector written, a length set, or a name added, moved or
 * dropped is safe only once its own file or folder has been synced.
 */
export class VolatileDisk {
  #root;
  #nodes;

  /** `root` is an empty folder, in which all that is traced happens. */
  constructor(root) {
    this.#root = root;
    this.#nodes = new Map([[root, newFolder()]]);
  }

  take({ what, path, other, number, data }) {
    const node = this.#nodes.get(path);
    if (!node) {
      if (what === 'open') this.#name({ adds: path, node: newFile() });
      if (what === 'mkdir') this.#name({ adds: path, node: newFolder() });
    } else if (what === 'write') {
      for (let from = 0, to; from < data.length; from = to) {
        to = from + SECTOR_BYTES - ((number + from) % SECTOR_BYTES);
        node.changes.push({ at: number + from, data: data.subarray(from, to) });
      }
    } else if (what === 'truncate') {
      node.changes.push({ at: number });
    } else if (what === 'sync') {
      Object.assign(node, { synced: node.apply(node.synced, node.changes), changes: [] });
    } else if (what === 'rename' || what === 'unlink') {
      this.#name({ drops: path, adds: what === 'rename' ? other : undefined, node });
    }
  }

  #name(change) {
    this.#nodes.get(dirname(change.adds ?? change.drops)).changes.push(change);
    this.#nodes.delete(change.drops);
    if (change.adds) this.#nodes.set(change.adds, change.node);
  }

  /** Writes into `folder` what is left if only the unsynced changes that `keeps` picks are. */
  cutPower(folder, keeps) {
    const write = (path, node) => {
      const left = node.apply(node.synced, node.changes.filter(keeps));
      const copy = join(folder, relative(this.#root, path));
      if (left instanceof Map) {
        mkdirSync(copy, { recursive: true });
        left.forEach((inner, innerPath) => write(innerPath, inner));
      } else {
        writeFileSync(copy, left);
      }
    };
    write(this.#root, this.#nodes.get(this.#root));
  }
}
