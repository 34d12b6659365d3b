// The scene's wind as the renderer holds it: the latest document, the gust texture and the clock.
import {
  Clock,
  Wind as CoreWind,
  GUST_SIDE,
  type WindEvent,
  type WindInfo,
} from '../../core/index.ts';
import { spreadToRgba } from '../../core/pixels.ts';
import { BackgroundTask, type TaskHost } from '../background-task.ts';
import type { Source, WindDocument } from '../source.ts';
import { tilingTexture } from '../textures.ts';

const ROUND_TRIPS = 4;
/** Clocks drift apart by some tens of milliseconds in this time. */
const MEASURE_EVERY_S = 600;

const localTime = () => performance.now() / 1000;

export interface Air {
  /** In m/s. */
  velocity: [number, number, number];
  /** From 0 to 1. */
  dust: number;
}

/** What a renderer shows of its wind. */
export interface WindView {
  readonly document: WindDocument | undefined;
  /** Wind time, in seconds. */
  readonly time: number;
  /** Holds the wind at this time, for stills and tests. */
  fixedTime: number | undefined;
  /** The air `height` metres above the ground, as of the latest `update`. Calm until loaded. */
  at(x: number, height: number, z: number): Air;
}

/** The wind at one time. */
export interface WindMoment extends WindInfo {
  events: WindEvent[];
  /** `spxWind`. */
  uniforms: Float32Array;
}

export class Wind implements WindView {
  document: WindDocument | undefined;
  fixedTime: number | undefined;
  readonly #texels = new Uint8Array(4 * GUST_SIDE * GUST_SIDE).fill(128);
  readonly texture = tilingTexture(this.#texels, GUST_SIDE);

  readonly #clockMeasuring: BackgroundTask;
  /** Each is made when it has something to go by. */
  #core: CoreWind | undefined;
  #clock: Clock | undefined;
  #measuredAt = localTime();

  constructor(source: Source, host: TaskHost) {
    this.#clockMeasuring = new BackgroundTask(host, (signal) => this.#measureClock(source, signal));
  }

  get isLoaded(): boolean {
    return this.document !== undefined && this.#clockMeasuring.isIdle;
  }

  get time(): number {
    return this.fixedTime ?? this.#advance()?.info().time_s ?? 0;
  }

  at(x: number, height: number, z: number): Air {
    const isAnywhere = Math.abs(x) + Math.abs(height) + Math.abs(z) < 1e9;
    const [vx, vy, vz, dust] = (isAnywhere && this.#core?.evaluate([x, height, z])) || [0, 0, 0, 0];
    return { velocity: [vx, vy, vz], dust };
  }

  /** The dust at each of some points, given as for `at`. */
  dustAt(points: number[]): Float32Array {
    return this.#core?.evaluate(points).filter((_, i) => i % 4 === 3) ?? new Float32Array();
  }

  accept(document: WindDocument): void {
    if (!this.#core) {
      this.#core = new CoreWind();
      spreadToRgba(this.#core.texels(), this.#texels);
      this.texture.needsUpdate = true;
    }
    this.#core.setDocument(document);
    this.document = document;
  }

  onConnected(): void {
    this.#clockMeasuring.request();
  }

  /** A heartbeat may be late but never early, so it shows a clock that is behind, as after sleep. */
  onHeartbeat(serverTime: number): void {
    const now = localTime();
    if (this.#clock && serverTime > this.#clock.read(now)) {
      this.#clock.addSample(now, serverTime, now);
    }
    if (now - this.#measuredAt > MEASURE_EVERY_S) {
      this.#clockMeasuring.request();
    }
  }

  /** For shaders whose positions count from this origin. Undefined until the time is known. */
  update(originX: number, originZ: number): WindMoment | undefined {
    const wind = this.#advance();
    return (
      wind && { ...wind.info(), events: wind.events(), uniforms: wind.uniforms(originX, originZ) }
    );
  }

  dispose(): void {
    this.#core?.destroy();
    this.#clock?.destroy();
    this.#core = this.#clock = undefined;
    this.texture.dispose();
  }

  #advance(): CoreWind | undefined {
    if (this.fixedTime !== undefined) {
      this.#core?.setTime(this.fixedTime);
    } else if (this.#clock) {
      this.#core?.setServerTime(this.#clock.read(localTime()));
    } else {
      return undefined;
    }
    return this.#core;
  }

  async #measureClock(source: Source, signal: AbortSignal): Promise<void> {
    const trips: [sent: number, serverTime: number, received: number][] = [];
    while (trips.length < ROUND_TRIPS) {
      trips.push([localTime(), await source.time(signal), localTime()]);
    }
    signal.throwIfAborted();
    const clock = (this.#clock ??= new Clock());
    trips.forEach((trip) => clock.addSample(...trip));
    this.#measuredAt = localTime();
  }
}
