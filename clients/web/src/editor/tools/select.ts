// Selecting, moving and inspecting.
//
// A click selects the plant or shape under it, and explains the ground there. A drag moves a placed
// plant, the selected shape or one of its points; anywhere else it slides the view. A click on a
// plant of a row or grid selects the whole, and a second click that one plant.
import { mergeObject } from '../merge-object.ts';
import type { Objects } from '../objects.ts';
import { explanation } from '../panels/explanation.ts';
import { Inspector } from '../panels/inspector.ts';
import type { Change } from '../rebase.ts';
import type { Session } from '../session.ts';
import * as shapes from '../shapes.ts';
import type { Point, SceneObject } from '../shapes.ts';
import { h } from '../ui/dom.ts';
import { Value } from '../ui/value.ts';
import { LINE_COLORS, type Overlay2D } from '../view/overlay-2d.ts';
import type { PickedInstance, Viewport } from '../view/viewport.ts';
import { PlaceDots } from './place-dots.ts';
import { CLICK_PX, type Drag, type PointerSample, type Tool } from './tool.ts';

const HANDLE_PX = 5;
/** Heights at which a line of sight is tested, so that a building's walls and roof can be hit. */
const SIGHT_HEIGHTS_M = [0, 1.5, 3, 4.5];
/** Paths with more points than this show no handles. */
const MOST_HANDLES = 200;

/** An object as it was when pressed, and what a drag by an offset makes of that. */
interface DragTarget {
  object: SceneObject;
  reshape(by: Point): SceneObject;
}

export class SelectTool implements Tool {
  readonly label = 'Select';
  readonly icon = 'select';
  readonly shortcut = 'V';
  readonly hint = 'Click a plant or an object to select it, or the ground to see what grows there.';
  readonly options: HTMLElement;
  readonly inspector: Inspector;
  readonly #probe = new Value<Point | undefined>(undefined);
  readonly #dots: PlaceDots;
  /** What is being dragged, and how far it has gone. */
  #drag: { target: DragTarget; by: Point } | undefined;

  constructor(
    private readonly session: Session,
    private readonly viewport: Viewport,
    private readonly objects: Objects,
  ) {
    this.inspector = new Inspector(session, objects);
    this.#dots = new PlaceDots(session, viewport);
    this.options = h('div.stack', {}, this.inspector.element, explanation(session, this.#probe));
    for (const value of [this.inspector.selection, this.#probe, objects.all]) {
      value.onChange(() => viewport.redrawOverlay());
    }
  }

  abandon(): void {
    this.inspector.selection.set(undefined);
    this.#probe.set(undefined);
  }

  press(first: PointerSample): Drag {
    const instance = this.viewport.instanceAt(first.pixel);
    const placed = this.#placedAs(instance);
    const group = instance && this.objects.groupAround(instance.species, instance.position);
    const shape =
      group ?? this.objects.shapeAlong(this.viewport.lineOfSight(first, SIGHT_HEIGHTS_M));
    const whole = placed ?? (group === this.inspector.object ? undefined : group);
    const target = this.session.workspace.canEdit && this.#dragTargetAt(first, placed, shape);
    let last = first;
    let isDragging = false;
    return {
      move: (press) => {
        isDragging ||= shapes.distance(press.pixel, first.pixel) > CLICK_PX;
        if (isDragging && target) this.#drag = { target, by: shapes.minus(press.at, first.at) };
        else if (isDragging) this.viewport.slide(last.pixel, press.pixel);
        last = press;
      },
      end: () => {
        if (this.#drag) this.#drop(last);
        else if (!isDragging)
          this.#click(whole?.id ?? instance ?? shape?.id, instance?.position ?? first.at);
        this.#drag = undefined;
      },
      cancel: () => (this.#drag = undefined),
    };
  }

  /**
   * Other people may change the object, or delete it, during the drag. A drag that no longer
   * fits it is left for the outbox to refuse.
   */
  #dragged(): Change<SceneObject> | undefined {
    if (!this.#drag) return undefined;
    const { target, by } = this.#drag;
    const [before, after] = [target.object, target.reshape(by)];
    const current = this.objects.all.get().get(before.id);
    const merged = current && mergeObject(current, before, after);
    return merged ? { before: current, after: merged } : { before, after };
  }

  #drop({ pixel }: PointerSample): void {
    const change = this.#dragged();
    if (!change) return;
    const { before, after } = change;
    this.objects
      .change(`moving ${before.id}`, before, after)
      .catch(this.viewport.errorHandlerAt(pixel));
    this.inspector.selection.set(before.id);
    this.#probe.set(undefined);
  }

  #click(selection: string | PickedInstance | undefined, at: Point): void {
    this.inspector.selection.set(selection);
    this.#probe.set(shapes.roundToCm(at));
  }

  /** The object that an instance is, if it was placed by hand. */
  #placedAs(instance: PickedInstance | undefined): SceneObject | undefined {
    return [...this.objects.all.get().values()].find(
      (one) =>
        'position' in one &&
        one.species === instance?.species &&
        shapes.distance(one.position, instance.position) < 0.01,
    );
  }

  #handlesOf(object: SceneObject | undefined): Point[] {
    const points = object && !('position' in object) ? shapes.pointsOf(object) : [];
    return points.length <= MOST_HANDLES ? points : [];
  }

  #dragTargetAt(
    press: PointerSample,
    placed?: SceneObject,
    shape?: SceneObject,
  ): DragTarget | undefined {
    const selected = this.inspector.object;
    if (selected && !('position' in selected)) {
      const handles = this.#handlesOf(selected);
      const index = handles.findIndex((point) => {
        const pixel = this.viewport.overlay.pixelOf(point);
        return pixel && shapes.distance(pixel, press.pixel) < 2 * HANDLE_PX;
      });
      const shifted = (by: Point) =>
        handles.map((point, i) => (i === index ? shapes.roundToCm(shapes.plus(point, by)) : point));
      const reshape = (by: Point) => shapes.withPoints(selected, shifted(by));
      if (index >= 0) return { object: selected, reshape };
    }
    const isHeld =
      selected &&
      (selected.id === shape?.id || shapes.contains(this.#outlineOf(selected), press.at));
    const object = placed ?? (isHeld ? selected : undefined);
    return object && { object, reshape: (by) => shapes.moved(object, by) };
  }

  #outlineOf(thing: SceneObject | PickedInstance): Point[] {
    if (!('position' in thing)) return shapes.outlineOf(thing);
    const crown = this.session.scene.get().species[thing.species]?.crown ?? 1;
    return shapes.circleOf(thing.position, Math.max(crown * (thing.scale ?? 1), 0.3));
  }

  draw(overlay: Overlay2D): void {
    const selected = this.#dragged()?.after ?? this.inspector.object;
    const thing = selected ?? this.inspector.instance;
    if (thing)
      overlay.loop(this.#outlineOf(thing), { color: LINE_COLORS.chosen, width: 2, fill: 0.12 });
    const isGroup = selected && 'species' in selected && !('position' in selected);
    this.#dots.draw(overlay, isGroup && this.#drag ? selected : undefined);
    this.#handlesOf(selected).forEach((point) => overlay.dot(point, HANDLE_PX, LINE_COLORS.chosen));
    const probe = this.#probe.get();
    if (probe) overlay.dot(probe, 3);
  }

  /** Shows where the objects are, for this tool and those that place them. */
  drawObjects(overlay: Overlay2D): void {
    for (const object of this.objects.all.get().values()) {
      overlay.loop(this.#outlineOf(object), { opacity: 0.6, width: 1, isDashed: true });
    }
  }
}
