// What the tests of bakes and of packs share: a small scene, and ways to compare two sources of it.
import { PNG } from 'pngjs';

import * as three from '../../../clients/web/node_modules/three/build/three.core.js';
import { raster, rawImage } from '../../api/lib/scenes.js';

const bush = { stratum: 'shrub', form: 'shrub', color: '#2040c0', variants: 1, flexibility: 0.8 };
const biome = {
  ground_color: '#b06040',
  species: [
    { ...bush, id: 'bush', per_hectare: 60, height: 3, crown: 2, spacing: 5 },
    { ...bush, id: 'herb', per_hectare: 60, height: 0.4, crown: 0.4, spacing: 1 },
    { id: 'blade', stratum: 'grass', color: '#30c030', per_hectare: 900, height: 1, crown: 0.3 },
  ].map((species) => ({ ...species, variants: 1 })),
};

/** It sees all four regions, and the ground beyond the scene. */
export const SHOT = { at: [0, 0, 0], from: [30, 22, 38] };
export const OPTIONS = { shadowSize: 0, detail: 0.5 };
export const viewport = { width: 160, height: 120 };

/** Requests for `visible` from all sorts of cameras, the same on every run. */
export function* requests(count) {
  const between = (low, high) => low + (high - low) * three.MathUtils.seededRandom();
  three.MathUtils.seededRandom(7);
  for (let i = 0; i < count; i++) {
    const [half, far] = [2 ** between(1, 9), 2 ** between(5, 13)];
    const camera =
      i % 3
        ? new three.PerspectiveCamera(between(10, 100), between(0.5, 2), 0.3, far)
        : new three.OrthographicCamera(-half, half, half / 2, -half / 2, 0, far);
    camera.position.set(between(-90, 90), between(2, 60), between(-90, 90));
    camera.lookAt(between(-50, 50), 0, between(-50, 50));
    camera.updateMatrixWorld();
    yield {
      view_projection: camera.projectionMatrix.multiply(camera.matrixWorldInverse).toArray(),
      detail: 2 ** between(-5, 1),
      ...(i % 2 && { margin: between(0, 12), budget: Math.floor(between(0, 900)) }),
      ...(i % 5 === 0 && { distance: { plants: between(0, 90), grass: between(0, 90) } }),
      far_bins: i % 4 < 2,
      ...(i % 7 === 0 && { sets: ['grass'] }),
    };
  }
}

/** What a page's source chooses for each request, with a digest of each buffer's content. */
export async function survey(all) {
  const [{ source, withBuffer }, { signal }, digests] = [
    window.driver,
    new AbortController(),
    new Map(),
  ];
  const idOf = ({ set, x, z, lod }) => `${set} ${x} ${z} ${lod}`;
  const manifests = [];
  for (const request of all) manifests.push(await source.visible(request, signal));
  const bins = [...new Map(manifests.flatMap((m) => m.bins).map((b) => [idOf(b), b])).values()];
  for (const [i, { bytes }] of (await source.buffers(bins, signal)).entries()) {
    const content = withBuffer(bytes, bins[i].lod, (buffer) => {
      return new Blob([JSON.stringify(buffer.batches()), buffer.records(), buffer.cells() ?? '']);
    });
    const digest = await crypto.subtle.digest('SHA-1', await content.arrayBuffer());
    digests.set(idOf(bins[i]), new Uint32Array(digest).join());
  }
  return manifests.map((manifest) => ({
    instances: manifest.instances,
    over_budget: manifest.over_budget,
    bins: manifest.bins.map((bin) => `${idOf(bin)} ${bin.count} ${digests.get(idOf(bin))}`),
  }));
}

/** The share of pixels that differ to the eye. */
export function differing(...files) {
  const [a, b] = files.map((file) => PNG.sync.read(file).data);
  const differs = (at) => [0, 1, 2].some((k) => Math.abs(a[4 * at + k] - b[4 * at + k]) > 10);
  return [...Array(a.length / 4).keys()].filter(differs).length / (a.length / 4);
}

export async function smallScene(daemon) {
  await daemon.put('/v1/biomes/vivid', biome);
  const rect = [-48, -48, 48, 48];
  const scene = await daemon.createScene({ biome: 'vivid', rect, bin_size: 32, seed: 5 });
  const heights = raster(25, 25, (x, z) => 3 * Math.sin(x / 3) * Math.cos(z / 4));
  await scene.put('terrain?format=r32&width=25', rawImage(heights, 'FloatLE'));
  await scene.post('paint', { layer: 'vegetation', fill: { rect: [-48, -48, 48, 20] } });
  const points = [-40, 40].map((x) => [x, x / 4]);
  await scene.patch('objects', { road: { path: { points, width: 5 } } });
  return scene;
}

/** In a page: the first connection event of a new source. */
export function faultOf([kind, url]) {
  return new Promise((resolve) => {
    const onConnection = (state, error) => resolve(`${state}: ${error?.message}`);
    new window.driver[kind](url).follow({ onConnection }, new AbortController().signal);
  });
}
