// Every limit, just inside and just past, against a daemon whose memory and time are capped.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { finished } from 'node:stream/promises';
import { test } from 'node:test';

import { cappedDaemon } from './lib/capped.js';
import { fastProgram } from './lib/daemon.js';
import { isLong, scrub } from './lib/fixtures.js';
import { cases } from './lib/limit-cases.js';
import { connectRaw } from './lib/raw-connection.js';
import { peakMegabytes, secondsUsed } from './lib/process.js';
import { addHills, paintedScene } from './lib/scenes.js';

/** Of the daemon's processor time. Most take a thousandth of this. */
const REFUSAL_SECONDS = 5;

/** Sends a request, or the text of one. A download may be gigabytes, so it is not kept. */
async function send(t, daemon, asked) {
  if (typeof asked === 'string') {
    const { status, body } = await connectRaw(t, daemon).write(asked).reply();
    return { status, json: JSON.parse(body) };
  }
  if (!asked[1].includes('/export.')) return daemon.send(...asked);
  const [reply] = await once(request(daemon.url + asked[1], { agent: false }).end(), 'response');
  if (reply.statusCode === 200) return finished(reply.resume()).then(() => ({ status: 200 }));
  return { status: reply.statusCode, json: JSON.parse(Buffer.concat(await reply.toArray())) };
}

/** Whatever a request could have changed. Any edit gives its scene a new revision. */
async function stateOf(daemon) {
  const state = [await daemon.get('/v1/biomes'), await daemon.get('/v1/models')];
  for (const { name } of (await daemon.get('/v1/scenes')).scenes) {
    const scene = daemon.scene(name);
    const rooms = (await scene.all('rooms', 'rooms')).map((room) => room.name);
    state.push(await scene.get(''), (await scene.get('wind')).revision, rooms);
  }
  return state;
}

test('every limit that health lists has a case', async (t) => {
  const { limits } = await (await cappedDaemon(t)).get('/v1/health');
  assert.deepEqual(Object.keys(cases).sort(), Object.keys(limits).sort());
  for (const [name, { elsewhere }] of Object.entries(cases)) {
    const text = elsewhere ? readFileSync(new URL(elsewhere, import.meta.url), 'utf8') : name;
    assert.ok(text.includes(name), `${elsewhere} does not name ${name}`);
  }
});

test('docs/limits.md names every limit', () => {
  const page = readFileSync(new URL('../../docs/limits.md', import.meta.url), 'utf8');
  for (const name of Object.keys(cases)) assert.ok(page.includes(`\`${name}\``), name);
});

// Each case takes its limit from the daemon, and would follow one that had shrunk.
test('the limits that studios plan by are no lower than they were promised', async (t) => {
  const { limits } = await (await cappedDaemon(t)).get('/v1/health');
  for (const [name, least] of Object.entries({
    coordinate: 131072,
    scene_side: 65536,
    layers: 32,
    species: 128,
    plants_per_hectare: 200000,
    grass_per_hectare: 2000000,
    root_writes_per_hectare: 5000000,
    radius: 32,
    reach: 192,
    objects: 1000000,
    points: 10000,
    paint_cells: 2 ** 28,
    json_bytes: 16 << 20,
    json_depth: 64,
    head_bytes: 16 << 10,
    image_side: 16385,
    image_bytes: 1280 << 20,
    model_bytes: 64 << 20,
    manifest_bins: 16384,
    manifest_instances: 50e6,
    regenerate_instances: 2e9,
    export_instances: 50e6,
    undo_depth: 10000,
    wind_events: 64,
    rooms: 10000,
    reader_backlog_bytes: 1 << 20,
    reader_stall_seconds: 30,
  })) {
    assert.ok(limits[name] >= least, `${name} is ${limits[name]}`);
  }
});

for (const [name, { make, lowered, fits, isInside }] of Object.entries(cases)) {
  if (!make) continue;
  test(`${name} may be reached, and not passed`, async (t) => {
    const limits = lowered && !isLong ? { [name]: lowered } : {};
    const daemon = await cappedDaemon(t, { limits });
    const limit = (await daemon.get('/v1/health')).limits[name];
    assert.equal(limit, limits[name] ?? limit);
    const ask = await make(daemon, limit);

    const prepared = secondsUsed(daemon);
    const inside = await send(t, daemon, ask(limit));
    assert.ok(isInside?.(inside) ?? inside.status < 300, inside.json?.detail);
    const worked = secondsUsed(daemon);

    const before = await stateOf(daemon);
    const listed = secondsUsed(daemon);
    const past = await send(t, daemon, ask(limit + 1));
    const refusing = secondsUsed(daemon) - listed;
    assert.ok(past.status >= 400 && past.status < 500, `${past.status} ${past.json?.detail}`);
    assert.match(past.json.detail, new RegExp(`limit\\s+'?${name}\\b`));
    if (name !== 'undo_depth') assert.match(past.json.detail, new RegExp(`\\b${limit}\\b`));
    assert.ok(refusing < REFUSAL_SECONDS, `The refusal took ${refusing} s.`);
    assert.deepEqual(await stateOf(daemon), before);

    if (fits) {
      const fitting = await send(t, daemon, fits(ask, limit, past.json.detail));
      assert.ok(fitting.status < 300, fitting.json?.detail);
    }
    t.diagnostic(
      `${name} ${limit}: ${prepared.toFixed(2)} s to prepare, ` +
        `${(worked - prepared).toFixed(2)} s inside, ${refusing.toFixed(2)} s past, ` +
        `${peakMegabytes(daemon)} MB`,
    );
  });
}

test('--limit only lowers, and names what is wrong', () => {
  for (const [setting, words] of [
    ['room=5', /no limit 'room'.*'rooms'/],
    ['rooms', /rooms=N.* 1 to 10000/],
    ['rooms=10001', /1 to 10000/],
    ['rooms=0', /1 to 10000/],
    ['rooms=1.5', /whole number/],
    ['layers=8', /layers cannot be lowered/],
  ]) {
    const { status, stderr } = spawnSync(fastProgram, ['--limit', setting, '--version']);
    assert.equal(status, 2);
    assert.match(stderr.toString(), words);
  }
});

test('with every limit at its least, what was stored opens and grows the same', async (t) => {
  const daemon = await cappedDaemon(t);
  await daemon.put('/v1/biomes/scrub', scrub);
  const scene = await paintedScene(daemon);
  await addHills(scene);
  const hut = (x) => ({ circle: { center: [x, 9], radius: 3 } });
  await scene.patch('objects', { a: hut(5), b: hut(15), c: hut(25) });
  for (const room of ['a', 'b']) await scene.put(`rooms/${room}`, { ttl: 3600 });
  const paths = ['', 'bins/0/0/plants', 'bins/0/0/grass', 'objects/c', 'wind?room=b'];
  const readAll = async (read = []) => {
    for (const path of paths) read.push(await scene.get(path));
    return [...read, await daemon.get('/v1/wind/texture.png')];
  };
  const before = await readAll();

  for (const name of Object.keys(cases)) {
    const { stderr } = spawnSync(fastProgram, ['--limit', `${name}=0`, '--version']);
    const least = /from (\d+) to/.exec(stderr)?.[1];
    if (least && name !== 'connections') daemon.args.push('--limit', `${name}=${least}`);
  }
  await daemon.stop();
  await daemon.launch();
  assert.equal((await daemon.get('/v1/health')).limits.objects, 1);
  assert.deepEqual(await readAll(), before);

  // A scene that is past a limit may shrink or stay, but not grow.
  await scene.put('objects/a', hut(6));
  await scene.delete('objects/b');
  await scene.refuse('limit_exceeded', 'PUT', 'objects/b', hut(15));
});
