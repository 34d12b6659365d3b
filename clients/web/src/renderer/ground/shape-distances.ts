// Hand-placed shapes as fields of distance, from which the ground's shader draws them sharp at any
// zoom: red is the distance to a clearing's edge, green to a path's, and blue to a path's middle.
import { DataTexture, LinearFilter, MathUtils } from 'three';

import type { Clearing, Rect } from '../source.ts';

type Points = readonly (readonly number[])[];

/** A byte spans this many metres either side of an edge, on a grid of this step. */
export function shapeDistanceRange(step: number): number {
  return Math.max(4, 2 * step);
}

export function cornersOf({ center, size, yaw = 0 }: NonNullable<Clearing['box']>): Points {
  const [cos, sin] = [Math.cos(MathUtils.degToRad(yaw)), Math.sin(MathUtils.degToRad(yaw))];
  return [0, 1, 3, 2].map((corner) => {
    const [x, z] = [((corner & 1) - 0.5) * size[0], ((corner >> 1) - 0.5) * size[1]];
    return [center[0] + cos * x + sin * z, center[1] + cos * z - sin * x];
  });
}

function ringOf({ rect, box, polygon }: Clearing): Points {
  if (rect) {
    return [0, 1, 3, 2].map((corner) => [rect[2 * (corner & 1)], rect[1 + (corner & 2)]]);
  }
  return box ? cornersOf(box) : Array.isArray(polygon) ? polygon : (polygon?.points ?? []);
}

/** The middles of a square's pixels. */
class Grid {
  readonly rect: Rect;
  readonly side: number;
  readonly step: number;
  readonly reach: number;

  constructor(rect: Rect, side: number) {
    this.rect = rect;
    this.side = side;
    this.step = (rect[2] - rect[0]) / side;
    this.reach = shapeDistanceRange(this.step);
  }

  place(index: number, axis: 0 | 1): number {
    return this.rect[axis] + (index + 0.5) * this.step;
  }

  /** The first pixel from a place on. */
  index(metres: number, axis: 0 | 1): number {
    return MathUtils.clamp(Math.ceil((metres - this.rect[axis]) / this.step - 0.5), 0, this.side);
  }

  field(): Float32Array {
    return new Float32Array(this.side * this.side).fill(this.reach);
  }

  /** Lowers a field to the distance from a line, less `radius`. */
  stroke(field: Float32Array, points: Points, radius: number): void {
    for (let k = 0; k < Math.max(points.length - 1, 1); k++) {
      const [a, b] = [points[k], points[k + 1] ?? points[k]];
      const [dx, dz, pad] = [b[0] - a[0], b[1] - a[1], radius + this.reach];
      const [[i0, i1], [j0, j1]] = ([0, 1] as const).map((axis) => [
        this.index(Math.min(a[axis], b[axis]) - pad, axis),
        this.index(Math.max(a[axis], b[axis]) + pad, axis),
      ]);
      for (let j = j0; j < j1; j++) {
        for (let i = i0, at = j * this.side + i0; i < i1; i++, at++) {
          const [x, z] = [this.place(i, 0) - a[0], this.place(j, 1) - a[1]];
          const along = MathUtils.clamp((x * dx + z * dz) / (dx * dx + dz * dz || 1), 0, 1);
          const distance = Math.sqrt((x - along * dx) ** 2 + (z - along * dz) ** 2);
          field[at] = Math.min(field[at], distance - radius);
        }
      }
    }
  }

  /** Lowers a field to the signed distance from a polygon. */
  fill(field: Float32Array, ring: Points): void {
    this.stroke(field, [...ring, ring[0]], 0);
    const rows = new Map<number, number[]>();
    ring.forEach((a, k) => {
      const b = ring[(k + 1) % ring.length];
      const end = this.index(Math.max(a[1], b[1]), 1);
      for (let j = this.index(Math.min(a[1], b[1]), 1); j < end; j++) {
        const x = MathUtils.mapLinear(this.place(j, 1), a[1], b[1], a[0], b[0]);
        rows.set(j, [...(rows.get(j) ?? []), j * this.side + this.index(x, 0)]);
      }
    });
    for (const crossings of rows.values()) {
      crossings.sort((a, b) => a - b);
      for (let k = 0; k + 1 < crossings.length; k += 2) {
        for (let at = crossings[k]; at < crossings[k + 1]; at++) {
          field[at] = -Math.abs(field[at]);
        }
      }
    }
  }
}

export function shapeDistanceTexture(
  clearings: Clearing[],
  rect: Rect,
  fullSide: number,
): DataTexture {
  const side = clearings.length > 0 ? fullSide : 1;
  const grid = new Grid(rect, side);
  const fields = [grid.field(), grid.field(), grid.field()];
  for (const clearing of clearings) {
    const { path, circle } = clearing;
    if (path) {
      grid.stroke(fields[1], path.points, path.width / 2);
      grid.stroke(fields[2], path.points, 0);
    } else if (circle) {
      grid.stroke(fields[0], [circle.center], circle.radius);
    } else {
      grid.fill(fields[0], ringOf(clearing));
    }
  }
  const texels = new Uint8ClampedArray(4 * side * side);
  fields.forEach((field, channel) =>
    field.forEach((metres, at) => (texels[4 * at + channel] = 127.5 * (1 + metres / grid.reach))),
  );
  const texture = new DataTexture(new Uint8Array(texels.buffer), side, side);
  texture.magFilter = texture.minFilter = LinearFilter;
  texture.needsUpdate = true;
  return texture;
}
