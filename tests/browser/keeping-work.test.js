// Nothing that the user did is lost or silently wrong: beside another person, on a slow or broken
// link, or through a reload. Ana's page is behind a proxy that can fail, and Ben's is not.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, describe } from 'node:test';

import { Daemon } from '../api/lib/daemon.js';
import { instancesOf, raster, rawImage } from '../api/lib/scenes.js';
import {
  bareScene,
  Editor,
  editorPage,
  eventually,
  launchForEditor,
  sharing,
  sparse,
} from './lib/editor.js';
import { proxyFor } from './lib/proxy.js';

const daemon = await Daemon.start({ fast: true });
const scene = await bareScene(daemon, 'paddock');
const bareSource = await scene.get('source');
const cleanups = [];
const proxy = await proxyFor({ after: (cleanup) => cleanups.push(cleanup) }, daemon);
const browser = await launchForEditor();
const editors = await Promise.all(
  [proxy, daemon].map(async (to) => Editor.open(await editorPage(browser, to), to.url, scene)),
);
const [ana, ben] = editors;

const ROAD = {
  path: {
    points: [
      [4, 8],
      [14, 8],
      [22, 8],
    ],
    width: 5,
  },
};

const road = () => scene.get('objects/road');
const layer = async (name) => (await scene.get('')).layers[name];
const treeOf = async (name) =>
  (await daemon.get(`/v1/biomes/${name}`)).species.find(({ id }) => id === 'tree');
const densityAt = async (at) => (await scene.get(`explain?at=${at}`)).layers.vegetation.painted;
const pointsOf = ({ path }) => path.points.flat().map(Math.round);

/** Makes changes on the server, and waits until both pages show them. */
async function arrange(change) {
  await change();
  for (const editor of editors) await editor.caughtUpWith(scene);
}

const keeping = sharing(scene, editors, async () => {
  await daemon.put('/v1/biomes/sparse', sparse);
  await arrange(() => scene.put('source', bareSource));
  for (const editor of editors) {
    await editor.keys('v', 'Escape');
    await editor.tab('History');
    await editor.forgetNotices();
  }
});

async function selectRoad(...editors) {
  await arrange(() => scene.put('objects/road', ROAD));
  for (const editor of editors) {
    await editor.click([9, 8]);
    await editor.field('Width').waitFor();
  }
}

async function offline(work) {
  proxy.cut();
  await ana.page.getByText('The server has gone away').waitFor().then(work).finally(proxy.mend);
  await ana.settled();
}

async function saveBiome(editor) {
  await editor.forgetNotices();
  await editor.button('Save and regenerate').click();
  await editor.said(/^Regenerated/);
  await editor.settled();
}

describe('keeping work beside another person', () => {
  keeping('a drag keeps what another changes meanwhile, and brings nothing back', async () => {
    await selectRoad(ana, ben);
    await ana.moveTo([9, 8]);
    await ana.page.mouse.down();
    await ana.moveTo([9, 4]);
    await ben.enter('Width', 12);
    await ben.drag([22, 8], [24, 10]);
    await ben.settled();
    await eventually(async () => (await ana.field('Position z').inputValue()) > 8.5);
    await ana.page.mouse.up();
    await ana.settled();
    assert.deepEqual(pointsOf(await road()), [4, 4, 14, 4, 24, 6]);
    assert.equal((await road()).path.width, 12);

    await ana.page.mouse.down();
    await ana.moveTo([9, -2]);
    await ben.keys('Delete');
    await ben.settled();
    await ana.page.mouse.up();
    await ana.page.getByText("Someone has deleted 'road'").waitFor();
    assert.deepEqual((await scene.get('objects')).objects, []);
  });

  keeping('edits made offline change only their own fields and points', async () => {
    await selectRoad(ana, ben);
    await offline(async () => {
      await ana.enter('Soft edge', 4);
      await ana.drag([4, 8], [4, 2]);
      await ben.enter('Width', 9);
      await ben.enter('Margin', 3);
      await ben.drag([22, 8], [22, 12]);
      await ben.settled();
    });
    const { path, margin, soft_edge } = await road();
    assert.deepEqual([path.width, margin, soft_edge], [9, 3, 4]);
    assert.deepEqual(pointsOf({ path }), [4, 2, 14, 8, 22, 12]);
  });

  keeping('typing stays while another changes the object, the wind or the extent', async () => {
    const typeAround = async (label, [first, rest], meanwhile) => {
      await ana.field(label).selectText();
      await ana.page.keyboard.type(first);
      await meanwhile();
      await ana.page.keyboard.type(rest);
      assert.equal(await ana.field(label).inputValue(), first + rest);
      await ana.page.keyboard.press('Enter');
    };
    await arrange(() => scene.put('objects/shed', { box: { center: [9, 0], size: [6, 4] } }));
    for (const editor of [ana, ben]) await editor.click([9, 0]);
    await typeAround('Size x', '11', async () => {
      await ben.enter('Size z', 7);
      await ana.shows('Size z', 7);
      await scene.patch('objects/shed', { margin: { canopy: 2 } });
      await ana.shows('Canopy margin', 2);
    });
    await ana.settled();
    assert.deepEqual((await scene.get('objects/shed')).box.size, [11, 7]);

    for (const editor of [ana, ben]) await editor.tab('Scene');
    await typeAround('To x', '30', async () => {
      await ben.enter('To z', 20);
      await ben.field('Bin size').selectOption('32');
      await ben.button('Apply').click();
      await ana.shows('To z', 20);
    });
    assert.equal((await scene.get('')).rect[2], 26, 'Enter only takes the number');
    await ana.button('Unsaved changes').waitFor();
    await ana.button('Apply').click();
    await ana.settled();
    const { rect, bin_size } = await scene.get('');
    assert.deepEqual([rect, bin_size], [[0, -14, 30, 20], 32]);

    await ana.tab('Wind');
    await typeAround('Speed, exactly', '14', async () => {
      await scene.put('wind', { speed: 2, gustiness: 0.9, transition: 0 });
      await ana.shows('Gustiness, exactly', 90);
    });
    await eventually(async () => (await scene.get('wind')).speed === 14);
    await ana.keys('k');
  });

  keeping('two people save one biome: both stand, and a clash asks', async () => {
    for (const editor of [ana, ben]) await editor.openSpecies('Tree');
    await ana.enter('Spacing', 3);
    await ben.enter('Per hectare', 300);
    // Ben saves after Ana has read the library, and before she writes to it.
    const write = await ana.hold('PUT', /biomes\/sparse/);
    await ana.button('Save and regenerate').click();
    await write.isAsked;
    await saveBiome(ben);
    await write.release();
    await ana.said(/^Regenerated/);
    assert.deepEqual(await treeOf('sparse'), {
      ...sparse.species[0],
      spacing: 3,
      per_hectare: 300,
    });
    await ben.shows('Spacing', 3);

    for (const [editor, crown, spacing] of [
      [ana, 1, 5],
      [ben, 2, 6],
    ]) {
      await editor.enter('Crown', crown);
      await editor.enter('Spacing', spacing);
    }
    await saveBiome(ben);
    await ana.button('Save and regenerate').click();
    await ana.button('Cancel').click();
    await ana.dialogClosed();
    assert.equal((await treeOf('sparse')).crown, 2);
    await ana.button('Save and regenerate').click();
    await ana.field('Theirs: 6').check();
    await ana.button('Save').click();
    await ana.settled();
    const { crown, spacing } = await treeOf('sparse');
    assert.deepEqual([crown, spacing], [1, 6]);
    const { versions } = await daemon.get('/v1/biomes/sparse/versions');
    assert.match(versions[0].author, /^Guest/);
  });

  keeping('removing a plant that has just been pinned says so', async () => {
    await scene.post('paint', { layer: 'vegetation', fill: {} });
    for (const editor of editors) {
      await eventually(() => editor.instances());
      await editor.settled();
    }
    const [{ position }] = await instancesOf(scene, 'set=plants&rect=3,0,23,11');
    for (const editor of [ana, ben]) await editor.click([position[0], position[2]]);
    const write = await ana.hold('DELETE', /instances/);
    await ana.button('Remove').click();
    await write.isAsked;
    await ben.button('Pin').click();
    await ben.settled();
    await write.release();
    await ana.text('That plant has just been pinned').waitFor();
  });

  keeping('every box that is ticked on a slow link stands, beside those of another', async () => {
    await arrange(async () => {
      for (const name of ['a', 'b', 'c']) await scene.put(`layers/${name}`, { biome: 'sparse' });
    });
    for (const editor of [ana, ben]) await editor.tab('Layers');
    const write = await ana.hold('PUT', /layers\/vegetation/);
    await ana.field('Thins a').check();
    await ana.field('Thins b').check();
    await write.isAsked;
    await ben.field('Thins c').check();
    await eventually(() => ana.field('Thins c').isChecked());
    assert.ok((await ana.field('Thins a').isChecked()) && (await ana.field('Thins b').isChecked()));
    await write.release();
    await ana.settled();
    assert.deepEqual((await layer('vegetation')).replaces, ['a', 'b', 'c']);
  });
});

describe('keeping work alone', () => {
  before(() => editors.pop().page.context().close());

  after(async () => {
    await browser.close();
    cleanups.forEach((cleanup) => cleanup());
    await daemon.stop();
  });

  keeping('a moved point is found among added ones, and a moved shape keeps its form', async () => {
    const setPoints = (...flat) => {
      const points = flat.flatMap((x, i) => (i % 2 ? [] : [[x, flat[i + 1]]]));
      return scene.patch('objects/road', { path: { points } });
    };
    /** Ana's drag reaches the server after the other change, as on a slow link. */
    const dragBefore = async (from, to, change) => {
      await ana.page.unrouteAll();
      const write = await ana.hold('PATCH', /objects\/road/);
      await ana.drag(from, to);
      await write.isAsked;
      await change();
      await arrange(write.release);
    };
    await selectRoad(ana);
    await ana.moveTo([4, 8]);
    await ana.page.mouse.down();
    await ana.moveTo([4, 2]);
    await arrange(() => setPoints(4, 8, 14, 11, 22, 8, 25, 12));
    await ana.page.mouse.up();
    await ana.settled();
    assert.deepEqual(pointsOf(await road()), [4, 2, 14, 11, 22, 8, 25, 12]);

    await dragBefore([22, 8], [22, 4], () => setPoints(1, 1, 4, 2, 14, 11, 22, 8));
    assert.deepEqual(pointsOf(await road()), [1, 1, 4, 2, 14, 11, 22, 4]);

    await dragBefore([4, 2], [4, -4], () => setPoints(4, 8, 14, 8, 22, 8));
    await ana.page.getByText("Someone has reshaped 'road'").waitFor();
    assert.deepEqual(pointsOf(await road()), [4, 8, 14, 8, 22, 8]);

    await dragBefore([9, 8], [10, 2], () => setPoints(4, 8, 14, 8, 24, 12));
    assert.deepEqual(pointsOf(await road()), [5, 2, 15, 2, 25, 6]);

    const setRect = (...rect) => scene.put('objects/road', { rect });
    await dragBefore([9, 2], [9, 6], () => setRect(4, 0, 12, 4));
    await ana.page.getByText("Someone has reshaped 'road'").waitFor();
    await dragBefore([9, 2], [11, 5], () => setRect(4, 0, 16, 4));
    assert.deepEqual((await road()).rect.map(Math.round), [6, 3, 18, 7]);
  });

  keeping("a biome's unsaved numbers outlast a change of layer", async () => {
    await arrange(() => scene.put('layers/scrub', { biome: 'mulga' }));
    await ana.openSpecies('Tree');
    await ana.enter('Per hectare', 100);
    await ana.field('Biome to show').selectOption('scrub');
    await ana.field('Per hectare').waitFor({ state: 'detached' });
    await ana.field('Biome to show').selectOption('vegetation');
    await ana.shows('Per hectare', 100);
    await ana.button('Discard').click();
    await ana.shows('Per hectare', 250);
  });

  keeping('a save says what stands when it is undone, or its regenerating fails', async () => {
    await ana.openSpecies('Tree');
    await ana.enter('Per hectare', 100);
    await saveBiome(ana);
    await ana.keys('Control+z');
    await ana.said(/^Undid the change to the biome. The library keeps what you saved as 'sparse'/);
    await ana.text('The library has a newer version').waitFor();
    await ana.shows('Per hectare', 250);

    await ana.page.route(/regenerate/, (route) => route.abort(), { times: 1 });
    await ana.enter('Crown', 1);
    await ana.button('Save and regenerate').click();
    await ana.text('The library has your changes, but regenerating did not finish').waitFor();
    assert.equal((await treeOf('sparse')).crown, 1);
    await ana.keys('Control+z');
    await ana.said(/^The server has not said how the change to the biome ended/);
    await ana.shows('Crown', 1);
    await ana.button('Discard').click();
  });

  keeping('a number typed during a save, or before leaving, is kept and marked', async () => {
    await ana.openSpecies('Tree');
    await ana.enter('Spacing', 3);
    await ana.enter('Crown', 2);
    const write = await ana.hold('PUT', /biomes\/sparse/);
    await ana.button('Save and regenerate').click();
    await write.isAsked;
    await ana.enter('Spacing', 4);
    await write.release();
    await ana.said(/^Regenerated/);
    assert.equal((await treeOf('sparse')).spacing, 3);
    await ana.page.getByText('1 unsaved change').waitFor();
    await ana.field('Per hectare').fill('7');
    const biome = await daemon.get('/v1/biomes/sparse');
    biome.species.unshift({ id: 'herb', stratum: 'ground', per_hectare: 1 });
    await daemon.put('/v1/biomes/sparse', biome);
    await scene.post('regenerate');
    await ana.page.locator('summary', { hasText: 'herb' }).waitFor();
    await ana.page.keyboard.type('7');

    await bareScene(daemon, 'other');
    await ana.page.evaluate(() => (location.hash = 'scene=other'));
    await ana.page.waitForFunction(() => document.title.startsWith('other'));
    await ana.button('Unsaved changes').waitFor();
    // What is left without the tab's own storage is what a new tab would find.
    await ana.page.goto(`${proxy.url}/v1/health`);
    await ana.page.evaluate(() => sessionStorage.clear());
    await ana.load(proxy.url, scene);
    await ana.openSpecies('Tree');
    await ana.shows('Per hectare', 77);
    await ana.shows('Spacing', 4);
    await ana.button('Unsaved changes').click();
    await ana.button('Discard').click();
    await ana.shows('Per hectare', 250);
  });

  keeping('three strokes offline are three edits waiting', async () => {
    await ana.keys('b');
    await offline(async () => {
      for (const z of [-8, 0, 8]) await ana.drag([4, z], [12, z], [20, z]);
      await ana.text('Offline, 3 edits waiting').waitFor();
    });
  });

  keeping('a new layer or scene never replaces one that another has just made', async () => {
    await ana.tab('Layers');
    await ana.button('New layer').click();
    await ana.enter('Name', 'belt');
    const write = await ana.hold('PUT', /layers\/belt\?/);
    await ana.button('Add').click();
    await write.isAsked;
    await scene.put('layers/belt', { biome: 'sparse' });
    await write.release();
    assert.match(await ana.problemAt(ana.field('Name')), /^That name is taken/);
    assert.equal((await layer('belt')).biome, 'sparse');
    await ana.button('Cancel').click();

    await daemon.createScene({ biome: 'spinifex', rect: [-256, -256, 256, 256] }, 'taken');
    await ana.button('New scene').click();
    await ana.enter('Name', 'taken');
    await ana.button('Create').click();
    assert.match(await ana.problemAt(ana.field('Name')), /^That name is taken/);
    await ana.button('Cancel').click();
  });

  keeping("Enter in Fill's options takes the number, and fills nothing", async () => {
    await ana.keys('g');
    for (const [label, text] of Object.entries({ Seed: '7', 'Size, exactly': '12' })) {
      await ana.field(label).fill(text);
      await ana.page.keyboard.press('Enter');
    }
    // Going back to the first number, and leaving, is a change too.
    await ana.field('Cover, exactly').fill('20');
    await ana.page.keyboard.press('Enter');
    await ana.field('Cover, exactly').fill('50');
    await ana.field('Invert the pattern').press('Enter');
    await ana.settled();
    assert.ok((await scene.get('')).empty);
    const request = ana.page.waitForRequest(/\/paint/);
    await ana.button('Fill the whole scene').click();
    const { seed, size, cover } = (await request).postDataJSON().pattern.noise;
    assert.deepEqual([seed, size, cover], [7, 12, 0.5]);
  });

  keeping('only a scene with nothing in it is offered a cover', async () => {
    const banner = ana.page.getByText('Nothing grows here yet');
    await banner.waitFor();
    const read = await ana.hold('GET', /scenes\/paddock$/);
    await ana.button('Cover the scene').click();
    await read.isAsked;
    await scene.post('paint', { layer: 'vegetation', fill: { rect: [0, 0, 4, 4] } });
    const source = await scene.get('source');
    await read.release();
    await banner.waitFor({ state: 'hidden' });
    await ana.settled();
    assert.deepEqual(await scene.get('source'), source, 'paint that came first is left alone');

    const copy = daemon.scene('copy');
    await copy.put('source', source);
    assert.equal((await copy.get('')).empty, false, 'nor is a scene that was made of a source');
  });

  keeping('a dropped file is recognised or asked about, and an export comes back', async () => {
    const importNow = async () => {
      await ana.button('Import').click();
      await ana.dialogClosed();
    };
    const heights = raster(8, 2, (x) => 5 + x);
    await scene.put('terrain?format=r32&width=8', rawImage(heights, 'FloatLE'));
    await scene.post('paint', { layer: 'vegetation', fill: { rect: [0, 0, 4, 4] } });
    const heightmap = await ana.exported('Heightmap (PNG)');
    const mask = await ana.exported('Mask of vegetation (PNG)');
    await arrange(async () => {
      await scene.put('source', bareSource);
      await scene.patch('', { rect: [0, -14, 40, 14] });
    });

    await ana.drop('level.png', bareSource);
    await ana.text('Restore a source file').waitFor();
    await ana.button('Cancel').click();
    await ana.dialogClosed();
    await ana.drop('tree.png', await scene.get('species/vegetation/tree/0.glb'));
    await ana.text('The model in tree.png').waitFor();
    await ana.button('Cancel').click();
    for (const [name, bytes] of [
      ['plain.r8', Buffer.alloc(16, 200)],
      ['renamed.png', mask[1]],
    ]) {
      await ana.dialogClosed();
      await ana.drop(name, bytes);
      await ana.button('Import').click();
      assert.match(await ana.problemAt(ana.field('Use as')), /Choose/);
      await ana.button('Cancel').click();
    }
    await ana.dialogClosed();
    await ana.drop(...mask);
    await importNow();
    assert.deepEqual([await densityAt([3, 2]), await densityAt([5, 2])], [1, 0]);
    assert.deepEqual((await scene.get('')).terrain, []);

    await ana.drop(...heightmap);
    await ana.page.getByText('from 5 to 12 m high').waitFor();
    await importNow();
    const [{ rect, low, high }] = (await scene.get('')).terrain;
    assert.deepEqual([rect, low, high], [[0, -14, 26, 14], 5, 12]);
  });

  keeping('an export that lacks a model says so, and offers stand-ins', async () => {
    const [tree, blade] = sparse.species;
    await daemon.put('/v1/biomes/modelled', {
      species: [{ ...tree, models: ['lost-gum'] }, blade],
    });
    await scene.post('regenerate', { biomes: { vegetation: 'modelled' } });
    await scene.post('paint', { layer: 'vegetation', fill: { rect: [0, 0, 12, 12] } });
    await ana.button('Export').click();
    await ana.button('Export').click();
    await ana.page.getByRole('dialog').getByText('lost-gum').waitFor();
    await ana.field('Use stand-ins for missing models').check();
    const download = ana.page.waitForEvent('download');
    await ana.button('Export').click();
    const file = readFileSync(await (await download).path());
    assert.deepEqual(file, await scene.get('export.glb?stand_ins=true'));
    await ana.dialogClosed();
  });

  keeping('grass that is set to follow nothing keeps its cards, and what it thins', async () => {
    await scene.post('paint', { layer: 'vegetation', fill: { rect: [0, 0, 6, 6] } });
    await arrange(async () => {
      await scene.put('layers/turf', { kind: 'grass', biome: 'sparse' });
      await scene.put('layers/grass', { replaces: ['turf'] });
    });
    const cards = await instancesOf(scene, 'set=grass');
    assert.ok(cards.length > 5);
    await ana.tab('Layers');
    await ana.page.getByRole('button', { name: 'Follows vegetation' }).click();
    await ana.field('Follows').selectOption({ label: 'Nothing' });
    await ana.settled();
    const { link, replaces } = await layer('grass');
    assert.deepEqual([link, replaces], [null, ['turf']]);
    assert.deepEqual(await instancesOf(scene, 'set=grass'), cards);
    await ana.page.getByRole('button', { name: /^vegetation/ }).click();
  });

  keeping('Ctrl+Z offline shows at once, and never takes an earlier step', async () => {
    await selectRoad(ana);
    await ana.watch();
    await ana.keys('b');
    await ana.enter('Radius, exactly', 3);
    await ana.click([5, -8]);
    await ana.settled();
    await offline(async () => {
      const blueness = async () => {
        const colors = await ana.colors([16, -4, 24, 0]);
        return colors.reduce((sum, [, , blue]) => sum + blue, 0) / colors.length;
      };
      const bare = await blueness();
      const isBare = async () => (await blueness()) < bare + 10;
      await ana.drag([17, -2], [23, -2]);
      await ana.moveTo([5, -8]);
      await eventually(async () => !(await isBare()));
      await ana.page.keyboard.press('Control+z');
      await ana.said(/^Will undo the stroke/);
      await eventually(isBare);

      await ana.keys('v');
      await ana.click([9, 8]);
      await ana.enter('Width', 9);
      await ana.keys('Control+z');
      await ana.shows('Width', 5);
      await scene.delete('objects/road');
    });
    assert.deepEqual([await densityAt([5, -8]), await densityAt([20, -2])], [1, 0]);
  });

  keeping('Ctrl+Z takes a point of a road, or a stroke that is still being made', async () => {
    await ana.keys('b');
    await ana.click([5, -8]);
    await ana.moveTo([20, -8]);
    await ana.page.mouse.down();
    await eventually(() => densityAt([20, -8]));
    await ana.page.keyboard.press('Control+z');
    await ana.said(/^Undid the stroke/);
    await ana.page.mouse.up();

    await ana.keys('r');
    for (const x of [4, 12, 20]) await ana.click([x, 8]);
    await ana.page.keyboard.press('Control+z');
    await ana.said(/^Undid the last point/);
    await ana.click([12, 2]);
    await ana.click([12, 2]);
    await ana.settled();
    assert.deepEqual((await scene.get('objects')).objects.map(pointsOf), [[4, 8, 12, 8, 12, 2]]);
    assert.deepEqual([await densityAt([5, -8]), await densityAt([20, -8])], [1, 0]);
  });

  keeping("Ctrl+Z on the wind leaves another's later change, and fails aloud offline", async () => {
    const speed = async () => (await scene.get('wind')).speed;
    const setSpeed = async (wanted) => {
      await ana.enter('Speed, exactly', wanted);
      await eventually(async () => (await speed()) === wanted);
      await ana.keys('k');
    };
    await ana.tab('Wind');
    await setSpeed(17);
    await scene.put('wind', { speed: 30 });
    await ana.shows('Speed, exactly', 30);
    await setSpeed(20);
    await offline(async () => {
      await ana.keys('Control+z');
      await ana.said(/^Could not undo the change of wind speed/);
    });
    await ana.dismissNotices();
    await ana.keys('Control+z', 'Control+z');
    await ana.said(/^Someone has changed the wind speed since/);
    assert.equal(await speed(), 30);
  });

  keeping('Ctrl+Z after Enter undoes what was entered, wherever that is kept', async () => {
    const enterAndUndo = async (label, text, meanwhile) => {
      const before = await ana.field(label).inputValue();
      await ana.field(label).selectText();
      await ana.page.keyboard.type(text);
      await ana.page.keyboard.press('Enter');
      await meanwhile?.();
      await ana.page.keyboard.press('Control+z');
      await ana.shows(label, before);
      await ana.settled();
      return Number(before);
    };
    await selectRoad(ana);
    await ana.enter('Margin', 2);
    await enterAndUndo('Width', '12', () => ana.settled());
    await ana.said(/^Undid the change to Width/);
    assert.equal((await road()).path.width, 5);

    await enterAndUndo('Width', '-3', () => ana.problemAt(ana.field('Width')));
    await ana.said(/^Nothing came of the change to Width/);
    assert.equal(await ana.field('Width').getAttribute('aria-invalid'), null);

    await ana.openSpecies('Tree');
    await enterAndUndo('Spacing', '12', () => ana.button('Unsaved changes').waitFor());

    await ana.keys('b');
    const radius = await enterAndUndo('Radius, exactly', '7', () =>
      enterAndUndo('Radius, exactly', '9'),
    );
    assert.equal(await ana.field('Radius').getAttribute('aria-valuetext'), `${radius} m`);

    await ana.tab('Wind');
    const speedIs = (wanted) => eventually(async () => (await scene.get('wind')).speed === wanted);
    await speedIs(await enterAndUndo('Speed, exactly', '17', () => speedIs(17)));

    assert.equal((await road()).margin, 2, 'no earlier step was undone');
    const { edits } = await scene.get('history?limit=1');
    await scene.put(`objects/yard?author=${encodeURIComponent(edits[0].author)}`, {
      rect: [0, 0, 2, 2],
    });
    await ana.keys('k', 'Control+z');
    await ana.said(/^Undid the change to Margin/);
    const margins = (await scene.get('objects')).objects.map(({ id, margin = 0 }) => [id, margin]);
    assert.deepEqual(Object.fromEntries(margins), { road: 0, yard: 0 }, "another tab's step stays");
  });
});
