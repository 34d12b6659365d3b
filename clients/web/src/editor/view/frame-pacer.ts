// Keeps a slow GPU from making the page slow. No frame is begun until the last one is done, a long
// frame is followed by a rest, and a run of long frames lowers the resolution.

const SLOW_MS = 45;
const FAST_MS = 20;
/** Frames longer than this are followed by a rest of half their time. */
const LONG_FRAME_MS = 100;
/** How long frames must have been slow, or fast, before the resolution moves a step. */
const PATIENCE_MS = { slow: 2500, fast: 8000 };
const SCALES = [1, 0.8, 0.65, 0.5];

export class FramePacer {
  /** From the start of a frame until the GPU was seen to have finished it, smoothed. */
  frameMs = 0;
  #fence: WebGLSync | null = null;
  #startMs = 0;
  #restUntilMs = 0;
  #level = 0;
  #streakMs = 0;

  constructor(private readonly gl: WebGL2RenderingContext) {}

  /** The share of the screen's resolution to draw at. */
  get scale(): number {
    return SCALES[this.#level];
  }

  get isDrawing(): boolean {
    return this.#fence !== null;
  }

  /** Call once for each animation frame. */
  isReady(): boolean {
    const { gl } = this;
    if (this.#fence) {
      if (gl.getSyncParameter(this.#fence, gl.SYNC_STATUS) === gl.UNSIGNALED) return false;
      gl.deleteSync(this.#fence);
      this.#fence = null;
      this.#recordFrame(performance.now() - this.#startMs);
    }
    return performance.now() >= this.#restUntilMs;
  }

  draw(render: () => void): void {
    this.#startMs = performance.now();
    render();
    this.#fence = this.gl.fenceSync(this.gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    this.gl.flush();
  }

  /** Goes back to full resolution, for a view that is not animated. */
  restore(): void {
    this.#level = this.#streakMs = 0;
  }

  #recordFrame(ms: number): void {
    this.frameMs += (ms - this.frameMs) * Math.min(ms / 300, 1);
    this.#restUntilMs = ms > LONG_FRAME_MS ? performance.now() + Math.min(ms / 2, 500) : 0;
    const sign = ms > SLOW_MS ? 1 : ms < FAST_MS ? -1 : 0;
    // One long frame, as when shaders are compiled, counts for little.
    this.#streakMs =
      (Math.sign(this.#streakMs) === sign ? this.#streakMs : 0) + sign * Math.min(ms, 500);
    if (this.#streakMs > PATIENCE_MS.slow || this.#streakMs < -PATIENCE_MS.fast) {
      this.#level = Math.min(Math.max(this.#level + sign, 0), SCALES.length - 1);
      this.#streakMs = 0;
    }
  }
}
