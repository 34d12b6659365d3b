// The page for vectors.test.js: the renderer's exports, and a way to read a shader's results.
import * as spinifex from '../../../clients/web/src/renderer/index.ts';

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

async function bindGusts(gl) {
  const file = await (await fetch('/v1/wind/texture.png')).blob();
  const image = await createImageBitmap(file, { colorSpaceConversion: 'none' });
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
}

/** For each case's wind `rows` and vec4 `inputs`, the eight floats of the shader's outputs. */
async function runShader(vertexSource, cases) {
  const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
  const program = link(gl, vertexSource);
  const rows =
    gl.getUniformLocation(program, 'spxWind') ?? gl.getUniformLocation(program, 'SpxWind');
  const results = new Float32Array(4 * OUTPUTS.length);
  await bindGusts(gl);
  gl.enable(gl.RASTERIZER_DISCARD);
  gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, gl.createBuffer());
  return cases.map((given) => {
    gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, results.byteLength, gl.STATIC_DRAW);
    gl.uniform4fv(rows, given.rows);
    given.inputs.forEach((input, index) => gl.vertexAttrib4fv(index, input));
    gl.beginTransformFeedback(gl.POINTS);
    gl.drawArrays(gl.POINTS, 0, 1);
    gl.endTransformFeedback();
    gl.getBufferSubData(gl.TRANSFORM_FEEDBACK_BUFFER, 0, results);
    return [...results];
  });
}

window.vectorsPage = { ...spinifex, runShader };
