// Turns mouse, pen, touch and wheel into moves of the camera and presses of the tool.
import { distance, minus, plus } from '../shapes.ts';
import { CLICK_PX, type Drag, type Press } from '../tools/tool.ts';
import type { Pixel } from './sketch.ts';
import type { Viewport } from './viewport.ts';

const ORBIT_DEG_PER_PX = 0.3;
const ZOOM_PER_PX = { wheel: 0.0015, pinch: 0.01 };
const LINE_PX = 32;
const [LEFT, MIDDLE, RIGHT, PEN_ERASER] = [0, 1, 2, 5];

/** What follows one pointer from its press to its release. */
interface Hold {
  pixel: Pixel;
  move(event: PointerEvent, from: Pixel): void;
  end?(): void;
  cancel?(): void;
}

export class Gestures {
  /** Where the pointer rests on the view. */
  #hover: Pixel | undefined;
  readonly #holds = new Map<number, Hold>();
  /** Whether the holds are fingers. */
  #isByTouch = false;
  #isSpaceDown = false;

  constructor(
    private readonly viewport: Viewport,
    private readonly onPress: (press: Press) => Drag | undefined,
  ) {
    const { element } = viewport;
    element.addEventListener('pointerdown', (event) => this.#down(event));
    element.addEventListener('pointermove', (event) => this.#move(event));
    element.addEventListener('pointerup', (event) => this.#up(event));
    element.addEventListener('pointercancel', (event) => this.#up(event));
    element.addEventListener('pointerleave', () => this.#rest(undefined));
    element.addEventListener('focus', () => viewport.resketch());
    element.addEventListener('blur', () => viewport.resketch());
    element.addEventListener('contextmenu', (event) => event.preventDefault());
    element.addEventListener('wheel', (event) => this.#wheel(event), { passive: false });
    for (const type of ['keydown', 'keyup'] as const) {
      addEventListener(type, ({ code }) => code === 'Space' && this.#grab(type === 'keydown'));
    }
    addEventListener('blur', () => this.#grab(false));
  }

  get isHeld(): boolean {
    return this.#holds.size > 0;
  }

  /** Abandons what is being dragged. */
  cancel(): void {
    this.#holds.forEach((hold) => hold.cancel?.());
    this.#holds.clear();
  }

  /** Where the tool acts: under the pointer, or for the keyboard in the middle of the view. */
  get aim(): Pixel | undefined {
    const { sketch, element } = this.viewport;
    const middle: Pixel = [sketch.width / 2, sketch.height / 2];
    return this.#hover ?? (element.matches(':focus-visible') ? middle : undefined);
  }

  /** A click by the keyboard. */
  click(): void {
    const press = this.aim && this.#pressAt(this.aim);
    if (press) this.onPress(press)?.end();
  }

  #grab(isDown: boolean): void {
    this.#isSpaceDown = isDown;
    this.viewport.element.classList.toggle('grabbing', isDown);
  }

  #rest(pixel: Pixel | undefined): void {
    this.#hover = pixel;
    this.viewport.resketch();
  }

  #pixelOf({ clientX, clientY }: MouseEvent): Pixel {
    const { left, top } = this.viewport.element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  #pressAt(pixel: Pixel, event?: PointerEvent): Press | undefined {
    const at = this.viewport.groundAt(pixel);
    return (
      at && {
        at,
        pixel,
        pressure: event?.pointerType === 'pen' ? event.pressure : 1,
        isErasing: Boolean(event?.ctrlKey || event?.metaKey || event?.button === PEN_ERASER),
        isSmoothing: Boolean(event?.shiftKey),
      }
    );
  }

  #down(event: PointerEvent): void {
    const { element } = this.viewport;
    event.preventDefault(); // or the middle button would scroll
    element.focus({ preventScroll: true, focusVisible: false } as FocusOptions);
    element.setPointerCapture(event.pointerId);
    // What touches the screen beside a pen is the hand that holds it.
    const isTouch = event.pointerType === 'touch';
    if (this.isHeld && isTouch && !this.#isByTouch) return;
    if (this.#isByTouch && !isTouch) this.cancel();
    this.#isByTouch = isTouch;
    const pixel = this.#pixelOf(event);
    const hold = this.#holdFor(event, pixel);
    if (hold) this.#holds.set(event.pointerId, hold);
    this.#rest(pixel);
  }

  #holdFor(event: PointerEvent, pixel: Pixel): Hold | undefined {
    const { button, altKey, shiftKey } = event;
    const [other] = this.#holds.values();
    if (other) return this.#isByTouch ? this.#pinch(other, pixel) : undefined;
    const orbits = button === RIGHT || (button === LEFT && altKey);
    if (button === MIDDLE || this.#isSpaceDown || (orbits && shiftKey)) return this.#pan(pixel);
    if (orbits) return this.#orbit(pixel);
    const press = this.#pressAt(pixel, event);
    const drag = press && (this.#isByTouch ? this.#hesitate(press) : this.onPress(press));
    return drag && this.#use(drag, pixel);
  }

  /** A finger uses the tool only once it moves or lifts, since it may be the first of two. */
  #hesitate(first: Press): Drag {
    let begun: { drag?: Drag } | undefined;
    const begin = () => (begun ??= { drag: this.onPress(first) }).drag;
    return {
      move: (press) => {
        if (begun || distance(press.pixel, first.pixel) > 2 * CLICK_PX) begin()?.move(press);
      },
      end: () => begin()?.end(),
      cancel: () => begun?.drag?.cancel(),
    };
  }

  #use(drag: Drag, pixel: Pixel): Hold {
    const move = (event: PointerEvent) => {
      const samples = event.getCoalescedEvents?.() ?? [];
      for (const sample of samples.length ? samples : [event]) {
        const press = this.#pressAt(this.#pixelOf(sample), sample);
        if (press) drag.move(press);
      }
    };
    return { pixel, move, end: () => drag.end(), cancel: () => drag.cancel() };
  }

  #pan(pixel: Pixel): Hold {
    return { pixel, move: (event, from) => this.viewport.slide(from, this.#pixelOf(event)) };
  }

  #orbit(pixel: Pixel): Hold {
    const move = (event: PointerEvent, from: Pixel) => {
      const [dx, dy] = minus(this.#pixelOf(event), from);
      this.viewport.rig.orbit(-dx * ORBIT_DEG_PER_PX, dy * ORBIT_DEG_PER_PX);
    };
    return { pixel, move };
  }

  /** A second finger takes the first from the tool. Together they slide, zoom and turn. */
  #pinch(first: Hold, pixel: Pixel): Hold {
    const about = (still: Hold) => (event: PointerEvent, from: Pixel) => {
      const to = this.#pixelOf(event);
      const middle = (moving: Pixel) => plus(moving, still.pixel).map((n) => n / 2) as Pixel;
      const angle = ([x, y]: Pixel) => Math.atan2(y - still.pixel[1], x - still.pixel[0]);
      const factor = distance(from, still.pixel) / Math.max(distance(to, still.pixel), 1);
      this.viewport.slide(middle(from), middle(to));
      this.viewport.zoomAt(middle(to), factor);
      this.viewport.rig.orbit(((angle(to) - angle(from)) * 180) / Math.PI, 0);
    };
    const second = { pixel, move: about(first) };
    first.cancel?.();
    Object.assign(first, { move: about(second), end: undefined, cancel: undefined });
    return second;
  }

  #move(event: PointerEvent): void {
    const pixel = this.#pixelOf(event);
    const hold = this.#holds.get(event.pointerId);
    if (hold) {
      hold.move(event, hold.pixel);
      hold.pixel = pixel;
    }
    if (hold || !this.isHeld) this.#rest(pixel);
  }

  #up({ pointerId, type }: PointerEvent): void {
    const hold = this.#holds.get(pointerId);
    this.#holds.delete(pointerId);
    hold?.[type === 'pointerup' ? 'end' : 'cancel']?.();
    this.viewport.resketch();
  }

  /** A touchpad's pinch comes as a wheel with Ctrl held. */
  #wheel(event: WheelEvent): void {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PX;
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    const { rig, sketch } = this.viewport;
    if (event.altKey) {
      rig.orbit(dx * ORBIT_DEG_PER_PX, -dy * ORBIT_DEG_PER_PX);
    } else if (event.shiftKey || Math.abs(dx) > Math.abs(dy)) {
      rig.pan(dx / sketch.height, dy / sketch.height);
    } else {
      const power = dy * (event.ctrlKey ? ZOOM_PER_PX.pinch : ZOOM_PER_PX.wheel);
      this.viewport.zoomAt(this.#pixelOf(event), Math.exp(Math.min(Math.max(power, -0.5), 0.5)));
    }
  }
}
