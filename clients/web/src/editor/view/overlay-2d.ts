// Cursors, outlines and arrows, drawn on a 2D canvas over the view. They are sharp and never hidden
// by a plant, and they follow the pointer even when the GPU takes long over a frame.
import { type Camera, Vector3 } from 'three';

import { between, circleOf, distance, type Point } from '../shapes.ts';
import { h } from '../ui/dom.ts';

export const LINE_COLORS = {
  plain: '#ffffff',
  chosen: '#ffd27a',
  erase: '#ff9d8a',
  smooth: '#9fd8ff',
};

export interface LineStyle {
  color?: string;
  opacity?: number;
  width?: number;
  isDashed?: boolean;
  /** The opacity of the inside of a closed line. */
  fill?: number;
}

/** In CSS pixels from the view's top left corner. */
export type Pixel = [x: number, y: number];

/** A line is cut into pieces this long, or at most this many a side, to follow the ground. */
const DRAPE_M = 2;
const MOST_PIECES = 48;

const scratch = new Vector3();

export class Overlay2D {
  readonly canvas = h('canvas.sketch');
  readonly context = this.canvas.getContext('2d') as CanvasRenderingContext2D;
  width = 1;
  height = 1;

  constructor(
    private readonly camera: () => Camera,
    private readonly heightAt: (point: Point) => number,
  ) {}

  resize(width: number, height: number): void {
    Object.assign(this, { width, height });
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    this.context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(this.context, { lineJoin: 'round', lineCap: 'round' });
  }

  /** It is hidden while blank, since Chromium may go on showing what was last drawn. */
  clear(): void {
    this.canvas.style.visibility = 'hidden';
    this.context.clearRect(0, 0, this.width, this.height);
  }

  /** The pixel of a point on the ground, or at height `y`. Undefined behind the camera. */
  pixelOf(point: Point, y = this.heightAt(point)): Pixel | undefined {
    const camera = this.camera();
    scratch.set(point[0], y, point[1]).applyMatrix4(camera.matrixWorldInverse);
    if (scratch.z > -0.05) return undefined;
    scratch.applyMatrix4(camera.projectionMatrix);
    return [((1 + scratch.x) * this.width) / 2, ((1 - scratch.y) * this.height) / 2];
  }

  #trace(points: Point[]): Path2D {
    const path = new Path2D();
    let isDown = false;
    points.forEach((point, i) => {
      const from = points[i - 1] ?? point;
      const pieces = Math.min(Math.ceil(distance(from, point) / DRAPE_M) || 1, MOST_PIECES);
      for (let piece = 1; piece <= pieces; piece++) {
        const pixel = this.pixelOf(between(from, point, piece / pieces));
        if (pixel) path[isDown ? 'lineTo' : 'moveTo'](...pixel);
        isDown = pixel !== undefined;
      }
    });
    return path;
  }

  /** Strokes a path with a dark edge, so that it shows on any ground. */
  stroke(
    path: Path2D,
    { color = LINE_COLORS.plain, opacity = 1, width = 1.5, ...style }: LineStyle,
  ): void {
    const { context } = this;
    this.canvas.style.visibility = '';
    context.setLineDash(style.isDashed ? [5, 6] : []);
    if (style.fill) {
      Object.assign(context, { fillStyle: color, globalAlpha: style.fill });
      context.fill(path);
    }
    if (width === 0) return;
    Object.assign(context, { strokeStyle: '#000', globalAlpha: opacity / 3, lineWidth: width + 2 });
    context.stroke(path);
    Object.assign(context, { strokeStyle: color, globalAlpha: opacity, lineWidth: width });
    context.stroke(path);
  }

  line(points: Point[], style: LineStyle = {}): void {
    this.stroke(this.#trace(points), style);
  }

  loop(points: Point[], style: LineStyle = {}): void {
    if (points.length) this.line([...points, points[0]], style);
  }

  circle(center: Point, radius: number, style: LineStyle = {}): void {
    this.loop(circleOf(center, radius), style);
  }

  dot(point: Point, radiusPx: number, color = LINE_COLORS.plain): void {
    const pixel = this.pixelOf(point);
    if (!pixel) return;
    const path = new Path2D();
    path.arc(...pixel, radiusPx, 0, 2 * Math.PI);
    this.stroke(path, { color, fill: 1, width: 1 });
  }
}
