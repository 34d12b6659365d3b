// Seeds of biomes, edits and source files.
import { bytes, json, jsonWords, range, read, script } from './common.js';

const tree = {
  id: 'tree',
  stratum: 'canopy',
  per_hectare: 200,
  scale: [0.5, 1.2],
  spacing: 2,
  footprint: 0.3,
  roots: 1,
  gathers: [{ species: 'twig', count: [0, 2], radius: 1 }],
};
const twig = { id: 'twig', stratum: 'debris', per_hectare: 300, models: ['stump'] };

export function biomes() {
  const { species } = JSON.parse(read('tests/unit/scene/biomes/tangle.json'));
  const looks = { name: 'Gum', form: 'mallee', color: '#5f7048', bark_color: '#b5a48e' };
  const patches = { size: 12, cover: 0.6, stretch: 2 };
  return {
    readers: { 'src/core/ecology': /^(biome|biome_fields|field_table|gathers)\.[ch]$/ },
    words: jsonWords,
    seeds: [
      read('tests/unit/scene/biomes/gully.json'),
      json({ title: 'a', description: 'b', ground_color: '#b3835a', species: [tree, twig] }),
      json({ species: [{ ...twig, ...looks, height: 2, crown: 1, flexibility: 0.5 }] }),
      json({ species: species.slice(5, 8) }),
      ...species.map((one) => json({ patches, species: [{ ...one, gathers: undefined }] })),
    ],
  };
}

const points = [[2, 3], [30, 8], [16, 25]]; // prettier-ignore
const shapes = [
  { rect: [4, 4, 20, 18] },
  { circle: { center: [16, 16], radius: 5 } },
  { box: { center: [15, 14], size: [6, 3], yaw: 20 } },
  { polygon: points },
  { path: { points, width: 2 } },
];
const patterns = [
  { noise: { size: 8, seed: 1, cover: 0.4, contrast: 0.5 }, invert: true },
  { stripes: { spacing: 6, width: 2, yaw: 30, through: [1, 1], soft_edge: 0.5 } },
  { gradient: { from: [0, 0], to: [30, 9] } },
  { slope: [5, 30] },
  { altitude: { min: 1, max: 6, soft_edge: 1 } },
];
const plant = { species: 'vegetation/tree', position: [15, 17], yaw: 30, scale: 1.2, vigour: 0.5 };

function cameras() {
  const camera = { position: [0, 9, 40], target: [0, 0, 0], up: [0, 1, 0], near: 0.1, far: 500 };
  const rest = { sets: ['plants', 'grass'], margin: 2, detail: 1, budget: 500 };
  const matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1.002, -1, 0, 0, -0.2, 0];
  const flat = [0.01, 0, 0, 0, 0, 0, -0.01, 0, 0, -0.01, 0, 0, 0, 0, 0.5, 1];
  return [
    { camera: { ...camera, fov_y: 60, aspect: 1.5 }, ...rest },
    { camera: { ...camera, ortho_height: 90 }, distance: { plants: 300, grass: 50 } },
    { view_projection: matrix, depth: '-1..1' },
    { view_projection: matrix.map((n, i) => ({ 10: 0, 14: 0.1 })[i] ?? n), depth: '1..0' },
    { view_projection: flat, depth: '0..1' },
  ].map((body) => script(['camera', '-', body]));
}

export function bodies() {
  const modes = ['set', 'add', 'erase', 'smooth', 'reset'];
  const stroke = { points: [[3, 4, 0.5], ...points], radius: 3, id: 's' };
  const fill = (shape, i) => ({
    layer: 'grass',
    fill: shape,
    mode: modes[i],
    pattern: patterns[i],
  });
  const far = [131000, -131072, 131032, -131040];
  return {
    readers: {
      'src/core/maps': /^(brush|pattern|shape)\.[ch]$/,
      'src/core/scene': /^(layers|objects|settings)\.[ch]$/,
      'src/core/culling': /\.c$/,
    },
    words: jsonWords,
    seeds: [
      ...cameras(),
      ...shapes.map((shape, i) => script(['paint', '-', { ...fill(shape, i), soft_edge: 2 }])),
      ...shapes.map((shape) => script(['object', 'a', { ...shape, margin: 1, roots: 1 }])),
      script(['paint', '-', [{ layer: 'vegetation', stroke, value: 0.5, strength: 0.7, blur: 1 }]]),
      script(
        ['create', '-', { biome: 'scrub', rect: far, cell: 1, bin_size: 16, seed: 5 }],
        ['paint', '-', { layer: 'vegetation', fill: {} }],
        ['reshape', '-', { rect: far.map((n) => n + 3), bin_size: 64 }],
      ),
      script(
        ['layer', 'b', { kind: 'vegetation', biome: 'other', replaces: ['vegetation'] }],
        ['layer', 'c', { kind: 'grass', link: 'b' }],
        ['paint', '-', { layer: 'b', fill: shapes[1] }],
        ['unlayer', 'grass'],
      ),
      script(
        ['objects', '-', { a: plant, b: { ...shapes[1], margin: { canopy: 2 }, soft_edge: 1 } }],
        ['renew', '-', { biomes: { vegetation: 'other' }, seed: 2, update_biomes: true }],
        ['unobject', 'b'],
      ),
      script(['objects', '-', [{ id: 'a', ...plant, variant: 0 }]], ['objects', '-', { a: null }]),
      script(['remove', '*'], ['restore', '*'], ['pin', '*', { id: 'kept' }], ['pin', '*']),
      script(['object', 'a', plant], ['pin', 'vegetation~tree~15360~17408']),
    ],
  };
}

/** As "Tiles" in proto/source.md has it, for a tile of one value but for its last cell. */
function tile(cell, step = 0) {
  const number = (n) => (n < 128 ? [n] : [(n % 128) + 128, ...number(Math.floor(n / 128))]);
  const numbers = step ? [2 * cell, 0, 4094, 2 * step] : [2 * cell, 0, 4095];
  return bytes(numbers.flatMap(number)).toString('base64');
}

export function source() {
  const settings = { bin_size: 8, cell: 0.5, generator: 1, rect: [0, 0, 32, 32], seed: 1 };
  const file = (species, ...more) =>
    [
      { spinifex_source: 1 },
      ...Object.entries(settings).map(([setting, value]) => ({ setting, value })),
      { wind: 'base', value: { direction: [1, 0], gustiness: 0.5, seed: 1, speed: 5 } },
      { layer: 'vegetation', value: { kind: 'vegetation' } },
      { biome: 'vegetation', value: { name: 'a', biome: { species: species.map((s) => s.id) } } },
      ...species.map((value) => ({ species: `vegetation/${value.id}`, value })),
      { density: 'vegetation', tile: [0, 0], value: tile(30000, 5) },
      ...more,
      { end: 'spinifex_source' },
    ]
      .map((line) => `${json(line)}\n`)
      .join('');
  const sheet = { rect: [0, 0, 32, 32], width: 3, height: 3, low: 2, high: 2, range: [0, 9] };
  return {
    readers: { 'src/core/source': /^(read\w*|lines)\.[ch]$/ },
    words: [...jsonWords, '<<<<<<< ', ...range(3, (i) => tile(1 << (14 * i), i))],
    seeds: [
      file([twig], { models: 'vegetation/twig', value: { stump: '0123456789abcdef' } }),
      file(
        [twig],
        { sheet: '0000000001', value: sheet },
        { terrain: '0000000001', tile: [0, 0], value: tile(0x40000000) },
      ),
      file(
        [twig],
        { layer: 'grass', value: { kind: 'grass', link: 'vegetation' } },
        { weight: 'grass', tile: [0, 0], value: tile(9) },
        { anchor: 'region 0,0' },
      ).replaceAll('\n', '\r\n'),
      file(
        [tree, twig],
        { object: 'a', value: plant },
        { object: 'b', value: shapes[4] },
        { removal: 'vegetation~tree~15000~16000', value: { pinned: true } },
      ).replace(
        '"biome":{"species":["tree","twig"]}',
        '"biome":{"species":["twig"]},"kept":["tree"]',
      ),
    ],
  };
}
