// Drives the daemon that is linked with tests/faults/scarce_heap.c, whose allocations fail on demand.
import { spawnSync } from 'node:child_process';
import { ftruncateSync, openSync, readSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { checkedProgram, temporaryFolder } from './daemon.js';

export const scarceProgram = join(dirname(checkedProgram), '../tests/faults/spinifexd-scarce');

export const [ONCE, FROM_THEN_ON] = [1, 2];

// The words of the shim's `plan`.
const [MODE, RUN, FAILED_RUN, STACK, PLACES] = [0, 1, 4, 5, 64];
const PLACES_BYTES = 24 << 16;

const RELIEF_MS = 2000;

export class Heap {
  #path = join(temporaryFolder(), 'plan');
  #file = openSync(this.#path, 'w+');
  #run = 0;

  /** For the daemon's environment. */
  env = { SPINIFEX_HEAP_PLAN: this.#path };

  constructor(mode) {
    this.mode = mode;
    ftruncateSync(this.#file, 4 * PLACES + PLACES_BYTES);
  }

  #write(word, ...values) {
    writeSync(this.#file, Uint32Array.from(values), 0, 4 * values.length, 4 * word);
  }

  #read(word, count) {
    const values = new Uint32Array(count);
    readSync(this.#file, values, 0, 4 * count, 4 * word);
    return values;
  }

  /** Lets every allocation fail again. */
  forget() {
    writeSync(this.#file, Buffer.alloc(PLACES_BYTES), 0, PLACES_BYTES, 4 * PLACES);
  }

  /** Runs `act` while the next allocation that has never failed is set to. */
  async starve({ stride, depth }, act) {
    this.#write(RUN, ++this.#run, stride, depth);
    this.#write(MODE, this.mode);
    // The daemon waits for the memory to accept a connection, so that has to come back some time.
    const relief = setInterval(() => this.hasFailed && this.#write(MODE, 0), RELIEF_MS);
    try {
      return await act();
    } finally {
      clearInterval(relief);
      this.#write(MODE, 0);
    }
  }

  /** Whether the last run met a fault. */
  get hasFailed() {
    return this.#read(FAILED_RUN, 1)[0] === this.#run;
  }

  /** The calls that led to the last fault. */
  get stack() {
    const offsets = [...this.#read(STACK, PLACES - STACK)].filter(Boolean).slice(0, 10);
    const args = ['-fips', '-e', scarceProgram, ...offsets.map((offset) => offset.toString(16))];
    return spawnSync('addr2line', args, { encoding: 'utf8' }).stdout;
  }
}
