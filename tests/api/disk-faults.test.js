// A disk that fails, or is full: a change is refused whole, reads go on, and so do writes after it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Daemon, checkedProgram, daemonFor, temporaryFolder } from './lib/daemon.js';
import { FailingDisk, faults } from './lib/disk.js';
import { isLong } from './lib/fixtures.js';
import { smallDisk } from './lib/small-disk.js';
import { NumberedEditors, cycleOf, kinds } from './lib/numbered-editors.js';

/** Has a second daemon look at the files, as they would be after kill -9 at this moment. */
async function inspectFiles(daemon, inspect) {
  const data = temporaryFolder();
  cpSync(daemon.data, data, { recursive: true });
  const second = await Daemon.start({ fast: true, data });
  try {
    await inspect(second);
  } finally {
    await second.kill();
    rmSync(data, { recursive: true });
  }
}

test('each write and sync of each kind of change may fail', async (t) => {
  const disk = new FailingDisk();
  const daemon = await daemonFor(t, { env: disk.env });
  const team = await NumberedEditors.setUp(daemon);
  let [met, refused] = [0, 0];

  /** Gives the kind of call that failed, or nothing if the change makes fewer than n. */
  const tryWithFault = async (kind, n, fault) => {
    disk.fail(n, fault);
    const { status, json } = await team.attempt(daemon, kind);
    const failedCall = disk.mend();
    const what = `${kind}, with ${JSON.stringify(fault)} at call ${n}: ${json?.detail}`;
    assert.ok(status < 300 || (failedCall && status === fault.status), `${status} for ${what}`);
    if (!failedCall) return undefined;
    met++;
    refused += status >= 300;

    // Memory and disk both have the change if it was acknowledged, and else neither has. But if
    // its last sync fails, and so does all that would take it back, it may stay, whole.
    const latest = team.done[kind] + (status >= 300 && failedCall !== 'write' && fault.lasts);
    const find = (server) =>
      team.find(server, kind, latest).catch(({ message }) => assert.fail(`${what}: ${message}`));
    const hasStayed = (await find(daemon)) > team.done[kind];
    if (n % (isLong ? 4 : 32) === 0 || (failedCall !== 'write' && (isLong || kind !== 'scenes'))) {
      await inspectFiles(daemon, async (second) => {
        await find(second);
        await team.copy().check(second);
      });
    }
    if (hasStayed) await team.check(daemon);
    return failedCall;
  };

  for (const kind of kinds) {
    const cycle = cycleOf(kind);
    for (let phase = 0; phase < cycle; phase++) {
      // Making a scene takes hundreds of writes, most of them alike.
      const stride = kind === 'scenes' && phase % 2 === 0 && !isLong ? 7 : 1;
      for (
        let n = 1, failedCall = 'none yet';
        failedCall;
        n += failedCall === 'write' ? stride : 1
      ) {
        failedCall = undefined;
        for (const fault of isLong ? faults : [faults[met % faults.length]]) {
          while ((team.done[kind] + 1) % cycle !== phase) await team.change(daemon, kind);
          failedCall = (await tryWithFault(kind, n, fault)) ?? failedCall;
        }
      }
    }
    await team.check(daemon);
  }
  t.diagnostic(`${met} faults, of which ${refused} refused a change`);
  assert.ok(refused > 10 * kinds.length, 'the faults did not reach the daemon');
});

test('each write and sync of a start or a stop may fail', async (t) => {
  const disk = new FailingDisk();
  const options = { fast: true, env: disk.env };
  let met = 0;
  const eachFault = async (stride, run) => {
    for (let n = 1; await run(n, faults[met % faults.length]); n += isLong ? 1 : stride) met++;
  };

  await eachFault(5, async (n, fault) => {
    const data = temporaryFolder();
    disk.fail(n, fault);
    await Daemon.start({ ...options, data }).then(
      (daemon) => daemon.kill(),
      (error) => assert.match(error.message, /^spinifexd left with 1: .*(disk|room)/s),
    );
    const failedCall = disk.mend();
    const daemon = await Daemon.start({ fast: true, data });
    await daemon.put('/v1/biomes/bare', { species: [] });
    await daemon.stop();
    return failedCall;
  });

  const daemon = await daemonFor(t, options);
  const team = await NumberedEditors.setUp(daemon);
  await eachFault(7, async (n, fault) => {
    for (const kind of ['import', 'wind', 'models']) await team.change(daemon, kind);
    disk.fail(n, fault);
    await daemon.stop();
    const failedCall = disk.mend();
    await daemon.launch();
    await team.check(daemon);
    return failedCall;
  });
  t.diagnostic(`${met} faults`);
  assert.ok(met > 5, 'the faults did not reach the daemon');
});

/** `fill` leaves the daemon no room, across restarts too, and `free` gives it back. */
async function tryFullDisk(daemon, { fill, free }) {
  const team = await NumberedEditors.setUp(daemon);
  await daemon.createScene({ biome: 'bare' }, 'spare');
  await daemon.stop();
  await daemon.launch();
  await daemon.get('/v1/scenes/Level');
  const upload = () =>
    daemon.send('PUT', '/v1/scenes/sourced/terrain?format=r32&width=4096', Buffer.alloc(32 << 20));
  const assertFull = async () => {
    for (const kind of kinds.filter((one) => one !== 'scenes' && one !== 'trash')) {
      const { status, json } = await team.attempt(daemon, kind);
      assert.deepEqual([status, json?.code], [507, 'disk_full'], `${kind}: ${json?.detail}`);
    }
    await daemon.refuse('disk_full', 'PUT', '/v1/scenes/another', { biome: 'bare' });
    for (const kind of kinds) await team.find(daemon, kind);
    await daemon.scene('Level').digest();
    await daemon.post('/v1/scenes/Level/paint?dry_run=true', { layer: 'left', fill: {} });
  };

  fill();
  await assertFull();
  assert.match((await upload()).json.detail, /no room for this body/);
  await daemon.kill();
  fill();
  await daemon.launch();
  await assertFull();
  await daemon.delete('/v1/scenes/spare?forever=true', { 'idempotency-key': 'to make room' });
  assert.deepEqual(
    readdirSync(join(daemon.data, 'scenes')).filter((file) => /spare|another/.test(file)),
    [],
  );

  free();
  await team.check(daemon);
  for (const kind of kinds) await team.change(daemon, kind);
  await daemon.kill();
  await daemon.launch();
  await team.check(daemon);
}

test('with no room, changes get 507 and reads go on, until there is room again', async (t) => {
  // The kernel refuses every write to a file, as it does past a quota.
  const program = join(temporaryFolder(), 'limited');
  const setLimit = (bytes) => {
    const script = `#!/bin/sh\nexec prlimit --fsize=${bytes}: '${checkedProgram}' "$@"\n`;
    writeFileSync(program, script, { mode: 0o755 });
    if (daemon?.child.signalCode === null) {
      execFileSync('prlimit', [`--fsize=${bytes}:`, `--pid=${daemon.child.pid}`]);
    }
  };
  let daemon = null;
  setLimit('unlimited');
  daemon = await daemonFor(t, { program });
  await tryFullDisk(daemon, { fill: () => setLimit(0), free: () => setLimit('unlimited') });
});

test('the same on a file system that is really full', async (t) => {
  const disk = await smallDisk(checkedProgram);
  if (disk.unavailable) return t.skip(disk.unavailable);
  let daemon;
  try {
    daemon = await Daemon.start({ program: disk.program, data: join(disk.folder, 'data') });
    await tryFullDisk(daemon, disk);
    await daemon.stop();
  } finally {
    await daemon?.kill();
    await disk.remove();
  }
});
