// Painting, erasing and smoothing.
//
// A stroke is sent in pieces under one id while the pointer is down, so plants appear during it and
// it is undone as one. Each piece starts on the point where the last one ended.
import type { Schemas } from '../../api/index.ts';
import type { Session } from '../session.ts';
import { pathOutline, distance, type Point, roundToCm } from '../shapes.ts';
import { randomId } from '../storage.ts';
import { checkbox, PERCENT, selectField, slider } from '../ui/controls.ts';
import { h } from '../ui/dom.ts';
import { rounded } from '../ui/format.ts';
import { notify } from '../ui/notices.ts';
import { Value } from '../ui/value.ts';
import { LINE_COLORS, type Overlay2D } from '../view/overlay-2d.ts';
import type { Viewport } from '../view/viewport.ts';
import type { Drag, PointerSample, Tool } from './tool.ts';

type Paint = Schemas['Paint'] & { stroke: Schemas['Stroke'] };
type Mode = NonNullable<Paint['mode']>;

const RADIUS = { min: 0.5, max: 128, step: 0.1, unit: 'm', isLogarithmic: true };
const PIECE_MS = 60;
/** While earlier pieces wait, later ones are made longer, and so fewer. */
const BACKED_UP_PIECE_MS = 500;
/** Points closer than this share of the radius add nothing. */
const LEAST_STEP = 0.05;

const TOOLS = [
  {
    mode: 'set',
    label: 'Paint',
    icon: 'paint',
    shortcut: 'B',
    hint: 'Drag to paint. Hold Ctrl to erase, or Shift to smooth. [ and ] change the radius.',
  },
  {
    mode: 'erase',
    label: 'Erase',
    icon: 'erase',
    shortcut: 'E',
    hint: 'Drag to thin or clear it.',
  },
  { mode: 'smooth', label: 'Smooth', icon: 'smooth', shortcut: 'S', hint: 'Drag to soften edges.' },
] as const;

const lineColorOf = (mode?: Mode) =>
  mode === 'erase' || mode === 'smooth' ? LINE_COLORS[mode] : LINE_COLORS.plain;

class Stroke implements Drag {
  /** The points of the next piece. The first repeats the end of the last piece, if any. */
  points: number[][] = [];
  #hasUnsentPoints = false;
  #sentMs = -Infinity;
  #isOver = false;
  /** For each piece, whether it was accepted and changed nothing. */
  readonly #wereUnchanged: Promise<boolean>[] = [];
  readonly #timer = setInterval(() => this.#sendIfDue(), PIECE_MS);
  readonly #send = () => this.#sendPiece();

  constructor(
    private readonly session: Session,
    readonly paint: Paint,
    private readonly onRefused: (error: unknown) => void,
  ) {
    addEventListener('pagehide', this.#send);
  }

  get isOver(): boolean {
    return this.#isOver;
  }

  move({ at, pressure }: PointerSample): void {
    if (this.#isOver) return;
    const last = this.points.at(-1);
    const point = [...roundToCm(at), rounded(pressure)];
    const isNear = last && distance(last, point) < LEAST_STEP * this.paint.stroke.radius;
    if (isNear && point[2] - last[2] < LEAST_STEP) return;
    this.points.push(point);
    this.#hasUnsentPoints = true;
  }

  end(): void {
    this.#sendPiece();
    this.cancel();
    void this.#notifyIfUnchanged();
  }

  /** What has been sent stays, for the user to undo. */
  cancel(): void {
    clearInterval(this.#timer);
    removeEventListener('pagehide', this.#send);
    this.points = [];
    this.#hasUnsentPoints = false;
    this.#isOver = true;
  }

  /** Without this notice, the brush would seem broken to someone on the wrong layer. */
  async #notifyIfUnchanged(): Promise<void> {
    if ((await Promise.all(this.#wereUnchanged)).every(Boolean)) {
      notify(`That changed nothing on the layer '${this.paint.layer}'. L picks the next layer.`);
    }
  }

  #sendIfDue(): void {
    const isBackedUp = this.session.workspace.outbox.waiting.get().length > 0;
    if (!isBackedUp || performance.now() - this.#sentMs > BACKED_UP_PIECE_MS) this.#sendPiece();
  }

  #sendPiece(): void {
    if (!this.#hasUnsentPoints) return;
    const body = { ...this.paint, stroke: { ...this.paint.stroke, points: this.points } };
    this.points = this.points.slice(-1);
    this.#hasUnsentPoints = false;
    this.#sentMs = performance.now();
    const wasUnchanged = this.session
      .edit('the stroke', 'post', '/paint', { body, step: this.paint.stroke.id })
      .then(
        ({ changed }) => !changed,
        (error) => {
          this.cancel();
          this.onRefused(error);
          return false;
        },
      );
    this.#wereUnchanged.push(wasUnchanged);
  }
}

export class Brush {
  readonly tools: Tool[];
  readonly radius = new Value(8);
  readonly strength = new Value(1);
  readonly #density = new Value(1);
  readonly #softness = new Value(0.5);
  readonly #followsLink = new Value(false);
  readonly #densityField = slider('Density', this.#density, PERCENT);
  readonly #linkField = checkbox('Give the grass back to its link', this.#followsLink);
  readonly #options: HTMLElement;
  #shownMode: Mode = 'set';
  #stroke: Stroke | undefined;

  constructor(
    private readonly session: Session,
    private readonly viewport: Viewport,
  ) {
    this.#options = h(
      'div.stack',
      {},
      selectField('Layer', session.layer, session.layers),
      slider('Radius', this.radius, RADIUS),
      this.#densityField,
      slider('Strength', this.strength, { ...PERCENT, min: 1 }),
      slider('Softness', this.#softness, PERCENT),
      this.#linkField,
    );
    this.tools = TOOLS.map((about) => this.#tool(about));
    for (const value of [session.layer, session.scene]) value.onChange(() => this.#showOptions());
    this.radius.onChange(() => viewport.redrawOverlay());
    session.workspace.outbox.waiting.onChange(() => viewport.redrawOverlay());
  }

  /** The id of the stroke that is being made. */
  get strokeId(): string | undefined {
    return this.#stroke?.isOver ? undefined : this.#stroke?.paint.stroke.id;
  }

  /** Changes the radius by `steps` presses of the keys [ and ]. */
  resize(steps: number): void {
    const radius = rounded(this.radius.get() * 1.25 ** steps, 1);
    this.radius.set(Math.min(Math.max(radius, RADIUS.min), RADIUS.max));
  }

  strengthen(steps: number): void {
    this.strength.set(Math.min(Math.max(rounded(this.strength.get() + steps / 10), 0.1), 1));
  }

  /** Shows only the options that apply to the chosen tool. */
  #showOptions(): void {
    this.#densityField.hidden = this.#shownMode !== 'set';
    this.#linkField.hidden = this.#shownMode !== 'erase' || !this.#isLinked;
  }

  get #isLinked(): boolean {
    return Boolean(this.session.scene.get().layers[this.session.layer.get()]?.link);
  }

  #tool({ mode, ...about }: (typeof TOOLS)[number]): Tool {
    return {
      ...about,
      options: this.#options,
      show: () => {
        this.#shownMode = mode;
        this.#showOptions();
      },
      press: (press) => this.#begin(press, mode),
      draw: (overlay, hover) => hover && this.#drawCursor(overlay, hover, mode),
    };
  }

  #begin(press: PointerSample, toolMode: Mode): Drag {
    let mode = press.isErasing ? 'erase' : press.isSmoothing ? 'smooth' : toolMode;
    if (toolMode === 'erase' && this.#isLinked && this.#followsLink.get()) mode = 'reset';
    const radius = this.radius.get();
    const paint = {
      layer: this.session.layer.get(),
      mode,
      value: mode === 'set' ? this.#density.get() : undefined,
      strength: this.strength.get(),
      soft_edge: rounded(radius * this.#softness.get()),
      stroke: { id: randomId(), radius, points: [] },
    };
    this.#stroke = new Stroke(this.session, paint, this.viewport.errorHandlerAt(press.pixel));
    this.#stroke.move(press);
    return this.#stroke;
  }

  #drawCursor(overlay: Overlay2D, at: Point, toolMode: Mode): void {
    const stroke = this.#stroke?.points.length ? this.#stroke : undefined;
    const color = lineColorOf(stroke?.paint.mode ?? toolMode);
    const radius = this.radius.get() * (stroke?.points.at(-1)?.[2] ?? 1);
    overlay.circle(at, radius, { color, width: 2, fill: 0.06 });
    overlay.circle(at, radius * (1 - this.#softness.get()), { color, width: 1, opacity: 0.6 });
    overlay.dot(at, 1.5, color);
  }

  /** While the server is away, shows the paint that waits for it. */
  drawWaiting(overlay: Overlay2D): void {
    const { outbox } = this.session.workspace;
    if (!outbox.blockingError.get()) return;
    const strokes = new Map<string | undefined, Paint>();
    for (const { scene, route, body, step } of outbox.waiting.get()) {
      const paint = body as Paint;
      if (scene !== this.session.api.name || route !== '/paint' || !paint.stroke) continue;
      if (outbox.willUndo(step)) continue;
      const earlier = strokes.get(paint.stroke.id)?.stroke.points.slice(0, -1) ?? [];
      const points = [...earlier, ...paint.stroke.points];
      strokes.set(paint.stroke.id, { ...paint, stroke: { ...paint.stroke, points } });
    }
    for (const { mode, stroke } of strokes.values()) {
      const style = { color: lineColorOf(mode), fill: 0.2, width: 0 };
      if (stroke.points.length === 1) overlay.circle(stroke.points[0], stroke.radius, style);
      overlay.loop(pathOutline(stroke.points, 2 * stroke.radius), style);
      overlay.line(stroke.points, { color: style.color, isDashed: true });
    }
  }
}
