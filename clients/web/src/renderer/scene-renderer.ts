// One scene, drawn: ties the source's messages and the camera to the plants, ground, wind and air.
import { type Camera, EventDispatcher, Group, MathUtils, Ray, Vector3 } from 'three';

import { Dust } from './air/dust.ts';
import { Environment } from './air/environment.ts';
import { writeStorms } from './air/haze.ts';
import { puffsOf } from './air/puffs.ts';
import type { Instance } from './buffer.ts';
import { BackgroundTask, type TaskHost, isFinal } from './background-task.ts';
import { whenCoreLoaded } from './core.ts';
import { GroundOverlays, type Overlay } from './ground/overlays.ts';
import { Ground } from './ground/ground.ts';
import { type TilePart, TILE_PARTS } from './ground/tile.ts';
import {
  type Channel,
  defaults,
  type RendererEvents,
  type RendererOptions,
  type Stats,
} from './options.ts';
import { Bins } from './plants/bins.ts';
import { pickInstance } from './plants/pick.ts';
import { Plants } from './plants/plants.ts';
import { ViewLimits } from './view-limits.ts';
import type {
  Change,
  Connection,
  InstanceSet,
  Message,
  Rect,
  SceneDocument,
  Source,
} from './source.ts';
import { noiseTexture } from './textures.ts';
import { makeUniforms } from './uniforms.ts';
import { View } from './view.ts';
import { Trample, type TrampleView } from './wind/trample.ts';
import { Wind, type WindView } from './wind/wind.ts';

const CHANNELS = { red: [1, 0, 0], green: [0, 1, 0], blue: [0, 0, 1], all: [1, 1, 1] };
const SETS: InstanceSet[] = ['plants', 'grass'];
/** The shaders' origin moves in steps of this many metres. */
const ORIGIN_STEP = 256;
/** Grass is listed this many metres past its reach, which moves as the eye climbs. */
const GRASS_SLACK_M = 10;
const ENDLESS_SHADOWS = { near: Infinity, far: Infinity };
/** What these kinds of change touch. Any other may touch anything. */
const TOUCHED: Record<string, TilePart[] | undefined> = {
  paint: ['color'],
  density: ['color'],
  object: ['color', 'shapes'],
};

export class SceneRenderer extends EventDispatcher<RendererEvents> {
  /** Add this to a three.js scene. Rays, points and heights here are all in its own space. */
  readonly object = new Group();
  readonly environment: Environment | undefined;
  readonly debug = {
    /** Shows the models' wind colours in place of their own. */
    channel: undefined as Channel | undefined,
    /** Outlines each bin in the `LOD_COLORS` of its plants, and within that of its grass. */
    binBorders: false,
  };

  readonly #source: Source;
  readonly #lifetime = new AbortController();
  readonly #uniforms = makeUniforms();
  readonly #overlays = new GroundOverlays();
  /** What is placed from the shaders' origin. */
  readonly #anchored = new Group();
  readonly #dust = new Dust(this.#uniforms);
  readonly #detail: number;
  readonly #limits: ViewLimits;
  readonly #wind: Wind;
  readonly #trample = new Trample();
  readonly #plants: Plants;
  readonly #bins: Bins;
  readonly #ground: Ground;
  readonly #reading: BackgroundTask;
  #scene: SceneDocument | undefined;
  #connection: Connection = 'connecting';
  /** The view for which bins and ground were last requested. */
  #view: View | undefined;
  #altitude = 0;
  #shadowDepth = 0;
  /** Where the ground is to be fetched again once the scene has been read. */
  #unread: (Rect | undefined)[] = [];
  #wasRefused = false;
  #waiting: (() => void)[] = [];

  constructor(source: Source, given: Partial<RendererOptions> = {}) {
    super();
    const options = { ...defaults(), ...given };
    const host: TaskHost = {
      signal: this.#lifetime.signal,
      onProgress: () => this.#onProgress(),
      onError: (error) => this.#onError(error),
    };
    this.#source = source;
    this.#detail = options.detail;
    this.#limits = new ViewLimits(options);
    this.#wind = new Wind(source, host);
    this.#uniforms.spxGusts.value = this.#wind.texture;
    this.#uniforms.spxTrail.value = this.#trample.texture;
    this.#uniforms.spxNoise.value = noiseTexture();
    this.#plants = new Plants(source, host, this.#uniforms, options.growSeconds);
    this.#bins = new Bins(source, host, {
      onBin: (id, bin) => {
        this.#plants.setBin(id, bin);
        this.#overlays.onBinsChanged();
      },
      onTooLarge: () => this.#limits.shorten(),
      request: () =>
        this.#scene &&
        this.#view &&
        this.#limits.request(
          this.#view,
          this.#altitude,
          SETS.filter((set) => this.isShown(set)),
        ),
    });
    const groundUniforms = { ...this.#uniforms, ...this.#overlays.uniforms };
    this.#ground = new Ground(source, host, groundUniforms, options.sheds);
    this.#reading = new BackgroundTask(host, (signal) => this.#readScene(signal));
    this.#anchored.add(...Object.values(this.#plants.sets), this.#dust.object);
    this.object.add(this.#anchored, this.#ground.object);
    if (options.environment) {
      this.environment = new Environment(this.#uniforms, options.shadowSize);
      this.object.add(this.environment.object);
    }
    new BackgroundTask(host, () => this.#start(host.signal)).request();
  }

  /** Read again on each change but paint, which alters nothing in it but its `revision`. */
  get scene(): SceneDocument | undefined {
    return this.#scene;
  }

  get connection(): Connection {
    return this.#connection;
  }

  get wind(): WindView {
    return this.#wind;
  }

  get trample(): TrampleView {
    return this.#trample;
  }

  /** Whether all has arrived that the latest `update` needs, as of the latest change heard of. */
  get isLoaded(): boolean {
    const parts = [this.#wind, this.#bins, this.#plants, this.#ground];
    const isBegun = this.#scene !== undefined && this.#view !== undefined;
    return isBegun && this.#reading.isIdle && parts.every((part) => part.isLoaded);
  }

  /** Whether instances are still growing or shrinking, so that more frames are due. */
  get isGrowing(): boolean {
    return this.#plants.isGrowing;
  }

  get stats(): Stats {
    return {
      ...this.#plants.stats,
      bins: this.#bins.held.size,
      tiles: this.#ground.tileCount,
      bytesFetched: this.#source.bytesFetched,
      bytesHeld: [...this.#bins.held.values()].reduce(
        (sum, bin) => sum + bin.buffer.bytes.length,
        0,
      ),
    };
  }

  /** Call before drawing each frame. */
  update(camera: Camera): void {
    const view = new View(camera, this.object);
    const altitude = Math.max(view.eye.y - this.heightAt(view.eye.x, view.eye.z), 0);
    const focus = this.#focusOf(view, altitude);
    const hasClimbed = view.isPerspective && Math.abs(altitude - this.#altitude) > 4;
    const shadows = this.environment?.shadowReach(view, focus) ?? ENDLESS_SHADOWS;
    if (!this.#view?.isNear(view) || hasClimbed || shadows.far !== this.#shadowDepth) {
      if (Math.abs(altitude - this.#altitude) > 100 || this.#view?.height !== view.height) {
        this.#limits.restore();
      }
      [this.#view, this.#altitude, this.#shadowDepth] = [view, altitude, shadows.far];
      this.#bins.refresh();
      this.#ground.setView(view);
      this.#plants.setDrawView({
        view,
        frustum: view.frustum(1.02),
        detail: this.#detail,
        grassReach: this.#limits.reach(view, altitude)[1] + GRASS_SLACK_M,
        shadows,
      });
    }
    this.#placeOrigin(view, focus);
    this.#uniforms.spxReach.value.set(...this.#limits.reach(view, altitude), this.#detail);
    const { channel, binBorders } = this.debug;
    this.#uniforms.spxChannels.value.fromArray(channel ? CHANNELS[channel] : [0, 0, 0]);
    this.#overlays.update(
      this.#uniforms.spxOrigin.value,
      binBorders ? this.#bins.held.values() : undefined,
    );
    this.#plants.update();
    this.#updateAir(view, focus);
  }

  /** Updates until all that this camera sees has arrived, so that the next frame is complete. */
  async load(camera: Camera): Promise<void> {
    for (this.update(camera); !this.isLoaded; this.update(camera)) {
      await this.whenLoaded();
    }
  }

  /** Resolves when `isLoaded`. Rejects if the renderer is disposed of first. */
  async whenLoaded(): Promise<void> {
    while (!this.isLoaded) {
      this.#lifetime.signal.throwIfAborted();
      await new Promise<void>((resolve) => this.#waiting.push(resolve));
    }
  }

  heightAt(x: number, z: number): number {
    return this.#ground.heightAt(x, z);
  }

  /** Where a ray meets the ground, which goes on beyond the scene. */
  pickGround(ray: Ray): Vector3 | undefined {
    const distance = this.#ground.distanceAlong(ray);
    return distance === undefined ? undefined : ray.at(distance, new Vector3());
  }

  /** The first instance of these sets that a ray meets before the ground. */
  pickInstance(ray: Ray, sets: readonly InstanceSet[] = ['plants']): Instance | undefined {
    const bins = [...this.#bins.held.values()].filter(({ buffer: { set } }) =>
      sets.includes(set === 'far' ? 'plants' : set),
    );
    const furthest = (this.#ground.distanceAlong(ray) ?? Infinity) + 0.1;
    return pickInstance(ray, furthest, bins, (batch) => this.#plants.modelOf(batch));
  }

  isShown(set: InstanceSet): boolean {
    return this.#plants.sets[set].visible;
  }

  /** A hidden set is not fetched either. */
  setShown(set: InstanceSet, isShown: boolean): void {
    if (isShown !== this.isShown(set)) {
      this.#plants.sets[set].visible = isShown;
      this.#bins.refresh();
    }
  }

  /** Drapes a picture over the ground. The texture stays the caller's to dispose of. */
  setOverlay(overlay: Overlay | undefined): void {
    this.#overlays.overlay = overlay;
  }

  dispose(): void {
    this.#lifetime.abort();
    this.#setScene(undefined);
    this.object.removeFromParent();
    const air = [this.#wind, this.#trample, this.#uniforms.spxNoise.value];
    const parts = [this.#plants, this.#ground, this.#overlays, this.#dust, this.environment];
    [...parts, ...air].forEach((part) => part?.dispose());
    this.#onProgress();
  }

  /** All that needs the core follows from a message, so none is heard until that has loaded. */
  async #start(signal: AbortSignal): Promise<void> {
    await whenCoreLoaded();
    signal.throwIfAborted();
    const onMessage = (message: Message) => this.#onMessage(message);
    this.#source.follow(
      { onMessage, onConnection: (...news) => this.#onConnection(...news) },
      signal,
    );
  }

  /** The ground in the middle of the view; or, for a view along the ground, a little way ahead. */
  #focusOf({ eye, forward, isPerspective }: View, altitude: number): Vector3 {
    const ray = new Ray(eye, forward);
    const furthest = isPerspective ? 30 + 4 * altitude : Infinity;
    const distance = this.#ground.distanceAlong(ray) ?? (isPerspective ? furthest : 0);
    const focus = ray.at(Math.min(distance, furthest), new Vector3());
    return focus.setY(this.heightAt(focus.x, focus.z));
  }

  #placeOrigin(view: View, focus: Vector3): void {
    const { spxOrigin, spxEye, spxGaze } = this.#uniforms;
    const { x, y: z } = spxOrigin.value
      .set(focus.x, focus.z)
      .divideScalar(ORIGIN_STEP)
      .round()
      .multiplyScalar(ORIGIN_STEP);
    this.#anchored.position.set(x, 0, z);
    spxEye.value.set(view.eye.x - x, view.eye.y, view.eye.z - z, Number(view.isPerspective));
    spxGaze.value.set(...view.forward.toArray(), view.height);
  }

  #updateAir(view: View, focus: Vector3): void {
    const { spxOrigin, spxWind, spxStorms, spxPushers } = this.#uniforms;
    const origin = spxOrigin.value.toArray();
    const moment = this.#wind.update(...origin);
    const dustAt = (points: number[]) => this.#wind.dustAt(points);
    if (moment) {
      const across = 3 / view.magnification(view.eye.distanceTo(focus));
      const side = MathUtils.clamp(MathUtils.ceilPowerOfTwo(across), 64, 2048);
      const stage = { centre: [focus.x, focus.z] as const, side, dustAt };
      spxWind.value.set(moment.uniforms);
      spxPushers.value.set(this.#trample.update(moment.time_s, ...origin));
      writeStorms(spxStorms.value, moment, origin, focus.y);
      this.#dust.update(puffsOf(moment, stage), (x, z) => this.heightAt(x, z));
    }
    this.environment?.update(view, focus, moment?.dust ?? 0);
  }

  #onMessage(message: Message): void {
    if (message.type === 'wind') {
      this.#wind.accept(message);
      this.dispatchEvent({ type: 'wind' });
    } else if (message.type === 'heartbeat') {
      return this.#wind.onHeartbeat(message.time);
    } else if (message.type === 'resync') {
      this.#onResync(message.uid);
      this.dispatchEvent({ type: 'resync' });
    } else if (message.type === 'change') {
      this.#onChange(message);
      this.dispatchEvent({ type: 'change', change: message });
    } else if (message.type === 'models') {
      this.#reading.request();
      this.#bins.refresh(); // culling goes by the models
    }
    this.#onProgress();
  }

  #onResync(uid: string): void {
    if (this.#scene && this.#scene.uid !== uid) {
      this.#setScene(undefined);
    }
    this.#bins.invalidate(undefined, 0);
    this.#readAll();
  }

  #readAll(): void {
    this.#unread.push(undefined);
    this.#reading.request();
  }

  #onChange({ kind, dirty: rect, revision }: Change): void {
    const [dirty, touched] = [(rect ?? undefined) as Rect | undefined, TOUCHED[kind]];
    if (dirty) {
      this.#bins.invalidate(dirty, revision);
    }
    if (dirty && touched) {
      this.#ground.invalidate(touched, dirty);
      this.#bins.refresh();
    }
    if (kind !== 'paint') {
      this.#unread.push(...(dirty && !touched ? [kind === 'terrain' ? undefined : dirty] : []));
      this.#reading.request();
    }
  }

  async #readScene(signal: AbortSignal): Promise<void> {
    const [count, scene] = [this.#unread.length, await this.#source.scene(signal)];
    const differs = (...fields: (keyof SceneDocument)[]) =>
      fields.some((field) => JSON.stringify(scene[field]) !== JSON.stringify(this.#scene?.[field]));
    const dirty = this.#unread.splice(0, count);
    if (differs('uid', 'rect', 'bin_size', 'terrain', 'layers', 'species')) {
      dirty.push(undefined);
    }
    this.#setScene(scene);
    dirty.forEach((rect) => this.#ground.invalidate(TILE_PARTS, rect));
    if (dirty.length > 0) {
      this.#bins.refresh();
    }
  }

  #setScene(scene: SceneDocument | undefined): void {
    this.#scene = scene;
    this.#ground.setScene(scene);
    if (scene) {
      this.#plants.setSpecies(scene.species);
    } else {
      this.#bins.clear();
      this.#bins.refresh();
    }
    this.dispatchEvent({ type: 'scene' });
  }

  #onConnection(connection: Connection, error?: Error): void {
    this.#connection = connection;
    if (connection === 'open') {
      this.#wind.onConnected();
      this.#recover();
    } else if (connection === 'missing' && this.#scene) {
      this.#setScene(undefined);
    }
    this.dispatchEvent({ type: 'connection', connection, error });
    this.#onProgress();
  }

  /** Repeats refused requests on a new connection, which may have a better token. */
  #recover(): void {
    if (this.#wasRefused) {
      this.#wasRefused = false;
      this.#plants.reloadModels();
      this.#readAll();
    }
  }

  #onProgress(): void {
    this.#waiting.splice(0).forEach((resolve) => resolve());
    this.dispatchEvent({ type: 'redraw' });
  }

  #onError(cause: unknown): void {
    this.#wasRefused ||= isFinal(cause);
    const error = cause instanceof Error ? cause : new Error(String(cause));
    this.dispatchEvent({ type: 'error', error });
  }
}
