// A grid of heights over a rect, and the mesh of one.
import { BufferAttribute, BufferGeometry, MathUtils, Vector3 } from 'three';

import type { Rect } from '../source.ts';

const { clamp, lerp } = MathUtils;

export class Heightfield {
  readonly rect: Rect;
  readonly side: number;
  readonly heights: Float32Array;

  /** The outermost samples lie on the rect's edges. */
  constructor(rect: Rect, side: number, heights: Float32Array = new Float32Array(side * side)) {
    this.rect = rect;
    this.side = side;
    this.heights = heights;
  }

  /** Bilinear, and level beyond the edges. */
  at(x: number, z: number): number {
    const [u, v] = [this.#index(x, 0), this.#index(z, 1)];
    const [i, j] = [Math.min(Math.floor(u), this.side - 2), Math.min(Math.floor(v), this.side - 2)];
    const row = (at: number) => lerp(this.heights[at], this.heights[at + 1], u - i);
    return lerp(row(j * this.side + i), row((j + 1) * this.side + i), v - j);
  }

  /** The least and greatest of the samples around a rect. */
  range([x0, z0, x1, z1]: Rect): [number, number] {
    let [low, high] = [Infinity, -Infinity];
    const [first, last] = [Math.floor(this.#index(x0, 0)), Math.ceil(this.#index(x1, 0))];
    for (let j = Math.floor(this.#index(z0, 1)); j <= Math.ceil(this.#index(z1, 1)); j++) {
      for (let at = j * this.side + first; at <= j * this.side + last; at++) {
        low = Math.min(low, this.heights[at]);
        high = Math.max(high, this.heights[at]);
      }
    }
    return [low, high];
  }

  #index(metres: number, axis: 0 | 1): number {
    const share = (metres - this.rect[axis]) / (this.rect[axis + 2] - this.rect[axis]);
    return clamp(share, 0, 1) * (this.side - 1);
  }
}

/**
 * The mesh of a square field, from the corner of its second ring of samples. The outer ring gives
 * the edges their normals, and becomes a skirt that hides cracks between tiles of unlike detail.
 */
export function meshOf({ rect, side, heights }: Heightfield): BufferGeometry {
  const step = (rect[2] - rect[0]) / (side - 1);
  const [positions, normals] = [0, 1].map(() => new Float32Array(3 * side * side));
  const [indices, normal] = [[] as number[], new Vector3()];
  for (let at = 0; at < side * side; at++) {
    const [column, row] = [at % side, Math.floor(at / side)];
    const [i, j] = [clamp(column, 1, side - 2), clamp(row, 1, side - 2)];
    const here = j * side + i;
    positions.set(
      [(i - 1) * step, heights[here] - (here === at ? 0 : step), (j - 1) * step],
      3 * at,
    );
    normal.x = heights[here - 1] - heights[here + 1];
    normal.z = heights[here - side] - heights[here + side];
    normal.setY(2 * step).normalize();
    normal.toArray(normals, 3 * at);
    if (column > 0 && row > 0) {
      indices.push(at - side - 1, at - 1, at - side, at - side, at - 1, at);
    }
  }
  return new BufferGeometry()
    .setIndex(indices)
    .setAttribute('position', new BufferAttribute(positions, 3))
    .setAttribute('normal', new BufferAttribute(normals, 3));
}
