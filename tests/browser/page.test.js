// The page as a whole: getting in, its address, and outlasting its server.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';

import { daemonFor, temporaryFolder } from '../api/lib/daemon.js';
import { launchBrowser, pageFor } from './lib/browser.js';
import {
  bareScene,
  Editor,
  editorPage,
  eventually,
  launchForEditor,
  PROTOCOL,
  sparse,
} from './lib/editor.js';
import { proxyFor } from './lib/proxy.js';

const browser = await launchForEditor();

describe('the page', () => {
  after(() => browser.close());

  test("another site's page gets nothing, unless it is allowed and says who it is", async (t) => {
    const elsewhere = createServer((_, response) => response.end('Elsewhere'));
    await once(elsewhere.listen(0, '127.0.0.1'), 'listening');
    const origin = `http://127.0.0.1:${elsewhere.address().port}`;
    const page = await browser.newPage();
    t.after(() => page.close().then(() => elsewhere.close().closeAllConnections()));
    await page.goto(origin);
    for (const args of [[], ['--allow-origin', origin]]) {
      const daemon = await daemonFor(t, { fast: true, args });
      const picture = `${daemon.url}/v1/wind/texture.png`;
      const loads = await page.evaluate(async (src) => {
        const load = (crossOrigin) =>
          Object.assign(new Image(), { crossOrigin, src })
            .decode()
            .then(
              () => true,
              () => false,
            );
        return [await load(null), await load('anonymous')];
      }, picture);
      assert.deepEqual(loads, [false, args.length > 0]);
    }
  });

  test('no stroke is lost or doubled when the server dies and the page is reloaded', async (t) => {
    const daemon = await daemonFor(t, { fast: true });
    const scene = await bareScene(daemon, 'paddock');
    const proxy = await proxyFor(t, daemon);
    const page = await editorPage(browser, proxy, t);
    const editor = await Editor.open(page, proxy.url, scene);
    const densityAt = async (at) => (await scene.get(`explain?at=${at}`)).layers.vegetation.painted;
    const assertHalf = async (...places) => {
      for (const at of places) assert.equal((await densityAt(at)).toFixed(2), '0.50', `at ${at}`);
    };
    await editor.enter('Radius, exactly', 3);
    await editor.enter('Strength, exactly', 50);

    await editor.moveTo([4, -5]);
    await page.mouse.down();
    await editor.moveTo([10, -5]);
    await eventually(() => densityAt([10, -5]));
    await daemon.kill();
    await editor.moveTo([16, -5]);
    await page.getByText('The server has gone away').waitFor();
    await daemon.launch();
    await editor.moveTo([22, -5]);
    await page.mouse.up();
    await editor.settled();
    await assertHalf([4, -5], [10, -5], [13, -5], [16, -5], [22, -5]);
    assert.ok(await page.getByText('The server has gone away').isHidden());

    // The undo takes effect, but its reply is lost, so the page sends it again and again.
    await editor.click([4, 6]);
    await editor.settled();
    proxy.losesRepliesTo = /undo/;
    await editor.keys('Control+z');
    await eventually(async () => (await densityAt([4, 6])) === 0);
    await editor.drag([12, 6], [22, 6]);
    await page.getByText(/Offline, \d+ edits waiting/).waitFor();
    await page.goto('about:blank');
    await daemon.stop();
    await daemon.launch();
    proxy.losesRepliesTo = undefined;
    await editor.load(proxy.url, scene);
    await assertHalf([4, -5], [22, -5], [12, 6], [22, 6]);
    assert.equal(await densityAt([4, 6]), 0);

    // A hidden tab holds no stream, and catches up when it is shown.
    const show = (isShown) =>
      page.evaluate((value) => {
        Object.defineProperty(document, 'hidden', { value, configurable: true });
        document.dispatchEvent(new Event('visibilitychange'));
      }, !isShown);
    const streamEnded = page.waitForEvent('requestfailed', (request) =>
      /stream/.test(request.url()),
    );
    await show(false);
    await streamEnded;
    await scene.put('layers/dunes', { biome: 'sparse' });
    await show(true);
    await page.getByRole('button', { name: 'dunes' }).waitFor();

    // Passing notices do not push out the banner.
    await page.route(/\/redo/, (route) => {
      const json = { status: 422, code: 'invalid_value', detail: `No ${page.requests.length}.` };
      return route.fulfill({ status: 422, contentType: 'application/problem+json', json });
    });
    for (const count of [1, 2, 3]) {
      await editor.keys('Control+y');
      await page
        .getByText(/^Could not redo your last step. No \d+/)
        .nth(count - 1)
        .waitFor();
    }
    await scene.delete('');
    await page.getByText('This scene has been deleted').waitFor();
    await editor.button('Restore it').click();
    await editor.button('Restore').click();
    await page.getByText('This scene has been deleted').waitFor({ state: 'hidden' });
    await editor.settled();
    await assertHalf([4, -5]);
  });

  test('a newcomer gives a token, makes a scene, looks around and exports it', async (t) => {
    const tokens = join(temporaryFolder(), 'tokens');
    writeFileSync(tokens, 'edit sesame\nread glance\n');
    const daemon = await daemonFor(t, { fast: true, args: ['--token-file', tokens] });
    daemon.headers = { authorization: 'Bearer sesame' };
    await daemon.put('/v1/biomes/sparse', sparse);
    const page = await editorPage(browser, daemon, t);
    const editor = new Editor(page);
    await page.goto(daemon.url);

    await editor.button('Continue').click();
    assert.match(await editor.problemAt(editor.field('Token')), /Type or paste yours/);
    await editor.enter('Token', 'wrong');
    await editor.button('Continue').click();
    assert.match(await editor.problemAt(editor.field('Token')), /not one of this server's/);
    await editor.enter('Token', 'sesame');
    await editor.button('Continue').click();
    await page.getByText('no scenes yet').waitFor();
    await editor.field('Biome').selectOption('sparse');
    await editor.enter('Size x', 40);
    await editor.enter('Size z', 30);
    await editor.button('Create the scene').click();

    await t.test(
      'at 1,000 px no banner covers the tool card, and the bar is one line',
      async () => {
        await page.setViewportSize({ width: 1000, height: 700 });
        await editor.button('Cover the scene').waitFor();
        const [banner, card, bar] = await Promise.all(
          ['.notice:visible', '.options', '.views .bar'].map((it) =>
            page.locator(it).boundingBox(),
          ),
        );
        assert.ok(banner.x >= card.x + card.width || banner.y >= card.y + card.height);
        assert.ok(bar.height < 50);
        await page.setViewportSize({ width: 960, height: 540 });
      },
    );
    await editor.button('Cover the scene').click();
    await eventually(() => editor.instances());
    const scene = daemon.scene('first');
    assert.deepEqual((await scene.get('')).rect, [-20, -15, 20, 15]);

    await t.test('the camera follows the address, and the address the camera', async () => {
      const camera = () => /camera=([^&]*)/.exec(page.url())?.[1];
      const becomes = (wanted) => eventually(() => camera() === wanted);
      await page.goto(Editor.address(daemon.url, scene));
      await editor.moveTo([10, 5]);
      await page.mouse.down({ button: 'middle' });
      await editor.moveTo([6, 7]);
      await page.mouse.up({ button: 'middle' });
      await becomes('isometric,4,-2,0,90,40');
      await page.mouse.wheel(0, -200);
      await eventually(() => !camera().endsWith(',40'));
      const [x, z, , , size] = camera().split(',').slice(1).map(Number);
      const underPointer = [x + (6 * size) / 40, z + (7 * size) / 40];
      assert.ok(size < 40 && Math.hypot(underPointer[0] - 10, underPointer[1] - 5) < 0.2);
      await page.goto(Editor.address(daemon.url, scene));
      const devtools = await page.context().newCDPSession(page);
      const touch = (type, ...xs) =>
        devtools.send('Input.dispatchTouchEvent', {
          type,
          touchPoints: xs.map((x) => ({ x, y: 400 })),
        });
      page.requests.length = 0;
      await touch('touchStart', 400);
      await page.evaluate(() => new Promise((done) => setTimeout(done, 100))); // a brush's turn
      await touch('touchStart', 400, 500);
      await touch('touchMove', 350, 550);
      await touch('touchEnd');
      await eventually(() => camera().endsWith(',0,90,20'));
      assert.ok(!page.requests.some((line) => line.includes('/paint')), 'a pinch leaves no dab');
      await page.goto(Editor.address(daemon.url, scene));
      await editor.keys('c', 'Shift+ArrowRight', 'Shift+ArrowDown', '+');
      await becomes('perspective,0,0,7.5,82.5,32');
      await page.mouse.move(500, 300);
      await page.mouse.down({ button: 'right' });
      await page.mouse.move(475, 200);
      await page.mouse.up({ button: 'right' });
      await becomes('perspective,0,0,15,52.5,32');
    });

    await t.test('an export is the file that the server gives', async () => {
      const exported = async () => {
        const download = page.waitForEvent('download');
        await editor.button('Export').click();
        return [(await download).suggestedFilename(), readFileSync(await (await download).path())];
      };
      await editor.button('Export').click();
      await editor.enter('To x', -30);
      await editor.button('Export').click();
      await page.getByRole('dialog').getByRole('alert').getByText('The area is empty').waitFor();
      await editor.enter('From x', '');
      await editor.button('Export').click();
      assert.equal(await editor.problemAt(editor.field('From x')), 'Type a number for From x.');
      await editor.enter('From x', -60);
      await editor.button('Export').click();
      await editor.text('Nothing is there').waitFor();
      await editor.button('Cancel').click();
      for (const [label, engine, name, path] of [
        ['glTF (GLB)', '', 'first.glb', 'export.glb'],
        ['USD (USDA)', 'blender', 'first.usda', 'export.usda?engine=blender'],
        ['Table (CSV)', 'unreal', 'first.csv', 'export.csv?engine=unreal'],
        ['Source (JSON Lines)', '', 'first.jsonl', 'source'],
        ['Pack (for a game)', '', 'first.spx', 'pack'],
      ]) {
        await editor.dialogClosed();
        await editor.button('Export').click();
        await editor.field('Engine').selectOption(engine);
        await editor.field('Format').selectOption({ label });
        assert.deepEqual(await exported(), [name, await scene.get(path)]);
      }
      assert.ok(!page.requests.some((line) => line.includes('sesame')), 'no URL holds the token');
    });

    await t.test('a refused stroke says why, where it was made', async () => {
      const json = await scene.refuse('unknown_layer', 'POST', 'paint', { layer: 'x', fill: {} });
      const refusal = { status: json.status, contentType: 'application/problem+json', json };
      await page.route(/\/paint/, (route) => route.fulfill(refusal));
      await page.mouse.click(400, 300);
      const { x, y } = await page.getByRole('alert').filter({ hasText: "'x'" }).boundingBox();
      assert.ok(Math.hypot(x - 400, y - 300) < 40);
    });

    await t.test("a reader's page offers no change, and the token can be forgotten", async () => {
      await page.getByTitle('Who is editing').click();
      await editor.enter('Token', 'glance');
      await editor.button('Save').click();
      await editor.text('Read only').waitFor();
      await editor.settled();
      page.requests.length = 0;
      await editor.keys('b', 'Enter', 'Delete', 'Control+z');
      await page.mouse.click(400, 300);
      for (const tab of ['Layers', 'Models', 'Wind', 'Scene', 'History']) {
        await editor.tab(tab);
        const name = /^(New|Add|Delete|Undo|Regenerate|Apply|Gust|Import|Paint)\b/;
        assert.equal(await page.getByRole('button', { name, disabled: false }).count(), 0, tab);
      }
      await editor.openSpecies('Tree');
      assert.ok(await editor.field('Spacing').isDisabled());
      assert.deepEqual(
        page.requests.filter((line) => !line.startsWith('GET')),
        [],
      );

      await page.getByTitle('Who is editing').click();
      await editor.button('Forget the token').click();
      await editor.button('Continue').waitFor();
      const kept = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
      assert.doesNotMatch(kept, /glance|sesame/);
    });
  });

  test('a scene that is not there, and a browser without WebGL2, are each explained', async (t) => {
    const daemon = await daemonFor(t, { fast: true });
    await bareScene(daemon, 'paddock');
    const page = await pageFor(t, browser, daemon);
    await page.goto(`${daemon.url}/#scene=padock`);
    await page
      .getByRole('alert')
      .getByText(/'padock'/)
      .waitFor();
    assert.doesNotMatch(await page.locator('body').innerText(), PROTOCOL);
    await page.getByRole('link', { name: 'paddock' }).waitFor();

    const oldBrowser = await launchBrowser(['--disable-webgl2']);
    const oldPage = await pageFor(t, oldBrowser, daemon);
    t.after(() => oldBrowser.close());
    await oldPage.goto(daemon.url);
    await oldPage.getByText('This browser has no WebGL2').waitFor();
  });
});
