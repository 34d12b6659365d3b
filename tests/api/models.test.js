// The model library, and the looks that scenes take from it.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { scrubWith, sharedServer } from './lib/scenes.js';

const server = sharedServer();
const rect = [0, 0, 16, 16];

/** A scene whose tree names these models. */
async function sceneNaming(models, daemon = server.daemon) {
  await daemon.put(`/v1/biomes/${models[0]}`, scrubWith({ tree: { models } }));
  return daemon.createScene({ biome: models[0], rect });
}

const looksOf = async (scene) => (await scene.get('')).species['vegetation/tree'].looks;

test('a model that the library lacks is a stand-in, with a warning', async () => {
  const scene = await sceneNaming(['absent-a', 'absent-b']);
  const looks = await looksOf(scene);
  assert.deepEqual([looks.length, looks[0].model, looks[1].model], [2, null, null]);
  assert.notEqual(looks[0].hash, looks[1].hash);

  const path = 'species/vegetation/tree/1.glb';
  const { bytes, headers } = await scene.send('GET', path);
  assert.equal(bytes.toString('latin1', 0, 4), 'glTF');
  assert.equal(headers.etag, `"${looks[1].hash}"`);
  const again = await scene.send('GET', path, undefined, { 'if-none-match': headers.etag });
  assert.equal(again.status, 304);

  const { warnings } = await scene.post('regenerate', {});
  assert.match(warnings.join(), /vegetation\/tree: .* no model 'absent-a' or 'absent-b'/);
});

test('an unknown species or variant is 404, with what there is', async () => {
  const scene = await server.daemon.createScene({ biome: 'scrub', rect });
  for (const [path, words] of [
    ['vegetation/tre/0.glb', /vegetation\/tree/],
    ['vegetation/tree/1.glb', /up to 0\.glb/],
    ['vegetation/tree/0', /0\.glb/],
  ]) {
    assert.match((await scene.refuse('not_found', 'GET', `species/${path}`)).detail, words);
  }
});
