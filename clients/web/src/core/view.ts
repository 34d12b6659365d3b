// Cameras, and the events that say which bins they need.
import { type BinSet, SETS } from './buffer.ts';
import { CAMERA, EVENT } from './layouts.ts';
import { bytesAt, type Scratch, textAt, withScratch } from './module.ts';
import type { ValuesOf } from './struct.ts';

const CAMERA_TYPES = [
  'perspective',
  'orthographic',
  'matrix_gl',
  'matrix_d3d',
  'matrix_reversed',
] as const;

/** As spx_camera_t, where 0 too means the default. */
export type Camera = Partial<Omit<ValuesOf<typeof CAMERA>, 'type' | 'sets' | 'far_bins'>> & {
  type: (typeof CAMERA_TYPES)[number];
  sets?: readonly ('plants' | 'grass')[];
  far_bins?: boolean;
};

export function bitsOf(sets: readonly BinSet[]): number {
  return sets.reduce((bits, set) => bits | (1 << SETS.indexOf(set)), 0);
}

export function makeCamera(
  scratch: Scratch,
  { type, sets = [], far_bins, ...rest }: Camera,
): number {
  const numbers = {
    type: CAMERA_TYPES.indexOf(type),
    sets: bitsOf(sets),
    far_bins: far_bins ? 1 : 0,
  };
  return CAMERA.make(scratch, { ...rest, ...numbers });
}

export type BinEvent = Pick<
  ValuesOf<typeof EVENT>,
  'slot' | 'x' | 'z' | 'lod' | 'count' | 'hash' | 'bounds_m' | 'far_x' | 'far_z'
> & { set: BinSet };

export type ViewEvent =
  /** A world's has the buffer's `bytes`. A bake's has none: its file is named by `hash`. */
  | ({ type: 'load'; bytes: Uint8Array } & BinEvent)
  | ({ type: 'drop' } & BinEvent)
  | { type: 'view_ready'; count: number; over_budget: boolean }
  | { type: 'view_refused'; status: number; message: string }
  | { type: 'scene' | 'wind'; document: object };

/** Those that a view or a world gives, by their numbers in spinifex.h. */
const EVENT_TYPES: Record<number, ViewEvent['type']> = {
  1: 'load',
  2: 'drop',
  3: 'view_ready',
  6: 'scene',
  7: 'wind',
  10: 'view_refused',
};

function eventAt(pointer: number): ViewEvent {
  const event = EVENT.read(pointer);
  const { slot, x, z, lod, count, hash, bounds_m, far_x, far_z, data } = event;
  const bin = { slot, x, z, set: SETS[event.set], lod, count, hash, bounds_m, far_x, far_z };
  const type = EVENT_TYPES[event.type];
  switch (type) {
    case 'load':
      return { type, ...bin, bytes: bytesAt(data, event.data_size) };
    case 'drop':
      return { type, ...bin };
    case 'view_ready':
      return { type, count, over_budget: event.over_budget !== 0 };
    case 'view_refused':
      return { type, status: event.status, message: textAt(data) };
    default:
      return { type, document: JSON.parse(textAt(data)) as object };
  }
}

/** `poll` fills an event and gives 1, or gives 0. */
export function eventFrom(poll: (out: number) => number): ViewEvent | undefined {
  return withScratch((scratch) => {
    const out = EVENT.make(scratch);
    return poll(out) ? eventAt(out) : undefined;
  });
}
