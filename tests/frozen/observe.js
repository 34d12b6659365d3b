// What the frozen fixtures are asked, both when they are made and in every later release.
import { Probe, describe } from '../api/lib/probe.js';
import { raster } from '../api/lib/scenes.js';
import { fingerprint, sha } from '../api/lib/showcase.js';

/** It is sent again to the frozen folder, which must remember its key. */
export function paintOnce(scene) {
  const body = { layer: 'lawn', mode: 'add', value: 0.25, fill: {} };
  return scene.send('POST', 'paint?author=d', body, { 'idempotency-key': 'frozen' });
}

export async function observeLibrary(daemon) {
  return {
    biomes: { gully: await daemon.get('/v1/biomes/gully') },
    model: sha(await daemon.get('/v1/models/signpost')),
    scenes: (await daemon.get('/v1/scenes')).scenes.map(({ name }) => name),
  };
}

export async function observeScene(scene) {
  const { uid, revision, rect, seed, cell, bin_size, generator, layers } = await scene.get('');
  return {
    settings: { uid, revision, rect, seed, cell, bin_size, generator, layers },
    prints: await fingerprint(scene),
    objects: await scene.all('objects', 'objects'),
    history: await scene.all('history', 'edits'),
    wind: await scene.get('wind'),
    rooms: await scene.all('rooms', 'rooms'),
    roomWind: await scene.get('wind?room=match'),
  };
}

/** Uses the stored history, and gives the digest after each step. */
export async function retrace(scene) {
  const digests = [];
  for (const step of ['redo?author=b', 'undo?author=a', 'undo?author=c', 'undo?author=d']) {
    await scene.post(step);
    digests.push(await scene.digest());
  }
  return digests;
}

/** Loads a saved wind into a scene, and gives the velocities and dust at some places and times. */
export async function observeWind(scene, saved) {
  await scene.put('wind', saved);
  const points = raster(3, 2, (x, z) => [9 * x - 7, 1 + 4 * z, 5 * z - 2 * x]);
  const values = [];
  for (const time of [saved.time + 2, saved.time + 30]) {
    const { samples } = await scene.post('wind/sample', { time, points });
    values.push(...samples.map(({ velocity, dust }) => [...velocity, dust]));
  }
  return values;
}

/** All the records that libspinifex reads from a bake. */
export async function observeBake(test, folder) {
  const probe = new Probe(test, [folder]);
  const camera = { position: [0, 20, 20], target: [0, 0, 0], ortho_height: 30, far: 99 };
  const { count } = await probe.look({ camera, detail: 100 });
  await probe.stop();
  return { count, records: sha([...probe.bins.values()].map(describe).sort().join('\n')) };
}
