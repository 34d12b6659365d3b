// The wind as arrows on a grid over the scene, evaluated here from the wind document.
import { Color, MathUtils } from 'three';

import { boundsOf, clamped, distance, type Point, type Rect } from '../shapes.ts';
import type { Pixel, Overlay2D } from './overlay-2d.ts';
import type { Viewport } from './viewport.ts';

/** The arrows' colours, from calm to FASTEST_MPS. */
export const WIND_COLORS = ['#8fd3ff', '#ffffff', '#ffe14d', '#ff4fa3'];
export const FASTEST_MPS = 24;
export const ARROW_HEIGHT_M = 2;

const SHADES = 16;
const ROWS = 11;
const MOST_ACROSS = 64;

const shades = Array.from({ length: SHADES }, (_, i) => {
  const place = (i / SHADES) * (WIND_COLORS.length - 1);
  const [from, to] = [Math.floor(place), Math.floor(place) + 1].map(
    (n) => new Color(WIND_COLORS[n]),
  );
  return from.lerp(to, place % 1).getStyle();
});

function addArrow(path: Path2D, [x0, y0]: Pixel, [x1, y1]: Pixel, thickness: number): void {
  const head = Math.min(0.45 * Math.hypot(x1 - x0, y1 - y0), 4.5 * thickness);
  const angle = Math.atan2(y1 - y0, x1 - x0);
  const barb = (turn: number): Pixel => [
    x1 - head * Math.cos(angle + turn),
    y1 - head * Math.sin(angle + turn),
  ];
  path.moveTo(x0, y0);
  path.lineTo(x1, y1);
  path.moveTo(...barb(0.5));
  path.lineTo(x1, y1);
  path.lineTo(...barb(-0.5));
}

/** Points that are fixed to the ground, at a step that suits the view, over what is in sight. */
function* gridOf(viewport: Viewport, scene: Rect, step: number): Generator<Point> {
  const { width, height } = viewport.overlay;
  const { at } = viewport.rig.pose.get();
  const reach = (step * MOST_ACROSS) / 2;
  const around = [at[0] - reach, at[1] - reach, at[0] + reach, at[1] + reach];
  const corners = [0, width].flatMap((x) => [0, height].map((y) => viewport.planePointAt([x, y])));
  const sight = corners.every((corner) => corner !== undefined) ? boundsOf(corners) : around;
  const [[x0, z0], [x1, z1]] = [sight.slice(0, 2), sight.slice(2)].map((corner) =>
    clamped(clamped(corner, around), scene),
  );
  for (let x = Math.ceil(x0 / step) * step; x <= x1; x += step) {
    for (let z = Math.ceil(z0 / step) * step; z <= z1; z += step) {
      if (distance([x, z], at) < reach) yield [x, z];
    }
  }
}

export function drawWindArrows(overlay: Overlay2D, viewport: Viewport, scene: Rect): void {
  const step = 2 ** (Math.round(2 * Math.log2(viewport.rig.pose.get().size / ROWS)) / 2);
  const width = Math.max(overlay.height / 400, 2);
  const paths = shades.map(() => new Path2D());
  for (const [x, z] of gridOf(viewport, scene, step)) {
    const y = viewport.heightAt([x, z]) + ARROW_HEIGHT_M;
    const middle = overlay.pixelOf([x, z], y);
    if (!middle || distance(middle, clamped(middle, [0, 0, overlay.width, overlay.height])) > 0)
      continue;
    const [vx, vy, vz] = viewport.renderer.wind.at(x, ARROW_HEIGHT_M, z).velocity;
    const speed = Math.hypot(vx, vy, vz);
    const half = (0.55 * step) / (speed + 3.5); // so that no wind makes arrows run together
    const [tail, tip] = [-half, half].map((s) =>
      overlay.pixelOf([x + s * vx, z + s * vz], y + s * vy),
    );
    const shade = MathUtils.clamp(Math.round((SHADES * speed) / FASTEST_MPS), 0, SHADES - 1);
    if (tail && tip) addArrow(paths[shade], tail, tip, width);
  }
  paths.forEach((path, i) => overlay.stroke(path, { color: shades[i], width }));
}
