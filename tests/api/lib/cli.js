// Runs the built `spinifex`, and stands between it and a daemon to spoil the link on cue.
// Every run is given an address, so none can reach the default one.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { dirname, join } from 'node:path';

import { checkedProgram, fastProgram, temporaryFolder } from './daemon.js';

export const exit = {
  found: 1,
  usage: 2,
  refused: 3,
  conflict: 4,
  denied: 5,
  unreachable: 6,
  failed: 7,
};

const SANITIZER_EXIT = 99;

export function programFolder(fast = false) {
  return join(dirname(fast ? fastProgram : checkedProgram), '../clients/cli');
}

/** A user at a shell, in a folder of their own, with their own state. */
export class User {
  folder = temporaryFolder();

  /** Options: `env` for more variables, and `fast` for the build without sanitizers. */
  constructor(url, { env = {}, fast = false } = {}) {
    assert.match(url, /^http:\/\/(\S+@)?127\.0\.0\.1:\d+/);
    const state = temporaryFolder();
    this.env = {
      PATH: `${programFolder(fast)}:${process.env.PATH}`,
      ASAN_OPTIONS: `exitcode=${SANITIZER_EXIT}`,
      UBSAN_OPTIONS: `exitcode=${SANITIZER_EXIT}`,
      USER: 'tester',
      TERM: 'xterm',
      XDG_STATE_HOME: state,
      LOCALAPPDATA: state,
      ...env,
      SPINIFEX_URL: url,
    };
  }

  /** Starts a program. Its `ended` gives {status, signal, out, err}. */
  start(program, args, input = '') {
    const child = spawn(program, args, { cwd: this.folder, env: this.env });
    const seen = { out: '', err: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (seen.out += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (seen.err += text));
    child.stdin.on('error', () => {}).end(input);
    const ended = once(child, 'close').then(([status, signal]) => {
      assert.notEqual(status, SANITIZER_EXIT, seen.err);
      return { status, signal, ...seen };
    });
    return { child, seen, ended };
  }

  /** `line` is the arguments, with single spaces between. */
  run(line, input) {
    return this.start('spinifex', line.split(' ').filter(Boolean), input).ended;
  }

  async ok(line, input) {
    const result = await this.run(line, input);
    assert.equal(result.status, 0, `${line}: ${result.err}`);
    return result.out;
  }

  async json(line, input) {
    return JSON.parse(await this.ok(`${line} --json`, input));
  }

  async fails(line, status, message, input) {
    const result = await this.run(line, input);
    assert.equal(result.status, status, `${line}: ${result.err}`);
    assert.match(result.err, message, line);
    return result;
  }

  async shell(script) {
    const result = await this.start('bash', ['--norc', '-euo', 'pipefail', '-c', script]).ended;
    assert.equal(result.status, 0, result.err || result.out);
    return result.out;
  }

  path(name) {
    return join(this.folder, name);
  }

  write(name, content) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  read(name, encoding) {
    return readFileSync(this.path(name), encoding);
  }

  /** The paths of all the files under a folder, hidden ones too, in order. */
  files(folder = '.') {
    return readdirSync(this.path(folder), { recursive: true })
      .filter((name) => statSync(this.path(join(folder, name))).isFile())
      .sort();
  }
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** An address that was ours a moment ago, and where nothing listens now. */
export async function closedAddress() {
  const server = createServer();
  const url = await listen(server);
  await new Promise((resolve) => server.close(resolve));
  return url;
}

/**
 * A proxy for the daemon, under `prefix`. `meddle(seen, response, forward)` may answer in its place,
 * and then gives true. `forward()` gives the daemon's {status, headers, body}.
 */
export async function proxyFor(test, daemon, meddle = () => false, prefix = '') {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const chunks = [];
    for await (const chunk of incoming) chunks.push(chunk);
    const { method, headers } = incoming;
    const seen = { method, headers, path: incoming.url, time: performance.now() };
    requests.push(seen);
    const open = () =>
      new Promise((resolve) => {
        const options = { method, headers, path: seen.path.slice(prefix.length), agent: false };
        request(daemon.url, options, resolve).end(Buffer.concat(chunks));
      });
    const forward = async () => {
      const reply = await open();
      const parts = [];
      for await (const part of reply) parts.push(part);
      return { status: reply.statusCode, headers: reply.headers, body: Buffer.concat(parts) };
    };
    if (await meddle(seen, response, forward)) return;
    const reply = await open();
    response.writeHead(reply.statusCode, reply.headers).on('close', () => reply.destroy());
    reply.on('error', () => response.destroy()).pipe(response);
  });
  test.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: (await listen(server)) + prefix, requests, server };
}
