// The tools, the rail that picks one, and the card with its options.
import { Objects } from './objects.ts';
import type { Session } from './session.ts';
import { contains, cornersOf } from './shapes.ts';
import { Brush } from './tools/brush.ts';
import { fillTool } from './tools/fill.ts';
import { boxTool, roadTool, treeTool } from './tools/place.ts';
import { gridTool, rowTool } from './tools/plant-groups.ts';
import { SelectTool } from './tools/select.ts';
import type { Tool } from './tools/tool.ts';
import { iconButton } from './ui/controls.ts';
import { fill, h, hint } from './ui/dom.ts';
import { Value } from './ui/value.ts';
import { Gestures } from './view/gestures.ts';
import type { Overlay2D } from './view/overlay-2d.ts';
import { trampleUnderPointer } from './view/pointer-pusher.ts';
import type { Viewport } from './view/viewport.ts';

export class Toolbox {
  readonly element: HTMLElement;
  readonly brush: Brush;
  readonly select: SelectTool;
  readonly tools: Tool[];
  readonly tool: Value<Tool>;
  readonly gestures: Gestures;
  /** The tools that work on objects, and so show their outlines. */
  readonly #objectTools: Tool[];

  constructor(
    private readonly session: Session,
    private readonly viewport: Viewport,
  ) {
    const objects = new Objects(session, viewport.region);
    this.brush = new Brush(session, viewport);
    this.select = new SelectTool(session, viewport, objects);
    const painters = [...this.brush.tools, fillTool(session)];
    const placers = [
      treeTool(session, viewport, objects),
      rowTool(session, viewport, objects),
      gridTool(session, viewport, objects),
      boxTool(viewport, objects),
      roadTool(session, viewport, objects),
    ];
    const groups = session.workspace.canEdit ? [[this.select], painters, placers] : [[this.select]];
    this.tools = groups.flat();
    this.#objectTools = [this.select, ...placers];
    this.tool = new Value(this.tools.at(1) ?? this.select);
    this.gestures = new Gestures(viewport, (press) => this.tool.get().press(press));
    trampleUnderPointer(viewport);
    viewport.overlayDrawers.push((overlay) => this.#draw(overlay));

    const buttons = groups.map((group, i) => [
      i > 0 && h('hr'),
      group.map((tool) => this.#button(tool)),
    ]);
    const rail = h('div.rail.card', { role: 'group', 'aria-label': 'Tools' }, buttons);
    this.element = h('div.toolbox', {}, rail, this.#card());
  }

  #button(tool: Tool): HTMLElement {
    const element = iconButton(tool.icon, tool.label, () => this.tool.set(tool), tool.shortcut);
    element.setAttribute('aria-keyshortcuts', tool.shortcut);
    this.tool.watch((current) => element.setAttribute('aria-pressed', String(current === tool)));
    return element;
  }

  #card(): HTMLElement {
    const [title, body] = [h('summary'), h('div.stack')];
    this.tool.watch((tool) => {
      this.tools.forEach((other) => other !== tool && other.abandon?.());
      tool.show?.();
      fill(title, h('h2', {}, tool.label), h('kbd', { 'aria-hidden': 'true' }, tool.shortcut));
      fill(body, tool.options, hint(tool.hint));
      this.viewport.element.classList.toggle('aiming', tool !== this.select);
      this.viewport.redrawOverlay();
    });
    return h('details.options.card', { open: true, 'aria-label': 'Tool options' }, title, body);
  }

  #draw(overlay: Overlay2D): void {
    const [tool, { aim }] = [this.tool.get(), this.gestures];
    const [hover, edge] = [
      aim && this.viewport.groundAt(aim),
      cornersOf(this.session.scene.get().rect),
    ];
    // In perspective the edge would cut across the distance, so it shows only when it is crossed.
    const isOutside = hover && !contains(edge, hover);
    if (isOutside || this.viewport.rig.projection.get() === 'isometric') {
      overlay.loop(edge, { opacity: 0.5, width: 1 });
    }
    if (this.#objectTools.includes(tool)) this.select.drawObjects(overlay);
    this.brush.drawWaiting(overlay);
    tool.draw(overlay, hover);
  }
}
