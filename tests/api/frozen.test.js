// What each released format stored opens whole, and grows the same plants. The fixtures in
// tests/frozen never change: when a test here fails, mend the product.
import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import * as ask from '../frozen/observe.js';
import { decodeBuffer } from './lib/buffer.js';
import { daemonFor, root, temporaryFolder } from './lib/daemon.js';
import { bareScene } from './lib/scenes.js';
import { fingerprint } from './lib/showcase.js';

/** `actual` without the fields that have been added since `frozen` was. */
function asOf(frozen, actual) {
  if (!frozen || !actual || typeof frozen !== 'object') return actual;
  if (Array.isArray(actual)) return actual.map((item, i) => asOf(frozen[i], item));
  return Object.fromEntries(
    Object.keys(frozen).map((key) => [key, asOf(frozen[key], actual[key])]),
  );
}

const assertKept = (actual, frozen) => assert.deepEqual(asOf(frozen, actual), frozen);

const formats = readdirSync(join(root, 'tests/frozen')).filter((name) => /^format-/.test(name));
assert.ok(formats.includes('format-1'));

for (const format of formats) {
  const folder = join(root, 'tests/frozen', format);
  const read = (name) => readFileSync(join(folder, name));
  const expected = JSON.parse(read('expected.json'));

  test(`${format}: the data folder has its scenes, history, winds, library and keys`, async (t) => {
    const data = temporaryFolder();
    cpSync(join(folder, 'data'), data, { recursive: true });
    const daemon = await daemonFor(t, { data });
    assertKept(await ask.observeLibrary(daemon), expected.library);
    for (const name of expected.library.scenes) {
      const scene = daemon.scene(name);
      const retry = await ask.paintOnce(scene);
      assert.equal(retry.headers['idempotent-replayed'], 'true');
      assertKept(retry.json, expected.painted[name]);
      assertKept(await ask.observeScene(scene), expected.scenes[name]);
      assert.deepEqual(await ask.retrace(scene), expected.retraced[name]);
    }
  });

  test(`${format}: the source file grows the same plants, in the same buffers`, async (t) => {
    const scene = (await daemonFor(t)).scene('imported');
    await scene.put('source', read('scene.jsonl'));
    assertKept(await fingerprint(scene), expected.source);
    for (const name of ['plants.bin', 'grass.bin']) {
      const { x, z, set, lod, format, count } = decodeBuffer(read(name));
      assert.ok(count > 10);
      assert.deepEqual(
        await scene.get(`bins/${x}/${z}/${set}?lod=${lod}&format=${format}`),
        read(name),
      );
    }
  });

  test(`${format}: the saved wind blows as it did`, async (t) => {
    const scene = await bareScene(await daemonFor(t));
    assert.ok(expected.wind.some(([, , , dust]) => dust > 0));
    assert.deepEqual(await ask.observeWind(scene, JSON.parse(read('wind.json'))), expected.wind);
  });

  test(`${format}: libspinifex reads the bake`, async (t) => {
    assert.ok(expected.bake.count > 10);
    assert.deepEqual(await ask.observeBake(t, join(folder, 'bake')), expected.bake);
  });
}
