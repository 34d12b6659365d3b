// The sky: one triangle behind everything, with high cloud, and any storm that stands against it.
import {
  BufferGeometry,
  Color,
  Float32BufferAttribute,
  Mesh,
  ShaderMaterial,
  type Vector3,
} from 'three';

import type { Uniforms } from '../uniforms.ts';
import { DUST_ALONG } from './haze.ts';

const vertexShader = /* glsl */ `
varying vec3 vRay;

void main() {
  vec2 lens = vec2(projectionMatrix[0][0], projectionMatrix[1][1]);
  vRay = vec3((position.xy + projectionMatrix[2].xy) / lens, -1.0) * mat3(modelViewMatrix);
  gl_Position = vec4(position.xy, 0.0, 1.0);
}`;

const fragmentShader = /* glsl */ `
${DUST_ALONG}
uniform vec3 sun;
uniform vec3 zenith;
varying vec3 vRay;

void main() {
  vec3 ray = normalize(mix(spxGaze.xyz, vRay, spxEye.w));
  float up = max(ray.y, 0.0);
  float toSun = max(dot(ray, sun), 0.0);
  vec3 color = mix(spxHazeColor, zenith, 1.0 - exp(-5.0 * up));
  color += vec3(1.0, 0.8, 0.5) * (0.16 * pow(toSun, 10.0) * min(8.0 * up, 1.0) + pow(toSun, 900.0));

  vec2 aloft = ray.xz / (up + 0.14);
  float cloud = texture2D(spxNoise, aloft * vec2(0.035, 0.075) + 0.3).r +
                0.3 * texture2D(spxNoise, aloft * vec2(0.17, 0.3)).r;
  color = mix(color, vec3(0.98, 0.94, 0.9), 0.75 * smoothstep(0.7, 0.95, cloud) * min(7.0 * up, 1.0));

  vec4 dust = spxDustAlong(spxEye.xyz, spxEye.xyz + 4000.0 * normalize(vec3(ray.x, up + 1e-3, ray.z)), 0.0);
  // Half a step of noise keeps the gradient from banding.
  float grain = texelFetch(spxNoise, ivec2(gl_FragCoord.xy) & 127, 0).a - 0.5;
  gl_FragColor = vec4(mix(color, dust.rgb, dust.a) * (1.0 + grain / 160.0), 1.0);
  #include <tonemapping_fragment>
  #include <colorspace_fragment>
}`;

/** `sun` is a unit vector towards it, and may be changed later. */
export function makeSky(shared: Uniforms, sun: Vector3): Mesh<BufferGeometry, ShaderMaterial> {
  const corners = new Float32BufferAttribute([-1, -1, 0, 3, -1, 0, -1, 3, 0], 3);
  const uniforms = { ...shared, sun: { value: sun }, zenith: { value: new Color('#3f7fcb') } };
  const look = { uniforms, vertexShader, fragmentShader, depthTest: false, depthWrite: false };
  const sky = new Mesh(
    new BufferGeometry().setAttribute('position', corners),
    new ShaderMaterial(look),
  );
  sky.frustumCulled = false;
  sky.renderOrder = -1;
  sky.raycast = () => undefined;
  return sky;
}
