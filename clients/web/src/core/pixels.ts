// The core's pictures are RGB, and a browser's are RGBA.

/** Copies the colours, and leaves the alphas as they are. */
export function spreadToRgba(rgb: Uint8Array, rgba: Uint8Array | Uint8ClampedArray): void {
  for (let from = 0, to = 0; from < rgb.length; from += 3, to += 4) {
    rgba[to] = rgb[from];
    rgba[to + 1] = rgb[from + 1];
    rgba[to + 2] = rgb[from + 2];
  }
}
