// Starting and stopping.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';

import { Daemon, checkedProgram, daemonFor, temporaryFolder } from './lib/daemon.js';
import { subscribe } from './lib/events.js';
import { scrub } from './lib/fixtures.js';
import { lawn, paintedScene } from './lib/scenes.js';

function run(...args) {
  const options = { cwd: temporaryFolder(), encoding: 'utf8', timeout: 60000 };
  return spawnSync(checkedProgram, ['--listen', '127.0.0.1:0', ...args], options);
}

function assertFails(args, status, words) {
  const result = run(...args);
  assert.deepEqual([result.status, result.stdout], [status, ''], result.stderr);
  assert.match(result.stderr, /^spinifexd: .*\n$/);
  assert.match(result.stderr, words);
}

test('--stop-with-input stops it cleanly when its input closes, and needs a pipe', async (t) => {
  const args = ['--listen', '127.0.0.1:0', '--data', temporaryFolder(), '--stop-with-input'];
  const child = spawn(checkedProgram, args);
  t.after(() => child.kill('SIGKILL'));
  const log = child.stderr.toArray();
  const [line] = await once(child.stdout, 'data');
  child.stdin.write('passed over');
  assert.ok((await fetch(`${/http\S+/.exec(line)[0]}/v1/health`)).ok);
  child.stdin.end();
  assert.deepEqual(await once(child, 'close'), [0, null]);
  assert.match((await log).join(''), /stop on the end of its input/);

  const refused = spawnSync(checkedProgram, args, { stdio: ['ignore'], encoding: 'utf8' });
  assert.equal(refused.status, 1);
  assert.match(refused.stderr, /needs a pipe on standard input/);
});

for (const signal of ['SIGINT', 'SIGTERM']) {
  test(`${signal} stops it cleanly, with a stream open and a regenerate running`, async (t) => {
    const daemon = await Daemon.start({ args: ['--threads', '1'] });
    t.after(() => daemon.kill());
    await daemon.put('/v1/biomes/lawn', lawn);
    const scene = await paintedScene(daemon, { biome: 'lawn', rect: [0, 0, 2048, 2048], cell: 4 });
    const stream = await subscribe(scene, '?topics=wind');
    await stream.next('wind');
    const options = { method: 'POST', headers: { accept: 'application/x-ndjson' }, agent: false };
    const building = request(daemon.url + scene.path('regenerate'), options).end('{}');
    const [progress] = await once(building, 'response');
    const lines = progress.toArray();

    await daemon.stop(signal);
    assert.match(daemon.log, new RegExp(`stop on ${signal}`));
    assert.equal(await stream.next('wind'), undefined);
    const last = (await lines).join('').trim().split('\n').at(-1);
    assert.equal(JSON.parse(last).code, 'cancelled');

    await daemon.launch();
    assert.equal((await scene.get('')).revision, 2);
    await daemon.stop();
  });
}

test('--help and --version print and leave', () => {
  const [help, version] = [run('--help'), run('--version')];
  assert.deepEqual([help.status, version.status], [0, 0]);
  assert.match(help.stdout, /^Usage: spinifexd[^]*--cache-mb/);
  assert.match(version.stdout, /^spinifexd \d+\.\d+\.\d+\n$/);
});

test('a wrong command line is named, with its mend', () => {
  assertFails(['--thread', '2'], 2, /Did you mean '--threads'/);
  assertFails(['--threads'], 2, /needs a value/);
  assertFails(['--threads', '0'], 2, /whole number from 1/);
  assertFails(['--cache-mb=lots'], 2, /--cache-mb is 'lots'/);
  assertFails(['--demo=yes'], 2, /takes no value/);
  assertFails(['--log-level', 'warning'], 2, /'warning'.*Known: error, warn, info, debug/);
  assertFails(['--listen', '7470'], 2, /HOST:PORT/);
  assertFails(['--listen', '127.0.0.1:70000'], 2, /65535/);
  assertFails(['--allow-origin', 'localhost'], 2, /scheme and host/);
  assertFails(['--token-file', 'absent'], 2, /Cannot read the token file 'absent'/);
  assertFails(['--biomes', 'absent'], 1, /absent/);
  const file = join(temporaryFolder(), 'a-file');
  writeFileSync(file, '');
  assertFails(['--data', file], 1, /a-file/);
});

test('a second daemon on the same data or port leaves, and the first goes on', async (t) => {
  const daemon = await daemonFor(t);
  assertFails(['--data', daemon.data], 1, /--data/);
  assertFails(['--listen', new URL(daemon.url).host], 1, /in use/);
  await daemon.put('/v1/biomes/scrub', scrub);
  assert.equal((await (await paintedScene(daemon)).get('')).revision, 2);
});
