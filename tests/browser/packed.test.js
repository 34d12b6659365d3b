// The renderer on a pack, from a plain file server, held to what it shows of the live scene.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';

import { Daemon, temporaryFolder } from '../api/lib/daemon.js';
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

describe('a pack, with the daemon stopped', () => {
  const [asked, live, folder] = [[...requests(30)], {}, temporaryFolder()];
  const stroke = { layer: 'vegetation', mode: 'erase', stroke: { points: [[0, 0]], radius: 20 } };
  let browser, files, driver;

  before(async () => {
    const daemon = await Daemon.start({ fast: true });
    const scene = await smallScene(daemon);
    // The two winds have clocks of their own, so both are calm.
    live.time = (await scene.put('wind', { speed: 0 })).valid_from + 600;
    live.pack = await scene.get('pack');
    writeFileSync(join(folder, 'level.spx'), live.pack);

    browser = await launchBrowser();
    const page = await newPage(browser, daemon, { viewport });
    const shown = await openRenderer(page, daemon, scene.name, OPTIONS);
    live.stats = await shown.look(SHOT);
    live.picture = await shown.draw(live.time);
    live.choices = await page.evaluate(survey, asked);
    await shown.follow(await scene.post('paint', stroke));
    live.painted = await shown.draw(live.time);
    await Promise.all([page.context().close(), daemon.stop()]);

    files = await serveFolder(folder);
    const blank = await newPage(browser, files, { viewport });
    driver = await openRenderer(blank, files, undefined, { pack: 'level.spx', ...OPTIONS });
  });

  after(async () => {
    await browser.close();
    files.close();
    assert.deepEqual(driver.page.faults, []);
  });

  async function assertShows(picture) {
    const share = differing(await driver.draw(live.time), picture);
    assert.ok(share < 0.005, `${share} of the pixels differ`);
    assert.deepEqual(await driver.page.evaluate(() => window.driver.errors), []);
  }

  it('shows the same instances and picture as the live scene, from one file and a worker', async () => {
    const { instances, bins } = await driver.look(SHOT);
    assert.ok(instances > 100);
    assert.deepEqual([instances, bins], [live.stats.instances, live.stats.bins]);
    await assertShows(live.picture);
    assert.equal(driver.page.workers().length, 1);
    assert.deepEqual(
      driver.page.requests.filter((request) => !/test\.|http/.test(request)),
      ['GET /level.spx'],
    );
  });

  it('chooses the bins and levels that the server does, with the same records', async () => {
    const sorted = (choices) => choices.map((choice) => ({ ...choice, bins: choice.bins.sort() }));
    assert.deepEqual(sorted(await driver.page.evaluate(survey, asked)), sorted(live.choices));
  });

  it('shows an edit as the server does, and says why it refuses one', async () => {
    assert.ok(differing(live.painted, live.picture) > 0.02);
    const paint = (body) =>
      driver.page.evaluate((given) => window.driver.source.paint(given), body);
    await assert.rejects(paint({ ...stroke, layer: 'none' }), /The edit was refused at \/layer/);
    await paint(stroke);
    await driver.follow({ revision: 2 });
    await assertShows(live.painted);
  });

  it('says why a URL is no pack', async () => {
    for (const [bytes, message] of [
      [undefined, /^missing: http.*bad.spx gave 404/],
      ['<!doctype html>', /^missing: .*That is not a pack/],
      [live.pack.subarray(0, 999), /^missing: .*The pack is cut off/],
    ]) {
      if (bytes) writeFileSync(join(folder, 'bad.spx'), bytes);
      assert.match(await driver.page.evaluate(faultOf, ['PackSource', 'bad.spx']), message);
    }
  });

  it('ends its worker with its renderer', async () => {
    const [worker] = driver.page.workers();
    const closed = new Promise((resolve) => worker.once('close', resolve));
    await driver.page.evaluate(() => window.driver.renderer.dispose());
    await closed;
  });
});
