// Scenes open and close behind their users' backs, and nobody can tell.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, readdirSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { daemonFor, temporaryFolder } from './lib/daemon.js';
import { subscribe } from './lib/events.js';
import { seededRandom } from './lib/fixtures.js';
import { untilReading } from './lib/metrics.js';
import { secondsUsed } from './lib/process.js';
import { bareScene } from './lib/scenes.js';
import { until } from './lib/waiting.js';

/** By the files that the process holds. */
function openScenes(daemon) {
  const folder = `/proc/${daemon.child.pid}/fd`;
  const names = readdirSync(folder).flatMap((file) => {
    try {
      return /\/scene-(\w+)\.db$/.exec(readlinkSync(`${folder}/${file}`))?.[1] ?? [];
    } catch {
      return []; // it has just been closed
    }
  });
  return [...new Set(names)].sort();
}

const dab = { layer: 'vegetation', stroke: { points: [[0, 0]], radius: 2 } };

async function someScenes(daemon, names) {
  const scenes = [];
  for (const name of names) scenes.push(await bareScene(daemon, { rect: [-8, -8, 8, 8] }, name));
  return scenes;
}

test('past --open-scenes, those that nobody is using are closed', async (t) => {
  const daemon = await daemonFor(t, { args: ['--open-scenes', '3'] });
  const [watched, paged, ...rest] = await someScenes(daemon, 'abcdefgh');
  const stream = await subscribe(watched, '?topics=changes');
  await paged.post('paint', dab);
  const { next } = await paged.get('history?limit=1');
  for (const scene of rest) await scene.post('paint', dab);

  await until(() => openScenes(daemon).length <= 3);
  assert.deepEqual(openScenes(daemon), ['a', 'b', 'h']);
  assert.equal((await paged.get(next)).edits[0].revision, 1);
  await watched.post('paint', dab);
  assert.equal((await stream.next('change')).revision, 2);
  stream.close();
  assert.equal((await rest[0].post('undo', { revision: 2 })).revision, 3);
});

test('edits, winds and reads lose nothing while their scenes come and go', async (t) => {
  const daemon = await daemonFor(t, { args: ['--open-scenes', '1'] });
  const scenes = await someScenes(daemon, 'abcd');
  const made = new Map(scenes.map((scene) => [scene, { edits: 1, winds: 1 }]));
  let speed = 6;
  const user = async (seed) => {
    const random = seededRandom(seed);
    for (let i = 0; i < 25; i++) {
      const scene = random.pick(scenes);
      await scene.get(random.pick(['', 'wind', 'bins', 'bins/0/0/plants', 'time']));
      const kind = random.pick(['edits', 'winds']);
      await (kind === 'edits'
        ? scene.post('paint', dab)
        : scene.put('wind', { speed: ++speed / 9 }));
      made.get(scene)[kind]++;
    }
  };
  await Promise.all([1, 2, 3, 4].map(user));
  for (const [scene, { edits, winds }] of made) {
    assert.equal((await scene.get('')).revision, edits);
    assert.equal((await scene.get('wind')).revision, winds);
  }
});

test('a scene that has been found damaged stays open, and so stays unwritten', async (t) => {
  const daemon = await daemonFor(t, { args: ['--open-scenes', '1'] });
  const [hurt] = await someScenes(daemon, 'a');
  // Only an undo reads an object that has been deleted.
  await hurt.put('objects/rock', { circle: { center: [0, 0], radius: 1.234 } });
  await hurt.delete('objects/rock');
  await daemon.stop();
  const path = join(daemon.data, 'scenes/scene-a.db');
  const text = readFileSync(path, 'latin1');
  writeFileSync(path, text.replaceAll('1.234', '1.235'), 'latin1');
  await daemon.launch();
  await hurt.post('paint', dab);
  await hurt.refuse('damaged', 'POST', 'undo', { revision: 3 });

  const [other] = await someScenes(daemon, 'b');
  await other.get('');
  await until(() => openScenes(daemon).length <= 1);
  assert.deepEqual(openScenes(daemon), ['a']);
  await hurt.refuse('damaged', 'POST', 'paint', dab);
});

test('a PUT rests while a DELETE waits for a backup, and then makes the scene', async (t) => {
  const data = temporaryFolder();
  mkdirSync(join(data, 'scenes'));
  const backup = spawn('flock', ['--shared', join(data, 'scenes'), '-c', 'echo; cat']);
  t.after(() => backup.stdin.end()); // first, or after a failure the daemon could not stop
  await once(backup.stdout, 'data');
  const daemon = await daemonFor(t, { data });
  const [scene] = await someScenes(daemon, 'a');
  const source = await scene.get('source');
  const deleted = scene.send('DELETE', '');
  await until(async () => (await scene.send('GET', 'time')).status === 404);
  const others = [scene.send('PUT', 'source', source), scene.send('DELETE', '?dry_run=true')];
  await untilReading(daemon, 1, 'lane_running_requests', { lane: 'bulk_edits' });
  const before = secondsUsed(daemon);
  await sleep(1000);
  const used = secondsUsed(daemon) - before;

  backup.stdin.end();
  const [deletion, put] = await Promise.all([deleted, ...others]);
  assert.deepEqual([deletion.status, put.status], [204, 201]);
  assert.ok(used < 0.25, `It spun for ${used} s.`);
});

test('a PUT that races a DELETE finds the scene or makes it', async (t) => {
  const daemon = await daemonFor(t);
  const [scene] = await someScenes(daemon, 'a');
  const source = await scene.get('source');
  const puts = [
    () => scene.send('PUT', 'source', source),
    () => scene.send('PUT', '', { biome: 'bare', rect: [-8, -8, 8, 8] }),
  ];
  for (let round = 0; round < 40; round++) {
    const put = puts[round % 2];
    await put();
    const replies = await Promise.all([put(), scene.send('DELETE', ''), put(), put()]);
    const refusals = replies.filter(({ status }) => status >= 300).map(({ json }) => json.code);
    assert.deepEqual(refusals, []);
    await scene.send('DELETE', '');
  }
});
