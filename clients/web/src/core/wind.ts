// The wind, trampling, and an estimate of a server's clock.
import { PUSHER, TRAMPLE_DEF, WIND_EVENT, WIND_INFO } from './layouts.ts';
import { bytesAt, check, core, floatsFrom, Handle, withScratch, wordFrom } from './module.ts';
import type { ValuesOf } from './struct.ts';

/** The lengths of the shaders' arrays `spxWind` and `spxPushers`, in floats. */
export const [WIND_FLOATS, PUSHER_FLOATS] = [780, 72];
/** The sides of their textures `spxGusts` and `spxTrail`. */
export const [GUST_SIDE, TRAIL_SIDE] = [256, 256];
export const MAX_PUSHERS = 16;

const EVENT_TYPES = ['gust', 'dust_devil', 'dust_storm'] as const;

export type WindInfo = ValuesOf<typeof WIND_INFO>;
export type WindEvent = Omit<ValuesOf<typeof WIND_EVENT>, 'type'> & {
  type: (typeof EVENT_TYPES)[number];
};

/** A wind document, and the moment at which it stands. It is dead calm until it has a document. */
export class Wind extends Handle {
  constructor() {
    super(
      'wind',
      wordFrom((out) => core().spx_wind_create(out)),
    );
  }

  setDocument(document: object): void {
    withScratch((scratch) => check(core().spx_wind_parse(this.pointer, ...scratch.json(document))));
  }

  setServerTime(seconds: number): void {
    check(core().spx_wind_set_server_time(this.pointer, seconds));
  }

  setTime(seconds: number): void {
    check(core().spx_wind_set_time(this.pointer, seconds));
  }

  info(): WindInfo {
    return WIND_INFO.from((out) => core().spx_wind_get_info(this.pointer, out));
  }

  /** Those under way, storms first. */
  events(): WindEvent[] {
    return Array.from({ length: this.info().event_count }, (_, index) => {
      const event = WIND_EVENT.from((out) => core().spx_wind_get_event(this.pointer, index, out));
      return { ...event, type: EVENT_TYPES[event.type] };
    });
  }

  /** Takes x, the height above the ground, and z for each point. Gives a velocity and the dust. */
  evaluate(points: ArrayLike<number>): Float32Array {
    const count = Math.floor(points.length / 3);
    return floatsFrom(4 * count, (out, scratch) =>
      core().spx_wind_evaluate(this.pointer, scratch.doubles(points), count, out),
    );
  }

  /** `spxWind`, for shaders whose positions count from this origin. */
  uniforms(x: number, z: number): Float32Array {
    return floatsFrom(WIND_FLOATS, (out) => core().spx_wind_get_uniforms(this.pointer, x, z, out));
  }

  /** `spxGusts`, as RGB. */
  texels(): Uint8Array {
    return bytesAt(core().spx_wind_get_texture(this.pointer), 3 * GUST_SIDE * GUST_SIDE);
  }
}

export type TrampleOptions = Partial<ValuesOf<typeof TRAMPLE_DEF>>;
export type PusherOptions = Partial<ValuesOf<typeof PUSHER>>;

/** Pushers that part grass and shrubs, and their trail. */
export class Trample extends Handle {
  constructor(options: TrampleOptions = {}) {
    super(
      'trample',
      wordFrom((out, scratch) =>
        core().spx_trample_create(TRAMPLE_DEF.make(scratch, options), out),
      ),
    );
  }

  /** Keep each pusher to its slot. With none, it empties the slot. */
  setPusher(slot: number, pusher?: PusherOptions): void {
    withScratch((scratch) =>
      check(
        core().spx_trample_set_pusher(
          this.pointer,
          slot,
          pusher ? PUSHER.make(scratch, pusher) : 0,
        ),
      ),
    );
  }

  /** Centres the trail map on a place, lets plants recover, and lays the pushers' trails. */
  update(x: number, z: number, elapsedSeconds: number): void {
    check(core().spx_trample_update(this.pointer, x, z, elapsedSeconds));
  }

  /** `spxPushers`. While its float 1 is 0, there is no trail. */
  uniforms(x: number, z: number): Float32Array {
    return floatsFrom(PUSHER_FLOATS, (out) =>
      core().spx_trample_get_uniforms(this.pointer, x, z, out),
    );
  }

  /** `spxTrail`, as RG. */
  texels(): Uint8Array {
    return bytesAt(core().spx_trample_get_texture(this.pointer), 2 * TRAIL_SIDE * TRAIL_SIDE);
  }
}

/** A server's time, from round trips that are timed on any steady clock. All are in seconds. */
export class Clock extends Handle {
  constructor() {
    super(
      'clock',
      wordFrom((out) => core().spx_clock_create(out)),
    );
  }

  addSample(sent: number, serverTime: number, received: number): void {
    check(core().spx_clock_add_sample(this.pointer, sent, serverTime, received));
  }

  /** It is 0 before any sample, slews to each new estimate, and never runs back. */
  read(local: number): number {
    return core().spx_clock_read(this.pointer, local);
  }
}
