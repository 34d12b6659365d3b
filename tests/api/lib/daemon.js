// Starts and stops the built daemon, on a free loopback port with a data folder of its own.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { Client } from './client.js';

export const root = fileURLToPath(new URL('../../..', import.meta.url));

/** The build with sanitizers, and the optimised one for tests that need many instances. */
export const checkedProgram = process.env.SPINIFEXD ?? join(root, 'build/sanitize/src/spinifexd');
export const fastProgram = process.env.SPINIFEXD_FAST ?? join(root, 'build/release/src/spinifexd');

/** Whether those are the Windows build, under Wine. It takes SIGINT as Ctrl+C, and has no SIGTERM. */
export const isWindows = Boolean(process.env.SPINIFEX_WINDOWS);

const folders = [];
const children = new Set();

process.on('exit', () => {
  children.forEach((child) => child.kill('SIGKILL'));
  folders.forEach((folder) => rmSync(folder, { recursive: true, force: true }));
});

/** An empty folder that goes when the tests end. */
export function temporaryFolder() {
  folders.push(mkdtempSync(join(tmpdir(), 'spinifex-')));
  return folders.at(-1);
}

export class Daemon extends Client {
  /** Options: `args` for its command line, `data` for its folder, `env`, and `fast` or a `program`. */
  static async start({
    args = [],
    data = temporaryFolder(),
    env = {},
    fast = false,
    program,
  } = {}) {
    const daemon = new Daemon();
    program ??= fast ? fastProgram : checkedProgram;
    Object.assign(daemon, { args, data, env, program });
    await daemon.launch();
    return daemon;
  }

  /** Starts it again after stop or kill. The port is a new one, and clients of it follow. */
  async launch() {
    const args = ['--listen', '127.0.0.1:0', '--data', this.data, ...this.args];
    const child = spawn(this.program, args, {
      cwd: tmpdir(),
      env: { ...process.env, ...this.env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    children.add(child);
    Object.assign(this, { child, output: '', log: '', closed: once(child, 'close') });
    child.stderr.setEncoding('utf8').on('data', (text) => (this.log += text));
    this.url = await new Promise((resolve, reject) => {
      child.stdout.setEncoding('utf8').on('data', (text) => {
        const ready = /^listening on (\S+)\n/.exec((this.output += text));
        if (ready) resolve(ready[1]);
      });
      this.closed.then(([code]) => reject(new Error(`spinifexd left with ${code}: ${this.log}`)));
    });
  }

  async #end(signal) {
    this.child.kill(signal);
    const [code] = await this.closed;
    children.delete(this.child);
    this.hangUp();
    return code;
  }

  /** Stops it cleanly, and fails on a crash, a leak or any other report of a sanitizer. */
  async stop(signal = isWindows ? 'SIGINT' : 'SIGTERM') {
    assert.equal(await this.#end(signal), 0, this.log.slice(-4000));
  }

  async kill() {
    await this.#end('SIGKILL');
  }
}

/** Starts a daemon that is stopped when the test ends. */
export async function daemonFor(test, options) {
  const daemon = await Daemon.start(options);
  test.after(() => daemon.stop());
  return daemon;
}
