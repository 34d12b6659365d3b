// Puts the editor together around one scene.
import { followAddress, readAddress, writeAddress } from './address.ts';
import { bareBanner, linkBanner } from './banners.ts';
import { acceptDrops } from './dialogs/import.ts';
import { dock } from './dock.ts';
import { header } from './header.ts';
import type { Session } from './session.ts';
import { between } from './shapes.ts';
import { listenForShortcuts } from './shortcuts.ts';
import { Toolbox } from './toolbox.ts';
import { fill, h } from './ui/dom.ts';
import { notices } from './ui/notices.ts';
import { Value } from './ui/value.ts';
import type { Graphics } from './view/quality.ts';
import { readout } from './view/readout.ts';
import { Viewport } from './view/viewport.ts';
import { Views } from './view/views.ts';

/** Where the scene that `spinifexd --demo` makes looks its best. */
const DEMO_CAMERA = 'perspective,-28,-22,36,16,84';
/** The demo's first layer is painted all over, so a newcomer's first stroke would not show on it. */
const DEMO_LAYER = 'creek';
const LEAST_WIDTH_FOR_DOCK_PX = 900;

function followCamera({ scene }: Session, { rig }: Viewport, views: Views): void {
  const { name, rect } = scene.get();
  const restore = () => {
    views.restore();
    return rig.parse(readAddress('camera'));
  };
  if (!restore() && !(name === 'demo' && rig.parse(DEMO_CAMERA))) {
    rig.move({ at: between(rect.slice(0, 2), rect.slice(2)) });
  }
  writeAddress('scene', name);
  rig.pose.watch(() => writeAddress('camera', rig.toString()));
  followAddress(name, restore);
}

export function startEditor(session: Session, graphics: Graphics): void {
  if (session.api.name === 'demo' && DEMO_LAYER in session.scene.get().layers) {
    session.layer.set(DEMO_LAYER);
  }
  const viewport = new Viewport(session, graphics);
  const views = new Views(session, viewport);
  const toolbox = new Toolbox(session, viewport);
  const isDockShown = new Value(innerWidth >= LEAST_WIDTH_FOR_DOCK_PX);
  const parts = { session, viewport, toolbox, views, isDockShown };

  notices.prepend(linkBanner(session, viewport), bareBanner(session));
  const stage = [viewport.element, toolbox.element, readout(viewport), notices, views.element];
  fill(
    document.body,
    header(parts),
    h('main.stage', {}, stage),
    dock(session, viewport, isDockShown),
  );
  document.body.className = 'editor';
  document.title = `${session.api.name} · Spinifex`;

  followCamera(session, viewport, views);
  listenForShortcuts(parts);
  acceptDrops(session);
  viewport.start();
}
