// The -wal that a crash leaves, when it is damaged.
import assert from 'node:assert/strict';
import { readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { restart, smallScene, startWithBiomes } from './lib/editing.js';
import { until } from './lib/waiting.js';

async function crashedScene(t, beforeCrash = () => {}) {
  const daemon = await startWithBiomes();
  t.after(() => daemon.stop());
  const scene = await daemon.createScene(smallScene, 's');
  for (let i = 1; i <= 5; i++) {
    await scene.put(`objects/o${i}`, { rect: [i, 0, i + 1, 1] });
    await scene.put('wind', { speed: i });
  }
  const file = (name) => join(daemon.data, name);
  await beforeCrash({ daemon, scene, file });
  await daemon.kill();
  return { daemon, scene, file };
}

/** So that no log is left idle, however slow the machine. */
const touchAll = ({ daemon, scene }) =>
  Promise.all([
    scene.put('objects/last', { rect: [0, 9, 1, 10] }),
    scene.put('wind', { speed: 9 }),
    daemon.put('/v1/biomes/last', { species: [] }),
  ]);

function alter(path, offset) {
  const bytes = readFileSync(path);
  bytes[offset] ^= 1;
  writeFileSync(path, bytes);
}

for (const [words, damage] of Object.entries({
  'a bad byte near its start': (path) => alter(path, 5000),
  'a bad byte in its last commit': (path) => alter(path, statSync(path).size - 100),
  'its end cut off': (path) => truncateSync(path, 5000),
})) {
  test(`a scene whose log has ${words} says what it lost, and keeps the log`, async (t) => {
    const { daemon, scene, file } = await crashedScene(t, touchAll);
    damage(file('scenes/scene-s.db-wal'));
    const damaged = readFileSync(file('scenes/scene-s.db-wal'));
    await daemon.launch();
    const { revision, warnings } = await scene.get('');
    assert.match(warnings[0], new RegExp(`at revision ${revision} after it had reached 7\\.`));
    await until(() => daemon.log.includes(warnings[0].slice(0, 120)));

    await scene.put('objects/more', { rect: [0, 0, 1, 1] });
    await restart(daemon);
    assert.deepEqual((await scene.get('')).warnings, warnings);
    const kept = file(`scenes/${/as (\S+);/.exec(warnings[0])[1]}`);
    assert.deepEqual(readFileSync(kept), damaged);
    rmSync(kept);
    assert.deepEqual((await scene.get('')).warnings, []);
  });
}

test("so do a wind's log and the library's, and a sound log says nothing", async (t) => {
  const { daemon, scene, file } = await crashedScene(t, touchAll);
  rmSync(file('scenes/wind-s.db-wal'));
  alter(file('library.db-wal'), 100);
  await daemon.launch();
  const { revision, warnings } = await scene.get('');
  assert.deepEqual([revision, warnings.length], [7, 1]);
  assert.match(warnings[0], /log of the wind of the scene 's' was damaged/);
  await until(() => /log of the library was damaged/.test(daemon.log));
});

test('logs that are left idle are moved into their files, and then hold nothing to lose', async (t) => {
  const logs = ['scenes/scene-s.db-wal', 'scenes/wind-s.db-wal', 'library.db-wal'];
  const { daemon, scene, file } = await crashedScene(t, ({ file }) =>
    until(() => logs.every((log) => statSync(file(log)).size === 0)),
  );
  for (const log of logs.slice(0, 2)) writeFileSync(file(log), 'rubbish');
  await daemon.launch();
  const { revision, warnings } = await scene.get('');
  assert.deepEqual([revision, warnings, (await scene.get('wind')).speed], [6, [], 5]);
});
