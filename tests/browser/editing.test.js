// Editing with the mouse, the pen and the keyboard. The tests share one page, since compiling its
// shaders is most of their time, and each starts from a bare scene.
import assert from 'node:assert/strict';
import { after, describe } from 'node:test';

import { Daemon } from '../api/lib/daemon.js';
import { instancesOf, raster, rawImage } from '../api/lib/scenes.js';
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

const daemon = await Daemon.start({ fast: true });
const scene = await bareScene(daemon, 'paddock');
const bareSource = await scene.get('source');
const browser = await launchForEditor();
const page = await editorPage(browser, daemon, undefined, 1);
const editor = await Editor.open(page, daemon.url, scene);

const editing = sharing(scene, [editor], async () => {
  await daemon.put('/v1/biomes/sparse', sparse);
  await scene.put('source', bareSource);
  await editor.caughtUpWith(scene);
  await editor.keys('Escape', 'Escape', '1');
  await eventually(async () => (await editor.instances()) === 0);
});

const densityAt = async ([x, z], layer = 'vegetation') =>
  (await scene.get(`explain?at=${x},${z}`)).layers[layer].painted;
const instances = () => instancesOf(scene, 'set=plants,grass');
const objects = async () => (await scene.get('objects')).objects;
const isNear = (a, b) => a.every((value, i) => Math.abs(value - b[i]) < 0.2);
const countOf = (colors, isIt) => colors.filter(isIt).length;

async function cover() {
  await scene.post('paint', { layer: 'vegetation', fill: {} });
  await eventually(() => editor.instances());
  await editor.settled();
}

async function brush(key, radius) {
  await editor.keys(key);
  await editor.enter('Radius, exactly', radius);
}

describe('the editor', () => {
  after(async () => {
    await browser.close();
    await daemon.stop();
  });

  editing('a stroke grows plants under it while it is made, and is undone as one', async (t) => {
    const follower = await Editor.open(await editorPage(browser, daemon, t), daemon.url, scene);
    await brush('b', 4);
    await editor.moveTo([5, -5]);
    await page.mouse.down();
    await editor.moveTo([12, -5]);
    await eventually(() => editor.instances());
    await editor.moveTo([20, -5]);
    await page.mouse.up();
    await editor.settled();

    const places = (await instances()).map(({ position: [x, , z] }) => [x, z]);
    const away = ([x, z]) => Math.hypot(Math.max(5 - x, 0, x - 20), z + 5);
    assert.ok(Math.max(...places.map(away)) < 4.5, 'nothing grows beyond the brush');
    for (const x of [5, 10, 15, 20]) {
      assert.ok(places.some((place) => Math.hypot(place[0] - x, place[1] + 5) < 2.5));
    }
    await eventually(() => follower.instances());

    await follower.keys('Control+z');
    await follower.said(/to undo/);
    assert.equal((await instances()).length, places.length, "another's work is not undone");
    await editor.keys('Control+z');
    await editor.settled();
    assert.deepEqual(await instances(), []);
    await eventually(async () => (await follower.instances()) === 0);
    await editor.keys('Control+Shift+z');
    await editor.settled();
    assert.equal((await instances()).length, places.length);

    await editor.tab('History');
    await page
      .getByRole('button', { name: /^Undo step/ })
      .first()
      .click();
    await page.getByText(/^Undone by Guest/).waitFor();
    assert.deepEqual(await instances(), []);
  });

  editing('erasing, smoothing, grass, the radius keys and a pen', async () => {
    await cover();
    await brush('e', 4);
    await editor.keys(']', ']', '[');
    assert.equal(await editor.field('Radius, exactly').inputValue(), '5');
    await editor.click([8, 0]);
    await editor.settled();
    assert.deepEqual([await densityAt([8, 0]), await densityAt([13.5, 0])], [0, 1]);
    assert.equal(await page.getByText('changed nothing').count(), 0);
    await editor.click([-7, 9]);
    await editor.said(/changed nothing on the layer 'vegetation'/);
    await editor.keys('s');
    await editor.click([13, 0]);
    await editor.settled();
    assert.ok((await densityAt([13.5, 0])) < 1);

    await editor.keys('b', 'l');
    assert.equal(await editor.field('Layer').inputValue(), 'grass');
    const devtools = await page.context().newCDPSession(page);
    const pen = async (type, point) => {
      const [x, y] = await editor.pixelOf(point);
      const state = { pointerType: 'pen', force: 0.4, button: 'left', buttons: 1, clickCount: 1 };
      await devtools.send('Input.dispatchMouseEvent', { type, x, y, ...state });
    };
    const touch = (type, ...touchPoints) =>
      devtools.send('Input.dispatchTouchEvent', { type, touchPoints });
    const [x, y] = await editor.pixelOf([20, 8]);
    await pen('mousePressed', [8, 0]);
    await touch('touchStart', { x, y });
    await pen('mouseMoved', [5, 0]);
    await touch('touchEnd');
    await pen('mouseReleased', [5, 0]);
    await editor.settled();
    assert.ok((await densityAt([8, 0], 'grass')) > 0.5);
    assert.ok((await densityAt([5, 0], 'grass')) > 0.5, 'a palm does not end the stroke');
    assert.equal(await densityAt([8, 2.2], 'grass'), 0, 'light pressure narrows the brush');
    assert.equal(await densityAt([8, 0]), 0);
    await editor.keys('l');
  });

  editing('the keyboard alone paints', async () => {
    await brush('b', 3);
    await page.mouse.move(400, 20);
    await editor.button('Side panel').focus();
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await editor.settled();
    assert.deepEqual([await densityAt([0.5, 0]), await densityAt([4, 0])], [1, 0]);
  });

  editing('a new layer is filled with a pattern', async () => {
    await editor.tab('Layers');
    await editor.button('New layer').click();
    await editor.field('Biome').selectOption('sparse');
    await editor.enter('Name', 'no good');
    await editor.button('Add').click();
    assert.match(await editor.problemAt(editor.field('Name')), /'no good' is not a name/);
    await editor.enter('Name', 'belt');
    await editor.button('Add').click();
    await editor.dialogClosed();
    await page.getByText('Follows belt').waitFor();
    await scene.put('layers/turf', { kind: 'grass', biome: 'sparse' });
    await editor.field('Thins turf').check();
    await eventually(async () => (await scene.get('')).layers.belt.replaces.includes('turf'));

    await editor.keys('g');
    await editor.field('Pattern').selectOption('gradient');
    await editor.drag([4, -6], [24, 6]);
    await editor.settled();
    const places = [
      [9, 0],
      [19, 0],
      [19, 8],
    ];
    const densities = await Promise.all(places.map((at) => densityAt(at, 'belt')));
    assert.deepEqual(
      densities.map((density) => Math.round(4 * density)),
      [1, 3, 0],
    );

    await editor.field('Pattern').selectOption('even');
    await editor.field('Lasso').check();
    await editor.drag([4, 7], [14, 7], [4, 13]);
    await editor.settled();
    assert.deepEqual([await densityAt([6, 9], 'belt'), await densityAt([12, 12], 'belt')], [1, 0]);

    await editor.drag([16, 7], [24, 13], [24, 7], [16, 13]);
    await editor.settled();
    const eight = [17, 20, 23].map((x) => densityAt([x, x === 20 ? 12.5 : 10], 'belt'));
    assert.deepEqual(await Promise.all(eight), [1, 0, 1], 'both loops of an eight fill');
  });

  editing('a layer and its grass come and go as one step, whatever its name', async () => {
    const count = async () => {
      await editor.settled();
      return Object.keys((await scene.get('')).layers).length;
    };
    await editor.tab('Layers');
    await editor.button('New layer').click();
    await editor.enter('Name', 'n'.repeat(60));
    await editor.button('Add').click();
    await editor.dialogClosed();
    assert.equal(await count(), 4);
    await editor.button('Delete layer').click();
    assert.equal(await count(), 2);
    for (const wanted of [4, 2]) {
      await editor.keys('Control+z');
      assert.equal(await count(), wanted);
    }
  });

  editing("a pen's other end erases, and one finger paints and places", async () => {
    const devtools = await page.context().newCDPSession(page);
    const touch = async (type, ...points) => {
      const pixels = await Promise.all(points.map((point) => editor.pixelOf(point)));
      const touchPoints = pixels.map(([x, y]) => ({ x, y }));
      await devtools.send('Input.dispatchTouchEvent', { type, touchPoints });
    };
    await brush('b', 3);
    await touch('touchStart', [5, 0]);
    for (const x of [10, 20]) await touch('touchMove', [x, 0]);
    await eventually(() => densityAt([20, 0]));
    await touch('touchEnd');
    await editor.settled();
    assert.deepEqual([await densityAt([5, 0]), await densityAt([12, 0])], [1, 1]);

    // Chromium's own input has no eraser, so its events are marked as Windows marks them.
    await page.evaluate(() => {
      const mark = (event) =>
        Object.defineProperties(event, { button: { value: 5 }, buttons: { value: 32 } });
      addEventListener('pointerdown', mark, { capture: true, once: true });
    });
    const [x, y] = await editor.pixelOf([12, 0]);
    for (const type of ['mousePressed', 'mouseReleased']) {
      const state = { pointerType: 'pen', force: 1, button: 'left', clickCount: 1 };
      await devtools.send('Input.dispatchMouseEvent', { type, x, y, ...state });
    }
    await editor.settled();
    assert.deepEqual([await densityAt([5, 0]), await densityAt([12, 0])], [1, 0]);

    await editor.keys('t');
    await touch('touchStart', [20, 8]);
    await touch('touchEnd');
    assert.ok(isNear((await eventually(async () => (await objects())[0])).position, [20, 8]));
    await editor.click([-6, 9]);
    await editor.said(/^That lies outside the scene/);
  });

  editing('trees, boxes and roads are placed, moved, changed and deleted', async () => {
    await editor.keys('t');
    await editor.click([20, -8]);
    await editor.keys('x');
    await editor.drag([4, -8], [10, -4]);
    await editor.keys('r');
    for (const point of [
      [4, 8],
      [14, 6],
      [22, 8],
      [22, 8],
    ])
      await editor.click(point);
    await eventually(() => editor.instances());
    await editor.settled();
    let [box, tree, road] = await objects();
    assert.ok(isNear([...box.box.center, ...box.box.size], [7, -6, 6, 4]));
    assert.ok(isNear(tree.position, [20, -8]));
    assert.ok(isNear(road.path.points.flat(), [4, 8, 14, 6, 22, 8]));

    await editor.keys('v');
    await editor.click([20, -8]);
    await editor.drag([20, -8], [18, -2]);
    await editor.click([10, 7]);
    await editor.drag([14, 6], [14, 10]);
    await editor.click([7, -6]);
    await editor.drag([7, -6], [9, -5]);
    await page.getByText(`Placed by hand, as ${box.id}`).waitFor();
    await editor.enter('Soft edge', 99);
    assert.match(await editor.problemAt(editor.field('Soft edge')), /32/);
    await editor.field('Turn').fill('30');
    await page.keyboard.press('Tab');
    assert.ok(await editor.field('Margin').evaluate((input) => input === document.activeElement));
    await editor.settled();
    [box, tree, road] = await objects();
    assert.ok(isNear([...box.box.center, box.box.yaw], [9, -5, 30]));
    assert.ok(isNear(tree.position, [18, -2]));
    assert.ok(isNear(road.path.points.flat(), [4, 8, 14, 10, 22, 8]));

    await editor.keys('Delete');
    await editor.settled();
    assert.deepEqual(await objects(), [tree, road]);

    await editor.keys('r');
    await editor.drag([3, -8], [11, -8]);
    await editor.settled();
    assert.ok((await objects()).some(({ path }) => path && isNear(path.points.at(-1), [11, -8])));
  });

  editing('a plant is pinned or removed, and the ground explained', async () => {
    await cover();
    const trees = await instancesOf(scene, 'set=plants&rect=3,-9,23,11');
    const [kept, felled] = trees.map(({ id, position: [x, , z] }) => ({ id, at: [x, z] }));
    await editor.keys('v');
    await editor.click(kept.at);
    await editor.button('Pin').click();
    await page.getByText('Placed by hand').waitFor();
    assert.ok(isNear((await objects())[0].position, kept.at));
    await editor.click(felled.at);
    await editor.button('Remove').click();
    await editor.settled();
    const left = await instancesOf(scene, 'set=plants&rect=3,-9,23,11');
    assert.equal(left.length, trees.length - 1);
    assert.ok(!left.some(({ id }) => id === felled.id));

    await scene.put('objects/dam', { rect: [0, -14, 26, 14] });
    await editor.click([13, 0]);
    const { reason } = (await scene.get('explain?at=13,0')).species['grass/blade'];
    assert.match(reason, /dam/);
    await page.getByText(reason).first().waitFor();
  });

  editing('a dropped file becomes the ground or a mask, or is refused in its dialog', async () => {
    const ramp = rawImage(
      raster(9, 9, (x) => (x * 65535) >> 3),
      'UInt16LE',
    );
    await editor.drop('ramp.r16', ramp);
    await editor.field('Use as').selectOption({ label: 'Heightmap' });
    await editor.enter('Heights of white', 4);
    await editor.button('Import').click();
    await editor.said(/^Imported ramp.r16, 9 × 9/);
    await editor.dialogClosed();
    assert.ok(isNear([(await scene.get('explain?at=13,0')).height], [2]));

    await editor.drop('ramp.r16', ramp);
    await editor.field('Use as').selectOption('vegetation');
    await editor.button('Import').click();
    await eventually(async () => (await densityAt([25, 0])) > 0.9);
    await editor.dialogClosed();

    const broken = Buffer.from('\x89PNG\r\n\x1a\nbroken', 'latin1');
    await editor.drop('broken.png', broken);
    await editor.field('Use as').selectOption({ label: 'Heightmap' });
    await editor.button('Import').click();
    const message = await page.getByRole('dialog').getByRole('alert').textContent();
    assert.match(message, /PNG/);
    assert.doesNotMatch(message, PROTOCOL);
    await editor.button('Cancel').click();
  });

  editing("a biome's numbers, the seed and the biome itself are changed", async () => {
    await cover();
    await editor.openSpecies('Tree');
    await editor.enter('Spacing', 40);
    await editor.button('Save and regenerate').click();
    assert.match(await editor.problemAt(editor.field('Spacing')), /32/);
    await editor.enter('Spacing', 2);
    await editor.enter('Per hectare', 900);
    await editor.button('Save and regenerate').click();
    await editor.said(/^Regenerating: \d+%/);
    await editor.said(/^Regenerated/);
    await editor.settled();
    assert.equal((await scene.get('')).species['vegetation/tree'].per_hectare, 900);
    assert.equal((await daemon.get('/v1/biomes/sparse')).species[0].per_hectare, 900);

    await editor.tab('Scene');
    await editor.enter('Seed', -1);
    await editor.button('Regenerate').click();
    assert.match(await editor.problemAt(editor.field('Seed')), /4294967295/);
    await editor.enter('Seed', '');
    await editor.button('Regenerate').click();
    await editor.text('Type a number for Seed.').waitFor();
    await editor.enter('Seed', 12);
    await editor.button('Regenerate').click();
    await eventually(async () => (await scene.get('')).seed === 12);

    await daemon.put('/v1/biomes/lawn', { species: [sparse.species[1]] });
    await page.getByLabel('Open scene').focus();
    await editor.tab('Layers');
    await editor.field('Biome').selectOption('lawn');
    await eventually(async () => (await scene.get('')).layers.vegetation.biome === 'lawn');
  });

  editing('markup in names and titles is shown as text', async () => {
    const markup = (word) => `<img src=x onerror=alert(1)><b>${word}</b>`;
    const [tree, blade] = sparse.species;
    await daemon.put('/v1/biomes/sparse', {
      title: markup('title'),
      species: [{ ...tree, name: markup('species') }, blade],
    });
    await scene.post(`regenerate?author=${encodeURIComponent(markup('author'))}`, {});
    await page.getByLabel('Open scene').focus();
    await editor.keys('v');
    await editor.click([13, 0]);
    await page.locator('.reasons').getByText(markup('species')).waitFor();
    for (const [tab, word] of Object.entries({
      Layers: 'title',
      Biome: 'species',
      History: 'author',
    })) {
      await editor.tab(tab);
      await page.getByRole('tabpanel').getByText(markup(word)).first().waitFor();
    }
    assert.equal(await page.locator('b, img[src=x]').count(), 0);
  });

  editing('each view shows what it stands for', async () => {
    await editor.watch();
    const look = async (...keys) => {
      await editor.keys(...keys);
      await editor.settled();
      return editor.colors([1, -9, 12, 9]);
    };
    await scene.post('paint', [
      { layer: 'vegetation', fill: { rect: [0, -14, 13, 14] } },
      { layer: 'vegetation', fill: { rect: [13, -14, 26, 14] }, value: 0.5 },
    ]);
    await eventually(() => editor.instances());
    const tests = {
      grey: (color) => Math.max(...color) - Math.min(...color) < 24 && color[0] > 90,
      blue: ([r, , b]) => b > r + 40,
      roots: ([r, g]) => r > 1.9 * g,
      arrow: ([, , b]) => b > 230,
    };
    const plain = await look('v');
    const shows = (colors, what) => {
      const [now, before] = [colors, plain].map((list) => countOf(list, tests[what]));
      assert.ok(now > 2 * before + 50, `${now} pixels are ${what}, against ${before}`);
    };

    const [full, half] = [await look('2'), await editor.colors([14, -9, 25, 9])];
    shows(half, 'grey');
    const ratio = countOf(full, tests.grey) / countOf(half, tests.grey);
    assert.ok(ratio > 2.5 && ratio < 6, `cubes of twice the density cover ${ratio} times as much`);
    shows(await look('3'), 'roots');
    shows(await look('4'), 'blue');
    shows(await look('1', '5'), 'arrow');
    const binned = await look('5', '6');
    assert.ok(
      countOf(binned, (color, i) => color[2] > plain[i][2] + 60) > 200,
      'bins have borders',
    );
    const [tree, blade] = sparse.species;
    const collider = { cylinder: { radius: 1, height: 3 } };
    await daemon.put('/v1/biomes/sparse', { species: [{ ...tree, collider }, blade] });
    await scene.post('regenerate');
    await editor.keys('6', '7');
    await eventually(async () => countOf(await look(), ([r, g, b]) => b > r + 60 && g > 150) > 50);
    await editor.keys('7');
  });

  editing('the wind is steered, and its buttons start weather that moves the picture', async () => {
    await cover();
    await editor.tab('Wind');
    await editor.enter('Direction, exactly', -90);
    await editor.shows('Direction, exactly', 270);
    await editor.enter('Direction, exactly', 180);
    await editor.enter('Speed, exactly', 12);
    await editor.enter('Gustiness, exactly', 80);
    const wind = await eventually(async () => {
      const now = await scene.get('wind');
      return now.gustiness === 0.8 && now;
    });
    assert.deepEqual([wind.direction, wind.speed], [[0, 1], 12]);
    await scene.put('wind', { speed: 0, transition: 0 });
    await eventually(async () => (await editor.field('Speed, exactly').inputValue()) === '0');

    const hasEvent = (type) => async () =>
      (await scene.get('wind')).events.find((event) => event.type === type);
    await editor.button('Storm').click();
    const storm = await eventually(hasEvent('dust_storm'));
    await editor.keys('k');
    await editor.watch();
    await editor.keys('6', '6');
    await editor.settled();
    const before = await editor.colors([1, -9, 25, 9]);
    await editor.keys('k');
    await eventually(async () => {
      const now = await editor.colors([1, -9, 25, 9]);
      return countOf(now, (color, i) => Math.abs(color[1] - before[i][1]) > 12) > now.length / 20;
    });
    await editor.watch(false);
    await editor.button('End').click();
    await eventually(async () => (await hasEvent(storm.type)())?.cancelled);
    for (const [name, type] of Object.entries({ Gust: 'gust', 'Dust devil': 'dust_devil' })) {
      const reply = page.waitForResponse(/wind\/events\?/);
      await editor.button(name).click();
      assert.equal((await (await reply).json()).type, type);
    }
    await editor.keys('k');
  });
});
