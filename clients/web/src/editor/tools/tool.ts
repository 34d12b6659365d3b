// What the tools have in common.
import type { Point } from '../shapes.ts';
import type { IconName } from '../ui/icons.ts';
import type { Pixel, Overlay2D } from '../view/overlay-2d.ts';

/** One sample of the pointer on the ground. */
export interface PointerSample {
  at: Point;
  pixel: Pixel;
  /** From 0 to 1 with a pen, and otherwise 1. */
  pressure: number;
  /** Ctrl is held, or the pen is upside down. */
  isErasing: boolean;
  /** Shift is held. */
  isSmoothing: boolean;
}

/** One press, from start to finish. Exactly one of `end` and `cancel` is called. */
export interface Drag {
  move(press: PointerSample): void;
  end(): void;
  cancel(): void;
}

export interface Tool {
  label: string;
  icon: IconName;
  shortcut: string;
  /** Its controls. Tools may share them. */
  options: HTMLElement;
  hint: string;
  /** Called when the tool is chosen. */
  show?(): void;
  press(press: PointerSample): Drag | undefined;
  /** `hover` is the ground under the pointer. */
  draw(overlay: Overlay2D, hover: Point | undefined): void;
  /** Drops the tool's unfinished work or selection. */
  abandon?(): void;
}

/** A press that moves less than this is a click. */
export const CLICK_PX = 4;
