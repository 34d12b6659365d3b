// Root density around the view: the server's own picture of it, laid over the ground.
import { SRGBColorSpace, Texture } from 'three';

import { catchNetworkError } from '../../api/index.ts';
import type { Session } from '../session.ts';
import { clamped } from '../shapes.ts';
import type { Value } from '../ui/value.ts';
import type { Viewport } from './viewport.ts';

/** The colours of `preview.png?view=roots`, from 0 to 1. */
export const ROOT_COLORS = ['#e4dcc8', '#e6b26f', '#d0744b', '#9a3d4e', '#4f2247'];

const SIDE_PX = 1024;
const FINEST_M = 0.125;
/** Roots have to be grown to be drawn, so a wider view has them only in its middle. */
const WIDEST_M = 1024;

export function showRootDensity(
  session: Session,
  viewport: Viewport,
  isShown: Value<boolean>,
): void {
  let texture: Texture<ImageBitmap> | undefined;

  async function fetchOverlay() {
    const [left, top, right, bottom] = viewport.region.get();
    const inset = Math.max(right - left - WIDEST_M, 0) / 2;
    const [x0, z0] = clamped([left + inset, top + inset], session.scene.get().rect);
    const [x1, z1] = clamped([right - inset, bottom - inset], session.scene.get().rect);
    if (x1 <= x0 || z1 <= z0) return undefined;
    const rect = [x0, z0, x1, z1] as const;
    const width = Math.ceil((x1 - x0) / Math.max(Math.max(x1 - x0, z1 - z0) / SIDE_PX, FINEST_M));
    const query = { view: 'roots', rect, width, legend: false };
    const response = await session.api.send('get', '/preview.png', { query });
    const image = await createImageBitmap(await catchNetworkError(response.blob()));
    const settings = { colorSpace: SRGBColorSpace, flipY: false, anisotropy: 4, needsUpdate: true };
    return { texture: Object.assign(new Texture(image), settings), rect };
  }

  const refresh = session.refresher(async () => {
    if (!isShown.get() && !texture) return;
    const overlay = isShown.get() ? await fetchOverlay() : undefined;
    texture?.image.close();
    texture?.dispose();
    texture = overlay?.texture;
    viewport.renderer.setOverlay(overlay);
    viewport.redraw();
  });
  for (const value of [isShown, viewport.region, session.changes]) value.onChange(refresh);
}
