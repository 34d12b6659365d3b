// Drives the editor's page as a user would.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';

import { PNG } from 'pngjs';

import { launchBrowser, newPage, pageFor, PATIENCE_MS } from './browser.js';

/** Reduced motion has the editor draw only when something changes. */
export const STILL = { reducedMotion: 'reduce', viewport: { width: 960, height: 540 } };

/** What no message may hold: a route, a method, a query, a quoted key, or a null. */
export const PROTOCOL =
  /\w=|\/v1\/|\{"|\b(GET|PUT|POST|PATCH|DELETE|null|NaN|Authorization)\b|'(min|max|format|channel|rect|every|seed|biome|width)'/;

const VIEW_HEIGHT_M = 40;
/** By default Playwright looks at each frame, and so has the page make frames. */
const POLLED = { polling: 50 };

/** Few plants, of few kinds, so that frames are quick. */
export const sparse = {
  title: 'Sparse',
  species: [
    {
      id: 'tree',
      name: 'Tree',
      stratum: 'canopy',
      per_hectare: 250,
      spacing: 4,
      crown: 1.5,
      roots: 4,
    },
    { id: 'blade', stratum: 'grass', per_hectare: 4000 },
  ],
};

/** A bare scene of `sparse`. All of it lies in the part of the view that no card covers. */
export async function bareScene(daemon, name) {
  await daemon.put('/v1/biomes/sparse', sparse);
  return daemon.createScene({ biome: 'sparse', rect: [0, -14, 26, 14], bin_size: 16 }, name);
}

/** Each saves time where there is no GPU. */
const THRIFT = [
  '--disable-gpu-compositing',
  '--disable-gpu-rasterization',
  '--in-process-gpu',
  '--enable-features=NetworkServiceInProcess2,CDPScreenshotNewSurface',
];

export const launchForEditor = () => launchBrowser(THRIFT);

/**
 * Drawing in software would be most of a test's time, so the last step of each draw is left out
 * until a test says that it will look. Shaders are still compiled, and buffers filled.
 */
function drawOnlyIfWatched() {
  const gl = WebGL2RenderingContext.prototype;
  for (const name of Object.keys(gl).filter((key) => /^(draw(Arrays|Elements)|clear$)/.test(key))) {
    const draw = gl[name];
    gl[name] = function (...args) {
      if (window.isWatched) draw.apply(this, args);
    };
  }
  const unseen = new CSSStyleSheet();
  unseen.replaceSync(':root:not([data-watched]) canvas { visibility: hidden }');
  document.adoptedStyleSheets = [unseen];
}

/** Which notices are showing goes by timing, and a test cannot see that one is in its way. */
function clickThroughNotices() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('.notice { pointer-events: none } .notice button { pointer-events: auto }');
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
}

const SAND = [...PNG.sync.write({ width: 1, height: 1, data: Buffer.of(200, 150, 105, 255) })];

/** Likewise the ground's pictures, which would be most of its requests, are plain sand. */
function fetchGroundOnlyIfWatched(sand) {
  const fetchAny = fetch;
  window.fetch = async (url, options) =>
    !window.isWatched && String(url).includes('view=ground')
      ? new Response(new Uint8Array(sand))
      : fetchAny(url, options);
}

/** While a page waits or animates, ten frames a second will do. */
function slowRepeatedFrames() {
  const request = requestAnimationFrame;
  let isInFrame = false;
  window.requestAnimationFrame = (callback) => {
    const frame = (time) => {
      isInFrame = true;
      callback(time);
      isInFrame = false;
    };
    return isInFrame ? setTimeout(() => request(frame), 85) : request(frame);
  };
}

/** A page for the editor. Given a test, it ends with that, and fails it if it has faults. */
export async function editorPage(browser, server, t, deviceScaleFactor = 0.5) {
  const options = { ...STILL, deviceScaleFactor };
  const page = await (t ? pageFor(t, browser, server, options) : newPage(browser, server, options));
  for (const script of [drawOnlyIfWatched, clickThroughNotices, slowRepeatedFrames]) {
    await page.addInitScript(script);
  }
  await page.addInitScript(fetchGroundOnlyIfWatched, SAND);
  return page;
}

/** Gives the first truthy value of `probe`. */
export async function eventually(probe) {
  const deadline = Date.now() + PATIENCE_MS;
  for (let pauseMs = 25; ; await delay((pauseMs = Math.min(1.5 * pauseMs, 250)))) {
    const value = await probe();
    if (value) return value;
    assert.ok(Date.now() < deadline, `This never came true: ${probe}`);
  }
}

/**
 * Gives a `test` for tests that share pages, as starting one is costly. Each begins with `reset`,
 * and one that fails has the pages started anew, so that the rest do not wait on what it left.
 */
export function sharing(scene, editors, reset) {
  let isSpoilt = false;
  return (name, body) =>
    test(name, async (t) => {
      for (const editor of editors) await (isSpoilt ? editor.restart(scene) : editor.watch(false));
      isSpoilt = true;
      await reset();
      for (const editor of editors) await editor.dismissNotices();
      await body(t);
      for (const editor of editors) {
        await editor.settled();
        assert.deepEqual(editor.page.faults.splice(0), []);
      }
      isSpoilt = false;
    });
}

/** The editor, looking straight down on the origin with +X to the right. */
export class Editor {
  /** The newest that the page has read the objects at, which it does last after each change. */
  #revision = 0;

  constructor(page) {
    this.page = page;
    page.on('response', async (response) => {
      if (!/\/objects\?/.test(response.url())) return;
      const { revision = 0 } = await response.json().catch(() => ({}));
      this.#revision = Math.max(this.#revision, revision);
    });
  }

  static address(base, scene) {
    return `${base}/#scene=${scene.name}&camera=isometric,0,0,0,90,${VIEW_HEIGHT_M}`;
  }

  static async open(page, base, scene) {
    const editor = new Editor(page);
    await editor.load(base, scene);
    return editor;
  }

  /** Starts the page anew, on this scene. */
  async load(base, scene) {
    await this.page.goto('about:blank');
    this.#revision = 0;
    await this.page.goto(Editor.address(base, scene));
    await this.drawn();
    await this.listenForNotices();
  }

  /** Likewise, with nothing kept. */
  async restart(scene) {
    const [base] = this.page.url().split('/#');
    await this.page.unrouteAll({ behavior: 'ignoreErrors' });
    await this.page.mouse.up();
    await this.page.goto(`${base}/v1/health`);
    await this.page.evaluate(() => [localStorage, sessionStorage].forEach((it) => it.clear()));
    await this.load(base, scene);
  }

  /** Waits until the page shows the scene as it is now. */
  async caughtUpWith(scene) {
    const { revision } = await scene.get('');
    await eventually(() => this.#revision >= revision);
    await this.settled();
  }

  /** Says whether the frames from now on will be looked at. */
  watch(isWatched = true) {
    return this.page.evaluate((value) => {
      window.isWatched = document.documentElement.toggleAttribute('data-watched', value);
    }, isWatched);
  }

  listenForNotices() {
    return this.page.locator('.notices').evaluate((notices) => {
      const said = (window.said = []);
      const note = ({ addedNodes }) => said.push(addedNodes[0]?.textContent);
      const observer = new MutationObserver((records) => records.forEach(note));
      observer.observe(notices, { childList: true, subtree: true });
    });
  }

  dismissNotices() {
    return this.page
      .locator('.notices .passing')
      .evaluateAll((notices) => notices.forEach((notice) => notice.remove()));
  }

  forgetNotices() {
    return this.page.evaluate(() => void window.said.splice(0));
  }

  /** Waits until every edit has been answered, and the view shows all that it has heard of. */
  settled(status = /^(Saved|Read only)$/) {
    return this.page.waitForFunction(
      (wanted) =>
        wanted.test(document.querySelector('.status')?.textContent) &&
        document.querySelector('.viewport[aria-busy=false]') &&
        !document.querySelector('[aria-busy=true]'),
      status,
      POLLED,
    );
  }

  /** Likewise, though a form may have unsaved changes. */
  drawn() {
    return this.settled(/^(Saved|Read only|Unsaved changes)$/);
  }

  /** Waits for a notice, which may have come and gone already. */
  said(pattern) {
    return this.page.waitForFunction(
      (it) => window.said.some((text) => it.test(text)),
      pattern,
      POLLED,
    );
  }

  async pixelOf([x, z]) {
    const view = await this.page.locator('.viewport').boundingBox();
    const scale = view.height / VIEW_HEIGHT_M;
    return [view.x + view.width / 2 + x * scale, view.y + view.height / 2 + z * scale];
  }

  async moveTo(point) {
    await this.page.mouse.move(...(await this.pixelOf(point)), { steps: 2 });
  }

  async click(point) {
    await this.page.mouse.click(...(await this.pixelOf(point)));
  }

  async drag(first, ...rest) {
    await this.moveTo(first);
    await this.page.mouse.down();
    for (const point of rest) await this.moveTo(point);
    await this.page.mouse.up();
  }

  /** Presses keys with the view in focus. */
  async keys(...keys) {
    await this.page.locator('.viewport').focus();
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Finds the visible match: in the dialog, if one is open. */
  #find(locate) {
    const places = this.page.locator('xpath=/html/body/dialog | /html/body[not(dialog)]');
    return locate(places).filter({ visible: true });
  }

  field(label) {
    return this.#find((place) => place.getByLabel(label, { exact: true }));
  }

  button(name) {
    return this.#find((place) => place.getByRole('button', { name, exact: true }));
  }

  text(text) {
    return this.#find((place) => place.getByText(text)).first();
  }

  choose(label, option) {
    return this.field(label).selectOption({ label: option });
  }

  shows(label, text) {
    return eventually(async () => (await this.field(label).inputValue()) === String(text));
  }

  /** Opens a species in the Biome tab. The plot is folded away unless it is wanted. */
  async openSpecies(name, { withPlot = false } = {}) {
    await this.page.locator('.sample details').evaluate((it, open) => (it.open = open), withPlot);
    await this.tab('Biome');
    const summary = this.page.locator('.species summary', { hasText: name }).first();
    if (!(await summary.evaluate((it) => it.parentElement.open))) await summary.click();
  }

  /** Gives the name and the bytes of the file that the Export dialog saves. */
  async exported(format) {
    await this.button('Export').click();
    await this.choose('Format', format);
    const download = this.page.waitForEvent('download');
    await this.button('Export').click();
    await this.dialogClosed();
    return [(await download).suggestedFilename(), readFileSync(await (await download).path())];
  }

  async enter(label, text) {
    await this.field(label).fill(String(text));
    await this.field(label).blur();
  }

  drop(name, bytes) {
    return this.dropAll({ [name]: bytes });
  }

  /** `files` has the bytes of each by its name. It waits for the first one's dialog. */
  async dropAll(files) {
    await this.page.evaluate(
      (all) => {
        const dataTransfer = new DataTransfer();
        for (const [name, text] of all) {
          const bytes = Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
          dataTransfer.items.add(new File([bytes], name));
        }
        document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
      },
      Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes).toString('base64')]),
    );
    await this.page.locator('dialog[open]').first().waitFor();
  }

  /** Keeps the next such request from the server until it is released, as a slow link would. */
  async hold(method, url) {
    let take;
    const isAsked = new Promise((resolve) => (take = resolve));
    const handle = (route) => {
      if (!take || route.request().method() !== method) return route.fallback();
      take(route);
      take = undefined;
    };
    await this.page.route(url, handle);
    return { isAsked, release: async () => (await isAsked).continue() };
  }

  dialogClosed() {
    return this.page.locator('dialog').waitFor({ state: 'detached' });
  }

  tab(name) {
    return this.page.getByRole('tab', { name }).click();
  }

  /** The failure that is shown at a field. */
  async problemAt(field) {
    const id = await field
      .and(this.page.locator('[aria-invalid]'))
      .getAttribute('aria-describedby');
    return this.page.locator(`#${id}`).textContent();
  }

  /** The count of instances in the statistics read-out. */
  async instances() {
    const text = await this.page.locator('.readout dd').first().textContent();
    return Number(text.replaceAll(',', ''));
  }

  /** The colours on screen over a rect of the ground, as [r, g, b]. */
  async colors([x0, z0, x1, z1]) {
    const [[x, y], [right, bottom]] = [await this.pixelOf([x0, z0]), await this.pixelOf([x1, z1])];
    return this.colorsIn({ x, y, width: right - x, height: bottom - y });
  }

  /** Likewise, over a box of the page. */
  async colorsIn(clip) {
    assert.ok(await this.page.evaluate(() => window.isWatched), 'Call watch() first.');
    const { data } = PNG.sync.read(await this.page.screenshot({ clip, scale: 'css' }));
    return Array.from({ length: data.length / 4 }, (_, i) => [...data.subarray(4 * i, 4 * i + 3)]);
  }
}
