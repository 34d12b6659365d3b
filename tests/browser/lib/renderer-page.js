// A page with the renderer and nothing else, which draws only when asked. renderer-driver.js drives it.
import {
  Color,
  DataTexture,
  OrthographicCamera,
  PerspectiveCamera,
  Raycaster,
  Scene,
  WebGLRenderer,
} from 'three';

import { withBuffer } from '../../../clients/web/src/core/index.ts';
import {
  Api,
  BakedSource,
  LiveSource,
  PackSource,
  SceneRenderer,
} from '../../../clients/web/src/renderer/index.ts';

const {
  name,
  bake,
  pack,
  antialias = false,
  ...options
} = JSON.parse(decodeURIComponent(location.search.slice(1)));
const gl = new WebGLRenderer({ antialias, preserveDrawingBuffer: true });
gl.setSize(innerWidth, innerHeight);
gl.shadowMap.enabled = true;
document.body.append(gl.domElement);

const source = bake
  ? new BakedSource(bake)
  : pack
    ? new PackSource(pack)
    : new LiveSource(new Api().scene(name));
const renderer = new SceneRenderer(source, { growSeconds: 0, ...options });
const scene = new Scene().add(renderer.object);

/** `span` metres high for an isometric camera, or else `fov` degrees. */
function cameraFor({ span, fov = 50 }) {
  const aspect = innerWidth / innerHeight;
  return span
    ? new OrthographicCamera(
        (-span * aspect) / 2,
        (span * aspect) / 2,
        span / 2,
        -span / 2,
        0,
        4000 + 4 * span,
      )
    : new PerspectiveCamera(fov, aspect, 0.3, 20000);
}

const driver = {
  gl,
  source,
  BakedSource,
  PackSource,
  withBuffer,
  renderer,
  camera: undefined,
  errors: [],
  /** The latest revision that the stream has announced. */
  revision: 0,

  /**
   * Looks at `[x, height, z]` from `from` further on; heights are over the ground at the target.
   */
  async look(shot) {
    const { at = [0, 0, 0], from = [600, 600, 600] } = shot;
    driver.camera = cameraFor(shot);
    for (
      let ground = NaN, pass = 0;
      pass < 3 && ground !== renderer.heightAt(at[0], at[2]);
      pass++
    ) {
      ground = renderer.heightAt(at[0], at[2]);
      driver.camera.position.set(at[0] + from[0], ground + at[1] + from[1], at[2] + from[2]);
      driver.camera.lookAt(at[0], ground + at[1], at[2]);
      await renderer.load(driver.camera);
    }
    return renderer.stats;
  },

  draw(windTime, type) {
    renderer.wind.fixedTime = windTime ?? renderer.wind.fixedTime ?? renderer.wind.time;
    renderer.update(driver.camera);
    gl.render(scene, driver.camera);
    return gl.domElement.toDataURL(type, 0.88);
  },

  /** The name of what draws. */
  gpu() {
    const context = gl.getContext();
    const { UNMASKED_RENDERER_WEBGL } = context.getExtension('WEBGL_debug_renderer_info');
    return context.getParameter(UNMASKED_RENDERER_WEBGL);
  },

  /** Counts one frame's calls to WebGL that draw, in place of making them. */
  count() {
    const [context, sums] = [gl.getContext(), { calls: 0, triangles: 0, shadowTriangles: 0 }];
    const add = (vertices, instances = 1) => {
      sums.calls++;
      sums.triangles += (vertices / 3) * instances;
      sums.shadowTriangles += gl.getRenderTarget() ? (vertices / 3) * instances : 0;
    };
    const counters = {
      drawArrays: (_mode, _first, count) => add(count),
      drawArraysInstanced: (_mode, _first, count, instances) => add(count, instances),
      drawElements: (_mode, count) => add(count),
      drawElementsInstanced: (_mode, count, _type, _offset, instances) => add(count, instances),
    };
    Object.assign(context, counters);
    renderer.update(driver.camera);
    gl.render(scene, driver.camera);
    Object.keys(counters).forEach((call) => delete context[call]);
    return sums;
  },

  /** The median milliseconds of a frame in which the camera turns, so that levels are chosen anew. */
  time(frames, isDrawn) {
    const context = gl.getContext();
    const times = Array.from({ length: frames }, (_, i) => {
      const start = performance.now();
      driver.camera.rotateY(i % 2 ? -0.005 : 0.005);
      renderer.update(driver.camera);
      if (isDrawn) {
        gl.render(scene, driver.camera);
        context.readPixels(0, 0, 1, 1, context.RGBA, context.UNSIGNED_BYTE, new Uint8Array(4));
      }
      return performance.now() - start;
    });
    return times.sort((a, b) => a - b)[frames >> 1];
  },

  /** Lays one colour over a rect of the ground. */
  drape(color, rect) {
    const texel = [...new Color(color).toArray().map((value) => 255 * value), 255];
    const texture = new DataTexture(Uint8Array.from(texel));
    texture.needsUpdate = true;
    renderer.setOverlay({ texture, rect });
  },

  /** Puts the page's own clock forward. */
  skip(seconds) {
    const now = performance.now.bind(performance);
    performance.now = () => now() + 1000 * seconds;
  },

  /** Through a point of the screen, from -1 to 1 each way. */
  rayAt(x, y) {
    const caster = new Raycaster();
    caster.setFromCamera({ x, y }, driver.camera);
    return caster.ray;
  },
};

renderer.addEventListener('error', ({ error }) => driver.errors.push(error.message));
renderer.addEventListener('change', ({ change }) => (driver.revision = change.revision));
window.driver = driver;
