// Scenes open and close behind their users' backs, and nobody can tell.
import assert from 'node:assert/strict';
import { readdirSync, readlinkSync } from 'node:fs';
import { test } from 'node:test';

import { daemonFor } from './lib/daemon.js';
import { subscribe } from './lib/events.js';
import { seededRandom } from './lib/fixtures.js';
import { bareScene } from './lib/scenes.js';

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

  while (openScenes(daemon).length > 3) await daemon.get('/v1/health');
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
