// Drives renderer-page.js, for the renderer's tests and for the gallery.
import { fileURLToPath } from 'node:url';

import { loadModule } from './browser.js';

const MODULE = fileURLToPath(new URL('renderer-page.js', import.meta.url));

/** Opens a scene by its name. The options are the renderer's, `antialias`, and the URL of a
 * `bake` or a `pack`. */
export async function openRenderer(page, server, name, options = {}) {
  const search = `?${encodeURIComponent(JSON.stringify({ name, ...options }))}`;
  await loadModule(page, server, MODULE, search);
  await page.waitForFunction(() => window.driver, null, { polling: 20 });
  const until = (test, value) => page.waitForFunction(test, value, { polling: 20 });
  return {
    page,
    until,
    /** Resolves with the renderer's stats once all in view has loaded. */
    look: (shot) => page.evaluate((given) => window.driver.look(given), shot),
    stats: () => page.evaluate(() => window.driver.renderer.stats),
    gpu: () => page.evaluate(() => window.driver.gpu()),
    count: () => page.evaluate(() => window.driver.count()),
    time: (...args) => page.evaluate((given) => window.driver.time(...given), args),

    /** Waits until a change, given by its reply, has been heard of and loaded. */
    async follow({ revision }) {
      await until((least) => window.driver.revision >= least, revision);
      await page.evaluate(() => window.driver.renderer.load(window.driver.camera));
    },

    /** Waits until it has heard of an event of the wind. */
    hear: ({ id }) =>
      until((own) => window.driver.renderer.wind.document?.events.some((e) => e.id === own), id),

    /** An image file. The wind stays at the last time given, or at that of the first picture. */
    async draw(windTime, type = 'image/png') {
      const url = await page.evaluate((given) => window.driver.draw(...given), [windTime, type]);
      return Buffer.from(url.split(',')[1], 'base64');
    },
  };
}
