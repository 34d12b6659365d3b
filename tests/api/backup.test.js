// spinifexd --backup, beside a daemon that is being edited, and restoring from what it makes.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { copyFileSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import { Daemon, checkedProgram, daemonFor, fastProgram, temporaryFolder } from './lib/daemon.js';
import { FailingDisk, faults } from './lib/disk.js';
import { isLong } from './lib/fixtures.js';
import { NumberedEditors, kinds } from './lib/numbered-editors.js';

/** Gives {status, stdout, stderr}, and the `copy` that was asked for. */
function backUp(data, { program = checkedProgram, env, copy } = {}) {
  copy ??= join(temporaryFolder(), 'copy');
  return new Promise((resolve) => {
    const options = { env: { ...process.env, ...env } };
    execFile(program, ['--data', data, '--backup', copy], options, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr, copy }),
    );
  });
}

const filesOf = (copy) => readdirSync(join(copy, 'scenes')).sort();

async function serving(data, inspect) {
  const daemon = await Daemon.start({ fast: true, data });
  try {
    await inspect(daemon);
  } finally {
    await daemon.stop();
  }
}

test('a backup among concurrent changes has all that came before it, and nothing by halves', async (t) => {
  const daemon = await daemonFor(t, { fast: true, args: ['--open-scenes', '1'] });
  const team = await NumberedEditors.setUp(daemon);
  for (let round = 0; round < (isLong ? 200 : 6); round++) {
    const earlier = team.copy();
    let isDone = false;
    const keepChanging = async (kind) => {
      while (!isDone) await team.change(daemon, kind);
    };
    const backingUp = backUp(daemon.data, { program: fastProgram }).finally(() => (isDone = true));
    const [{ status, stderr, copy }] = await Promise.all([backingUp, ...kinds.map(keepChanging)]);
    assert.deepEqual([status, stderr], [0, '']);
    await serving(copy, async (restored) => {
      for (const kind of kinds) await earlier.find(restored, kind, team.done[kind]);
    });
    rmSync(copy, { recursive: true });
  }
  await team.check(daemon);
});

test('it is a data folder, with history, wind, rooms, keys and the library', async (t) => {
  const daemon = await daemonFor(t);
  const team = await NumberedEditors.setUp(daemon);
  const level = daemon.scene('Level');
  await level.post('wind/events?room=r0', { type: 'gust', starts_in: 3000 });
  const state = (scene) =>
    Promise.all(['', 'history', 'source', 'wind', 'wind?room=r0'].map((path) => scene.get(path)));
  const [before, teamBefore] = [await state(level), team.copy()];

  const { status, stdout, copy } = await backUp(daemon.data);
  assert.deepEqual([status, stdout], [0, `copied 4 scenes to ${copy}\n`]);
  assert.deepEqual(readdirSync(copy).sort(), ['library.db', 'scenes']);
  assert.equal(filesOf(copy).length, 8);

  // One scene, put back while the others are served.
  for (const kind of ['paint', 'wind', 'rooms']) await team.change(daemon, kind);
  await level.delete('');
  for (const file of ['wind-+level.db', 'scene-+level.db']) {
    copyFileSync(join(copy, 'scenes', file), join(daemon.data, 'scenes', file));
  }
  assert.deepEqual(await state(level), before);

  await serving(copy, async (restored) => {
    assert.deepEqual(await state(restored.scene('Level')), before);
    teamBefore.done.paint--;
    const retry = await teamBefore.change(restored, 'paint');
    assert.equal(retry.headers['idempotent-replayed'], 'true');
    await teamBefore.change(restored, 'undo');
    await teamBefore.check(restored);
  });
});

test('it names what it cannot read, copies the rest, and overwrites nothing', async () => {
  const data = temporaryFolder();
  await serving(data, (daemon) => NumberedEditors.setUp(daemon));
  const path = join(data, 'scenes/scene-sourced.db');
  const bytes = readFileSync(path);
  bytes[bytes.length - 100] ^= 1;
  writeFileSync(path, bytes);
  writeFileSync(join(data, 'scenes/wind-brief.db'), '');

  const { status, stdout, stderr, copy } = await backUp(data);
  assert.deepEqual([status, stdout], [1, `copied 2 scenes to ${copy}\n`]);
  assert.match(
    stderr,
    /^.*Not copied.*'brief' is damaged.*\n.*Not copied.*'sourced' is damaged.*\n$/,
  );
  assert.deepEqual(filesOf(copy), [
    'scene-+level.db',
    'scene-trashed.db',
    'wind-+level.db',
    'wind-trashed.db',
  ]);
  assert.ok(readFileSync(path).equals(bytes));

  for (const [from, to, words] of [
    [data, copy, /not there yet/],
    [data, join(copy, 'absent/copy'), /No such file/],
    [temporaryFolder(), undefined, /is not a data folder/],
  ]) {
    const result = await backUp(from, { copy: to });
    assert.deepEqual([result.status, result.stdout], [1, '']);
    assert.match(result.stderr, words);
  }
});

test('if its disk fails at any write or sync, it appears whole or not at all', async (t) => {
  const daemon = await daemonFor(t, { fast: true });
  const team = await NumberedEditors.setUp(daemon);
  const disk = new FailingDisk();
  let failures = 0;
  for (let n = 1, isMet = true; isMet; n += isLong ? 1 : 7) {
    disk.fail(n, faults[n % faults.length]);
    const { status, stderr, copy } = await backUp(daemon.data, {
      program: fastProgram,
      env: disk.env,
    });
    isMet = disk.mend();
    assert.ok(status === 0 || (status === 1 && isMet), stderr);
    failures += status;
    const left = readdirSync(dirname(copy));
    if (status === 0 || left.length > 0) {
      assert.deepEqual(left, ['copy']);
      if (!/Not copied/.test(stderr))
        await serving(copy, (restored) => team.copy().check(restored));
    }
  }
  assert.ok(failures > 10, 'the faults did not reach it');
});
