// Any ground, and rules that follow it, in the editor: files, masks, tags, rows, grids and the
// generator. The tests share one page, and each starts from a bare scene.
import assert from 'node:assert/strict';
import { after, describe } from 'node:test';

import { PNG } from 'pngjs';

import { assertClose } from '../api/lib/checks.js';
import { Daemon } from '../api/lib/daemon.js';
import { glbOfTriangles, gridOfTriangles } from '../api/lib/ground-meshes.js';
import { idsOf, instancesOf, raster, rawImage } from '../api/lib/scenes.js';
import {
  bareScene,
  Editor,
  editorPage,
  eventually,
  launchForEditor,
  PROTOCOL,
  sharing,
  sparse,
} from './lib/editor.js';

const TREE = 'vegetation/tree';

const daemon = await Daemon.start({ fast: true });
const scene = await bareScene(daemon, 'paddock');
const bareSource = await scene.get('source');
const browser = await launchForEditor();
const page = await editorPage(browser, daemon);
const editor = await Editor.open(page, daemon.url, scene);

const explain = ([x, z]) => scene.get(`explain?at=${x},${z}`);
const objects = async () => (await scene.get('objects')).objects;
const heightmaps = async () => (await scene.get('heightmaps')).heightmaps;
const places = async () =>
  (await instancesOf(scene, 'set=plants'))
    .map(({ position: [x, , z] }) => [Math.round(x), Math.round(z)])
    .sort((a, b) => a[1] - b[1] || a[0] - b[0]);
const choose = (label, option) => editor.choose(label, option);
const shown = (text) => page.getByText(text).filter({ visible: true }).first().waitFor();

/** Changes the scene from outside, and waits until the page shows that. */
async function arrange(change) {
  await change();
  await editor.caughtUpWith(scene);
}

/** Waits for the dialog to ask for this field, in words that an artist can act on. */
async function asks(label, pattern) {
  await eventually(async () => pattern.test(await editor.problemAt(editor.field(label))));
  assert.doesNotMatch(await page.getByRole('dialog').innerText(), PROTOCOL);
}

async function importIt() {
  await editor.button('Import').click();
  await editor.dialogClosed();
}

function pngOf(side, colorAt) {
  const png = new PNG({ width: side, height: side });
  for (let i = 0; i < side * side; i++) png.data.set([...colorAt(i % side), 255], 4 * i);
  return PNG.sync.write(png);
}

const it = sharing(scene, [editor], async () => {
  await daemon.put('/v1/biomes/sparse', sparse);
  await editor.keys('Escape');
  await arrange(() => scene.put('source', bareSource));
});

describe('the editor, on any ground', () => {
  after(async () => {
    await browser.close();
    await daemon.stop();
  });

  it('asks what floats from 0 to 1 stand for, and keeps heightmaps by name', async () => {
    const floats = raster(5, 5, (x, z) => (x === 2 && z === 2 ? -9999 : x / 4));
    await arrange(() => scene.patch('', { rect: [0, -14, 80, 14] }));
    await editor.drop('gaea.r32', rawImage(floats, 'FloatLE'));
    await choose('Use as', 'Heightmap');
    await asks('Heights of black', /only from 0 to 1.*Type the heights/);
    await editor.enter('Heights of white', 8);
    await shown('from 0 to 8 m high, with 1 void filled');
    assert.deepEqual(await heightmaps(), []);
    await choose('Voids', 'Leave holes');
    await choose('Engine', 'Unity');
    await editor.enter('Name', 'base');
    await importIt();
    assertClose((await explain([10, -12])).height, 7, 0.01);
    assert.equal((await explain([40, 0])).height, null);

    const deck = gridOfTriangles(1, 1, (i, j) => [2 + 6 * i, 20, 6 * j]);
    await editor.drop('deck.glb', glbOfTriangles(deck));
    await editor.button('Use it as ground instead').click();
    await editor.button('Import').waitFor();
    await editor.enter('Name', 'deck');
    await importIt();
    assertClose((await explain([5, 3])).height, 20, 0.01);

    await editor.tab('Scene');
    await editor.keys('v');
    await editor.click([24, 0]);
    await shown('A hole');
    await editor.button('Delete heightmap base').click();
    await editor.button('Delete heightmap base').waitFor({ state: 'detached' });
    assert.deepEqual(
      (await heightmaps()).map(({ name }) => name),
      ['deck'],
    );
  });

  it('takes a map tile as ground, and a channel of a splat map as a mask', async () => {
    await editor.drop(
      'tile.png',
      pngOf(4, (x) => [128, 3 + x, 0]),
    );
    await choose('Use as', 'Heightmap');
    await asks('Format', /in colour.*map tile/);
    await choose('Format', 'Map tile: Terrarium');
    await importIt();
    const [{ low, high }] = await heightmaps();
    assert.deepEqual([low, high], [3, 6]);

    await editor.drop(
      'splat.png',
      pngOf(4, (x) => (x < 2 ? [255, 0, 0] : [0, 255, 0])),
    );
    await choose('Use as', 'Mask for vegetation');
    await choose('Channel', 'Green');
    await importIt();
    const painted = async (at) => (await explain(at)).layers.vegetation.painted;
    assert.deepEqual([await painted([2, 0]), await painted([24, 0])], [0, 1]);
  });

  it("asks for a plot's columns and species, and for a map's origin", async () => {
    await editor.drop('plot.csv', Buffer.from('Xfield,Yfield,Taxon\n5,3,oak\n9,-4,ash\n'));
    await asks('Places are', /which heading/);
    await choose('Places are', 'Metres east and north');
    await choose('East column', 'Xfield');
    await choose('North column', 'Yfield');
    await choose('Species column', 'Taxon');
    await asks('Species', /scene's species/);
    await choose('For oak', 'Tree · vegetation');
    await choose('For ash', 'Tree · vegetation');
    await importIt();
    assert.deepEqual(await places(), [
      [5, -3],
      [9, 4],
    ]);

    const geometry = {
      type: 'LineString',
      coordinates: [
        [133.88, -23.7],
        [133.8801, -23.7],
      ],
    };
    const road = { type: 'Feature', properties: { id: 'track' }, geometry };
    await editor.drop('roads.geojson', Buffer.from(JSON.stringify(road)));
    await asks('Origin east', /Type the place/);
    await editor.button('In the file: 133.88, -23.7').click();
    await asks('Road width', /Type a width/);
    await editor.enter('Road width', 3);
    await importIt();
    const { path } = await scene.get('objects/track');
    assert.deepEqual([path.width, path.points[0]], [3, [0, 0]]);
    assertClose(path.points[1][0], 10.2, 0.02);
  });

  it('adds a mask, paints it, and shows it only while it is chosen', async () => {
    await editor.watch();
    const blues = async () =>
      (await editor.colors([9, -1, 11, 1])).filter(([r, , b]) => b > r).length;
    await editor.tab('Layers');
    await editor.button('New layer').click();
    await editor.enter('Name', 'wet');
    await choose('Grows', 'Nothing: it is a mask');
    await editor.button('Add').click();
    await editor.dialogClosed();
    await shown('The mask wet');
    await editor.keys('b');
    await editor.drag([8, 0], [12, 0]);
    await editor.settled();
    await eventually(blues);
    assert.equal((await explain([10, 0])).layers.wet.painted, 1);
    assert.deepEqual(await instancesOf(scene, 'set=plants,grass'), []);
    await editor.tab('Biome');
    await shown('A mask has no biome');
    await editor.keys('l');
    await editor.settled();
    assert.equal(await blues(), 0);
  });

  it("keeps a biome's bands as they are written, and adds rules by name", async () => {
    const rules = {
      altitude: { max: 400, soft_edge: [0, 200] },
      slope: [0, 30],
      near: { river: { max: 6 } },
      yaw: { min: -10, max: 10, from: 'downhill' },
      variants: 2,
      weights: [3, 1],
      extras: { loot: [null, 'wood'] },
    };
    const [tree, blade] = sparse.species;
    await daemon.put('/v1/biomes/sparse', { species: [{ ...tree, ...rules }, blade] });
    await scene.post('paint', { layer: 'vegetation', fill: { rect: [0, 0, 12, 12] } });
    await arrange(() => scene.post('regenerate'));
    await editor.openSpecies('Tree');
    await eventually(async () => (await editor.field('Altitude max').inputValue()) === '400');
    assert.equal(await editor.field('Altitude soft edge at max').inputValue(), '200');
    await editor.enter('Altitude min', -7);
    await editor.enter('Slope max', 25);
    await editor.enter('Near river soft edge at min', 2);
    await editor.enter('Masks', 'wet');
    await editor.enter('Mask wet min', 0.5);
    await editor.button('Save and regenerate').click();
    await editor.said(/^Regenerated/);
    assert.deepEqual((await daemon.get('/v1/biomes/sparse')).species[0], {
      ...tree,
      ...rules,
      altitude: { min: -7, max: 400, soft_edge: [0, 200] },
      slope: [0, 25],
      near: { river: { max: 6, soft_edge: 2 } },
      masks: { wet: { min: 0.5 } },
    });
    await editor.keys('v');
    await editor.click([6, 6]);
    await shown('Tree: masks 0%, distance 0%');
    await editor.dismissNotices();
    await editor.tab('Layers');
  });

  it("tags a shape and sets what it clears, beside someone else's tags", async () => {
    await editor.watch();
    const box = { center: [12, 0], size: [8, 8] };
    await arrange(() => scene.put('objects/lawn', { box, tags: ['old'] }));
    const isRoofed = async () =>
      (await editor.colors([13, 1, 14, 2])).every(([r, g]) => r < 1.15 * g);
    assert.ok(await isRoofed());
    await editor.keys('v');
    await editor.click([12, 0]);
    const held = await editor.hold('PATCH', /objects\/lawn/);
    await editor.enter('Tags', 'mown, green');
    await held.isAsked;
    await scene.patch('objects/lawn', { tags: ['old', 'theirs'] });
    await held.release();
    await page.getByText('Clears everything').click();
    for (const name of ['Grass', 'Canopy']) await editor.field(name).uncheck();
    await editor.field('Tree · vegetation').check();
    await editor.settled();
    await eventually(async () => !(await isRoofed()));
    const { tags, clears } = await scene.get('objects/lawn');
    assert.deepEqual(tags, ['theirs', 'mown', 'green']);
    assert.deepEqual(clears, ['shrub', 'ground', 'debris', TREE]);
    for (const name of ['Grass', 'Canopy']) await editor.field(name).check();
    await editor.settled();
    assert.deepEqual(await objects(), [{ id: 'lawn', box, tags }]);
  });

  it('draws a row, which moves and is reshaped as one, and gives up single plants', async () => {
    await editor.keys('w');
    await editor.enter('Spacing, exactly', 5);
    await editor.field('Face along the row').check();
    for (const point of [
      [4, -6],
      [20, -6],
    ])
      await editor.click(point);
    await editor.click([20, -6]);
    await eventually(() => editor.instances());
    assert.deepEqual(
      await places(),
      [4, 9, 14, 19].map((x) => [x, -6]),
    );

    await editor.settled();
    await editor.keys('v');
    await editor.click([9, -6]);
    await editor.drag([9, -6], [9, 0]);
    await editor.drag([20, 0], [25, 0]);
    await editor.enter('Spacing', '');
    assert.doesNotMatch(await editor.problemAt(editor.field('Spacing')), PROTOCOL);
    await editor.enter('Offset', 2);
    await editor.settled();
    assert.deepEqual(
      await places(),
      [4, 9, 14, 19, 24].map((x) => [x, 2]),
    );

    await editor.click([14, 2]);
    await editor.button('Remove').click();
    await editor.settled();
    await editor.click([19, 2]);
    await editor.click([19, 2]);
    await editor.button('Pin').click();
    await shown('Placed by hand, as pin-');
    await editor.click([4, 2]);
    await editor.keys('Delete');
    await editor.settled();
    assert.deepEqual(await places(), [[19, 2]]);
  });

  it("draws a grid, and keeps a placed plant's height, tilt and data through edits", async () => {
    await editor.keys('o');
    await editor.enter('Spacing, exactly', 4);
    await editor.enter('Row gap, exactly', 6);
    await editor.drag([4, -12], [12, 0]);
    await eventually(() => editor.instances());
    assert.deepEqual(await places(), [
      [6, -9],
      [10, -9],
      [6, -3],
      [10, -3],
    ]);
    await editor.keys('v');
    await editor.click([8, -6]);
    await editor.drag([12, 0], [20, 0]);
    await editor.settled();
    assert.deepEqual((await places()).slice(2), [
      [6, -3],
      [10, -3],
      [14, -3],
    ]);

    const kept = { species: TREE, y: 0.5, up: [0.1, 1, 0], extras: { hp: null, drops: [1, 2] } };
    await arrange(() => scene.put('objects/ledge', { ...kept, position: [20, 8] }));
    await editor.drag([20, 8], [14, 8]);
    await editor.enter('Turn', 40);
    await editor.settled();
    const { position, ...rest } = await scene.get('objects/ledge');
    assert.deepEqual(
      [position.map(Math.round), rest],
      [[14, 8], { ...kept, id: 'ledge', yaw: 40 }],
    );
  });

  it('offers the newer generator, shows what it changes, and can undo it', async () => {
    const [tree] = sparse.species;
    await daemon.put('/v1/biomes/sparse', { species: [{ ...tree, altitude: [1, 400] }] });
    await scene.post('paint', { layer: 'vegetation', fill: {} });
    await arrange(() => scene.post('regenerate', { generator: 1, update_biomes: true }));
    const before = await idsOf(scene, 'set=plants');
    assert.ok(before.length > 3);
    await shown('A newer generator is there');
    await editor.button('Not now').click();

    await editor.keys('w');
    await editor.drag([4, 0], [12, 0]);
    await shown('What you tried needs it');
    await shown(`${before.length} would go, and 0 would come`);
    assert.doesNotMatch(await page.locator('body').innerText(), PROTOCOL);
    assert.equal((await scene.get('')).generator, 1);
    await editor.button('Take it on').click();
    await editor.dialogClosed();
    assert.deepEqual([(await scene.get('')).generator, await places()], [2, []]);

    await editor.keys('Control+z');
    await editor.said(/taking on generator 2/);
    assert.deepEqual(await idsOf(scene, 'set=plants'), before);
    await editor.tab('Scene');
    await editor.button('See what changes').waitFor();
  });
});
