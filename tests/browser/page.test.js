// The page as a whole.
import { after, test } from 'node:test';

import { daemonFor } from '../api/lib/daemon.js';
import { launchBrowser, pageFor } from './lib/browser.js';

const browser = await launchBrowser();

test('the page reaches its server', async (t) => {
  const daemon = await daemonFor(t, { fast: true });
  const page = await pageFor(t, browser, daemon);
  await page.goto(daemon.url);
  await page.getByText('Spinifex 0').waitFor();
});

after(() => browser.close());
