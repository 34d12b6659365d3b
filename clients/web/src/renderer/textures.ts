// Images as they were written, and the noise that gives ground and dust their grain.
import {
  DataTexture,
  LinearFilter,
  LinearMipmapLinearFilter,
  MathUtils,
  RepeatWrapping,
} from 'three';

/** Decodes with no colour management, and with the first row at v = 0. */
export function decodeImage(file: Blob | ImageData): Promise<ImageBitmap> {
  return createImageBitmap(file, { colorSpaceConversion: 'none', premultiplyAlpha: 'none' });
}

/** A bilinear, repeating texture, from four bytes a texel. */
export function tilingTexture(texels: Uint8Array, side: number): DataTexture {
  const texture = new DataTexture(texels, side, side);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.magFilter = texture.minFilter = LinearFilter;
  texture.needsUpdate = true;
  return texture;
}

/** A hash of two whole numbers, from 0 to 1. */
export function random(a: number, b = 0): number {
  let bits = Math.imul(a, 0x9e3779b1) ^ Math.imul(b + 1, 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 16), 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/** Gradient noise of about -0.7 to 0.7, which repeats after `cells`. */
function gradientNoise(u: number, v: number, cells: number): number {
  const [i, j] = [Math.floor(u * cells), Math.floor(v * cells)];
  const [x, y] = [u * cells - i, v * cells - j];
  const corner = (di: number, dj: number) => {
    const angle = 2 * Math.PI * random(((i + di) % cells) + cells * ((j + dj) % cells), cells);
    return Math.cos(angle) * (x - di) + Math.sin(angle) * (y - dj);
  };
  const across = MathUtils.smootherstep(x, 0, 1);
  const row = (dj: number) => MathUtils.lerp(corner(0, dj), corner(1, dj), across);
  return MathUtils.lerp(row(0), row(1), MathUtils.smootherstep(y, 0, 1));
}

/** Red is cloudy noise about 0.5, green and blue are its slopes, and alpha is white noise. */
export function noiseTexture(): DataTexture {
  const side = 128;
  const cloud = Float32Array.from({ length: side * side }, (_, i) => {
    const [u, v] = [(i % side) / side, Math.floor(i / side) / side];
    return [5, 11, 23, 47].reduce(
      (sum, cells, k) => sum + gradientNoise(u, v, cells) * 0.6 ** k,
      0,
    );
  });
  const at = (x: number, y: number) => cloud[(x & (side - 1)) + side * (y & (side - 1))];
  const texels = new Uint8ClampedArray(4 * side * side);
  for (let i = 0; i < side * side; i++) {
    const [x, y] = [i % side, Math.floor(i / side)];
    const slopes = [at(x + 1, y) - at(x - 1, y), at(x, y + 1) - at(x, y - 1)];
    texels.set([128 + 128 * at(x, y), ...slopes.map((s) => 128 + 256 * s), 255 * random(i)], 4 * i);
  }
  const texture = tilingTexture(new Uint8Array(texels.buffer), side);
  texture.minFilter = LinearMipmapLinearFilter;
  texture.generateMipmaps = true;
  texture.anisotropy = 4;
  return texture;
}
