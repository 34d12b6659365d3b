// The manual's screenshot of the editor, as it opens on the demo scene. scripts/gallery runs this
// with a folder.
import { join } from 'node:path';

import { Daemon } from '../tests/api/lib/daemon.js';
import { launchBrowser, newPage } from '../tests/browser/lib/browser.js';
import { Editor, STILL } from '../tests/browser/lib/editor.js';

/** A frame of the demo at high quality can take minutes without a GPU. */
const PATIENCE_MS = 600_000;

const daemon = await Daemon.start({ fast: true, args: ['--demo'] });
const browser = await launchBrowser();
try {
  const page = await newPage(browser, daemon, { ...STILL, viewport: { width: 1366, height: 768 } });
  page.setDefaultTimeout(PATIENCE_MS);
  await page.addInitScript(() => globalThis.localStorage.setItem('spinifex:/:quality', 'high'));
  await page.goto(daemon.url);
  await new Editor(page).settled();
  // The time that a frame takes in software would mislead.
  await page.locator('.readout').evaluate((readout) => (readout.hidden = true));
  await page.mouse.move(900, 470);
  const path = join(process.argv[2], 'editor.jpg');
  await page.screenshot({ path, quality: 85 });
  console.log(path);
} finally {
  await browser.close();
  await daemon.stop();
}
