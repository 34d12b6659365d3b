// Draws the puffs of dust, as soft cards that face the camera.
import {
  DynamicDrawUsage,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
  PlaneGeometry,
  ShaderMaterial,
} from 'three';

import type { Uniforms } from '../uniforms.ts';
import type { Puff } from './puffs.ts';

const MOST_PUFFS = 6000;
const FAINTEST = 0.01;
const FLOATS = 9;

const vertexShader = /* glsl */ `
#include <common>
#include <logdepthbuf_pars_vertex>
attribute vec4 ball;  // centre and radius
attribute vec4 look;  // opacity, shade, spin and shape
attribute float lift; // above the ground
varying vec2 vAcross;
varying vec2 vGrain;
varying vec3 vLook;

void main() {
  vec4 seen = modelViewMatrix * vec4(ball.xyz, 1.0);
  vAcross = position.xy;
  vGrain = mat2(cos(look.z), sin(look.z), -sin(look.z), cos(look.z)) * vAcross * 0.16 +
           look.w * vec2(1.0, 17.0);
  // It thins before it meets the ground or the eye, where a card would show.
  float above = lift / ball.w + dot(vAcross, modelViewMatrix[1].xy);
  float near = isPerspectiveMatrix(projectionMatrix) ? smoothstep(1.0, 3.0, -seen.z / ball.w) : 1.0;
  vLook = vec3(look.x * near, look.y, above);
  gl_Position = projectionMatrix * (seen + vec4(vAcross * ball.w * step(1e-3, near), 0.0, 0.0));
  #include <logdepthbuf_vertex>
}`;

const fragmentShader = /* glsl */ `
#include <logdepthbuf_pars_fragment>
uniform sampler2D spxNoise;
uniform vec3 spxDustColor;
varying vec2 vAcross;
varying vec2 vGrain;
varying vec3 vLook;

void main() {
  #include <logdepthbuf_fragment>
  float grain = texture2D(spxNoise, vGrain).r - 0.5;
  float body = 1.0 - dot(vAcross, vAcross);
  float opacity = smoothstep(0.0, 1.0, body * (0.9 + 2.2 * grain)) * smoothstep(0.0, 0.35, vLook.z);
  vec3 color = spxDustColor * vLook.y * (1.0 + 0.22 * vAcross.y + 0.3 * grain);
  gl_FragColor = vec4(color, vLook.x * opacity * step(0.0, body));
  #include <tonemapping_fragment>
  #include <colorspace_fragment>
}`;

export class Dust {
  readonly object: Mesh<InstancedBufferGeometry, ShaderMaterial>;

  readonly #uniforms: Uniforms;
  readonly #puffs = new InstancedInterleavedBuffer(new Float32Array(FLOATS * MOST_PUFFS), FLOATS);

  constructor(uniforms: Uniforms) {
    const [card, geometry] = [new PlaneGeometry(2, 2), new InstancedBufferGeometry()];
    geometry.setIndex(card.index).setAttribute('position', card.attributes.position);
    geometry.setAttribute('ball', new InterleavedBufferAttribute(this.#puffs, 4, 0));
    geometry.setAttribute('look', new InterleavedBufferAttribute(this.#puffs, 4, 4));
    geometry.setAttribute('lift', new InterleavedBufferAttribute(this.#puffs, 1, 8));
    this.#puffs.setUsage(DynamicDrawUsage);
    this.#uniforms = uniforms;
    const look = { uniforms, vertexShader, fragmentShader, transparent: true, depthWrite: false };
    this.object = new Mesh(geometry, new ShaderMaterial(look));
    this.object.frustumCulled = this.object.visible = false;
    this.object.raycast = () => undefined;
  }

  update(puffs: Iterable<Puff>, heightAt: (x: number, z: number) => number): void {
    const origin = this.#uniforms.spxOrigin.value;
    let count = 0;
    for (const { x, z, height, radius, opacity, shade, spin, shape } of puffs) {
      if (count === MOST_PUFFS) {
        break;
      }
      if (opacity > FAINTEST) {
        const ball = [x - origin.x, heightAt(x, z) + height, z - origin.y, radius];
        const look = [opacity, shade, spin % (2 * Math.PI), shape];
        this.#puffs.set([...ball, ...look, height], FLOATS * count++);
      }
    }
    this.object.geometry.instanceCount = count;
    this.object.visible = this.#puffs.needsUpdate = count > 0;
  }

  dispose(): void {
    this.object.geometry.dispose();
    this.object.material.dispose();
  }
}
