// Turns mouse, pen, touch and wheel into moves of the camera and presses of the tool.
import { distance, minus, plus } from '../shapes.ts';
import { CLICK_PX, type Drag, type PointerSample } from '../tools/tool.ts';
import type { Pixel } from './overlay-2d.ts';
import type { Viewport } from './viewport.ts';

const ORBIT_DEG_PER_PX = 0.3;
const ZOOM_PER_PX = { wheel: 0.0015, pinch: 0.01 };
const LINE_PX = 32;
const [LEFT, MIDDLE, RIGHT, PEN_ERASER] = [0, 1, 2, 5];

/** What follows one pointer from its press to its release. */
interface PointerHandler {
  pixel: Pixel;
  move(event: PointerEvent, from: Pixel): void;
  end?(): void;
  cancel?(): void;
}

export class Gestures {
  /** Where the pointer hovers over the view. */
  #hover: Pixel | undefined;
  readonly #handlers = new Map<number, PointerHandler>();
  /** Whether the pointers that are down are fingers. */
  #isByTouch = false;
  #isSpaceDown = false;

  constructor(
    private readonly viewport: Viewport,
    private readonly onPress: (press: PointerSample) => Drag | undefined,
  ) {
    const { element } = viewport;
    element.addEventListener('pointerdown', (event) => this.#down(event));
    element.addEventListener('pointermove', (event) => this.#move(event));
    element.addEventListener('pointerup', (event) => this.#up(event));
    element.addEventListener('pointercancel', (event) => this.#up(event));
    element.addEventListener('pointerleave', () => this.#setHover(undefined));
    element.addEventListener('focus', () => viewport.redrawOverlay());
    element.addEventListener('blur', () => viewport.redrawOverlay());
    element.addEventListener('contextmenu', (event) => event.preventDefault());
    element.addEventListener('wheel', (event) => this.#wheel(event), { passive: false });
    for (const type of ['keydown', 'keyup'] as const) {
      addEventListener(
        type,
        ({ code }) => code === 'Space' && this.#setSpaceDown(type === 'keydown'),
      );
    }
    addEventListener('blur', () => this.#setSpaceDown(false));
  }

  get isHeld(): boolean {
    return this.#handlers.size > 0;
  }

  /** Abandons what is being dragged. */
  cancel(): void {
    this.#handlers.forEach((handler) => handler.cancel?.());
    this.#handlers.clear();
  }

  /** Where the tool acts: under the pointer, or for the keyboard in the middle of the view. */
  get aim(): Pixel | undefined {
    const { overlay, element } = this.viewport;
    const middle: Pixel = [overlay.width / 2, overlay.height / 2];
    return this.#hover ?? (element.matches(':focus-visible') ? middle : undefined);
  }

  /** A click by the keyboard. */
  click(): void {
    const press = this.aim && this.#pressAt(this.aim);
    if (press) this.onPress(press)?.end();
  }

  #setSpaceDown(isDown: boolean): void {
    this.#isSpaceDown = isDown;
    this.viewport.element.classList.toggle('grabbing', isDown);
  }

  #setHover(pixel: Pixel | undefined): void {
    this.#hover = pixel;
    this.viewport.redrawOverlay();
  }

  #pixelOf({ clientX, clientY }: MouseEvent): Pixel {
    const { left, top } = this.viewport.element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  #pressAt(pixel: Pixel, event?: PointerEvent): PointerSample | undefined {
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
    // Ignores touches while a pen or mouse is down: they come from a resting hand.
    const isTouch = event.pointerType === 'touch';
    if (this.isHeld && isTouch && !this.#isByTouch) return;
    if (this.#isByTouch && !isTouch) this.cancel();
    this.#isByTouch = isTouch;
    const pixel = this.#pixelOf(event);
    const handler = this.#handlerFor(event, pixel);
    if (handler) this.#handlers.set(event.pointerId, handler);
    this.#setHover(pixel);
  }

  #handlerFor(event: PointerEvent, pixel: Pixel): PointerHandler | undefined {
    const { button, altKey, shiftKey } = event;
    const [other] = this.#handlers.values();
    if (other) return this.#isByTouch ? this.#pinch(other, pixel) : undefined;
    const orbits = button === RIGHT || (button === LEFT && altKey);
    if (button === MIDDLE || this.#isSpaceDown || (orbits && shiftKey)) return this.#pan(pixel);
    if (orbits) return this.#orbit(pixel);
    const press = this.#pressAt(pixel, event);
    const drag = press && (this.#isByTouch ? this.#deferTouch(press) : this.onPress(press));
    return drag && this.#use(drag, pixel);
  }

  /** A finger uses the tool only once it moves or lifts, since it may be the first of two. */
  #deferTouch(first: PointerSample): Drag {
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

  #use(drag: Drag, pixel: Pixel): PointerHandler {
    const move = (event: PointerEvent) => {
      const samples = event.getCoalescedEvents?.() ?? [];
      for (const sample of samples.length ? samples : [event]) {
        const press = this.#pressAt(this.#pixelOf(sample), sample);
        if (press) drag.move(press);
      }
    };
    return { pixel, move, end: () => drag.end(), cancel: () => drag.cancel() };
  }

  #pan(pixel: Pixel): PointerHandler {
    return { pixel, move: (event, from) => this.viewport.slide(from, this.#pixelOf(event)) };
  }

  #orbit(pixel: Pixel): PointerHandler {
    const move = (event: PointerEvent, from: Pixel) => {
      const [dx, dy] = minus(this.#pixelOf(event), from);
      this.viewport.rig.orbit(-dx * ORBIT_DEG_PER_PX, dy * ORBIT_DEG_PER_PX);
    };
    return { pixel, move };
  }

  /** A second finger takes the first from the tool. Together they slide, zoom and turn. */
  #pinch(first: PointerHandler, pixel: Pixel): PointerHandler {
    const about = (still: PointerHandler) => (event: PointerEvent, from: Pixel) => {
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
    const handler = this.#handlers.get(event.pointerId);
    if (handler) {
      handler.move(event, handler.pixel);
      handler.pixel = pixel;
    }
    if (handler || !this.isHeld) this.#setHover(pixel);
  }

  #up({ pointerId, type }: PointerEvent): void {
    const handler = this.#handlers.get(pointerId);
    this.#handlers.delete(pointerId);
    handler?.[type === 'pointerup' ? 'end' : 'cancel']?.();
    this.viewport.redrawOverlay();
  }

  /** A touchpad's pinch comes as a wheel with Ctrl held. */
  #wheel(event: WheelEvent): void {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PX;
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    const { rig, overlay } = this.viewport;
    if (event.altKey) {
      rig.orbit(dx * ORBIT_DEG_PER_PX, -dy * ORBIT_DEG_PER_PX);
    } else if (event.shiftKey || Math.abs(dx) > Math.abs(dy)) {
      rig.pan(dx / overlay.height, dy / overlay.height);
    } else {
      const power = dy * (event.ctrlKey ? ZOOM_PER_PX.pinch : ZOOM_PER_PX.wheel);
      this.viewport.zoomAt(this.#pixelOf(event), Math.exp(Math.min(Math.max(power, -0.5), 0.5)));
    }
  }
}
