// Sorts a model's instances into the pools of its levels, by clients/wasm/selection.h.
// Invariant: an instance is listed under every level that it needs from any view that `isNear`
// this one.
import type { Camera, Frustum } from 'three';

import { LOOK, WEB_LIST, WEB_VIEW } from '../../core/layouts.ts';
import { allocated, core, Handle, memory, type Scratch, withScratch } from '../../core/module.ts';
import { NEAR_VIEW_M, type View } from '../view.ts';
import type { InstancePool } from './instance-pool.ts';
import type { Model } from './model.ts';
import type { Run } from './run.ts';

/** How far along the line of sight shadows fall: in the nearest cascade, and in all. */
export interface ShadowReach {
  near: number;
  far: number;
  nearCascade?: Camera;
}

export interface DrawView {
  view: View;
  frustum: Frustum;
  detail: number;
  /** How far grass is drawn. */
  grassReach: number;
  shadows: ShadowReach;
}

/** A view in the core's memory, for any number of models. */
export interface SelectionView {
  pointer: number;
  nearCascade: Camera | undefined;
}

export function selectionView(
  scratch: Scratch,
  { view, frustum, detail, grassReach, shadows }: DrawView,
): SelectionView {
  const pointer = WEB_VIEW.make(scratch, {
    eye_m: view.eye.toArray(),
    forward: view.forward.toArray(),
    planes: frustum.planes.flatMap((plane) => [...plane.normal, plane.distanceToPoint(view.eye)]),
    magnification: detail / view.height,
    slack_m: NEAR_VIEW_M,
    grass_reach_m: grassReach,
    near_shadows_m: shadows.near,
    far_shadows_m: shadows.far,
    is_orthographic: Number(!view.isPerspective),
  });
  return { pointer, nearCascade: shadows.nearCascade };
}

export class Selection extends Handle {
  constructor({ look, radius, levels, castsShadow }: Model) {
    const flags = [levels[levels.length - 1].isImpostor, castsShadow].map(Number);
    const create = (scratch: Scratch) =>
      core().spx_web_model_create(LOOK.make(scratch, look), radius, ...flags);
    super('web_model', allocated(withScratch(create)));
  }

  /** There is a pool for each level of the picture, and then one for each level of shadows. */
  fill(pools: InstancePool[], runs: Run[], view: SelectionView): void {
    const lists = withScratch((scratch) => {
      const at = scratch.room(4 * runs.length);
      const pointers = new Uint32Array(memory(), at, runs.length);
      runs.forEach((run, i) => (pointers[i] = run.pointer));
      return allocated(core().spx_web_model_select(this.pointer, view.pointer, at, runs.length));
    });
    pools.forEach((pool, index) => {
      const { count, kept, near_count, records, extras } = WEB_LIST.read(lists, index);
      const length = 4 * (count - kept);
      pool.setCascade(view.nearCascade, near_count);
      pool.replaceFrom(
        kept,
        new Uint32Array(memory(), records, length),
        new Float32Array(memory(), extras, length),
      );
    });
  }
}
