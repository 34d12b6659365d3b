// Bad input gets a problem that names the cause and the mend, and changes nothing.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { paintedScene, scrubWith, sharedServer } from './lib/scenes.js';

const server = sharedServer();

const fill = (more) => ({ layer: 'vegetation', fill: {}, ...more });
const stroke = (more) => ({
  layer: 'vegetation',
  stroke: { points: [[0, 0]], radius: 1, ...more },
});
const look = (more) => ({ camera: { position: [0, 9, 9], target: [0, 0, 0], fov_y: 50, ...more } });
const scene = (more) => ({ biome: 'scrub', ...more });
const gathers = (species) => ({ gathers: [{ species, count: [1, 1], radius: 1 }] });
const circle = { circle: { center: [0, 0], radius: 5 } };

// For each request, rows of [body, code, pointer, words in the detail].
// prettier-ignore
const cases = {
  'POST paint': [
    ['{"layer": "vegetation",', 'invalid_json', undefined, /line 1/i],
    ["{'layer': 1}", 'invalid_json', undefined, /quote/],
    ['{} {}', 'invalid_json', undefined, /column 4/],
    [Buffer.from('{"layer": "\xff"}', 'latin1'), 'invalid_json', undefined, /UTF-8/],
    ['['.repeat(5000), 'limit_exceeded', undefined, /64/],
    ['', 'missing_field', '/layer', /required\. Add/],
    ['7', 'wrong_type', undefined, /must be an object, but is a number/],
    ['{"layer": "vegetation", "fill": {}, "value": 1e999}', 'invalid_value', '/value', /from 0 to 1/],
    ['{"layer": "grass", "layer": "grass"}', 'invalid_json', '/layer', /twice.*Keep one/],
    [fill({ value: '1' }), 'wrong_type', '/value', /must be a number, but is a string/],
    [fill({ value: null }), 'wrong_type', '/value', /must be a number, but is null/],
    [fill({ opacity: 1 }), 'unknown_field', '/opacity', /The nearest is .* Known: layer/],
    [fill({ valeu: 1 }), 'unknown_field', '/valeu', /Did you mean 'value'/],
    [fill({ 'a/b~': 1 }), 'unknown_field', '/a~1b~0', /Known: layer/],
    [fill({ layer: 'vegitation' }), 'unknown_layer', '/layer', /Did you mean 'vegetation'/],
    [fill({ mode: 'erace' }), 'invalid_value', '/mode', /Did you mean 'erase'/],
    [fill({ mode: 'reset' }), 'invalid_value', '/mode', /Use 'erase'/],
    [fill({ fill: { rect: [5, 0, 1, 9] } }), 'invalid_value', '/fill/rect', /x0 < x1/],
    [fill({ fill: { polygon: [[0, 0], [1, 1]] } }), 'invalid_value', '/fill/polygon', /at least 3/],
    [fill({ pattern: { noise: { size: 0 } } }), 'invalid_value', '/pattern/noise/size', /from 0.25/],
    [fill(stroke()), 'invalid_value', '/stroke', /not both/],
    [stroke({ radius: 1e9 }), 'invalid_value', '/stroke/radius', /at most 4096/],
    [stroke({ radius: 0 }), 'invalid_value', '/stroke/radius', /above 0/],
    [stroke({ points: [[0, 1e30]] }), 'invalid_value', '/stroke/points/0/1', /131072/],
    [stroke({ points: [[0, 0, 1, 1]] }), 'invalid_value', '/stroke/points/0', /\[x, z, pressure\]/],
    [stroke({ points: Array(10001).fill([0, 0]) }), 'limit_exceeded', '/stroke/points', /10000/],
    [[fill({ mode: 'erase' }), fill({ value: 2 })], 'invalid_value', '/1/value', /is 2\. Give/],
  ],
  'POST paint?dryrun=true': [[fill(), 'unknown_parameter', undefined, /Did you mean 'dry_run'/]],
  'POST paint?dry_run=maybe': [[fill(), 'invalid_parameter', undefined, /true/]],
  'POST paint?author=a&author=b': [[fill(), 'invalid_parameter', undefined, /author/]],
  'POST undo': [[{ author: 'ana' }, 'unknown_field', '/author', /goes in the URL/]],
  'POST piant': [[fill(), 'not_found', undefined, /Did you mean 'paint'/]],
  'PATCH ': [
    [{ seed: 1 }, 'unknown_field', '/seed', /regenerate/],
    [{ rect: [0, 0, 9, 9], bin_size: 20 }, 'invalid_value', '/bin_size', /8, 16, 32 or 64/],
  ],
  'PUT /v1/scenes/new': [
    [{}, 'missing_field', '/biome', /required/],
    [{ biome: 'mulgar' }, 'unknown_biome', '/biome', /Did you mean 'mulga'/],
    [scene({ seed: 2 ** 32 }), 'invalid_value', '/seed', /4294967295/],
    [scene({ seed: 1.5 }), 'invalid_value', '/seed', /whole number/],
    [scene({ cell: 0.1 }), 'invalid_value', '/cell', /0.25 to 4/],
    [scene({ rect: [0, 0, 70000, 9] }), 'limit_exceeded', '/rect', /scene_side/],
  ],
  'PUT /v1/scenes/.hidden': [[scene(), 'invalid_name', undefined, /starting with a letter/]],
  'PUT /v1/scenes/two%20words': [[scene(), 'invalid_name', undefined, /letters, digits/]],
  'GET /v1/scenes/targit': [[undefined, 'not_found', undefined, /Did you mean 'target'/]],
  'PUT /v1/biomes/scrub': [
    [scrubWith({ bush: { spaceing: 1 } }), 'unknown_field', '/species/1/spaceing', /'spacing'/],
    [scrubWith({ bush: { per_hectare: -1 } }), 'invalid_value', '/species/1/per_hectare', /from 0/],
    [scrubWith({ tree: gathers('twigs') }), 'unknown_species', '/species/0/gathers/0/species', /'twig'/],
    [scrubWith({ twig: gathers('twig') }), 'invalid_value', '/species/2/gathers', /loop|cycle|itself/],
  ],
  'DELETE /v1/biomes/mulga': [[undefined, 'conflict', undefined, /ship/]],
  'PUT layers/new': [
    [{}, 'missing_field', undefined, /biome.*link/],
    [{ biome: 'scrubs' }, 'unknown_biome', '/biome', /Did you mean 'scrub'/],
    [{ link: 'grass' }, 'invalid_value', '/link', /only to a vegetation layer/],
    [scene({ replaces: ['creek'] }), 'unknown_layer', '/replaces/0', /creek/],
  ],
  'DELETE layers/gras': [[undefined, 'not_found', undefined, /Did you mean 'grass'/]],
  'PUT objects/a': [
    [{ species: 'vegetation/tre', position: [0, 0] }, 'unknown_species', '/species', /vegetation\/tree/],
    [{ circle: { centre: [0, 0], radius: 1 } }, 'unknown_field', '/circle/centre', /'center'/],
    [{ ...circle, margin: { canopy: 99 } }, 'invalid_value', '/margin/canopy', /at most 32/],
  ],
  'PATCH objects': [[{ a: circle, b: { box: 1 } }, 'wrong_type', '/b/box', /object/]],
  'DELETE instances/tree': [[undefined, 'invalid_name', undefined, /layer~species~x~z/]],
  'DELETE instances/vegetation~tree~1~1': [[undefined, 'not_found', undefined, /GET instances/]],
  'POST regenerate': [
    [{ seed: 9, biomes: { vegetation: 'none' } }, 'unknown_biome', '/biomes/vegetation', /GET/],
    [{ seed: 9, biomes: { trees: 'scrub' } }, 'unknown_layer', '/biomes/trees', /trees/],
    [{ seed: 9, sets: ['trees'] }, 'invalid_value', '/sets/0', /plants, grass/],
    [{ generator: 99 }, 'invalid_value', '/generator', /from 1/],
  ],
  'POST visible': [
    [{}, 'missing_field', undefined, /camera.*view_projection/],
    [look({ fov_y: 180 }), 'invalid_value', '/camera/fov_y', /179/],
    [look({ ortho_height: 9 }), 'invalid_value', '/camera/ortho_height', /not both/],
    [look({ target: [0, 9, 9] }), 'invalid_value', '/camera/target', /looks at/],
    [{ view_projection: Array(16).fill(0) }, 'invalid_value', '/view_projection', /singular/],
  ],
  'POST buffers': [[{ bins: [{ x: 1e9, z: 0, set: 'grass' }] }, 'invalid_value', '/bins/0/x', /4095/]],
  'PUT wind': [
    [{ speed: 9, direction: [0, 0] }, 'invalid_value', '/direction', /Give/],
    [{ speed: -1 }, 'invalid_value', '/speed', /0 to 100/],
  ],
  'GET bins?rect=0,0,9': [[undefined, 'invalid_parameter', undefined, /x0,z0,x1,z1/]],
  'GET bins?rect=0,0,1e999,9': [[undefined, 'invalid_parameter', undefined, /131072/]],
  'GET bins/0/0/trees': [[undefined, 'invalid_parameter', undefined, /plants, grass/]],
  'GET bins/0/0/grass?lod=8': [[undefined, 'invalid_parameter', undefined, /0 to 7/]],
  'GET instances?near=0,0': [[undefined, 'invalid_parameter', undefined, /'radius'/]],
  'GET instances?species=tre': [[undefined, 'unknown_species', undefined, /'vegetation\/tree'/]],
  'GET instances?page=2': [[undefined, 'invalid_parameter', undefined, /Follow 'next'/]],
  'GET explain': [[undefined, 'invalid_parameter', undefined, /\?at=x,z/]],
  'GET stream?topics=winds': [[undefined, 'invalid_parameter', undefined, /Did you mean 'wind'/]],
};

test('each fault is named, and leaves everything as it was', async (t) => {
  const { daemon } = server;
  const target = await paintedScene(daemon, {}, 'target');
  const state = () =>
    Promise.all([
      ...['', 'bins', 'objects', 'wind'].map((path) => target.get(path)),
      ...['/v1/scenes', '/v1/biomes'].map((path) => daemon.get(path)),
    ]);
  const before = await state();
  for (const [request, rows] of Object.entries(cases)) {
    const [method, path] = request.split(' ');
    for (const [body, code, pointer, words] of rows) {
      await t.test(`${request}: ${code} ${words}`, async () => {
        const problem = await (path[0] === '/' ? daemon : target).refuse(code, method, path, body);
        assert.equal(problem.pointer, pointer);
        assert.match(problem.detail, words);
        assert.match(problem.detail, /[.?]$/);
      });
    }
  }
  assert.deepEqual(await state(), before);
});
