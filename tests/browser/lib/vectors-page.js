// The page for vectors.test.js: the core and parts of the renderer, and a way to read a shader's
// results.
import * as core from '../../../clients/web/src/core/index.ts';
import { instanceOf } from '../../../clients/web/src/renderer/buffer.ts';
import { whenCoreLoaded } from '../../../clients/web/src/renderer/core.ts';
import * as levels from '../../../clients/web/src/renderer/plants/levels.ts';
import { Trample } from '../../../clients/web/src/renderer/wind/trample.ts';

const OUTPUTS = ['air', 'bent'];

function link(gl, vertexSource) {
  const program = gl.createProgram();
  const sources = [
    [gl.VERTEX_SHADER, vertexSource],
    [gl.FRAGMENT_SHADER, '#version 300 es\nvoid main() {}'],
  ];
  for (const [type, source] of sources) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) {
      throw new Error(gl.getShaderInfoLog(shader));
    }
    gl.attachShader(program, shader);
  }
  gl.transformFeedbackVaryings(program, OUTPUTS, gl.INTERLEAVED_ATTRIBS);
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    throw new Error(gl.getProgramInfoLog(program));
  }
  gl.useProgram(program);
  return program;
}

/** Fills a texture unit. `image` is the arguments of texImage2D that follow the level. */
function upload(gl, unit, filter, ...image) {
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texImage2D(gl.TEXTURE_2D, 0, ...image);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter);
}

/** Gives the rows to an array or a texture, and the picture to a texture, whatever their names. */
function bind(gl, program, rows, picture) {
  for (let i = 0; i < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); i++) {
    const { name, type } = gl.getActiveUniform(program, i);
    const location = gl.getUniformLocation(program, name);
    if (type === gl.FLOAT_VEC4) {
      gl.uniform4fv(location, rows);
    } else if (/spxWind|spxPushers/.test(name)) {
      const size = [rows.length / 4, 1, 0];
      upload(gl, i, gl.NEAREST, gl.RGBA32F, ...size, gl.RGBA, gl.FLOAT, Float32Array.from(rows));
      gl.uniform1i(location, i);
    } else {
      upload(gl, i, gl.LINEAR, ...picture);
      gl.uniform1i(location, i);
    }
  }
}

/**
 * For each case's `rows` and vec4 `inputs`, the eight floats of the shader's outputs. Its picture
 * is the texels of a `trail`, or else the gusts.
 */
async function runShader(vertexSource, cases, trail) {
  const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
  const program = link(gl, vertexSource);
  const file = await (await fetch('/v1/wind/texture.png')).blob();
  const gusts = await createImageBitmap(file, { colorSpaceConversion: 'none' });
  const picture = trail
    ? [gl.RG8, 256, 256, 0, gl.RG, gl.UNSIGNED_BYTE, trail]
    : [gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, gusts];
  const results = new Float32Array(4 * OUTPUTS.length);
  gl.enable(gl.RASTERIZER_DISCARD);
  gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, gl.createBuffer());
  return cases.map((given) => {
    gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, results.byteLength, gl.STATIC_DRAW);
    bind(gl, program, given.rows, picture);
    given.inputs.forEach((input, index) => gl.vertexAttrib4fv(index, input));
    gl.beginTransformFeedback(gl.POINTS);
    gl.drawArrays(gl.POINTS, 0, 1);
    gl.endTransformFeedback();
    gl.getBufferSubData(gl.TRANSFORM_FEEDBACK_BUFFER, 0, results);
    return [...results];
  });
}

/** The renderer's trail and uniforms after these frames, in which each pusher keeps its slot. */
function trampleAfter(frames, origin) {
  const [trample, slots] = [new Trample(), []];
  let [time, rows] = [0];
  for (const { elapsed, pushers } of frames) {
    pushers.forEach(({ centre: [x, y, z], radius, airborne }, slot) => {
      const pusher = { position: { x, y, z }, radius, isAirborne: airborne };
      trample.pushers.add(Object.assign((slots[slot] ??= {}), pusher));
    });
    rows = trample.update((time += elapsed), ...origin);
  }
  return { rows: [...rows], texels: trample.texels };
}

/** Each instance of a buffer, as the renderer picks it. */
function instancesIn(bytes) {
  return core.withBuffer(Uint8Array.from(bytes), 0, (buffer) =>
    buffer
      .batches()
      .flatMap((batch) =>
        Array.from({ length: batch.count }, (_, i) => instanceOf(buffer, batch, batch.first + i)),
      ),
  );
}

await whenCoreLoaded();
const wind = new core.Wind();

function windAt(document, time) {
  wind.setDocument(document);
  wind.setTime(time);
  return wind;
}

window.vectorsPage = { ...core, ...levels, instancesIn, runShader, trampleAfter, windAt };
