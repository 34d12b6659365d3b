// A small 3D view of a plot, beside the page's own. A drag turns it, and zooms it up and down.
import * as THREE from 'three';

import type { SceneApi, Schemas } from '../../api/index.ts';
import { SceneRenderer } from '../../renderer/index.ts';
import { h } from '../ui/dom.ts';
import { warnOfRenderer } from '../ui/notices.ts';
import { Value } from '../ui/value.ts';
import { frameLoop } from './frame-loop.ts';
import { FramePacer } from './frame-pacer.ts';
import { PlotSource } from './plot-source.ts';
import type { Quality } from './quality.ts';

export interface Framing {
  viewHeightM: number;
  /** The height above the plot's middle that is in the middle of the view. */
  middleM: number;
  pitchDeg?: number;
}

const MIDDLE_M = 32;
const TURN_DEG_PER_S = 18;
const TURN_DEG_PER_PX = 0.5;
const ZOOM = { perPx: 0.01, least: 0.1, most: 2 };

export class PlotView {
  /** It is `aria-busy` until it shows the latest plot. */
  readonly element: HTMLElement;
  /** Whether it turns by itself, with the wind blowing. */
  readonly isAnimated = new Value(false);
  readonly #source: PlotSource;
  readonly #renderer: SceneRenderer;
  readonly #webgl: THREE.WebGLRenderer;
  readonly #pacer: FramePacer;
  readonly #world = new THREE.Scene();
  readonly #camera = new THREE.OrthographicCamera();
  readonly #wake = frameLoop(() => this.#tick());
  #framing: Framing | undefined;
  #yawDeg = 30;
  #zoom = 1;
  #tickedMs = 0;
  #needsRedraw = false;

  constructor(
    api: SceneApi,
    private readonly quality: Quality,
    label: string,
  ) {
    this.#source = new PlotSource(api);
    const shadowSize = quality.renderer.shadowSize ?? 1024;
    this.#renderer = new SceneRenderer(this.#source, { shadowSize, growSeconds: 0 });
    this.#webgl = new THREE.WebGLRenderer({ antialias: quality.antialias });
    this.#webgl.shadowMap.enabled = true;
    this.#pacer = new FramePacer(this.#webgl.getContext() as WebGL2RenderingContext);
    this.#world.add(this.#renderer.object);
    const attributes = {
      role: 'img',
      'aria-label': label,
      title: 'Drag sideways to turn it, and up or down to zoom.',
      onpointerdown: ({ pointerId }: PointerEvent) => this.element.setPointerCapture(pointerId),
      onpointermove: (event: PointerEvent) => this.#drag(event),
    };
    this.element = h('div.plot', attributes, this.#webgl.domElement);
    this.#renderer.addEventListener('redraw', () => this.#redraw());
    this.#renderer.addEventListener('error', ({ error }) => warnOfRenderer(error));
    this.isAnimated.onChange(() => this.#redraw());
    new ResizeObserver(() => this.#redraw()).observe(this.element);
  }

  get heldFiles(): string[] {
    return this.#source.heldFiles;
  }

  show(plot: Schemas['Plot'], framing: Framing, level = 0): void {
    this.#framing = framing;
    this.#source.show(plot, level);
  }

  /** A browser allows a page few WebGL contexts, and takes the oldest away, which is the scene's. */
  dispose(): void {
    this.#framing = undefined;
    this.#renderer.dispose();
    this.#webgl.dispose();
    this.#webgl.forceContextLoss();
  }

  #drag({ pointerId, movementX, movementY }: PointerEvent): void {
    if (!this.element.hasPointerCapture(pointerId)) return;
    this.#yawDeg -= movementX * TURN_DEG_PER_PX;
    this.#zoom = THREE.MathUtils.clamp(
      this.#zoom * Math.exp(movementY * ZOOM.perPx),
      ZOOM.least,
      ZOOM.most,
    );
    this.#redraw();
  }

  #redraw(): void {
    this.#needsRedraw = true;
    if (this.#framing && !this.isAnimated.get()) this.element.ariaBusy = 'true';
    this.#wake();
  }

  #placeCamera({ viewHeightM, middleM, pitchDeg = 35 }: Framing, aspect: number): void {
    const camera = this.#camera;
    const [top, tilt] = [(viewHeightM * this.#zoom) / 2, THREE.MathUtils.degToRad(pitchDeg)];
    const range = (2 * top + middleM + MIDDLE_M) / Math.sin(tilt); // so that no ground is behind it
    Object.assign(camera, {
      top,
      bottom: -top,
      right: top * aspect,
      left: -top * aspect,
      near: 0,
      far: 2 * range,
    });
    camera.rotation.set(-tilt, THREE.MathUtils.degToRad(this.#yawDeg), 0, 'YXZ');
    camera.position
      .set(0, 0, range)
      .applyEuler(camera.rotation)
      .add({ x: MIDDLE_M, y: middleM, z: MIDDLE_M });
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }

  /** Returns whether there is more to draw, or to wait for. */
  #tick(): boolean {
    const { clientWidth: width, clientHeight: height } = this.element;
    const [isAnimated, isReady] = [this.isAnimated.get(), this.#pacer.isReady()];
    if (!this.#framing || width === 0) {
      this.element.ariaBusy = null;
      return false;
    }
    const elapsedS = Math.min((performance.now() - this.#tickedMs) / 1000, 0.1);
    this.#tickedMs = performance.now();
    if (isAnimated) this.#yawDeg += TURN_DEG_PER_S * elapsedS;
    if (isReady && (this.#needsRedraw || isAnimated)) {
      this.#placeCamera(this.#framing, width / height);
      this.#renderer.update(this.#camera);
      if (this.#renderer.isLoaded || isAnimated) this.#draw(width, height);
    }
    const isBusy = !isAnimated && (this.#needsRedraw || this.#pacer.isDrawing);
    this.element.ariaBusy = isBusy ? 'true' : null;
    return isBusy || isAnimated;
  }

  #draw(width: number, height: number): void {
    const ratio = THREE.MathUtils.clamp(this.quality.pixelRatio, 1, devicePixelRatio);
    const [x, y] = [width, height].map((px) => Math.ceil(px * ratio));
    const { domElement } = this.#webgl;
    if (domElement.width !== x || domElement.height !== y) this.#webgl.setSize(x, y, false);
    this.#pacer.draw(() => this.#webgl.render(this.#world, this.#camera));
    this.#needsRedraw = false;
  }
}
