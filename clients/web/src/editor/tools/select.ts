// Selecting, moving and inspecting.
//
// A click selects the plant or shape under it, and explains the ground there. A drag moves a placed
// plant, the selected shape or one of its points; anywhere else it slides the view.
import type { Schemas } from '../../api/index.ts';
import type { Objects } from '../objects.ts';
import { explanation } from '../panels/explanation.ts';
import { Inspector } from '../panels/inspector.ts';
import type { Session } from '../session.ts';
import * as shapes from '../shapes.ts';
import type { Point, SceneObject } from '../shapes.ts';
import { h } from '../ui/dom.ts';
import { Value } from '../ui/value.ts';
import { INK, type Sketch } from '../view/sketch.ts';
import type { Picked, Viewport } from '../view/viewport.ts';
import { CLICK_PX, type Drag, type Press, type Tool } from './tool.ts';

const HANDLE_PX = 5;
/** A building is hit by its walls and roof too. */
const SIGHT_HEIGHTS_M = [0, 1.5, 3, 4.5];
/** Paths with more points than this show no handles. */
const MOST_HANDLES = 200;

export class SelectTool implements Tool {
  readonly label = 'Select';
  readonly icon = 'select';
  readonly shortcut = 'V';
  readonly hint = 'Click a plant or an object to change it, or the ground to see what grows there.';
  readonly options: HTMLElement;
  readonly inspector: Inspector;
  readonly #probe = new Value<Point | undefined>(undefined);
  /** The selected object as a drag has left it so far. */
  #draft: SceneObject | undefined;

  constructor(
    private readonly session: Session,
    private readonly viewport: Viewport,
    private readonly objects: Objects,
  ) {
    this.inspector = new Inspector(session, objects);
    this.options = h('div.stack', {}, this.inspector.element, explanation(session, this.#probe));
    for (const value of [this.inspector.selection, this.#probe, objects.all]) {
      value.onChange(() => viewport.resketch());
    }
  }

  abandon(): void {
    this.inspector.selection.set(undefined);
    this.#probe.set(undefined);
  }

  press(first: Press): Drag {
    const instance = this.viewport.instanceAt(first.pixel);
    const placed = this.#placedAs(instance);
    const shape = this.objects.shapeAlong(this.viewport.sightOf(first, SIGHT_HEIGHTS_M));
    const reshape = this.#reshaper(first, placed, shape);
    let last = first;
    let isDragging = false;
    return {
      move: (press) => {
        isDragging ||= shapes.distance(press.pixel, first.pixel) > CLICK_PX;
        if (isDragging && reshape) this.#draft = reshape(shapes.minus(press.at, first.at));
        else if (isDragging) this.viewport.slide(last.pixel, press.pixel);
        last = press;
      },
      end: () => {
        if (this.#draft) this.#drop(this.#draft, last);
        else if (!isDragging)
          this.#click(placed?.id ?? instance ?? shape?.id, instance?.position ?? first.at);
        this.#draft = undefined;
      },
      cancel: () => (this.#draft = undefined),
    };
  }

  #drop(object: SceneObject, { pixel }: Press): void {
    this.objects.set(object.id, object).catch(this.viewport.warnerAt(pixel));
    this.inspector.selection.set(object.id);
    this.#probe.set(undefined);
  }

  #click(selection: string | Picked | undefined, at: Point): void {
    this.inspector.selection.set(selection);
    this.#probe.set(shapes.tidy(at));
  }

  /** The object that an instance is, if it was placed by hand. */
  #placedAs(instance: Picked | undefined): SceneObject | undefined {
    const isIt = (plant: Schemas['PlacedPlant']) =>
      plant.species === instance?.species &&
      shapes.distance(plant.position, instance.position) < 0.01;
    return [...this.objects.all.get().values()].find((one) => 'species' in one && isIt(one));
  }

  #handlesOf(object: SceneObject | undefined): Point[] {
    const points = object && !('species' in object) ? shapes.pointsOf(object) : [];
    return points.length <= MOST_HANDLES ? points : [];
  }

  /** What a drag from here makes of an object, given how far it has gone. */
  #reshaper(
    press: Press,
    placed?: SceneObject,
    shape?: SceneObject,
  ): ((by: Point) => SceneObject) | undefined {
    const selected = this.inspector.object;
    if (selected && !('species' in selected)) {
      const handles = this.#handlesOf(selected);
      const index = handles.findIndex((point) => {
        const pixel = this.viewport.sketch.pixelOf(point);
        return pixel && shapes.distance(pixel, press.pixel) < 2 * HANDLE_PX;
      });
      const shifted = (by: Point) =>
        handles.map((point, i) => (i === index ? shapes.tidy(shapes.plus(point, by)) : point));
      if (index >= 0) return (by) => shapes.withPoints(selected, shifted(by));
    }
    const isHeld =
      selected && (selected === shape || shapes.contains(this.#outlineOf(selected), press.at));
    const object = placed ?? (isHeld ? selected : undefined);
    return object && ((by) => shapes.moved(object, by));
  }

  #outlineOf(thing: SceneObject | Picked): Point[] {
    if (!('species' in thing)) return shapes.outlineOf(thing);
    const crown = this.session.scene.get().species[thing.species]?.crown ?? 1;
    return shapes.circleOf(thing.position, Math.max(crown * (thing.scale ?? 1), 0.3));
  }

  draw(sketch: Sketch): void {
    const selected = this.#draft ?? this.inspector.object;
    const thing = selected ?? this.inspector.instance;
    if (thing) sketch.loop(this.#outlineOf(thing), { color: INK.chosen, width: 2, fill: 0.12 });
    this.#handlesOf(selected).forEach((point) => sketch.dot(point, HANDLE_PX, INK.chosen));
    const probe = this.#probe.get();
    if (probe) sketch.dot(probe, 3);
  }

  /** Shows where the objects are, for this tool and those that place them. */
  drawObjects(sketch: Sketch): void {
    for (const object of this.objects.all.get().values()) {
      sketch.loop(this.#outlineOf(object), { opacity: 0.6, width: 1, isDashed: true });
    }
  }
}
