// The instances of one bin, and bundles of such buffers.
import { BATCH, BUFFER_INFO, LEVEL_RANGE, LOOK } from './layouts.ts';
import {
  bytesAt,
  check,
  core,
  floatsFrom,
  Handle,
  textAt,
  withScratch,
  wordAt,
  wordFrom,
} from './module.ts';
import type { ValuesOf } from './struct.ts';

export const SETS = ['plants', 'grass', 'far'] as const;
export type BinSet = (typeof SETS)[number];

export const RECORD_BYTES = 16;
export const MATRIX_FLOATS = 16;
const ID_BYTES = 160;

export type BufferInfo = Omit<ValuesOf<typeof BUFFER_INFO>, 'set' | 'records' | 'cells'> & {
  set: BinSet;
};

export interface Batch {
  /** `layer/species` */
  species: string;
  variant: number;
  first: number;
  count: number;
}

export class InstanceBuffer extends Handle {
  readonly info: BufferInfo;
  readonly #records: number;
  readonly #cells: number;

  /** Grass that is finer than `lod` is thinned to that level. */
  constructor(bytes: Uint8Array, lod = 0) {
    super(
      'buffer',
      wordFrom((out, scratch) =>
        core().spx_buffer_create(scratch.bytes(bytes), bytes.length, lod, out),
      ),
    );
    const { set, records, cells, ...info } = BUFFER_INFO.from((out) =>
      core().spx_buffer_get_info(this.pointer, out),
    );
    this.info = { ...info, set: SETS[set] };
    [this.#records, this.#cells] = [records, cells];
  }

  batches(): Batch[] {
    return Array.from(
      { length: this.info.batch_count },
      (_, index) =>
        BATCH.from((out) => core().spx_buffer_get_batch(this.pointer, index, out)) as Batch,
    );
  }

  /** For the GPU as they are. */
  records(): Uint8Array {
    return this.#bytesOfEach(this.#records, RECORD_BYTES);
  }

  /** Only a far bin has them. */
  cells(): Uint8Array | undefined {
    return this.#cells ? this.#bytesOfEach(this.#cells, 1) : undefined;
  }

  /**
   * For each instance, a row-major 3x4 transform from the world point `origin` or else the bin's
   * corner; then vigour, wind phase, scale and 0.
   */
  matrices(first = 0, count = this.info.count - first, origin?: readonly number[]): Float32Array {
    return floatsFrom(MATRIX_FLOATS * count, (out, scratch) =>
      core().spx_buffer_get_matrices(
        this.pointer,
        first,
        count,
        origin ? scratch.doubles(origin) : 0,
        out,
      ),
    );
  }

  id(index: number): string {
    return withScratch((scratch) => {
      const out = scratch.room(ID_BYTES);
      check(core().spx_buffer_get_id(this.pointer, index, out, ID_BYTES));
      return textAt(out);
    });
  }

  #bytesOfEach(pointer: number, bytes: number): Uint8Array {
    BUFFER_INFO.from((out) => core().spx_buffer_get_info(this.pointer, out)); // it is not destroyed
    return bytesAt(pointer, bytes * this.info.count);
  }
}

/** Decodes a buffer for as long as some work takes. */
export function withBuffer<T>(
  bytes: Uint8Array,
  lod: number,
  work: (buffer: InstanceBuffer) => T,
): T {
  const buffer = new InstanceBuffer(bytes, lod);
  try {
    return work(buffer);
  } finally {
    buffer.destroy();
  }
}

/** The buffers in a reply of `POST buffers`. Each is a copy, and has had its hash checked. */
export function splitBundle(bundle: Uint8Array): Uint8Array[] {
  return withScratch((scratch) => {
    const [data, out] = [scratch.bytes(bundle), scratch.room(8)];
    check(core().spx_bundle_get_count(data, bundle.length, out));
    return Array.from({ length: wordAt(out) }, (_, index) => {
      check(core().spx_bundle_find(data, bundle.length, index, out, out + 4));
      return bytesAt(data + wordAt(out), wordAt(out + 4));
    });
  });
}

export type Look = ValuesOf<typeof LOOK>;
export type LevelRange = ValuesOf<typeof LEVEL_RANGE>;

/** When a level of a look is drawn, for a shader to apply. */
export function levelRange(look: Look, level: number, isForShadows: boolean): LevelRange {
  return LEVEL_RANGE.from((out, scratch) =>
    core().spx_look_get_range(LOOK.make(scratch, look), level, Number(isForShadows), out),
  );
}
