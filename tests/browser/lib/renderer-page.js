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

import {
  Api,
  BakedSource,
  LiveSource,
  SceneRenderer,
} from '../../../clients/web/src/renderer/index.ts';

const {
  name,
  bake,
  antialias = false,
  ...options
} = JSON.parse(decodeURIComponent(location.search.slice(1)));
const gl = new WebGLRenderer({ antialias, preserveDrawingBuffer: true });
gl.setSize(innerWidth, innerHeight);
gl.shadowMap.enabled = true;
document.body.append(gl.domElement);

const source = bake ? new BakedSource(bake) : new LiveSource(new Api().scene(name));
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
