// The share of pixels that a level of a look takes: "Choosing levels" in docs/renderers.md. The core
// lists an instance under each level that it may need, and the shader gives the level its exact
// share, so a fade is smooth between two listings.
import type { LevelRange } from '../../core/index.ts';

export function levelUniform({ finer, own, shown }: LevelRange): Float32Array {
  return Float32Array.of(...finer, ...own, ...shown, 0, 0);
}

export const LEVEL_GLSL = /* glsl */ `
uniform vec4 spxLevel[2];

float spxRamp(float value, vec2 ramp) {
  return clamp((value - ramp.x) / max(ramp.y - ramp.x, 1e-12), 0.0, 1.0);
}

// The level is drawn where a dither's threshold is from x up to y.
vec2 spxLevelShare(float magnification) {
  return spxRamp(magnification, spxLevel[1].xy) *
         vec2(spxRamp(magnification, spxLevel[0].xy), spxRamp(magnification, spxLevel[0].zw));
}`;
