// GLSL for what lies between the eye and a surface: the haze of clear air, and the wind's dust.
// Surfaces work it out at their vertices, and the sky at each pixel.
import WIND from '../../../../../proto/shaders/wind.glsl';
import { MAX_HAZY_STORMS } from '../uniforms.ts';
import type { WindMoment } from '../wind/wind.ts';

const BILLOW_PERIOD = 1400;

export const DUST_ALONG = /* glsl */ `
uniform vec4 spxEye;
uniform vec4 spxGaze;
uniform vec3 spxHazeColor;
uniform vec2 spxHazeDepth;
uniform vec3 spxDustColor;
uniform vec4 spxStorms[${2 * MAX_HAZY_STORMS}];
uniform sampler2D spxNoise;

// The integral of smoothstep(0, 1, x).
float spxSmoothSum(float x) {
  float u = clamp(x, 0.0, 1.0);
  return u * u * u * (1.0 - 0.5 * u) + max(x - 1.0, 0.0);
}

// The colour and opacity of the storms along a line, and of so many more metres of full dust.
// A front leans back as it rises, and billows where the line enters it.
vec4 spxDustAlong(vec3 from, vec3 to, float metres) {
  float shade = 1.0;
  float clear = exp(-metres / 80.0);
  for (int i = 0; i < ${MAX_HAZY_STORMS} && spxStorms[2 * i + 1].x > 0.0; i++) {
    vec4 front = spxStorms[2 * i];
    vec4 body = spxStorms[2 * i + 1];
    vec3 normal = vec3(front.x, 0.35, front.y);
    vec2 behind = (front.z + 0.35 * body.w - vec2(dot(from, normal), dot(to, normal))) / front.w;
    float change = behind.y - behind.x + 1e-4;
    vec3 entry = mix(from, to, behind.x < 0.5 ? clamp((0.5 - behind.x) / change, 0.0, 1.0) : 0.0);
    vec2 onFace = vec2(dot(entry.xz, vec2(front.y, -front.x)) + body.z, entry.y - body.w);
    vec3 billow = textureLod(spxNoise, onFace / ${BILLOW_PERIOD}.0, 0.0).rgb - 0.5;
    billow += 0.4 * (textureLod(spxNoise, onFace / ${BILLOW_PERIOD / 4}.0, 0.0).rgb - 0.5);
    float cover = abs(change) < 0.01 ? smoothstep(0.0, 1.0, behind.x)
                                     : (spxSmoothSum(behind.y) - spxSmoothSum(behind.x)) / change;
    float outside = 1.0 - smoothstep(-1.5, 0.5, behind.x);
    float rise = onFace.y / body.y;
    float below = 1.0 - outside * smoothstep(0.5, 0.58, rise - 0.5 * billow.x);
    float opacity = below * (1.0 - exp(-body.x * max(cover, 0.0) * distance(from, to) / 80.0));
    opacity *= smoothstep(0.0, 0.4, body.x);
    float lit = 0.5 + 1.3 * rise + 0.9 * billow.x - 0.8 * billow.z;
    shade *= mix(1.0, clamp(lit, 0.35, 1.5), outside * opacity * smoothstep(0.0, 1.0, -behind.x));
    clear *= 1.0 - opacity;
  }
  return vec4(spxDustColor * shade, 1.0 - clear);
}`;

export const HAZE_VERTEX = /* glsl */ `
${WIND}
${DUST_ALONG}
varying vec4 vSpxHaze;
varying float vSpxDust;

// Seen from above, dust is only a layer thick, so that the ground never quite vanishes.
void spxFindHaze(vec3 place, float dust) {
  vec3 ray = mix(1000.0 * spxGaze.xyz, place - spxEye.xyz, spxEye.w);
  float away = length(ray);
  float within = away * min(28.0 / max(abs(ray.y), 1.0), 1.0);
  vec4 storm = spxDustAlong(place - ray * within / away, place, dust * 45.0 * within / (within + 45.0));
  float haze = 1.0 - exp(-away * spxHazeDepth.x * away / (away + 500.0));
  haze = spxEye.w * mix(haze, 1.0, smoothstep(0.5, 0.95, away * spxHazeDepth.y));
  vSpxHaze = mix(vec4(spxHazeColor, 1.0) * haze, vec4(storm.rgb, 1.0), storm.a);
  vSpxDust = dust;
}`;

export const HAZE_FRAGMENT = /* glsl */ `
varying vec4 vSpxHaze;
varying float vSpxDust;

// Dust overhead dims and reddens the sun, and softens its shadows.
vec3 spxHazed(ReflectedLight light, vec3 glow) {
  vec3 lit = light.directDiffuse * (1.0 - vSpxDust * vec3(0.72, 0.8, 0.88)) + glow +
             light.indirectDiffuse * (1.0 + vSpxDust * vec3(0.7, 0.1, -0.4));
  return lit * (1.0 - vSpxHaze.a) + vSpxHaze.rgb;
}`;

/** Fills `spxStorms` with the dustiest storms. `groundY` is the height that they stand on. */
export function writeStorms(
  out: Float32Array,
  wind: WindMoment,
  origin: number[],
  groundY: number,
) {
  const storms = wind.events
    .filter(({ type }) => type === 'dust_storm')
    .sort((a, b) => b.dust * b.presence - a.dust * a.presence)
    .slice(0, MAX_HAZY_STORMS);
  const rows = storms.flatMap(({ centre_m: [x, z], direction: [dx, dz], ...storm }) => {
    const front = (x - origin[0]) * dx + (z - origin[1]) * dz;
    const along = (origin[0] * dz - origin[1] * dx + 4 * wind.time_s) % BILLOW_PERIOD;
    return [
      dx,
      dz,
      front,
      storm.radius_m,
      storm.dust * storm.presence,
      storm.height_m,
      along,
      groundY,
    ];
  });
  out.fill(0).set(rows);
}
