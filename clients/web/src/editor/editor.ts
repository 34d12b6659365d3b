// Puts the editor together around one scene.
import { followAddress, readAddress, writeAddress } from './address.ts';
import { connectionBanner, emptySceneBanner, generatorBanner } from './banners.ts';
import { offerGenerator } from './dialogs/generator.ts';
import { tellOfUndos } from './history/undo-news.ts';
import { openFiles } from './imports/open-files.ts';
import { sidePanel } from './side-panel.ts';
import { header } from './header.ts';
import type { Session } from './session.ts';
import { between } from './shapes.ts';
import { listenForShortcuts } from './shortcuts.ts';
import { Toolbox } from './toolbox.ts';
import { fill, h } from './ui/dom.ts';
import { acceptDrops } from './ui/files.ts';
import { notices } from './ui/notices.ts';
import { Value } from './ui/value.ts';
import type { Graphics } from './view/quality.ts';
import { statsReadout } from './view/stats-readout.ts';
import { Viewport } from './view/viewport.ts';
import { ViewModes } from './view/view-modes.ts';

/** Where the scene that `spinifexd --demo` makes looks its best. */
const DEMO_CAMERA = 'perspective,-28,-22,36,16,84';
/** The demo's first layer is painted all over, so a newcomer's first stroke would not show on it. */
const DEMO_LAYER = 'creek';
const LEAST_WIDTH_FOR_SIDE_PANEL_PX = 900;

function followCamera({ scene }: Session, { rig }: Viewport, views: ViewModes): void {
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
  const views = new ViewModes(session, viewport);
  const toolbox = new Toolbox(session, viewport);
  const isSidePanelShown = new Value(innerWidth >= LEAST_WIDTH_FOR_SIDE_PANEL_PX);
  const parts = { session, viewport, toolbox, views, isSidePanelShown };

  notices.prepend(
    connectionBanner(session, viewport),
    ...(session.workspace.canEdit ? [emptySceneBanner(session), generatorBanner(session)] : []),
  );
  const stage = [viewport.element, toolbox.element, statsReadout(viewport), notices, views.element];
  fill(
    document.body,
    header(parts),
    h('main.stage', {}, stage),
    sidePanel(session, viewport, isSidePanelShown),
  );
  document.body.className = 'editor';
  document.title = `${session.api.name} · Spinifex`;

  followCamera(session, viewport, views);
  listenForShortcuts(parts);
  acceptDrops((files) => openFiles(parts, files));
  tellOfUndos(session);
  session.generatorRefusals.onChange(() => offerGenerator(session, { isNeeded: true }));
  viewport.start();
}
