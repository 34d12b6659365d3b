// The shaders of instances. They unpack a record as proto/buffer.md says, and bend it with the
// reference shaders, for the picture and for its shadows alike.
import {
  type IUniform,
  MeshDepthMaterial,
  MeshLambertMaterial,
  type MeshStandardMaterial,
  Vector4,
} from 'three';

import TRAMPLE from '../../../../../proto/shaders/trample.glsl';
import type { LevelRange } from '../../core/index.ts';
import { HAZE_FRAGMENT, HAZE_VERTEX } from '../air/haze.ts';
import type { Species } from '../source.ts';
import { patchMaterial, type ShaderPatch, type Uniforms } from '../uniforms.ts';
import { LEVEL_GLSL, levelUniform } from './levels.ts';

/** What the materials of one level of a model are made from. */
export interface MaterialDef {
  species: Species;
  height: number;
  radius: number;
  picture: LevelRange;
  shadow: LevelRange;
  uniforms: Uniforms;
}

const PLACING = /* glsl */ `
${HAZE_VERTEX}
${TRAMPLE}
${LEVEL_GLSL}
attribute uvec4 spxRecord;
attribute vec4 spxExtra; // the bin's corner, when it began to grow or else 0, and its rank among the grass
uniform vec2 spxOrigin;
uniform vec2 spxGrowth;
uniform vec3 spxReach;
uniform vec4 spxSpecies; // height, radius, whether it is grass, and whether it lives
flat varying vec2 vSpxShare;

struct SpxPlant {
  vec3 root;
  mat3 turn;
  float scale, girth, vigour, phase, magnification;
};

mat3 spxTurnOf(uvec4 record) {
  float yaw = float(record.z & 0xffffu) * (6.2831853 / 65536.0);
  vec2 u = vec2(ivec2(record.w << 24, record.w << 16) >> 24) / 127.0;
  u /= max(length(u), 1.0);
  float uy = sqrt(max(1.0 - dot(u, u), 0.0));
  vec2 k = u / (1.0 + uy);
  return mat3(1.0 - k.x * u.x, -u.x, -k.x * u.y, u.x, uy, u.y, -k.x * u.y, -u.y, 1.0 - k.y * u.y) *
         mat3(cos(yaw), 0.0, -sin(yaw), 0.0, 1.0, 0.0, sin(yaw), 0.0, cos(yaw));
}

// False if none of it can show.
bool spxUnpack(out SpxPlant plant) {
  vec2 place = vec2(spxRecord.x & 0xffffu, spxRecord.x >> 16) / 1024.0 + (spxExtra.xy - spxOrigin);
  plant.root = vec3(place.x, uintBitsToFloat(spxRecord.y), place.y);
  float grown = spxExtra.z == 0.0 ? 1.0 : smoothstep(0.0, 1.0, (spxGrowth.x - abs(spxExtra.z)) / spxGrowth.y);
  float size = spxExtra.z < 0.0 ? 1.0 - grown : grown;

  // Things dwindle towards the end of their reach. Grass thins as smoothly as the server's levels
  // do in steps, and what is left spreads to cover for it.
  float away = mix(1.0, distance(plant.root, spxEye.xyz), spxEye.w);
  float reach = mix(spxReach.x, spxReach.y, spxSpecies.z);
  size *= 1.0 - smoothstep(mix(0.95, 0.7, spxSpecies.z), 1.0, away / reach);
  float share = pow(40.0 * spxReach.z / (spxGaze.w * away), 2.0);
  size *= 1.0 - smoothstep(0.8, 1.0, spxExtra.w / share);
  plant.girth = mix(1.0, clamp(pow(share, -0.25), 1.0, 2.0), spxSpecies.z);
  plant.scale = size * float(spxRecord.z >> 16) / 4096.0;
  plant.magnification = float(spxRecord.z >> 16) / 4096.0 * spxReach.z / (spxGaze.w * max(away, 0.01));
  vSpxShare = spxLevelShare(plant.magnification);

  float radius = plant.scale * plant.girth * spxSpecies.y;
  vec4 clip = projectionMatrix * modelViewMatrix * vec4(plant.root, 1.0);
  vec2 lens = vec2(projectionMatrix[0][0], projectionMatrix[1][1]);
  vec2 slack = 1.2 * radius * (lens + abs(projectionMatrix[2][3]));
  if (vSpxShare.x >= vSpxShare.y || any(greaterThan(abs(clip.xy), clip.w + slack))) {
    return false;
  }
  plant.turn = spxTurnOf(spxRecord);
  plant.vigour = float(spxRecord.w >> 16 & 255u) / 255.0;
  plant.phase = float(spxRecord.w >> 24) / 255.0;
  return true;
}`;

const UNPACK = /* glsl */ `
  SpxPlant plant;
  if (!spxUnpack(plant) || plant.scale == 0.0) {
    gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
    return;
  }
  // It sways as it will when full grown, or its pace would race while it grows.
  float plantHeight = max(spxSpecies.x * float(spxRecord.z >> 16) / 4096.0, 0.01);
  SpxAir air = spxWindAtPlant(plant.root.xz, plantHeight);
  vec2 push = spxPushAt(plant.root, plantHeight);
  vec3 stretch = vec3(plant.girth, 1.0, plant.girth) * plant.scale;`;

/**
 * GLSL for one way of drawing an instance. `place` sets `bent`, the vertex from the root; its
 * `windColor`; its `rise`, from 0 at the ground to 1 at the top; and its `facing`.
 */
export interface Shape {
  name: string;
  vertexHead: string;
  place: string;
  /** More patches: for the picture's vertices, for all fragments, and for the picture's. */
  afterVertex?: Record<string, string>;
  fragmentHead?: string;
  color?: string;
  normal?: string;
}

const MESH: Shape = {
  name: 'spinifex-plant',
  vertexHead: 'attribute vec3 spxColor;',
  place: /* glsl */ `
    vec3 windColor = spxColor;
    vec3 still = plant.turn * (position * stretch);
    vec3 bent = spxTrample(still, spxBend(still, windColor, plantHeight, plant.phase, air), windColor, push);
    float rise = clamp(position.y / spxSpecies.x, 0.0, 1.0);
    vec3 facing = mix(plant.turn * normal, plant.turn[1], 0.65 * spxSpecies.z);`,
};

const instead = { begin_vertex: 'vec3 transformed = plant.root + bent;' };

const depthVertex = ({ vertexHead, place }: Shape): ShaderPatch => ({
  head: `${PLACING}\n${vertexHead}`,
  after: { uv_vertex: UNPACK + place },
  instead,
});

const vertex = ({ vertexHead, place, afterVertex }: Shape): ShaderPatch => ({
  head: /* glsl */ `
    ${PLACING}
    ${vertexHead}
    varying vec3 vSpxTint;
    varying vec3 vSpxColor;`,
  after: {
    ...afterVertex,
    uv_vertex: UNPACK + place,
    fog_vertex: /* glsl */ `
      // Weak plants are dry and pale, and all are darker near the ground. What is trampled is
      // dark too, and no ripple runs through it.
      vec3 health = mix(vec3(1.38, 1.12, 0.8), vec3(0.86, 0.98, 0.94), plant.vigour);
      vSpxTint = mix(vec3(1.0), health * mix(0.5 * plant.girth, 1.05, sqrt(rise)), spxSpecies.w);
      vSpxTint *= 1.0 + 0.28 * (fract(7.0 * plant.phase) - 0.5) / plant.girth;
      vSpxTint *= mix(spxSheen(windColor, plantHeight, air), 1.0 - min(windColor.b * 2.0, 0.65), length(push));
      vSpxColor = windColor;
      spxFindHaze(transformed, air.dust);`,
  },
  instead: { ...instead, beginnormal_vertex: 'vec3 objectNormal = normalize(facing);' },
});

/** Levels that fade into each other take different pixels, by interleaved gradient noise. */
const DITHER = /* glsl */ `
  float threshold = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
  if (threshold < vSpxShare.x || threshold >= vSpxShare.y) discard;`;

const depthFragment = ({ fragmentHead = '', color = '' }: Shape): ShaderPatch => ({
  head: `flat varying vec2 vSpxShare;\n${fragmentHead}`,
  after: { map_fragment: color, alphatest_fragment: DITHER },
});

const fragment = ({ fragmentHead = '', color = '', normal = '' }: Shape): ShaderPatch => ({
  head: /* glsl */ `
    ${HAZE_FRAGMENT}
    ${fragmentHead}
    flat varying vec2 vSpxShare;
    uniform vec3 spxChannels;
    uniform vec4 spxSpecies;
    varying vec3 vSpxTint;
    varying vec3 vSpxColor;

    // Light wraps around leaves, and some comes through them.
    void spxLightLeaves(const in IncidentLight light, const in vec3 position, const in vec3 normal,
                        const in vec3 toEye, const in vec3 coat, const in LambertMaterial material,
                        inout ReflectedLight reflected) {
      float wrap = 0.3 * spxSpecies.w;
      float lit = saturate((dot(normal, light.direction) + wrap) / (1.0 + wrap));
      lit += wrap * pow2(saturate(-dot(toEye, light.direction)));
      reflected.directDiffuse += lit * light.color * BRDF_Lambert(material.diffuseColor);
    }
    #undef RE_Direct
    #define RE_Direct spxLightLeaves`,
  after: {
    map_fragment: color,
    alphatest_fragment: DITHER,
    color_fragment: /* glsl */ `
      diffuseColor.rgb *= vSpxTint;
      #if defined(USE_MAP) && defined(USE_ALPHATEST)
        // Mipmaps thin a cut-out, until far leaves would vanish, and blades of grass sooner.
        vec2 texels = fwidth(vMapUv) * vec2(textureSize(map, 0));
        float level = max(log2(max(texels.x, texels.y)), 0.0);
        diffuseColor.a *= 1.0 + level * (0.22 * spxSpecies.w + 0.13 * spxSpecies.z * level);
      #endif`,
    // Both sides of a card of leaves are lit alike.
    normal_fragment_begin: /* glsl */ `
      #if defined(DOUBLE_SIDED) && defined(USE_ALPHATEST)
        normal *= faceDirection;
      #endif
      ${normal}`,
    envmap_fragment: /* glsl */ `
      // A soft shoulder keeps the colour in pale leaves that face the sun.
      reflectedLight.directDiffuse *= 1.08 / (1.0 + 0.75 * spxSpecies.w * reflectedLight.directDiffuse.g);
      outgoingLight = spxHazed(reflectedLight, totalEmissiveRadiance);
      if (spxChannels != vec3(0.0)) {
        // A part's index is tiny, so each gets a shade of its own.
        vec3 shown = vec3(vSpxColor.r, fract(0.618 * floor(255.0 * vSpxColor.g + 0.5)), vSpxColor.b);
        outgoingLight = pow(shown * spxChannels, vec3(2.2)) + 0.01 + 0.03 * abs(normal.z);
      }`,
  },
});

/** Makes `material` draw instances, and gives it a twin for their shadows. */
export function instanceMaterials(
  material: MeshLambertMaterial,
  shape: Shape,
  { species, height, radius, picture, shadow, uniforms: shared }: MaterialDef,
  own: Record<string, IUniform> = {},
) {
  const [isGrass, lives] = [species.set === 'grass', species.stratum !== 'debris'];
  const traits = new Vector4(Math.max(height, 0.01), radius, +isGrass, +lives);
  const uniformsFor = (range: LevelRange) => ({
    ...shared,
    ...own,
    spxSpecies: { value: traits },
    spxLevel: { value: levelUniform(range) },
  });
  return {
    material: patchMaterial(
      material,
      shape.name,
      uniformsFor(picture),
      vertex(shape),
      fragment(shape),
    ),
    depthMaterial: patchMaterial(
      new MeshDepthMaterial(),
      `${shape.name}-depth`,
      uniformsFor(shadow),
      depthVertex(shape),
      depthFragment(shape),
    ),
  };
}

/** Matte materials for a mesh, which follow the model's own material as far as they can. */
export function plantMaterials(look: MeshStandardMaterial, hasPaint: boolean, def: MaterialDef) {
  const material = new MeshLambertMaterial({
    color: look.color,
    map: look.map,
    vertexColors: hasPaint,
    side: look.side,
    shadowSide: look.side,
    alphaTest: look.alphaTest || (look.transparent ? 0.5 : 0),
  });
  return instanceMaterials(material, MESH, def);
}
