// The pushers that part grass and shrubs, and their trail, as proto/trample.md has them.
import { MathUtils, RGFormat, type Vector3Like } from 'three';

import { Trample as CoreTrample, MAX_PUSHERS, TRAIL_SIDE } from '../../core/index.ts';
import { tilingTexture } from '../textures.ts';

/** The least and greatest radius that the core takes, in metres. */
const RADII = [0.01, 16] as const;

/** A ball, such as a player's legs or a wheel. Change it as it moves. */
export interface Pusher {
  /** Its centre. */
  position: Vector3Like;
  /** Up to 16. */
  radius: number;
  /** It then parts what it touches, but leaves no trail. */
  isAirborne?: boolean;
}

/** What a renderer shows of its trampling. */
export interface TrampleView {
  /** The first 16 count. Trails are kept for about 30 m around the first. */
  readonly pushers: Set<Pusher>;
  /** How long flattened plants take to stand again, in seconds of wind time. */
  recoverySeconds: number;
}

const isSound = ({ position: { x, y, z }, radius }: Pusher) =>
  radius > 0 && Math.abs(x) + Math.abs(y) + Math.abs(z) + radius < 1e9;

export class Trample implements TrampleView {
  readonly pushers = new Set<Pusher>();
  recoverySeconds = 12;
  readonly texels = new Uint8Array(2 * TRAIL_SIDE * TRAIL_SIDE);
  readonly texture = tilingTexture(this.texels, TRAIL_SIDE);

  /** It recovers in one second, and is told of time in shares of `recoverySeconds`. */
  #core: CoreTrample | undefined;
  readonly #slots = Array.from<Pusher | undefined>({ length: MAX_PUSHERS });
  #centre = { x: 0, z: 0 };
  #time = Infinity;

  constructor() {
    this.texture.format = RGFormat;
  }

  /** The core must be loaded. Gives `spxPushers`, for positions that count from this origin. */
  update(time: number, originX: number, originZ: number): Float32Array {
    const trample = (this.#core ??= new CoreTrample({ recovery_s: 1 }));
    const counted = [...this.pushers].filter(isSound).slice(0, MAX_PUSHERS);
    this.#placePushers(trample, counted);
    const { x, z } = counted.at(0)?.position ?? this.#centre;
    const recovered = time > this.#time ? (time - this.#time) / this.recoverySeconds : 0;
    trample.update(x, z, recovered > 0 ? Math.min(recovered, 2) : 0);
    [this.#centre, this.#time] = [{ x, z }, time];
    const uniforms = trample.uniforms(originX, originZ);
    if (uniforms[1] !== 0) {
      this.texels.set(trample.texels());
      this.texture.needsUpdate = true;
    }
    return uniforms;
  }

  dispose(): void {
    this.#core?.destroy();
    this.texture.dispose();
  }

  /** A trail runs on from where its slot last was, so each pusher keeps its own. */
  #placePushers(trample: CoreTrample, counted: Pusher[]): void {
    this.#slots.forEach((pusher, slot) => {
      if (pusher && !counted.includes(pusher)) {
        this.#slots[slot] = undefined;
        trample.setPusher(slot);
      }
    });
    for (const pusher of counted) {
      const slot = this.#slots.indexOf(this.#slots.includes(pusher) ? pusher : undefined);
      const { position, radius, isAirborne } = (this.#slots[slot] = pusher);
      trample.setPusher(slot, {
        centre_m: [position.x, position.y, position.z],
        radius_m: MathUtils.clamp(radius, ...RADII),
        is_airborne: isAirborne ? 1 : 0,
      });
    }
  }
}
