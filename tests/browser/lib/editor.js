// Drives the editor's page as a user would.
import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';

import { PNG } from 'pngjs';

/** Reduced motion has the editor draw only when something changes. */
export const STILL = { reducedMotion: 'reduce', viewport: { width: 960, height: 540 } };

const VIEW_HEIGHT_M = 40;
const PATIENCE_MS = 90_000;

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

/** Gives the first truthy value of `probe`. */
export async function eventually(probe) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await delay(25)) {
    const value = await probe();
    if (value) return value;
    assert.ok(Date.now() < deadline, `This never came true: ${probe}`);
  }
}

/** The editor, looking straight down on the origin with +X to the right. */
export class Editor {
  constructor(page) {
    this.page = page;
  }

  static address(base, scene) {
    return `${base}/#scene=${scene.name}&camera=isometric,0,0,0,90,${VIEW_HEIGHT_M}`;
  }

  static async open(page, base, scene) {
    await page.goto(Editor.address(base, scene));
    const editor = new Editor(page);
    await editor.settled();
    await editor.listenForNotices();
    return editor;
  }

  listenForNotices() {
    return this.page.locator('.notices').evaluate((notices) => {
      const said = (window.said = []);
      const note = ({ addedNodes }) => said.push(addedNodes[0]?.textContent);
      const observer = new MutationObserver((records) => records.forEach(note));
      observer.observe(notices, { childList: true, subtree: true });
    });
  }

  forgetNotices() {
    return this.page.evaluate(() => void window.said.splice(0));
  }

  /** Waits until every edit has been answered, and the view shows all that it has heard of. */
  settled() {
    return this.page.waitForFunction(
      () =>
        document.querySelector('.status')?.textContent === 'Saved' &&
        document.querySelector('.viewport[aria-busy=false]') &&
        !document.querySelector('[aria-busy=true]'),
    );
  }

  /** Waits for a notice, which may have come and gone already. */
  said(pattern) {
    return this.page.waitForFunction((it) => window.said.some((text) => it.test(text)), pattern);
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
    const places = this.page.locator('dialog, body:not(:has(dialog))');
    return locate(places).filter({ visible: true });
  }

  field(label) {
    return this.#find((place) => place.getByLabel(label, { exact: true }));
  }

  button(name) {
    return this.#find((place) => place.getByRole('button', { name, exact: true }));
  }

  async enter(label, text) {
    await this.field(label).fill(String(text));
    await this.field(label).blur();
  }

  drop(name, bytes) {
    return this.page.evaluate(
      ([name, bytes]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
      },
      [name, [...bytes]],
    );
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
    const clip = { x, y, width: right - x, height: bottom - y };
    const { data } = PNG.sync.read(await this.page.screenshot({ clip }));
    return Array.from({ length: data.length / 4 }, (_, i) => [...data.subarray(4 * i, 4 * i + 3)]);
  }
}
