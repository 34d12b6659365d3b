// Makes the fixtures of a new format, from the built programs: node tests/frozen/freeze.js format-N
// It needs faketime. A folder that exists is never made again.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { programFolder } from '../api/lib/cli.js';
import { Daemon, root } from '../api/lib/daemon.js';
import { fingerprint, makeShowcase, SHOWCASES } from '../api/lib/showcase.js';
import * as ask from './observe.js';

assert.match(process.argv[2] ?? '', /^format-\d+$/, 'Name the folder to make, as in format-2.');
const folder = join(root, 'tests/frozen', process.argv[2]);
mkdirSync(folder);
const keep = (name, bytes) => writeFileSync(join(folder, name), bytes);
const keepJson = (name, value) => keep(name, `${JSON.stringify(value, null, 1)}\n`);

// A server's clock never runs back, so in a folder from 2100 no room or key expires until then.
// The steady clock is moved too, or this machine would count the time since against them.
const preload = execFileSync('faketime', ['-m', 'now', 'printenv', 'LD_PRELOAD']);
const env = {
  LD_PRELOAD: preload.toString().trim(),
  FAKETIME: '@2100-01-01 00:00:00',
  FAKETIME_DONT_FAKE_MONOTONIC: '0',
  FAKETIME_FORCE_MONOTONIC_FIX: '0',
};
const daemon = await Daemon.start({ fast: true, env });

async function makeWeather(scene) {
  await scene.put('rooms/match', { ttl: 86400 });
  for (const type of ['gust', 'dust_devil', 'dust_storm']) {
    const event = { type, duration: 3000, position: [2, 1], speed: 0.25, radius: 25 };
    await scene.post('wind/events?room=match', event);
  }
  await scene.put('wind?room=match', { speed: 17, seed: 5, transition: 900 });
}

for (const name in SHOWCASES) await makeWeather(await makeShowcase(daemon, name));
await daemon.stop();

// The last edits are left in SQLite's logs, as after a crash.
await daemon.launch();
const expected = { scenes: {}, painted: {}, retraced: {} };
for (const name in SHOWCASES) {
  expected.painted[name] = (await ask.paintOnce(daemon.scene(name))).json;
  expected.scenes[name] = await ask.observeScene(daemon.scene(name));
}
expected.library = await ask.observeLibrary(daemon);
await daemon.kill();
const filter = (path) => !/(-shm|\/lock)$/.test(path) && statSync(path).size > 0;
cpSync(daemon.data, join(folder, 'data'), { recursive: true, filter });
await daemon.launch();

const near = daemon.scene('near');
keep('scene.jsonl', await near.get('source'));
expected.source = await fingerprint(near);
keep('plants.bin', await near.get('bins/1/0/plants'));
keep('grass.bin', await near.get('bins/-2/-2/grass?format=mat3x4&lod=1'));

const { wind_time: time } = await near.get('time?room=match');
const saved = { ...(await near.get('wind?room=match')), time };
keepJson('wind.json', saved);
expected.wind = await ask.observeWind(near, saved);
for (const name in SHOWCASES) expected.retraced[name] = await ask.retrace(daemon.scene(name));

await daemon.put('/v1/biomes/stones', {
  species: [{ id: 'stone', stratum: 'debris', per_hectare: 900, models: ['signpost'] }],
});
const small = await daemon.createScene({ biome: 'stones', rect: [-12, -12, 12, 12] });
await small.post('paint', { layer: 'vegetation', fill: {} });
execFileSync(join(programFolder(true), 'spinifex'), ['bake', small.name, join(folder, 'bake')], {
  env: { SPINIFEX_URL: daemon.url },
});
expected.bake = await ask.observeBake({ after() {} }, join(folder, 'bake'));
await daemon.stop();
keepJson('expected.json', expected);
