// Users' text stays text, and their names stay apart on any file system. The editor's page is tried
// in tests/browser/editing.test.js.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Daemon, daemonFor } from './lib/daemon.js';
import { fill, restart } from './lib/editing.js';
import { subscribe } from './lib/events.js';
import { readCsv } from './lib/exports.js';
import { signpost } from './lib/glb.js';
import { RawConnection, head } from './lib/raw-connection.js';
import { bareScene, sharedServer } from './lib/scenes.js';

const server = sharedServer({ biomes: {} });
const escaped = encodeURIComponent;
const rect = [0, 0, 8, 8];

test('what looks like SQL or a format is stored and found as it was written', async (t) => {
  const daemon = await daemonFor(t);
  const scene = await bareScene(daemon, { rect });
  const texts = [
    "'; DROP TABLE edits; --",
    "' OR ''='",
    '"\\',
    '%',
    '_',
    '?1',
    '%s%n%s',
    '1',
    '01',
  ];
  const paint = (text) => [
    `paint?author=${escaped(text)}&group=${escaped(text)}`,
    fill({}),
    { 'idempotency-key': text },
  ];
  const stream = await subscribe(scene, '?topics=changes&after=1');
  for (const text of texts) {
    await scene.post(...paint(text));
    assert.equal((await stream.next('change')).author, text);
  }
  stream.close();
  await daemon.put('/v1/biomes/worded', { title: texts.join(), species: [] });

  await restart(daemon);
  assert.equal((await daemon.get('/v1/biomes/worded')).title, texts.join());
  for (const [i, text] of texts.entries()) {
    const { edits } = await scene.get(`history?author=${escaped(text)}`);
    assert.deepEqual(
      edits.map(({ revision, author }) => [revision, author]),
      [[2 + i, text]],
    );
    assert.equal((await scene.post(...paint(text))).revision, 2 + i);
  }
});

test('no text starts a header, an event or a line of the log', async () => {
  const daemon = await Daemon.start();
  const scene = await bareScene(daemon, { rect });
  const text = 'a\r\nForged: 1\r\n\r\n\x1b[2J\x7f\u009b';
  const sent = escaped(text);
  const line = new RawConnection(daemon);
  for (const [method, path, ...headers] of [
    ['GET', `/${sent}`],
    ['GET', `/web/${sent}`],
    ['GET', `/v1/scenes/${sent}/export.csv`],
    ['GET', scene.path(`export.csv?species=${sent}`)],
    ['GET', scene.path(`terrain?format=${sent}`)],
    ['GET', scene.path(`bins/0/0/plants/0/${sent}`)],
    ['GET', scene.path(`stream?topics=${sent}`)],
    ['GET', scene.path(`wind?room=${sent}`)],
    ['GET', scene.path(`?${sent}=%ff`)],
    ['GET', scene.path(), 'Origin: \xff\x9b\tForged: 1'],
    ['PUT', scene.path(`wind?author=${sent}`)],
    ['POST', scene.path(`undo?author=${sent}`)],
  ]) {
    const reply = await line.write(head(method, path, ...headers)).reply();
    assert.doesNotMatch(reply.head, /Forged/, path);
    assert.match(reply.head, /^HTTP\S+ 4[^]*problem\+json[^]*nosniff/, path);
    const utf8 = new TextDecoder('utf-8', { fatal: true });
    assert.ok(JSON.parse(utf8.decode(Buffer.from(reply.body, 'latin1'))).detail);
  }
  line.close();
  await scene.refuse('unknown_field', 'POST', 'paint', { [text]: 1 });
  await daemon.stop();
  assert.match(daemon.log, /\\x0d\\x0aForged/);
  for (const logged of daemon.log.trimEnd().split('\n')) {
    assert.match(logged, /^\d{4}-[ -~]+$/);
  }
});

test('no name is a formula in CSV, or markup in USD', async () => {
  const { daemon } = server;
  const formulas = ['=1+1', '+1', '-1', '@A1', '\t=1', '\r=1', '\n=1', '  =1', '=1",2\r\n=3'];
  const markup = '"\n}\ndef Xform "Forged" (references = @Forged.usda@) {';
  const names = [...formulas, markup, 'Plain, "with" =1'];
  const model = { nodes: [{ mesh: 0, name: markup }], materials: [{ name: markup }] };
  await daemon.put('/v1/models/worded', signpost(model));
  const plant = { stratum: 'shrub', per_hectare: 3000, models: ['worded'] };
  const species = names.map((name, i) => ({ id: `s${i}`, name, ...plant }));
  await daemon.put('/v1/biomes/worded', { title: markup, species });
  const scene = await daemon.createScene({ biome: 'worded', rect });
  await scene.post('paint', fill({}));

  const rows = readCsv(await scene.get('export.csv'));
  assert.deepEqual(
    names.map((_, i) => rows.find((row) => row.species === `vegetation/s${i}`).name),
    names.map((name) => (formulas.includes(name) ? `'${name}` : name)),
  );
  const usda = `${await scene.get('export.usda')}`;
  assert.equal(usda.match(/def PointInstancer/g).length, names.length);
  assert.doesNotMatch(usda, /Forged/);
  // The other cells and strings are names, which cannot start so, or hold a quote.
  for (const name of ['=1', '-1', '+1', '@a', 'a"', 'a,b']) {
    const object = { species: 'vegetation/s0', position: [1, 1] };
    for (const reply of [
      await scene.send('PATCH', 'objects', { [name]: object }),
      await scene.send('PUT', `layers/${escaped(name)}`, { biome: 'worded' }),
      await daemon.send('PUT', '/v1/biomes/odd', { species: [{ ...plant, id: name }] }),
      await daemon.send('PUT', '/v1/biomes/odd', { species: [{ ...species[0], models: [name] }] }),
    ]) {
      assert.match(`${reply.json.code} ${reply.json.detail}`, /^invalid_.*letters/, name);
    }
  }
});

test('names that a file system would take for one another are different scenes', async (t) => {
  const daemon = await daemonFor(t);
  const names = ['a', 'A', 'a.', 'a..', 'a.db', 'a.db-wal', 'a.db.draft', 'con', 'CON', 'nul.txt'];
  names.push('A'.repeat(64), `${'A'.repeat(63)}a`);
  for (const [seed, name] of names.entries()) {
    await (await bareScene(daemon, { rect, seed }, name)).put('rooms/a', {});
  }
  // As Windows and macOS see them.
  const files = readdirSync(join(daemon.data, 'scenes'));
  assert.equal(new Set(files.map((file) => file.toLowerCase())).size, files.length);
  for (const file of files) {
    assert.match(file, /^[\w+.-]{0,254}\w$/);
    assert.doesNotMatch(file, /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i);
  }

  await daemon.scene('a').delete('');
  await restart(daemon);
  const { scenes } = await daemon.get('/v1/scenes');
  assert.deepEqual(scenes.map(({ name }) => name).sort(), names.slice(1).sort());
  for (const name of names.slice(1)) {
    assert.equal((await daemon.scene(name).get('')).seed, names.indexOf(name));
    await daemon.scene(name).get('wind?room=a');
  }
});

test('a name that could leave the data folder is refused', async () => {
  const { daemon } = server;
  const before = readdirSync(join(daemon.data, 'scenes'));
  for (const name of ['..', '.a', '../a', 'a/b', 'a\\b', 'a:b', 'a ', '+a', 'é', 'a'.repeat(65)]) {
    for (const kind of ['scenes', 'biomes', 'models']) {
      await daemon.refuse('invalid_name', 'PUT', `/v1/${kind}/${escaped(name)}`, {});
    }
    await daemon.refuse('not_found', 'GET', `/web/${escaped(name)}`);
  }
  assert.deepEqual(readdirSync(join(daemon.data, 'scenes')), before);
});
