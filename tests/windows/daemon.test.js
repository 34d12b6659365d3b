// The daemon behaves as a Windows program should. scripts/test windows runs these under Wine.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Daemon, checkedProgram, daemonFor, root, temporaryFolder } from '../api/lib/daemon.js';
import { scrub } from '../api/lib/fixtures.js';
import { NumberedEditors, kinds } from '../api/lib/numbered-editors.js';
import { bareScene, paintedScene, raster, rawImage } from '../api/lib/scenes.js';
import { awkwardFolder, onDrive } from './paths.js';

const linuxProgram = process.env.SPINIFEXD_LINUX ?? join(root, 'build/release/src/spinifexd');
const windowsProgram = onDrive(join(root, 'build/windows/src/spinifexd.exe'));

function run(...args) {
  return spawnSync(checkedProgram, ['--listen', '127.0.0.1:0', ...args], { encoding: 'utf8' });
}

for (const [event, cause] of [
  ['input', 'the end of its input'],
  ['ctrl-c', 'Ctrl+C'],
  ['ctrl-break', 'Ctrl+Break'],
  ['close', 'the closing of its console'],
]) {
  test(`it stops cleanly on ${cause}`, async (t) => {
    const data = temporaryFolder();
    const line = `"${windowsProgram}" --listen 127.0.0.1:0 --data "${data}" --stop-with-input`;
    const owner = spawn(join(checkedProgram, '../../tests/owner'), [event, line]);
    t.after(() => owner.kill('SIGKILL'));
    const log = owner.stderr.toArray();
    const [ready] = await once(owner.stdout, 'data');
    const url = `${/http\S+/.exec(ready)[0]}/v1/biomes/scrub`;
    assert.ok((await fetch(url, { method: 'PUT', body: JSON.stringify(scrub) })).ok);
    owner.stdin.end();
    assert.deepEqual(await once(owner, 'close'), [0, null]);
    assert.ok((await log).join('').endsWith(`stop on ${cause}\n`));
    assert.deepEqual(readdirSync(data).sort(), ['library.db', 'lock', 'scenes']);
  });
}

test('its data is in the local application data, unless it is told otherwise', async (t) => {
  const local = temporaryFolder();
  const env = { ...process.env, LOCALAPPDATA: onDrive(local) };
  const child = spawn(checkedProgram, ['--listen', '127.0.0.1:0'], { env });
  t.after(() => child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  assert.ok(existsSync(join(local, 'Spinifex/library.db')));
  assert.match(run('--data', join(local, 'SPINIFEX')).stderr, /Another spinifexd is using/);
  assert.match(run('--help').stdout, /%LOCALAPPDATA%\\Spinifex/);
});

test('a second daemon cannot take its port, and it serves the editor', async (t) => {
  const daemon = await daemonFor(t);
  const second = run('--data', temporaryFolder(), '--listen', new URL(daemon.url).host);
  assert.match(second.stderr, /in use/);
  assert.match(await (await fetch(daemon.url)).text(), /editor\.js/);
});

test('a long path of any letters holds its data, a large upload and a backup', async (t) => {
  const folder = awkwardFolder();
  const daemon = await daemonFor(t, { data: onDrive(join(folder, 'données')) });
  const scene = await bareScene(daemon, { rect: [0, 0, 64, 64] });
  const heights = raster(1025, 1025, (x) => x / 64);
  await scene.put('terrain?format=r32&width=1025', rawImage(heights, 'FloatLE'));
  const terrain = await scene.get('terrain');

  const copy = `${onDrive(join(folder, 'копия'))}\\`;
  assert.equal(run('--data', daemon.data, '--backup', copy).stdout, `copied 1 scene to ${copy}\n`);
  assert.deepEqual(readdirSync(folder).sort(), ['données', 'копия']);
  const restored = await daemonFor(t, { data: copy });
  assert.deepEqual(await restored.scene(scene.name).get('terrain'), terrain);
});

test('reserved names, and names that differ in case, stay apart through the trash', async (t) => {
  const names = ['CON', 'con', 'nul.txt', 'Aux.', 'aux', 'level.', 'level', 'Level', 'a.draft'];
  const daemon = await daemonFor(t);
  await daemon.put('/v1/biomes/scrub', scrub);
  for (const [seed, name] of names.entries()) {
    await (await paintedScene(daemon, { seed }, name)).delete('');
  }
  await daemon.stop();
  await daemon.launch();
  const trashed = (await daemon.get('/v1/trash')).scenes;
  assert.deepEqual(trashed.map(({ name }) => name).sort(), [...names].sort());
  for (const { uid } of trashed) await daemon.post(`/v1/trash/${uid}/restore`);
  for (const [seed, name] of names.entries()) {
    assert.equal((await daemon.scene(name).get('')).seed, seed);
  }
});

test('a data folder moves from Linux to Windows and back, after a stop or a kill', async (t) => {
  let daemon = await Daemon.start({ program: linuxProgram });
  t.after(() => daemon.kill());
  const team = await NumberedEditors.setUp(daemon);
  for (const [program, end] of [
    [checkedProgram, 'kill'],
    [linuxProgram, 'kill'],
    [checkedProgram, 'stop'],
    [linuxProgram, 'stop'],
  ]) {
    for (const kind of kinds) await team.change(daemon, kind);
    await daemon[end]();
    const data = temporaryFolder();
    cpSync(daemon.data, data, { recursive: true });
    daemon = await Daemon.start({ program, data });
    await team.check(daemon);
  }
});
