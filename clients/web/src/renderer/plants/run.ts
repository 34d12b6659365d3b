// One bin's instances of one model, with when each began to grow. clients/wasm/run.h holds them.
import type { InstanceBuffer } from '../../core/index.ts';
import { allocated, core, Handle } from '../../core/module.ts';

export class Run extends Handle {
  /** The square of 256 m that it is in, and whether it is of that square's far bin. */
  readonly square: number;
  readonly isFar: boolean;

  /** `since` is on the growth clock. */
  constructor(buffer: InstanceBuffer, batch: number, since: number, square: number) {
    super('web_run', allocated(core().spx_web_run_create(buffer.pointer, batch, since)));
    this.square = square;
    this.isFar = buffer.info.set === 'far';
  }

  /** Instances that are in both keep their age in `next`, and leave this. Gives how many are left. */
  handOver(next: Run): number {
    return core().spx_web_run_hand_over(this.pointer, next.pointer);
  }

  shrink(now: number): void {
    core().spx_web_run_shrink(this.pointer, now);
  }
}
