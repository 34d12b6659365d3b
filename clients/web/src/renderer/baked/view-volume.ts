// What a view-projection matrix sees: a port of src/core/culling/camera.c. three.js's Frustum is
// not used, since it lets through boxes that lie off a corner.
import { Box3, Matrix3, Plane, Vector3, Vector4 } from 'three';

/** A plane further than this from the eye cuts nothing out of the world. */
const HORIZON_M = 32 * 131072;
/** The sine of an angle too small to take a direction from. */
const PARALLEL = 1e-9;
const ROUNDING_M = 1e-6;
const AXES = ['x', 'y', 'z'] as const;

type Axis = (typeof AXES)[number];

const planeOf = ({ x, y, z, w }: Vector4) => new Plane(new Vector3(x, y, z), w);

/** The point on all three planes. */
function meet(...planes: Plane[]): Vector3 {
  const rows = new Matrix3().fromArray(planes.flatMap(({ normal }) => normal.toArray()));
  const offsets = new Vector3(...planes.map(({ constant }) => -constant));
  return offsets.applyMatrix3(rows.transpose().invert());
}

/** The planes, and the blends of pairs of them, that run along an axis. */
function eliminate(planes: Plane[], axis: Axis): Plane[] {
  const blend = (a: Plane, b: Plane) => {
    const share = a.normal[axis] / (a.normal[axis] - b.normal[axis]);
    const normal = a.normal.clone().lerp(b.normal, share);
    normal[axis] = 0;
    const plane = new Plane(normal, a.constant + share * (b.constant - a.constant));
    return normal.length() > PARALLEL ? [plane.normalize()] : [];
  };
  const facing = (sign: number) => planes.filter(({ normal }) => Math.sign(normal[axis]) === sign);
  return [...facing(0), ...facing(1).flatMap((a) => facing(-1).flatMap((b) => blend(a, b)))];
}

/** With a frustum's own planes, these are all that can separate it from a box. */
function outlineOf(planes: Plane[]): Plane[] {
  return AXES.flatMap((axis, i) => {
    const outline = eliminate(planes, axis);
    return [...outline, ...eliminate(outline, AXES[(i + 2) % 3])];
  });
}

/** The greatest value of `direction · p` for a point p of the box. */
function reachAlong({ x, y, z }: Vector3, { min, max }: Box3): number {
  return x * (x > 0 ? max : min).x + y * (y > 0 ? max : min).y + z * (z > 0 ? max : min).z;
}

export class ViewVolume {
  readonly isOrthographic: boolean;
  readonly #eye: Vector3;
  readonly #backward: Vector3;
  /** The view's height in metres; in perspective, at a distance of 1 m. */
  readonly #height: number;
  readonly #planes: Plane[];

  /** The matrix is column-major, with depth from -1 to 1. */
  constructor(matrix: readonly number[]) {
    const rows = [0, 1, 2, 3].map((i) => new Vector4(...[0, 4, 8, 12].map((k) => matrix[i + k])));
    const [x, y, , w] = rows.map(planeOf);
    const limitsOf = (row: Vector4) =>
      [1, -1].map((sign) => planeOf(rows[3].clone().addScaledVector(row, sign)));
    const [sides, ends] = [rows.slice(0, 2).flatMap(limitsOf), limitsOf(rows[2])];

    this.isOrthographic = w.normal.length() <= 1e-12 * Math.abs(w.constant);
    const front = this.isOrthographic ? ends[0] : w;
    const eye = (this.#eye = meet(x, y, front));
    this.#backward = front.normal.clone().normalize().negate();
    this.#height = this.isOrthographic
      ? (2 * w.constant) / y.normal.length()
      : (2 * w.normal.length()) / y.normal.clone().cross(this.#backward).length();

    const isFinite = (end: Plane) =>
      end.distanceToPoint(eye) < end.normal.length() * (HORIZON_M + eye.length());
    const planes = [...sides, ...ends.filter(isFinite)].map((plane) => plane.normalize());
    this.#planes = [...planes, ...outlineOf(planes)];
  }

  sees(box: Box3): boolean {
    return this.#planes.every(
      ({ normal, constant }) => reachAlong(normal, box) + constant >= -ROUNDING_M,
    );
  }

  /** The distance to the box's nearest point. An orthographic view measures from its near plane. */
  distanceTo(box: Box3): number {
    return this.isOrthographic
      ? Math.max(0, this.#backward.dot(this.#eye) - reachAlong(this.#backward, box))
      : box.distanceToPoint(this.#eye);
  }

  /** The share of the screen's height that a metre takes at this distance. */
  magnification(distance: number): number {
    return 1 / (this.#height * (this.isOrthographic ? 1 : Math.max(distance, 0.01)));
  }
}
