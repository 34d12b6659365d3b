// The uniforms that all of a renderer's materials share, and how those are built on three's own.
//
// Shaders count x and z from an origin near the view, on which every mesh is placed. three.js takes
// the camera from that in double precision, so nothing shakes far from the scene's own origin.
import {
  Color,
  type IUniform,
  type Material,
  type Texture,
  Vector2,
  Vector3,
  Vector4,
} from 'three';

import { PUSHER_FLOATS, WIND_FLOATS } from '../core/index.ts';

export const MAX_HAZY_STORMS = 2;

export function makeUniforms() {
  return {
    spxOrigin: { value: new Vector2() },
    /** The eye from the origin, and 1 in perspective. */
    spxEye: { value: new Vector4() },
    /** The way it looks, and the height of its view. */
    spxGaze: { value: new Vector4() },
    spxWind: { value: new Float32Array(WIND_FLOATS) },
    spxGusts: { value: null as Texture | null },
    spxPushers: { value: new Float32Array(PUSHER_FLOATS) },
    spxTrail: { value: null as Texture | null },
    spxNoise: { value: null as Texture | null },

    /** The growth clock, and how long growing takes. */
    spxGrowth: { value: new Vector2() },
    /** How far plants and grass are drawn, and the request's `detail`. */
    spxReach: { value: new Vector3() },
    /** Which wind colours are shown in place of the models' own. */
    spxChannels: { value: new Vector3() },

    spxHazeColor: { value: new Color() },
    /** One over how far clear air hides things, and one over where the view ends. */
    spxHazeDepth: { value: new Vector2() },
    spxDustColor: { value: new Color('#b98a60') },
    /** Two rows each: direction, front and depth; then dust, height, billows' shift and floor. */
    spxStorms: { value: new Float32Array(8 * MAX_HAZY_STORMS) },
  };
}

export type Uniforms = ReturnType<typeof makeUniforms>;

/** GLSL to go before `main`, and after or in place of three's chunks, by their names. */
export interface ShaderPatch {
  head: string;
  after?: Record<string, string>;
  instead?: Record<string, string>;
}

function patched(source: string, { head, after = {}, instead = {} }: ShaderPatch): string {
  return source
    .replace('void main() {', `${head}\nvoid main() {`)
    .replace(/#include <(\w+)>/g, (line, name: string) =>
      [instead[name] ?? line, after[name] ?? ''].join('\n'),
    );
}

/** Materials of one `name` must have the same patches, since they share programs. */
export function patchMaterial<T extends Material>(
  material: T,
  name: string,
  uniforms: Record<string, IUniform>,
  vertex: ShaderPatch,
  fragment: ShaderPatch = { head: '' },
): T {
  material.name = name;
  material.customProgramCacheKey = () => name;
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, uniforms);
    shader.vertexShader = patched(shader.vertexShader, vertex);
    shader.fragmentShader = patched(shader.fragmentShader, fragment);
  };
  return material;
}
