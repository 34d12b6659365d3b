// GET and PUT source: round trips, edits by file, merges with real git, and bad files.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';

import { Daemon, daemonFor, temporaryFolder } from './lib/daemon.js';
import { scrub, seededRandom } from './lib/fixtures.js';

const SIDE = 70;
const heights = (lift = 0) =>
  Float32Array.from({ length: SIDE * SIDE }, (_, i) => lift + Math.sin(i / 9) + i / 700 - 2);
const putTerrain = (scene, samples, rect = '-64,-64,64,64') =>
  scene.put(
    `terrain?format=r32&width=${SIDE}&height=${SIDE}&rect=${rect}`,
    new Uint8Array(samples.buffer),
  );
const dab = (scene, at, value = 0.9, layer = 'vegetation') =>
  scene.post('paint', { layer, stroke: { points: [at], radius: 3 }, value });
const sourceOf = async (scene) => (await scene.get('source')).toString();
const linesOf = (text) => text.trimEnd().split('\n');
const recordsOf = (text) => linesOf(text).map((line) => JSON.parse(line));

let daemon;
let level; // a scene with a line of every kind
let file;
let copies = 0;

async function copyOf(text = file) {
  const scene = daemon.scene(`copy-${++copies}`);
  assert.equal((await scene.send('PUT', 'source', text)).status, 201);
  return scene;
}

async function instanceNear(scene, at) {
  return (await scene.get(`instances?near=${at}&radius=8&species=vegetation/bush`)).instances[0].id;
}

before(async () => {
  daemon = await Daemon.start();
  const log = { id: 'log', stratum: 'debris', per_hectare: 5, name: 'Fallen "jarrah" – 丸太' };
  await daemon.put('/v1/biomes/old', { species: [log] });
  await daemon.put('/v1/biomes/scrub', scrub);
  level = await daemon.createScene({ biome: 'old', rect: [-64, -64, 96, 64], seed: 7 });
  await level.put('objects/log', { species: 'vegetation/log', position: [1.5, 2], yaw: 30 });
  await level.post('regenerate', { biomes: { vegetation: 'scrub' } });
  await level.put('layers/rocks', { biome: 'old', replaces: ['vegetation', 'grass'] });
  await putTerrain(level, heights());
  await level.put('terrain?format=r8&width=2&height=2&rect=0,0,9,9&max=3', Buffer.from('\0az~'));
  await level.post('paint', { layer: 'vegetation', fill: { rect: [-64, -64, 96, 20] } });
  await dab(level, [5, 5], 0.2, 'grass');
  await dab(level, [-20, 9], 1, 'rocks');
  await level.patch('', { rect: [-64, -64, 64, 64] }); // which leaves paint outside
  await level.put('objects/far', { circle: { center: [900, -5000], radius: 4 } });
  await level.delete(`instances/${await instanceNear(level, [10, -10])}`);
  await level.post(`instances/${await instanceNear(level, [-10, -10])}/pin`, {});
  await level.put('wind', { direction: [1, 2], speed: 7.25 });
  file = await sourceOf(level);
});

after(() => daemon.stop());

test('an empty server grows the same scene from the file, and gives the same bytes', async (t) => {
  assert.equal(new Set(recordsOf(file).map((record) => Object.keys(record)[0])).size, 14);
  assert.match(file, /^{"spinifex_source":1}\n({.*}\n)+{"end":"spinifex_source"}\n$/);
  assert.match(file, /"kept":\["log"\]/);
  assert.match(file, /"density":"vegetation","tile":\[2,0\]/);
  const other = await daemonFor(t);
  const moved = other.scene('moved');
  await moved.put('source', file);
  await other.stop();
  await other.launch();
  assert.equal(await sourceOf(moved), file);
  assert.equal(await moved.digest(), await level.digest());
  assert.equal((await moved.get('wind')).speed, 7.25);
});

/** The reader that proto/source.md describes. */
function decodeTile(text, Cells) {
  const numbers = [];
  let [number, scale] = [0, 1];
  for (const byte of Buffer.from(text, 'base64')) {
    [number, scale] = [number + (byte & 127) * scale, scale * 128];
    if (byte < 128) {
      numbers.push(number);
      [number, scale] = [0, 1];
    }
  }
  const misses = [];
  while (numbers.length) {
    const code = numbers.shift();
    if (code) misses.push(code % 2 ? -(code + 1) / 2 : code / 2);
    else misses.push(...Array(numbers.shift()).fill(0));
  }
  const cells = new Cells(4096);
  const at = (i, j) => (i < 0 || j < 0 ? 0 : cells[j * 64 + i]);
  misses.forEach((miss, k) => {
    const [i, j] = [k % 64, k >> 6];
    cells[k] = miss + at(i - 1, j) + at(i, j - 1) - at(i - 1, j - 1);
  });
  return cells;
}

test('tiles and checks are as the manual says', async () => {
  const records = recordsOf(file);
  const sheet = records.find((record) => record.sheet);
  const samples = heights();
  let check = 0n;
  for (const { tile, value } of records.filter((record) => record.terrain === sheet.sheet)) {
    const place = (axis, offset) => Math.min(tile[axis] * 64 + offset, SIDE - 1);
    const cells = new Float32Array(decodeTile(value, Uint32Array).buffer);
    assert.deepEqual(
      cells,
      cells.map((_, k) => samples[place(1, k >> 6) * SIDE + place(0, k % 64)]),
    );
    check ^= createHash('sha256').update(`${tile},${value}`).digest().readBigUInt64BE();
  }
  assert.equal(sheet.value.check, check.toString(16).padStart(16, '0'));
  const { value } = records.find((record) => record.density === 'rocks');
  const image = await level.get('layers/rocks/density?format=r16&rect=-32,0,0,32');
  assert.deepEqual(Buffer.from(decodeTile(value, Uint16Array).buffer), image);
});

test('the same file again makes no revision, however it was saved', async () => {
  const [first, ...rest] = linesOf(file);
  const last = rest.pop();
  const random = seededRandom(1);
  const mixed = rest.map((line) => [random.between(0, 1), line]).sort((a, b) => a[0] - b[0]);
  const backwards = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  const spaced = (record) => JSON.stringify(record, backwards, 1).replaceAll('\n', ' ');
  const { revision } = await level.get('');
  for (const text of [
    file,
    `\ufeff${file.replaceAll('\n', '\r\n')}`,
    `\n${file.replaceAll('\n', '\n \t\n')}`,
    file.trimEnd(),
    file.replace(/^{"anchor".*\n/gm, ''),
    [first, ...mixed.map(([, line]) => line), last].join('\n'),
    recordsOf(file).map(spaced).join('\n'),
  ]) {
    const same = {
      revision,
      changed: false,
      dirty: null,
      created: false,
      wind_changed: false,
      warnings: [],
      paint_tiles: 0,
      differences: Object.fromEntries(
        ['settings', 'objects', 'removals', 'layers', 'biomes', 'heightmaps'].map((kind) => [
          kind,
          { added: 0, changed: 0, deleted: 0 },
        ]),
      ),
      removed: {
        objects: 0,
        object_ids: [],
        removals: 0,
        layers: [],
        heightmaps: 0,
        paint_tiles: 0,
      },
    };
    assert.deepEqual(await level.put('source', text), same);
    assert.equal(await sourceOf(await copyOf(text)), file);
  }
});

test('a small stroke is a small diff, and a small edit that spares its neighbours', async () => {
  const [theirs, ours] = [await copyOf(), await copyOf()];
  await dab(theirs, [40, 40]);
  const onlyTheirs = await sourceOf(theirs);
  const added = linesOf(onlyTheirs).filter((line) => !file.includes(line));
  assert.equal(added.length, 1);
  assert.ok(added[0].length < 800, added[0]);

  await dab(theirs, [56, 56]);
  await dab(ours, [56, 56]);
  const { dirty } = await ours.put('source', await sourceOf(theirs));
  const { reach } = await ours.get('');
  assert.ok(dirty[0] >= 36 - reach && dirty[2] <= 44 + reach, `${dirty}`);
  await ours.post('undo', { revision: 2 });
  assert.equal(await sourceOf(ours), onlyTheirs);
});

test('a file that differs in everything is one edit, which undo and redo switch', async () => {
  const bare = await daemon.createScene({ biome: 'old', rect: [0, 0, 40, 40], bin_size: 8 });
  await dab(bare, [9, 9]);
  const { direction, speed, gustiness, seed } = await level.get('wind');
  await bare.put('wind', { direction, speed, gustiness, seed });
  const bareFile = await sourceOf(bare);
  for (const [scene, from, to] of [
    [bare, bareFile, file],
    [await copyOf(), file, bareFile],
  ]) {
    const { revision } = await scene.put('source?author=tool&group=load', to);
    assert.equal(await sourceOf(scene), to);
    const [edit] = (await scene.get('history')).edits;
    assert.deepEqual([edit.revision, edit.kind, edit.group], [revision, 'source', 'load']);
    await scene.post('undo?author=tool', {});
    assert.equal(await sourceOf(scene), from);
    await scene.post('redo?author=tool', {});
    assert.equal(await sourceOf(scene), to);
  }
});

test('dry runs, revisions, keys, the wind and another cell', async () => {
  const scene = daemon.scene('keyed');
  assert.equal((await scene.send('PUT', 'source?dry_run=true', file)).status, 200);
  await scene.refuse('revision_mismatch', 'PUT', 'source?if_revision=1', file);
  await scene.refuse('not_found', 'GET', 'source');
  const key = { 'idempotency-key': 'first' };
  const made = await scene.send('PUT', 'source', file, key);
  await dab(scene, [40, 40]);
  const painted = await sourceOf(scene);
  const retried = await scene.send('PUT', 'source', file, key);
  assert.deepEqual([made.status, retried.status, retried.json], [201, 201, made.json]);
  assert.equal(retried.headers['idempotent-replayed'], 'true');
  await scene.refuse('idempotency_key_reused', 'PUT', 'source', painted, key);

  const windy = painted.replace('"speed":7.25', '"speed":20');
  await scene.refuse('revision_mismatch', 'PUT', 'source?if_revision=1', windy);
  assert.equal((await scene.put('source?dry_run=true', windy)).wind_changed, true);
  const coarse = windy.replace('"cell","value":0.5', '"cell","value":1');
  assert.match((await scene.refuse('conflict', 'PUT', 'source', coarse)).detail, /DELETE/);
  assert.equal(await sourceOf(scene), painted);
  const request = ['source?if_revision=2', windy, { 'idempotency-key': 'second' }];
  const reply = await scene.put(...request);
  assert.deepEqual([reply.revision, reply.changed, reply.wind_changed], [3, true, true]);
  assert.equal(await sourceOf(scene), windy);

  const later = await scene.put('wind', { speed: 1 });
  assert.deepEqual(await scene.put(...request), reply);
  await scene.put('source', file, key);
  assert.deepEqual(await scene.get('wind'), later, 'a retry does not undo a later wind');
});

test('the widest scene has a file of modest size', async () => {
  const rect = [-32768, -32768, 32768, 32768];
  const wide = await daemon.createScene({ biome: 'old', rect, cell: 0.25 });
  await dab(wide, [32767, -32767]);
  const text = await sourceOf(wide);
  assert.ok(text.length < 600000, `${text.length}`);
  assert.equal(await sourceOf(await copyOf(text)), text);
});

/** Has git merge two branches from `file`, each made by an edit of its own copy. */
async function merge(...edits) {
  const cwd = temporaryFolder();
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  const git = (...args) => spawnSync('git', [...identity, ...args], { cwd, env }).status;
  const commit = (text) => {
    writeFileSync(join(cwd, 'level.jsonl'), text);
    assert.deepEqual([git('add', '.'), git('commit', '-m', 'Edit')], [0, 0]);
  };
  git('init', '-b', 'base');
  commit(file);
  for (const [index, edit] of edits.entries()) {
    const scene = await copyOf();
    await edit(scene);
    git('checkout', '-b', `branch-${index}`, 'base');
    commit(await sourceOf(scene));
  }
  const isClean = git('merge', '--no-edit', 'branch-0') === 0;
  return { isClean, text: readFileSync(join(cwd, 'level.jsonl'), 'utf8') };
}

test('branches that work on different places and species merge with git', async () => {
  const work = (x, from, to) => async (scene) => {
    await dab(scene, [x, 48]); // in neighbouring regions, both empty
    await dab(scene, [x, -48], 0.3);
    await scene.put(`objects/new${x}`, { circle: { center: [x, 50], radius: 1 } });
    await scene.delete(`instances/${await instanceNear(level, [x, -24])}`);
    await scene.put('source', (await sourceOf(scene)).replace(from, to));
  };
  const west = work(-16, '"per_hectare":8000', '"per_hectare":7000');
  const east = work(16, '"root_aversion":0.5', '"root_aversion":0.5,"sink":0.1');
  const { isClean, text } = await merge(west, east);
  assert.ok(isClean);
  const both = await copyOf();
  await west(both);
  await east(both);
  assert.equal(text, await sourceOf(both));
  assert.equal(await (await copyOf(text)).digest(), await both.digest());
});

test('branches that each import terrain conflict, and cannot be mixed', async () => {
  const { isClean, text } = await merge(
    (scene) => putTerrain(scene, heights(1), '-60,-60,-40,-40'),
    (scene) => putTerrain(scene, heights(2), '40,40,60,60'),
  );
  assert.ok(!isClean);
  const marker = linesOf(text).findIndex((line) => line.startsWith('<<<<<<<')) + 1;
  const refused = await level.refuse('invalid_source', 'PUT', 'source', text);
  assert.match(refused.detail, new RegExp(`^Line ${marker}: .*merge-conflict`));
  const union = text.replace(/^[<=>]{7}.*\n/gm, '');
  assert.match((await level.refuse('invalid_source', 'PUT', 'source', union)).detail, /as well/);
});

test('a bad file is refused with its line, and changes nothing', async () => {
  const lines = linesOf(file);
  const find = (start) => lines.findIndex((line) => line.startsWith(`{${start}`));
  const change = (start, from, to) => {
    const at = find(start);
    return [lines.map((line, i) => (i === at ? line.replace(from, to) : line)).join('\n'), at + 1];
  };
  const add = (line) => [[...lines.slice(0, -1), line, lines.at(-1)].join('\n'), lines.length];
  const cells = /"value":".*"/;
  const blameSheet = ([text]) => [text, find('"sheet"') + 1];
  const cases = [
    [/empty/, ['', 1]],
    [/UTF-16/, [Buffer.from(`\ufeff${file}`, 'utf16le'), 1]],
    [/LFS/, ['version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n', 1]],
    [/not -d/, [lines.join(''), 1]],
    [/CR alone/, [lines.join('\r'), 1]],
    [/remove what follows/, change('"end"', '}', '},')],
    [/version 2.*Upgrade/, change('"spinifex_source"', '1', '2,"more":0')],
    [/cut off/, [lines.slice(0, 30).join('\n'), 30]],
    [/cut off/, [file.slice(0, file.indexOf('"tile"') + 40), find('"terrain"') + 1]],
    [/has ended/, [file + file, lines.length + 1]],
    [/column/, change('"layer"', ':', '=')],
    [/as well/, add(lines[find('"density"')])],
    [/as well/, add(lines[find('"object"')])],
    [/without the setting 'seed'/, [change('"setting":"seed"', /.*/, '')[0], lines.length]],
    [/damaged/, change('"density"', cells, '"value":"AP8f"')],
    [/no layer 'lost'/, change('"density"', 'vegetation', 'lost'), 'unknown_layer'],
    [/Only a grass layer/, change('"weight"', 'grass', 'rocks')],
    [/limit coordinate/, change('"density"', /\[.*\]/, '[9000,0]')],
    [/outside the sheet/, change('"terrain"', '[0,0]', '[2,0]')],
    [/missing sheet/, change('"terrain"', '"0', '"1')],
    [/nan/, change('"terrain"', cells, '"value":"AQD/Hw=="')],
    [/is 128/, change('"terrain"', cells, '"value":"gICAsAgA/x8="')],
    [/lacks its tile/, blameSheet(change('"terrain"', /.*/, ''))],
    [/'check'/, blameSheet(change('"terrain"', cells, '"value":"AIAg"'))],
    [/cannot follow/, change('"layer":"grass"', 'vegetation', 'lost')],
    [/cannot replace/, change('"layer":"rocks"', '"grass"', '"lost"')],
    [/no line of its own/, change('"biome":"vegetation"', '"tree"', '"tree","lost"')],
    [/No biome lists/, add('{"species":"rocks/new","value":{"id":"new"}}')],
    [/\/spacing/, change('"species":"vegetation/bush"', '1.2', '-1'), 'invalid_value'],
    [/per_hectare/, change('"species":"vegetation/log"', 'hectare', 'hectar'), 'unknown_field'],
    [/'speed'/, change('"wind"', '7.25', '900'), 'invalid_value'],
    [/no species/, change('"object":"log"', '/log', '/lost'), 'unknown_species'],
    [/same place/, add(lines[find('"object":"log"')].replace('"log"', '"twin"'))],
    [/Did you mean 'object'/, add('{"objet":"a","value":{}}'), 'unknown_field'],
  ];
  const absent = daemon.scene('absent');
  for (const [words, [text, line], code = 'invalid_source'] of cases) {
    for (const scene of [level, absent]) {
      const { detail } = await scene.refuse(code, 'PUT', 'source', text);
      assert.match(detail, new RegExp(`^Line ${line}[:,]`));
      assert.match(detail, words);
    }
  }
  assert.equal(await sourceOf(level), file);
  await absent.refuse('not_found', 'GET', '');
});
