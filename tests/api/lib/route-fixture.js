// A data folder with something of every kind in it, and a request to every route that works on it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { Daemon, temporaryFolder } from './daemon.js';
import { fill, stroke } from './editing.js';
import { signpost } from './glb.js';
import { picture } from './pictures.js';
import { lawn, raster, rawImage } from './scenes.js';

export const SCENE_PATH = '/v1/scenes/plain';

/** It uses every stage of growing, but so thinly that it calibrates at once. */
const biomeWith = (bushesAHectare) => ({
  patches: { size: 16, cover: 0.6 },
  species: [
    {
      id: 'tree',
      stratum: 'canopy',
      per_hectare: 40,
      spacing: 1,
      footprint: 0.4,
      roots: 2,
      models: ['signpost'],
      variants: 1,
      gathers: [{ species: 'twig', count: [1, 2], radius: 1 }],
    },
    { id: 'bush', stratum: 'shrub', per_hectare: bushesAHectare, root_aversion: 0.5, variants: 1 },
    {
      id: 'twig',
      stratum: 'debris',
      per_hectare: 10,
      near: { tree: [0, 3], rock: [1, 32] },
      masks: { wet: [0, 0.5] },
      weights: [1],
      extras: {},
    },
    { id: 'blade', stratum: 'grass', per_hectare: 4000, variants: 1 },
  ],
});

const hills = rawImage(
  raster(9, 9, (x, z) => (x * 37 + z * 91) % 256),
  'UInt8',
);
const rock = { circle: { center: [8, 8], radius: 2 } };
const ring = (from, to) => [[from, -from], [to, -from], [to, -to], [from, -to]]; // prettier-ignore
const pond = {
  type: 'Feature',
  properties: { id: 1, margin: 1, fill: 'blue' },
  geometry: { type: 'Polygon', coordinates: [ring(1e-5, 9e-5), ring(3e-5, 5e-5)] },
};
const camera = { position: [0, 20, 0], target: [16, 0, 16], fov_y: 50 };

/** Undoes whatever the edits below do outside the scene. */
export async function restoreLibrary(daemon) {
  await daemon.put('/v1/models/spare', signpost());
  await daemon.put('/v1/biomes/spare', { species: [] });
  await daemon.send('DELETE', '/v1/models/new');
  await daemon.send('DELETE', '/v1/scenes/new?forever=true');
  await daemon.send('DELETE', '/v1/scenes/old');
}

/** Empties the cache by fetching the ballast scene's one bin, which is larger than the cache. */
export async function emptyCache(daemon) {
  await daemon.post('/v1/scenes/ballast/regenerate', { sets: ['grass'] });
  await daemon.get('/v1/scenes/ballast/bins?set=grass');
}

async function furnish(daemon) {
  await daemon.put('/v1/models/spare', signpost({ extras: { isOld: true } }));
  await daemon.put('/v1/biomes/spare', { title: 'Old', species: [] });
  const old = await daemon.put('/v1/scenes/old', { biome: 'spare', rect: [0, 0, 8, 8] });
  await restoreLibrary(daemon);
  await daemon.put('/v1/biomes/lawn', lawn);
  const ballast = await daemon.createScene({ biome: 'lawn', rect: [0, 0, 19, 19] }, 'ballast');
  await ballast.post('paint', fill({}));
  await daemon.put('/v1/models/signpost', signpost());
  await daemon.put('/v1/biomes/scrub', biomeWith(300));
  const scene = await daemon.createScene(
    { biome: 'scrub', rect: [0, 0, 48, 32], seed: 3 },
    'plain',
  );
  await scene.post('paint', fill({}, { pattern: { noise: { size: 30 } } }));
  await scene.put('terrain?format=r8&width=9&max=3', hills);
  const road = { path: { points: [[0, 30], [40, 28]], width: 2 } }; // prettier-ignore
  await scene.patch('objects', {
    rock: { ...rock, tags: ['rock'], clears: ['canopy', 'vegetation/bush'], extras: [1] },
    road,
    fence: {
      species: 'vegetation/tree',
      along: { every: 4, points: road.path.points },
      tags: ['rock'],
    },
    gum: { species: 'vegetation/tree', position: [9, 20] },
  });
  const source = await scene.get('source');
  await scene.put('layers/creek', { biome: 'heath', replaces: ['vegetation'] });
  await scene.post('paint?author=ana', stroke([[30, 8]], 5, { layer: 'creek', id: 'first' }));
  await scene.post('paint?author=ben', stroke([[28, 9]], 4, { layer: 'creek' }));
  await scene.post('undo?author=ben');
  await scene.put('terrain?format=r8&width=9&max=2&author=cy&group=g', hills);
  await scene.patch('objects/road?author=cy&group=g', { path: { width: 3 } });
  await scene.put('layers/creek?author=cy&group=g', {});
  await scene.patch('objects/road', { roots: 1 });
  await scene.put('layers/creek', { replaces: ['grass'] });
  await scene.put('terrain?format=r8&width=9&max=3', hills);
  await scene.put('heightmaps/pad?format=r8&width=9&max=3&rect=40,0,48,8', hills);
  await scene.put('layers/wet', { kind: 'mask' });
  await scene.post('paint', stroke([[30, 8]], 6, { layer: 'creek', mode: 'smooth' }));
  const { instances } = await scene.get('instances?species=vegetation/bush');
  const [bush, gone] = instances.map(({ id }) => id);
  await scene.delete(`instances/${gone}`);
  const storm = await scene.post('wind/events', { type: 'dust_storm', duration: 86400 });
  await scene.put('rooms/match', { ttl: 86400 });
  await scene.patch('state?room=match', {
    instances: { [bush]: { species: 'vegetation/tree' }, [gone]: 'removed' },
    areas: { fire: { ...rock, effect: 'burnt' } },
  });
  const images = {};
  for (const format of ['png', 'asc', 'exr']) {
    const { status, bytes } = await scene.send('GET', `terrain?format=${format}`);
    if (status === 200) images[format] = bytes; // a build may lack OpenEXR
  }
  const { bins, revision } = await scene.get('bins');
  return { source, bush, gone, storm, images, bins, old, revision };
}

/** Rows of [method, path, body, headers]. The reads change nothing. */
// prettier-ignore
function requestsFor({ source, bush, gone, storm, images, bins, old, revision }) {
  const formats = Object.keys(images);
  const reads = [
    ['GET', '/'],
    ['GET', '/web/main.js'],
    ['GET', '/metrics'],
    ['GET', '/v1/health'],
    ['GET', '/v1/openapi.json'],
    ['GET', '/v1/access'],
    ['GET', '/v1/biome.schema.json'],
    ['POST', '/v1/plot', { biome: { species: [{ id: 'post', stratum: 'shrub', per_hectare: 9, models: ['signpost'] }] }, held: ['0'.repeat(16)] }],
    ['GET', '/v1/biomes'],
    ['GET', '/v1/biomes/heath'],
    ['GET', '/v1/biomes/heath/versions?limit=1'],
    ['GET', '/v1/biomes/spare/versions/1'],
    ['GET', '/v1/models/signpost/versions'],
    ['GET', '/v1/models/spare/versions/1'],
    ['DELETE', '/v1/models/signpost'],
    ['GET', '/v1/trash'],
    ['DELETE', `/v1/trash/${old.uid}?dry_run=true`],
    ['GET', '/v1/models?limit=1'],
    ['GET', '/v1/models?uses=true'],
    ['GET', '/v1/models/signpost'],
    ['GET', '/v1/models/signpost/plot'],
    ['GET', '/v1/models/signpost/thumbnail.png'],
    ['GET', '/v1/scenes'],
    ['GET', '/v1/scenes/absent'],
    ['GET', '/v1/wind/texture.png'],
    ['GET', SCENE_PATH],
    ['OPTIONS', SCENE_PATH],
    ['GET', `${SCENE_PATH}/layers/vegetation/biome`],
    ['GET', `${SCENE_PATH}/layers/vegetation/density`],
    ...formats.map((format) => ['GET', `${SCENE_PATH}/terrain?format=${format}`]),
    ['GET', `${SCENE_PATH}/heightmaps`],
    ['GET', `${SCENE_PATH}/source`],
    ['GET', `${SCENE_PATH}/pack?stand_ins=true`],
    ['GET', `${SCENE_PATH}/objects?limit=2`],
    ['GET', `${SCENE_PATH}/objects/rock`],
    ['GET', `${SCENE_PATH}/objects/rock?revision=999`],
    ['GET', `${SCENE_PATH}/instances?limit=5`],
    ['GET', `${SCENE_PATH}/history?limit=3`],
    ['GET', `${SCENE_PATH}/bins`],
    ['POST', `${SCENE_PATH}/visible`, { camera }, { 'accept-encoding': 'gzip' }],
    ['GET', `${SCENE_PATH}/bins/0/0/grass?lod=1&format=mat3x4`, undefined, { 'accept-encoding': 'gzip' }],
    ['GET', `${SCENE_PATH}/${bins[0].url}`, undefined, { 'accept-encoding': 'zstd' }],
    ['POST', `${SCENE_PATH}/buffers`, { bins }],
    ['POST', `${SCENE_PATH}/regenerate`, {}, { accept: 'application/x-ndjson' }],
    ['POST', `${SCENE_PATH}/regenerate?dry_run=true`, { seed: 4, sets: ['plants'] }],
    ['GET', `${SCENE_PATH}/explain?at=9,19`],
    ['POST', `${SCENE_PATH}/query?room=match`, { rays: [{ from: [4, 9, 4], to: [9, -9, 9] }], overlaps: [{ sphere: { center: [4, 0, 4], radius: 5 } }], cover: [{ position: [4, 4], height: 2 }] }],
    ...['glb', 'usda', 'csv'].map((format) => ['GET', `${SCENE_PATH}/export.${format}?species=tree,twig`]),
    ['GET', `${SCENE_PATH}/species/vegetation/tree/0.glb`],
    ['GET', `${SCENE_PATH}/species/vegetation/twig/0.glb`],
    ['GET', `${SCENE_PATH}/preview.png?width=64`],
    ['GET', `${SCENE_PATH}/wind?room=match`],
    ['GET', `${SCENE_PATH}/wind?after=2&timeout=0.001`],
    ['POST', `${SCENE_PATH}/wind/sample`, { time: storm.start, points: [[4, 9, 4]], y_from: 'world' }],
    ['GET', `${SCENE_PATH}/rooms`],
    ['GET', `${SCENE_PATH}/state?room=match`],
    ['GET', `${SCENE_PATH}/time`],
    ['PUT', `${SCENE_PATH}/terrain?format=r8&width=9&height=9`, Buffer.alloc(17 << 20)], // by way of a file
    ['POST', `${SCENE_PATH}/objects`, Buffer.from('E,N\n1,2')],
    ['POST', `${SCENE_PATH}/paint`, fill({}, { valeu: 1 })],
  ];
  const edits = [
    ['PUT', '/v1/biomes/spare', biomeWith(300)],
    ['DELETE', '/v1/biomes/spare'],
    ['POST', '/v1/biomes/spare/versions/1/restore'],
    ['POST', '/v1/models/spare/versions/1/restore'],
    ['POST', `/v1/trash/${old.uid}/restore`],
    ['PUT', '/v1/models/new', signpost({ samplers: [{}] })],
    ['DELETE', '/v1/models/spare'],
    ['PUT', '/v1/scenes/new', { biome: 'spare', seed: 1 }],
    ['PUT', '/v1/scenes/new/source', source],
    ['DELETE', SCENE_PATH],
    ['PATCH', SCENE_PATH, { rect: [0, 0, 40, 32] }],
    ['PUT', `${SCENE_PATH}/layers/lawn`, { link: 'vegetation' }],
    ['PUT', `${SCENE_PATH}/layers/grass`, { link: null }],
    ['DELETE', `${SCENE_PATH}/layers/creek`],
    ['PUT', `${SCENE_PATH}/layers/creek/density?format=r8&width=9`, hills],
    ...formats.map((format) => ['PUT', `${SCENE_PATH}/terrain?rect=0,0,16,16`, images[format]]),
    // No TIFF, since libtiff 4.5 crashes when it has no memory for a tag.
    ...['jpeg', 'tga', 'bmp'].map((format) => [
      'PUT',
      `${SCENE_PATH}/terrain?rect=0,0,16,16`,
      picture(2, [0, 0.2, 0.6, 1], format),
    ]),
    ['PUT', `${SCENE_PATH}/heightmaps/pad?format=r8&width=9&max=9&rect=2,2,8,8`, hills],
    ['DELETE', `${SCENE_PATH}/heightmaps/pad`],
    ['DELETE', `${SCENE_PATH}/terrain`],
    ['PUT', `${SCENE_PATH}/source`, source],
    ['POST', `${SCENE_PATH}/paint`, [
      fill({ polygon: [[0, 0], [20, 0], [9, 20]] }, { pattern: { slope: { max: 20 } } }),
      stroke([[9, 9], [36, 9]], 4, { mode: 'smooth' }),
    ]],
    ['POST', `${SCENE_PATH}/paint?author=ana`, stroke([[30, 8], [20, 8]], 5, { layer: 'creek', id: 'first' })],
    ['PATCH', `${SCENE_PATH}/objects`, { rock: null, pit: rock }],
    ['POST', `${SCENE_PATH}/objects?origin=a&prune=true`, Buffer.from('id,species,x,z,width,points,age\nroad,,,,1,0 0;9 9\n,tree,3,3\n,tree,3,3')],
    ['POST', `${SCENE_PATH}/objects?geo_origin=0,0`, Buffer.from(JSON.stringify(pond))],
    ['PUT', `${SCENE_PATH}/objects/elm`, { species: 'vegetation/tree', position: [20, 20] }],
    ['PUT', `${SCENE_PATH}/objects/elms`, { species: 'vegetation/tree', grid: { spacing: 3, polygon: ring(1, 9) } }],
    ['PATCH', `${SCENE_PATH}/objects/road`, { path: { width: 5 } }],
    ['DELETE', `${SCENE_PATH}/objects/road`],
    ['DELETE', `${SCENE_PATH}/instances/${bush}`],
    ['POST', `${SCENE_PATH}/instances/${bush}/pin`, {}],
    ['POST', `${SCENE_PATH}/instances/${gone}/restore`, {}],
    ['POST', `${SCENE_PATH}/undo?author=ana`],
    ['POST', `${SCENE_PATH}/undo?author=cy`],
    ['POST', `${SCENE_PATH}/redo?author=ben`],
    ['POST', `${SCENE_PATH}/regenerate`, { seed: 4, biomes: { creek: 'scrub' } }],
    ['PUT', `${SCENE_PATH}/wind`, { speed: 20 }],
    ['POST', `${SCENE_PATH}/wind/events?room=match`, { type: 'gust', position: [0, 0], duration: 86400 }],
    ['DELETE', `${SCENE_PATH}/wind/events/${storm.id}`],
    ['PATCH', `${SCENE_PATH}/state?room=match`, { instances: { [bush]: null }, areas: { pit: { ...rock, effect: 'cut' } } }],
    ['PUT', `${SCENE_PATH}/state?room=match`, { instances: { [bush]: 'removed' } }],
    ['PUT', `${SCENE_PATH}/rooms/new`],
    ['DELETE', `${SCENE_PATH}/rooms/match`],
  ];
  return { reads, edits, revision };
}

/**
 * Gives {data, args, reads, edits, revision}, and `writeHeath(title)`, which rewrites a biome's
 * file.
 */
export async function makeRouteFixture() {
  const biomes = join(temporaryFolder(), 'biomes');
  mkdirSync(biomes);
  const species = [{ id: 'heather', stratum: 'shrub', per_hectare: 500, variants: 1 }];
  const writeHeath = (title) =>
    writeFileSync(join(biomes, 'heath.json'), JSON.stringify({ title, species }));
  writeHeath();
  const args = ['--biomes', biomes, '--threads', '2', '--cache-mb', '1'];
  const daemon = await Daemon.start({ args });
  const requests = requestsFor(await furnish(daemon).finally(() => daemon.stop()));
  return { data: daemon.data, args, writeHeath, ...requests };
}
