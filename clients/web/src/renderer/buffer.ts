// What the renderer keeps of an instance buffer. The core reads its records when they are needed.
import { Box3, Matrix4, Vector3 } from 'three';

import { type Batch, type InstanceBuffer, withBuffer } from '../core/index.ts';
import type { BinSet } from './source.ts';

/** The side of a far bin, in metres. */
export const FAR_BIN_M = 256;

export interface BinBuffer {
  bytes: Uint8Array;
  set: BinSet;
  /** The level that was asked for. Its bytes may be of a finer one. */
  lod: number;
  x: number;
  z: number;
  binSize: number;
  bounds: Box3;
  batches: Batch[];
}

export interface Instance {
  id: string;
  /** Its row in the scene's species table. */
  key: string;
  variant: number;
  position: Vector3;
  scale: number;
  vigour: number;
  phase: number;
  /** The transform from its model's space to the scene's. */
  matrix: Matrix4;
}

export function readBuffer(bytes: Uint8Array, lod: number): BinBuffer {
  return withBuffer(bytes, lod, (buffer) => {
    const { set, x, z, bin_size_m: binSize, bounds_m: box } = buffer.info;
    const bounds = new Box3().setFromArray(box);
    return { bytes, set, lod, x, z, binSize, bounds, batches: buffer.batches() };
  });
}

/** `index` counts from the start of the buffer. */
export function instanceOf(
  buffer: InstanceBuffer,
  { species, variant }: Batch,
  index: number,
): Instance {
  const floats = buffer.matrices(index, 1);
  const [vigour, phase, scale] = floats.subarray(12);
  const matrix = new Matrix4().fromArray([...floats.subarray(0, 12), 0, 0, 0, 1]).transpose();
  const position = new Vector3()
    .setFromMatrixPosition(matrix)
    .add(new Vector3(...buffer.info.corner_m));
  matrix.setPosition(position);
  return { id: buffer.id(index), key: species, variant, position, scale, vigour, phase, matrix };
}
