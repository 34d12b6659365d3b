// The renderer's own copy of spinifex.wasm, and what its sources share in using it.
import url from 'spinifex.wasm';

import { ApiError } from '../api/index.ts';
import { type BinEvent, type Camera, loadCore, RECORD_BYTES } from '../core/index.ts';
import type { Manifest, SceneDocument, VisibleRequest } from './source.ts';

export const whenCoreLoaded = (): Promise<WebAssembly.Module> => loadCore(url);

/** Undefined if the request asks for nothing. */
export function cameraOf(request: VisibleRequest): Camera | undefined {
  const { view_projection, depth = '-1..1', distance = {}, budget } = request;
  if (!view_projection || depth !== '-1..1') {
    throw new TypeError('Give a view_projection with depth from -1 to 1.');
  }
  const sets = (request.sets ?? (['plants', 'grass'] as const)).filter(
    (set) => distance[set] !== 0,
  );
  const camera: Camera = {
    type: 'matrix_gl',
    view_projection,
    sets,
    margin_m: request.margin,
    plants_distance_m: distance.plants,
    grass_distance_m: distance.grass,
    detail: request.detail,
    budget: budget === undefined ? 0 : Math.min(Math.max(budget, 1), 2 ** 32 - 1),
    far_bins: request.far_bins,
  };
  return sets.length > 0 ? camera : undefined;
}

/** As a server refuses a view, so that the renderer asks for a shorter one. */
export function tooLarge(detail: string): ApiError {
  return new ApiError({ status: 422, code: 'limit_exceeded', detail });
}

/** An entry's `bytes` counts only its records. */
export function manifestOf(
  { uid, revision, bin_size }: SceneDocument,
  { budget = Infinity }: VisibleRequest,
  bins: BinEvent[],
  urlOf: (hash: string) => string,
): Manifest {
  const entries = bins.map(({ x, z, set, lod, count, hash, bounds_m }) => {
    const [bytes, bounds] = [count * RECORD_BYTES, [...bounds_m]];
    return { x, z, set, lod, count, hash, bytes, bounds, url: urlOf(hash) };
  });
  const instances = bins.reduce((sum, { count }) => sum + count, 0);
  return { uid, revision, bin_size, bins: entries, instances, over_budget: instances > budget };
}
