// Everything that the renderer reads, behind one interface. Nothing else in it touches the network.
import type { Schemas } from '../api/index.ts';

export type SceneDocument = Schemas['Scene'];
export type Species = Schemas['Species'];
export type Bin = Schemas['Bin'];
export type InstanceSet = Schemas['Set'];
export type BinSet = Schemas['BinSet'];
export type Manifest = Schemas['VisibleManifest'];
export type VisibleRequest = Schemas['VisibleRequest'];
export type Clearing = Schemas['Clearing'];
export type WindDocument = Schemas['Wind'];
export type Change = Schemas['ChangeMessage'];
export type Message = Schemas['StreamMessage'];

/** `[x0, z0, x1, z1]`, in metres. */
export type Rect = readonly [number, number, number, number];

/** `missing` is a server that answers, and has no such scene. */
export type Connection = 'connecting' | 'open' | 'lost' | 'missing';

/** A picture of the ground has the colour of its plants too, if its pixels are this many metres wide. */
export const COVER_PIXEL_M = 16;

export interface HashedBuffer {
  hash: string;
  bytes: Uint8Array;
}

export interface Follower {
  onMessage(message: Message): void;
  onConnection(connection: Connection, error?: Error): void;
}

/** A rejection with a `status` from 400 to 499 is final. Any other is tried again. */
export interface Source {
  readonly bytesFetched: number;

  /** Sends a `resync` and a `wind` to begin with, and then each change, until `signal` aborts. */
  follow(follower: Follower, signal: AbortSignal): void;
  scene(signal: AbortSignal): Promise<SceneDocument>;
  /** The request always has a `view_projection`, with depth from -1 to 1. */
  visible(request: VisibleRequest, signal: AbortSignal): Promise<Manifest>;
  /** Buffers in the order asked. One that has changed since its manifest comes as it is now. */
  buffers(bins: readonly Bin[], signal: AbortSignal): Promise<HashedBuffer[]>;
  /** The GLB file of one of a look's `levels`. */
  model(key: string, variant: number, signal: AbortSignal, level: number): Promise<ArrayBuffer>;
  /** `side` rows of `side` heights, the outermost on the rect's edges. A hole is NaN. */
  terrain(rect: Rect, side: number, signal: AbortSignal): Promise<Float32Array>;
  /** The ground's colour with its soil over a square: an image `side` pixels across. */
  ground(rect: Rect, side: number, signal: AbortSignal): Promise<Blob | ImageData>;
  /** The hand-placed shapes that touch a rect. */
  clearings(rect: Rect, signal: AbortSignal): Promise<Clearing[]>;
  /** The server's time, in seconds. */
  time(signal: AbortSignal): Promise<number>;
}

export function overlaps(a: readonly number[], b: readonly number[]): boolean {
  const [[ax0, az0, ax1, az1], [bx0, bz0, bx1, bz1]] = [a as Rect, b as Rect];
  return ax0 <= bx1 && bx0 <= ax1 && az0 <= bz1 && bz0 <= az1;
}

export function grown([x0, z0, x1, z1]: Rect, margin: number): Rect {
  return [x0 - margin, z0 - margin, x1 + margin, z1 + margin];
}
