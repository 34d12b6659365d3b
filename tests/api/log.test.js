// The log on standard error.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Daemon, checkedProgram, temporaryFolder } from './lib/daemon.js';
import { scrub } from './lib/fixtures.js';
import { scrape } from './lib/metrics.js';
import { bareScene, paintedScene } from './lib/scenes.js';

const dab = { layer: 'vegetation', stroke: { points: [[0, 0]], radius: 4 }, value: 0.5 };

/** Asserts that the lines, after their times, are just these. */
function assertLog(daemon, expected) {
  // That warning is about this machine's limit on files.
  const lines = daemon.log.match(/.+/g).filter((line) => !line.includes('Z warn start '));
  assert.equal(lines.length, expected.length, daemon.log);
  lines.forEach((line, i) => {
    const [, rest] = /^\d{4}-\d\d-\d\dT[\d:.]+Z (.*)$/.exec(line);
    assert.match(rest, expected[i]);
  });
}

/** Makes more lines than a pipe and the daemon together hold, and gives how many. */
async function flood(daemon) {
  const [path, count] = [`/${'x'.repeat(200)}`, 3000];
  const some = async () => {
    for (let i = 0; i < count / 4; i++) await daemon.refuse('not_found', 'GET', path);
  };
  await Promise.all([some(), some(), some(), some()]);
  return count;
}

test('by default each change and each refusal makes one line', async () => {
  const daemon = await Daemon.start();
  await daemon.put('/v1/biomes/scrub', scrub);
  const scene = await paintedScene(daemon, {}, 'logged');
  await scene.post('paint?author=kim', dab);
  await scene.get('');
  await scene.put('wind', { speed: 1 });
  await scene.refuse('unknown_field', 'POST', 'paint', { 'two\nlines\x1b[2J': 1 });
  await scene.refuse('not_found', 'GET', 'stream&access_token=hush');
  await scene.delete('');
  await daemon.delete('/v1/biomes/scrub');
  await daemon.stop();
  assertLog(daemon, [
    /^info biome 'scrub' stored$/,
    /^info change logged revision 1: create/,
    /^info change logged revision 2: paint$/,
    /^info change logged revision 3: paint by kim$/,
    /^info change logged wind revision 2/,
    /^info refused 422 unknown_field POST \/v1\/scenes\/logged\/paint: .*two\\x0alines\\x1b\[2J/,
    /^info refused 404 not_found GET \S+stream&access_token=\.\.\.$/,
    /^info change logged deleted$/,
    /^info biome 'scrub' deleted$/,
    /^info stop on SIGTERM$/,
  ]);
});

test('each level shows its own lines and the graver ones', async () => {
  const first = await Daemon.start();
  await bareScene(first, {}, 'torn');
  await first.stop();
  writeFileSync(join(first.data, 'scenes/scene-torn.db'), 'not a database '.repeat(500));
  const biomes = temporaryFolder();
  writeFileSync(join(biomes, 'odd.json'), '{');

  const levels = ['error', 'warn', 'info', 'debug'];
  const lines = [
    /^warn biome 'odd'/,
    /^debug request 200 GET \/v1\/biomes\/bare [\d.]+ ms$/,
    /^error failed 500 damaged GET \/v1\/scenes\/torn: /,
    /^debug request 500 GET \/v1\/scenes\/torn [\d.]+ ms$/,
    /^info stop/,
  ];
  for (const [rank, level] of levels.entries()) {
    const args = ['--log-level', level, '--biomes', biomes];
    const daemon = await Daemon.start({ args, data: first.data });
    await daemon.get('/v1/biomes/bare');
    await daemon.refuse('damaged', 'GET', '/v1/scenes/torn');
    await daemon.stop();
    const isShown = (line) => levels.indexOf(/\w+/.exec(line.source)[0]) <= rank;
    assertLog(daemon, lines.filter(isShown));
  }
});

test('while nobody reads the log it serves on, and afterwards says what was lost', async () => {
  const daemon = await Daemon.start({ fast: true });
  daemon.child.stderr.pause();
  const count = await flood(daemon);
  const counted = (await scrape(daemon))('log_lost_lines_total');
  daemon.child.stderr.resume();
  await daemon.stop();
  const sum = (pattern) => [...daemon.log.matchAll(pattern)].reduce((n, m) => n + +(m[1] ?? 1), 0);
  const lost = sum(/Z error log (\d+) lines were lost/g);
  assert.ok(counted > 0 && [counted, counted + 1].includes(lost)); // the stop's line may be lost too
  assert.equal(sum(/Z info (?:refused|stop) .*\n/g) + lost, count + 1);
});

test('it stops though nobody reads the log', async () => {
  const daemon = await Daemon.start({ fast: true });
  daemon.child.stderr.pause();
  await flood(daemon);
  daemon.child.kill();
  assert.deepEqual(await once(daemon.child, 'exit'), [0, null]);
  daemon.hangUp();
});

test("it serves on when the log's reader has gone", async () => {
  const daemon = await Daemon.start();
  await once(daemon.child.stderr.destroy(), 'close');
  await (await bareScene(daemon)).post('paint', dab);
  await daemon.stop();
});

test('started with standard error closed, it logs into none of its files', async () => {
  const program = join(temporaryFolder(), 'closed');
  writeFileSync(program, `#!/bin/sh\nexec '${checkedProgram}' "$@" 2>&-\n`, { mode: 0o755 });
  const daemon = await Daemon.start({ program });
  await (await bareScene(daemon)).post('paint', dab);
  await daemon.stop();
  const files = readdirSync(daemon.data, { withFileTypes: true }).filter((one) => one.isFile());
  assert.ok(files.length > 0);
  for (const { name } of files) {
    assert.doesNotMatch(readFileSync(join(daemon.data, name), 'latin1'), /info change/);
  }
});
