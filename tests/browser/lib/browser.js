// Chromium, with WebGL2 drawn in software. A test fails if its page throws, logs an error, or asks
// for anything that is not on its own server.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

import { chromium } from 'playwright-core';

import { bundle } from '../../builds/lib/wasm.js';

/** Generous, since a frame drawn in software on a loaded machine takes seconds. */
export const PATIENCE_MS = Number(process.env.SPINIFEX_PATIENCE_MS ?? 90_000);

/** The last two load pages of their own in each window. The list replaces Playwright's. */
const FEATURES_OFF = `
  AvoidUnnecessaryBeforeUnloadCheckSync BoundaryEventDispatchTracksNodeRemoval
  DestroyProfileOnBrowserClose DialMediaRouteProvider GlobalMediaControls HttpsUpgrades LensOverlay
  MediaRouter OptimizationHints PaintHolding RenderDocument ThirdPartyStoragePartitioning Translate
  WebUIOmniboxPopup WebUIOmniboxAimPopup`;

const FLAGS = [
  `--disable-features=${FEATURES_OFF.trim().split(/\s+/)}`,
  '--use-angle=swiftshader',
  '--enable-unsafe-swiftshader',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-domain-reliability',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

/** Chromium logs each refused request, and three.js each texture that leaving a page cuts off. */
const NO_FAULT = /^(Failed to load resource|THREE.GLTFLoader: Couldn't load texture blob:)/;

function findChromium() {
  const program =
    process.env.SPINIFEX_CHROMIUM ??
    ['chromium', 'chromium-browser', 'google-chrome']
      .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
      .find(existsSync);
  assert.ok(program, 'Chromium is not on PATH. Install it, or name it in SPINIFEX_CHROMIUM.');
  return program;
}

/** Close it when done. One a file is enough. */
export function launchBrowser(flags = []) {
  return chromium.launch({ executablePath: findChromium(), args: [...FLAGS, ...flags] });
}

/**
 * A blank page with storage of its own, which may talk to `server.url`. `page.faults` lists what
 * went wrong, and `page.requests` each request as "METHOD /path?query". Options go to Playwright.
 */
export async function newPage(browser, server, options = {}) {
  const context = await browser.newContext({ viewport: { width: 640, height: 400 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = Object.assign(await context.newPage(), { faults: [], requests: [] });
  page.on('pageerror', (error) => page.faults.push(error.stack ?? error.message));
  page.on('console', (message) => {
    if (message.type() === 'error' && !NO_FAULT.test(message.text())) {
      page.faults.push(message.text());
    }
  });
  page.on('request', (request) => {
    const url = new URL(request.url());
    if (url.protocol === 'data:') return;
    if (url.origin !== new URL(server.url).origin) page.faults.push(`A request went to ${url}`);
    page.requests.push(`${request.method()} ${url.pathname}${url.search}`);
  });
  return page;
}

/** A new page that is closed when the test ends, and fails the test if it has faults. */
export async function pageFor(test, browser, server, options) {
  const page = await newPage(browser, server, options);
  test.after(async () => {
    await page.context().close();
    assert.deepEqual(page.faults, []);
  });
  return page;
}

/**
 * Runs a module as the whole of a page on the server's origin, with no editor. It is bundled first,
 * so it may import `three`, TypeScript and shaders. `search` is the page's query.
 */
export async function loadModule(page, server, file, search = '') {
  const files = {
    '/test.html': {
      contentType: 'text/html',
      body: '<!doctype html><body style="margin: 0"><script type="module" src="test.js"></script>',
    },
    '/test.js': { contentType: 'text/javascript', body: await bundle(file) },
  };
  await page.route(
    (url) => url.pathname in files,
    (route) => route.fulfill(files[new URL(route.request().url()).pathname]),
  );
  await page.goto(`${server.url}/test.html${search}`);
}
