// The renderer on a bake, from a plain file server, held to what it shows of the live scene.
import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';

import { User } from '../api/lib/cli.js';
import { Daemon, root } from '../api/lib/daemon.js';
import { launchBrowser, newPage } from './lib/browser.js';
import { serveFolder } from './lib/file-server.js';
import { openRenderer } from './lib/renderer-driver.js';
import {
  differing,
  faultOf,
  OPTIONS,
  requests,
  SHOT,
  smallScene,
  survey,
  viewport,
} from './lib/static-level.js';

describe('a bake, with the daemon stopped', () => {
  const [asked, live] = [[...requests(60)], {}];
  let browser, user, files, driver;

  before(async () => {
    const daemon = await Daemon.start({ fast: true });
    const scene = await smallScene(daemon);
    browser = await launchBrowser();
    user = new User(daemon.url, { fast: true });
    await user.ok(`bake ${scene.name} level --ground 4`);

    const page = await newPage(browser, daemon, { viewport });
    const shown = await openRenderer(page, daemon, scene.name, OPTIONS);
    live.start = (await scene.get('wind')).valid_from;
    live.revision = (await scene.get('')).revision;
    live.stats = await shown.look(SHOT);
    live.picture = await shown.draw(live.start + 5);
    live.choices = await page.evaluate(survey, asked);
    await page.context().close();

    await scene.post('paint', { layer: 'vegetation', fill: {} });
    await user.ok(`bake ${scene.name} later --ground 0`);
    await daemon.stop();
    files = await serveFolder(user.folder);
    const blank = await newPage(browser, files, { viewport });
    driver = await openRenderer(blank, files, undefined, { bake: 'level', ...OPTIONS });
  });

  after(async () => {
    await browser.close();
    files.close();
    assert.deepEqual(driver.page.faults, []);
  });

  it("plays the wind from its start, on the page's clock", async () => {
    await driver.look(SHOT);
    const [time, pageTime, later] = await driver.page.evaluate(() => {
      const { wind } = window.driver.renderer;
      const first = [wind.time, performance.now() / 1000];
      window.driver.skip(1000);
      return [...first, wind.time];
    });
    assert.ok(time > live.start && time < live.start + pageTime, `${time - live.start}`);
    assert.ok(later >= time + 999.9);
  });

  it('shows the same instances and picture as the live scene', async () => {
    const { instances, bins } = await driver.look(SHOT);
    assert.ok(instances > 100);
    assert.deepEqual([instances, bins], [live.stats.instances, live.stats.bins]);
    const picture = await driver.draw(live.start + 5);
    const share = differing(picture, live.picture);
    assert.ok(share < 0.005, `${share} of the pixels differ`);
    assert.deepEqual(await driver.page.evaluate(() => window.driver.errors), []);
  });

  it('chooses the bins and levels that the server does, with the same records', async () => {
    const levels = new Set(live.choices.flatMap(({ bins }) => bins.map((b) => b.split(' ')[3])));
    assert.equal(levels.size, 8);
    assert.ok(live.choices.some((manifest) => manifest.over_budget));
    assert.ok(live.choices.some(({ bins }) => bins.some((bin) => bin.startsWith('far'))));
    assert.deepEqual(await driver.page.evaluate(survey, asked), live.choices);
  });

  it('says why a URL is no bake', async () => {
    for (const [text, message] of [
      [undefined, /^missing: http.*\d\/bake.json gave 404/],
      ['<!doctype html>', /^missing: .* is not JSON/],
      ['{}', /^missing: .* is not the index of a bake/],
      ['{"format": "spinifex-bake", "version": 2}', /^missing: .* needs a newer client/],
    ]) {
      if (text) user.write('bake.json', text);
      assert.match(await driver.page.evaluate(faultOf, ['BakedSource', '/bake.json']), message);
    }
  });

  it('moves to a new bake when a file has gone', async () => {
    renameSync(user.path('level'), user.path('old'));
    renameSync(user.path('later'), user.path('level'));
    await driver.look({ at: [0, 0, 16], from: [0, 4, 6] });
    await driver.until((old) => window.driver.renderer.scene.revision > old, live.revision);
    assert.ok((await driver.look(SHOT)).instances > live.stats.instances);
  });
});

it('a bake of format 1, which has no levels or far bins, is drawn', async (t) => {
  const files = await serveFolder(join(root, 'tests/frozen/format-1'));
  const browser = await launchBrowser();
  t.after(() => Promise.all([browser.close(), files.close()]));
  const page = await newPage(browser, files, { viewport });
  const driver = await openRenderer(page, files, undefined, { bake: 'bake', ...OPTIONS });
  const { instances, drawCalls } = await driver.look({ at: [0, 0, 0], from: [8, 6, 10] });
  assert.ok(instances > 0 && drawCalls > 0, `${instances} instances`);
  await driver.draw(0);
  assert.deepEqual([await page.evaluate(() => window.driver.errors), page.faults], [[], []]);
});
