// The 3D view: the renderer, the camera, the 2D overlay, and the loop that draws them.
//
// While the wind is not animated, a frame is drawn only when something has changed. The view is
// `aria-busy` until it shows all that it has heard of.
import * as THREE from 'three';

import { SceneRenderer } from '../../renderer/index.ts';
import type { Session } from '../session.ts';
import { clamped, distance, minus, plus, type Point, type Rect } from '../shapes.ts';
import { h } from '../ui/dom.ts';
import { warnAt } from '../ui/notices.ts';
import { Value } from '../ui/value.ts';
import { EditorSource } from './editor-source.ts';
import { frameLoop } from './frame-loop.ts';
import { FramePacer } from './frame-pacer.ts';
import type { Graphics, Quality } from './quality.ts';
import { CameraRig } from './camera-rig.ts';
import { type Pixel, Overlay2D } from './overlay-2d.ts';

/** An instance under the pointer. */
export interface PickedInstance {
  id: string;
  species: string;
  position: Point;
  scale: number;
}

/** Ground further than this outside the scene counts as sky. */
const GROUND_MARGIN_M = 500;
const MOST_PIXELS = 4e6;
/** A still view that is loading shows what it has this often. */
const PARTIAL_FRAME_MS = 1000;

export class Viewport {
  readonly element: HTMLElement;
  readonly world = new THREE.Scene();
  readonly source: EditorSource;
  readonly renderer: SceneRenderer;
  readonly rig: CameraRig;
  readonly overlay: Overlay2D;
  readonly isAnimated = new Value(!matchMedia('(prefers-reduced-motion: reduce)').matches);
  readonly isBusy = new Value(true);
  /**
   * A square around what the camera looks at. Its side is a power of two, and it moves in steps.
   */
  readonly region = new Value<Rect>([0, 0, 1, 1]);
  /** Called in order, to draw the overlay. */
  readonly overlayDrawers: ((overlay: Overlay2D) => void)[] = [];
  readonly quality: Quality;
  readonly pacer: FramePacer;
  readonly webgl: THREE.WebGLRenderer;
  readonly #session: Session;
  readonly #raycaster = new THREE.Raycaster();
  readonly #wake = frameLoop(() => this.#tick());
  #needsRedraw = true;
  #hasMoved = false;
  #isOverlayStale = true;
  #drawnMs = performance.now();

  constructor(session: Session, { gl, quality }: Graphics) {
    this.#session = session;
    this.quality = quality;
    this.webgl = new THREE.WebGLRenderer({ canvas: gl.canvas, context: gl });
    this.webgl.shadowMap.enabled = true;
    this.pacer = new FramePacer(gl);
    this.source = new EditorSource(session.api);
    this.renderer = new SceneRenderer(this.source, quality.renderer);
    this.world.add(this.renderer.object);
    session.follow(this.renderer, this.source);

    this.rig = new CameraRig(() => session.scene.get().rect, this.heightAt);
    this.overlay = new Overlay2D(() => this.rig.camera, this.heightAt);
    const label = 'Scene view. Arrow keys move it, and Enter uses the tool in its middle.';
    const attributes = { tabindex: 0, role: 'application', 'aria-label': label };
    this.element = h('div.viewport', attributes, this.webgl.domElement, this.overlay.canvas);

    this.isBusy.watch((isBusy) => this.element.setAttribute('aria-busy', String(isBusy)));
    this.isAnimated.onChange(() => this.redraw());
    this.rig.pose.onChange(() => this.#onMove());
    session.refreshes.onChange(this.#wake);
    this.renderer.addEventListener('redraw', () => this.redraw());
    gl.canvas.addEventListener('webglcontextrestored', () => this.redraw());
  }

  readonly heightAt = ([x, z]: Point): number => this.renderer.heightAt(x, z);

  /** Call once the element is in the page. */
  start(): void {
    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(this.element);
  }

  redraw(): void {
    this.#needsRedraw = true;
    this.isBusy.set(true);
    this.#wake();
  }

  redrawOverlay(): void {
    this.#isOverlayStale = true;
    this.#wake();
  }

  groundAt(pixel: Pixel): Point | undefined {
    const hit = this.renderer.pickGround(this.#rayAt(pixel));
    const point = hit && [hit.x, hit.z];
    const isNear =
      point && distance(point, clamped(point, this.#session.scene.get().rect)) < GROUND_MARGIN_M;
    return isNear ? point : undefined;
  }

  /** Where the line of sight to a point on the ground is at these heights above that point. */
  lineOfSight({ at, pixel }: { at: Point; pixel: Pixel }, heights: number[]): Point[] {
    const { x, y, z } = this.#rayAt(pixel).direction;
    return heights.map((height) => plus(at, [(x / y) * height, (z / y) * height]));
  }

  instanceAt(pixel: Pixel): PickedInstance | undefined {
    const found = this.renderer.pickInstance(this.#rayAt(pixel));
    if (!found) return undefined;
    const { id, key, position, scale } = found;
    return { id, species: key, position: [position.x, position.z], scale };
  }

  /** Where a pixel's ray meets the horizontal plane of the camera's target, unless far off. */
  planePointAt(pixel: Pixel): Point | undefined {
    const level = new THREE.Plane(new THREE.Vector3(0, 1, 0), -this.rig.target.y);
    const hit = this.#rayAt(pixel).intersectPlane(level, new THREE.Vector3());
    const isNear = hit && hit.distanceTo(this.rig.target) < 4 * this.rig.pose.get().size;
    return isNear ? [hit.x, hit.z] : undefined;
  }

  /** Moves the camera so that the ground at one pixel comes to another. */
  slide(from: Pixel, to: Pixel): void {
    const [held, wanted] = [this.planePointAt(from), this.planePointAt(to)];
    const [right, down] = minus(from, to).map((px) => px / this.overlay.height);
    if (held && wanted) this.rig.move({ at: plus(this.rig.pose.get().at, minus(held, wanted)) });
    else this.rig.pan(right, down);
  }

  /** Zooms so that the ground at the pixel stays there. */
  zoomAt(pixel: Pixel, factor: number): void {
    const anchor = this.planePointAt(pixel) && this.groundAt(pixel);
    this.rig.zoom(factor);
    const drifted = anchor && this.overlay.pixelOf(anchor);
    if (drifted) this.slide(drifted, pixel);
  }

  /** Makes a function that shows a failure at this pixel. */
  errorHandlerAt([x, y]: Pixel): (error: unknown) => void {
    const { left, top } = this.element.getBoundingClientRect();
    return (error) => warnAt(left + x, top + y, error);
  }

  #rayAt([x, y]: Pixel): THREE.Ray {
    const { width, height } = this.overlay;
    const place = new THREE.Vector2((2 * x) / width - 1, 1 - (2 * y) / height);
    this.#raycaster.setFromCamera(place, this.rig.camera);
    return this.#raycaster.ray;
  }

  #resize(): void {
    const [width, height] = [this.element.clientWidth || 1, this.element.clientHeight || 1];
    this.overlay.resize(width, height);
    this.rig.aspect = width / height;
    this.rig.place();
    this.#onMove();
  }

  #onMove(): void {
    const { at, size, pitch } = this.rig.pose.get();
    const depth = 1 / Math.max(Math.sin(THREE.MathUtils.degToRad(pitch)), 0.3);
    const reach = this.rig.projection.get() === 'perspective' ? 1.6 : 1.1;
    const across = Math.max(reach * size * Math.hypot(this.rig.aspect, depth), 32);
    const side = THREE.MathUtils.ceilPowerOfTwo(across);
    const [x, z] = at.map((middle) => (Math.round((8 * middle) / side) * side) / 8 - side / 2);
    this.region.setIfDifferent([x, z, x + side, z + side]);
    this.#hasMoved = true;
    this.redraw();
    this.redrawOverlay();
  }

  /** Returns whether there is more to draw, or to wait for. */
  #tick(): boolean {
    const { renderer, pacer } = this;
    const isReady = pacer.isReady();
    const isLive = this.isAnimated.get() || renderer.isGrowing;
    if (this.#needsRedraw || (isReady && isLive)) {
      this.rig.place(); // the ground under it may have arrived or changed
      renderer.update(this.rig.camera);
      const isOverdue = performance.now() - this.#drawnMs > PARTIAL_FRAME_MS;
      const isWorthIt = this.isAnimated.get() || renderer.isLoaded || this.#hasMoved || isOverdue;
      if (isReady && isWorthIt) this.#draw();
    }
    const isBehind = !this.isAnimated.get() && (pacer.isDrawing || renderer.isGrowing);
    const isWaiting = this.#needsRedraw || !renderer.isLoaded;
    this.isBusy.set(isBehind || isWaiting || this.#session.refreshes.get() > 0);
    if (this.#isOverlayStale) {
      this.#isOverlayStale = false;
      this.overlay.clear();
      this.overlayDrawers.forEach((draw) => draw(this.overlay));
    }
    return isLive || isBehind || isWaiting;
  }

  #draw(): void {
    const { width, height } = this.overlay;
    if (!this.isAnimated.get()) this.pacer.restore();
    const affordable = Math.sqrt(MOST_PIXELS / (width * height));
    const ratio = Math.min(devicePixelRatio, this.quality.pixelRatio, affordable);
    const [x, y] = [width, height].map((px) => Math.ceil(px * ratio * this.pacer.scale));
    const { domElement } = this.webgl;
    if (domElement.width !== x || domElement.height !== y) this.webgl.setSize(x, y, false);
    this.pacer.draw(() => this.webgl.render(this.world, this.rig.camera));
    this.#needsRedraw = this.#hasMoved = false;
    this.#drawnMs = performance.now();
    this.redrawOverlay();
  }
}
