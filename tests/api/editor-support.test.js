// What the protocol gives an editor: a history that tells what happened, edits that are one step,
// a scene's own biome, and previews of what is not saved yet.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';

import { PNG } from 'pngjs';

import { decodeBuffer } from './lib/buffer.js';
import { Daemon, root } from './lib/daemon.js';
import { leafyTree } from './lib/dense-models.js';
import { subscribe } from './lib/events.js';
import { assertValidGlb, signpost } from './lib/glb.js';
import { instancesOf } from './lib/scenes.js';
import { as, ROLES, tokenFile } from './lib/tokens.js';

const tree = { id: 'tree', stratum: 'canopy', per_hectare: 100, variants: 1 };
const blade = { id: 'blade', stratum: 'grass', per_hectare: 500, variants: 1 };
const wood = { species: [tree, blade] };
const TREE = 'vegetation/tree';

const daemon = await Daemon.start({ args: ['--token-file', tokenFile] });
daemon.headers = as('edit');
await daemon.put('/v1/biomes/wood', wood);

const newScene = () => daemon.createScene({ biome: 'wood', rect: [0, 0, 32, 32] });
const latest = async (scene) => (await scene.get('history?limit=1')).edits[0];
const pairs = (...flat) => flat.flatMap((x, i) => (i % 2 ? [] : [[x, flat[i + 1]]]));
const bytesOf = ({ files }, hash) => Buffer.from(files[hash], 'base64');

describe('what an editor needs', () => {
  after(() => daemon.stop());

  test('history tells what each edit did, and whose step an undo switched', async () => {
    const scene = await newScene();
    const dab = { layer: 'vegetation', stroke: { points: [[4, 4]], radius: 2 } };
    const road = (...flat) => ({ path: { points: pairs(...flat), width: 2 } });
    const rock = { circle: { center: [30, 30], radius: 1 } };
    const image = ['?format=r8&width=2', Uint8Array.of(9, 99, 199, 255)];
    const tells = async (wanted, method, path, body) => {
      await scene[method](path, body);
      const { action, subject, name, count, fields = [] } = (await latest(scene)).summary;
      assert.equal([action, subject, name ?? count, ...fields].join(' '), wanted);
    };
    assert.equal((await latest(scene)).summary, null);
    await tells('fill paint vegetation', 'post', 'paint', { layer: 'vegetation', fill: {} });
    await tells('erase paint vegetation', 'post', 'paint', { ...dab, mode: 'erase' });
    assert.deepEqual((await latest(scene)).summary.rect, [2, 2, 6, 6]);
    await tells('smooth paint vegetation', 'post', 'paint', { ...dab, mode: 'smooth' });
    await tells('paint paint grass', 'post', 'paint', { ...dab, layer: 'grass' });
    await tells('import paint grass', 'put', `layers/grass/density${image[0]}`, image[1]);
    await tells('add road way', 'put', 'objects/way', road(0, 0, 9, 0));
    await tells('move road way', 'put', 'objects/way', road(1, 2, 10, 2));
    await tells('reshape road way', 'put', 'objects/way', road(1, 2, 10, 3));
    await tells('reshape road way', 'put', 'objects/way', road(1, 2, 10, 3, 12, 3));
    const patch = { path: { width: 3 }, extras: { hp: [null] } };
    await tells('change road way extras width', 'patch', 'objects/way', patch);
    await tells('reshape circle way extras', 'put', 'objects/way', rock);
    await tells('delete circle way', 'delete', 'objects/way');
    await tells('add object 2', 'patch', 'objects', { a: rock, b: rock });
    await tells('import heightmap pad', 'put', `heightmaps/pad${image[0]}&max=1`, image[1]);
    await tells('delete heightmap pad', 'delete', 'heightmaps/pad');
    const [{ id }] = await instancesOf(scene, 'set=plants');
    await tells(`remove plant ${id}`, 'delete', `instances/${id}`);
    await tells(`restore plant ${id}`, 'post', `instances/${id}/restore`);
    await tells(`pin plant ${id}`, 'post', `instances/${id}/pin`);
    assert.equal((await latest(scene)).summary.species, TREE);
    await tells('add layer belt', 'put', 'layers/belt', { biome: 'wood', grass: 'turf' });
    await tells('change layer belt', 'put', 'layers/belt', { replaces: ['vegetation'] });
    await tells('delete layer belt', 'delete', 'layers/belt?with_grass=true');
    await tells('change setting rect', 'patch', '', { rect: [0, 0, 32, 40] });
    await tells('change setting seed', 'post', 'regenerate?author=ana', { seed: 2 });

    const { revision, summary } = await latest(scene);
    await scene.post('undo?author=ben', { revision });
    const undo = await latest(scene);
    assert.deepEqual([undo.author, undo.step_author, undo.summary], ['ben', 'ana', summary]);
  });

  test('a layer comes and goes with its grass, whole or not at all', async () => {
    const scene = await newScene();
    const names = async () => Object.keys((await scene.get('')).layers).sort();
    const bare = await scene.get('source');
    for (const [code, body] of [
      ['conflict', { biome: 'wood', grass: 'grass' }],
      ['conflict', { biome: 'wood', grass: 'belt' }],
      ['invalid_value', { biome: 'wood', grass: 'x'.repeat(65) }],
      ['invalid_value', { kind: 'grass', biome: 'wood', grass: 'turf' }],
      ['invalid_value', { kind: 'mask', grass: 'turf' }],
    ]) {
      assert.equal((await scene.refuse(code, 'PUT', 'layers/belt', body)).pointer, '/grass');
    }
    await scene.put('layers/belt?author=a', { biome: 'wood', grass: 'turf' });
    assert.equal((await scene.get('')).layers.turf.link, 'belt');
    await scene.post('paint?author=a', { layer: 'turf', fill: {} });
    await scene.put('layers/vegetation?author=a', { replaces: ['turf', 'belt'] });
    const whole = await scene.get('source');

    await scene.refuse('conflict', 'DELETE', 'layers/belt');
    await scene.delete('layers/belt?with_grass=true&author=a');
    assert.deepEqual(await names(), ['grass', 'vegetation']);
    await scene.post('undo?author=a');
    assert.deepEqual(await scene.get('source'), whole);
    for (let step = 0; step < 3; step++) await scene.post('undo?author=a');
    assert.deepEqual(await scene.get('source'), bare);
  });

  test('nonzero fills what a polygon goes around twice, and leaves what it does not', async () => {
    const scene = await newScene();
    const square = [4, 4, 28, 4, 28, 28, 4, 28, 4, 4];
    const [along, against] = [
      [10, 10, 22, 10, 22, 22, 10, 22, 10, 10],
      [10, 10, 10, 22, 22, 22, 22, 10, 10, 10],
    ];
    for (const [inner, fill_rule, middle] of [
      [along, undefined, 0],
      [along, 'nonzero', 1],
      [against, 'nonzero', 0],
    ]) {
      const fill = { polygon: pairs(...square, ...inner) };
      await scene.post('paint', [
        { layer: 'vegetation', fill: {}, value: 0 },
        { layer: 'vegetation', fill, fill_rule },
      ]);
      const row = await scene.get(
        'layers/vegetation/density?format=r8&rect=0,16,32,17&width=16&height=1',
      );
      const wanted = [0, 0, 1, 1, 1, ...Array(6).fill(middle), 1, 1, 1, 0, 0];
      assert.deepEqual(
        [...row].map((byte) => byte / 255),
        wanted,
      );
    }
  });

  test("a scene's own biome is read and changed without the library", async () => {
    const scene = await newScene();
    assert.deepEqual(await scene.get('layers/grass/biome'), wood);
    const biome = { species: [{ ...tree, per_hectare: 7 }] };
    const swap = { biome, if_hash: (await scene.get('')).layers.vegetation.biome_hash };
    await scene.post('regenerate?author=a', { biomes: { vegetation: swap } });
    assert.deepEqual(await scene.get('layers/vegetation/biome'), biome);
    assert.deepEqual(await daemon.get('/v1/biomes/wood'), wood);
    const { layers } = await scene.get('');
    assert.deepEqual([layers.vegetation.biome, layers.vegetation.library], ['wood', 'other']);

    const refuse = (code, biomes) => scene.refuse(code, 'POST', 'regenerate', { biomes });
    await refuse('precondition_failed', { vegetation: swap });
    await refuse('invalid_value', { grass: { biome } });
    await refuse('unknown_layer', { absent: { biome } });
    const { pointer } = await refuse('missing_field', { vegetation: { biome: { species: [{}] } } });
    assert.equal(pointer, '/biomes/vegetation/biome/species/0/id');
    await scene.post('undo?author=a');
    assert.deepEqual(await scene.get('layers/vegetation/biome'), wood);
    await scene.put('layers/wet', { kind: 'mask' });
    await scene.refuse('not_found', 'GET', 'layers/wet/biome');
  });

  test('the stream tells of the biome library, and a token of its role', async () => {
    const stream = await subscribe(await newScene(), '?topics=biomes', as('read'));
    await stream.next('biomes');
    await daemon.put('/v1/biomes/brief', wood);
    await stream.next('biomes');
    await daemon.delete('/v1/biomes/brief');
    await stream.next('biomes');
    stream.close();
    for (const role of ROLES) assert.deepEqual(await daemon.get('/v1/access', as(role)), { role });
    const schema = JSON.parse(readFileSync(join(root, 'proto/biome.schema.json')));
    assert.deepEqual(await daemon.get('/v1/biome.schema.json'), schema);
  });

  test('dry runs tell where a row would stand, and what a source file would change', async () => {
    const scene = await newScene();
    const row = { species: TREE, along: { points: pairs(2, 2, 20, 9), every: 5, jitter: 1 } };
    const { places } = await scene.put('objects/row?dry_run=true', row);
    assert.equal((await scene.put('objects/row', row)).places, undefined);
    const stood = (await instancesOf(scene)).map(({ position: [x, , z] }) => [x, z]);
    assert.deepEqual(places.sort(), stood.sort());

    await scene.put('objects/rock', { circle: { center: [9, 9], radius: 1 } });
    const source = await scene.get('source');
    await scene.patch('objects', { rock: null, a: row, b: row, row: { ...row, yaw: 9 } });
    await scene.post('paint', { layer: 'vegetation', fill: {} });
    const { differences, paint_tiles } = await scene.put('source?dry_run=true', source);
    assert.deepEqual(differences.objects, { added: 1, changed: 1, deleted: 2 });
    assert.deepEqual([differences.layers, paint_tiles], [{ added: 0, changed: 0, deleted: 0 }, 1]);
  });

  test('a plot grows what a scene would, and sends no file that is held', async () => {
    const plot = await daemon.post('/v1/plot', { biome: wood });
    const scene = await daemon.createScene({ biome: 'wood', rect: [0, 0, 64, 64], bin_size: 64 });
    await scene.post('paint', { layer: 'vegetation', fill: {} });
    assert.equal(plot.manifest.bins.length, 2);
    for (const { set, hash } of plot.manifest.bins) {
      assert.deepEqual(bytesOf(plot, hash), await scene.get(`bins/0/0/${set}`));
    }
    const [{ hash }] = plot.scene.species[TREE].looks;
    assert.deepEqual(bytesOf(plot, hash), await scene.get(`species/${TREE}/0.glb`));

    const held = Object.keys(plot.files);
    const thinner = await daemon.post('/v1/plot', { biome: wood, gradient: true, held });
    assert.ok(thinner.manifest.instances < 0.7 * plot.manifest.instances);
    const binHashes = thinner.manifest.bins.map((bin) => bin.hash);
    assert.deepEqual(Object.keys(thinner.files).sort(), binHashes.sort());
    assert.equal((await daemon.post('/v1/plot', { biome: { species: [] } })).manifest.instances, 0);

    const refuse = (code, body) => daemon.refuse(code, 'POST', '/v1/plot', body);
    const wide = { species: [{ ...tree, spacing: 99 }] };
    assert.equal(
      (await refuse('invalid_value', { biome: wide })).pointer,
      '/biome/species/0/spacing',
    );
    await refuse('needs_generator', {
      biome: { species: [{ ...tree, lean: [1, 2] }] },
      generator: 1,
    });
    await refuse('missing_field', {});
    const many = Array.from({ length: 17 }, (_, i) => ({ ...tree, id: `t${i}`, variants: 16 }));
    assert.match((await refuse('limit_exceeded', { biome: { species: many } })).detail, /256.*272/);
  });

  test('a model stands on a plot before it is stored, and then has a picture and users', async () => {
    const gum = leafyTree(300);
    const { plot, levels } = await daemon.put('/v1/models/gum?dry_run=true&plot=true', gum);
    const [look] = plot.scene.species['vegetation/model'].looks;
    assert.ok(levels.length > 1 && look.levels.length === levels.length);
    for (const { hash } of look.levels) await assertValidGlb(bytesOf(plot, hash));
    assert.equal(decodeBuffer(bytesOf(plot, plot.manifest.bins[0].hash)).count, 1);
    await daemon.refuse('invalid_parameter', 'PUT', '/v1/models/gum?plot=true', gum);
    await daemon.refuse('not_found', 'GET', '/v1/models/gum/plot');

    await daemon.put('/v1/models/gum', gum);
    await daemon.put('/v1/models/gum', signpost());
    assert.deepEqual((await daemon.get('/v1/models/gum/plot?version=1')).plot, plot);
    const [now, then] = await Promise.all(
      ['', '?version=1'].map((query) => daemon.get(`/v1/models/gum/thumbnail.png${query}`)),
    );
    assert.notDeepEqual(now, then);
    const alphas = PNG.sync.read(then).data.filter((_, i) => i % 4 === 3);
    assert.deepEqual([...new Set(alphas)], [0, 255]);

    await daemon.put('/v1/biomes/gums', { species: [{ ...tree, models: ['gum', 'gum'] }] });
    await daemon.createScene({ biome: 'gums', rect: [0, 0, 8, 8] }, 'grove');
    await daemon.put('/v1/models/idle', signpost());
    const first = await daemon.get('/v1/models?uses=true&limit=1');
    assert.deepEqual(first.models[0].uses, [
      { biome: 'gums', species: 'tree' },
      { scene: 'grove', species: 'tree' },
    ]);
    assert.deepEqual((await daemon.get(`/v1/${first.next}`)).models[0].uses, []);
  });
});
