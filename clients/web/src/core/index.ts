// libspinifex for JavaScript, with no need of three.js or of a browser. Names follow spinifex.h,
// which is the reference. Destroy each object when you are done with it.
export { Bake, BinView, type ReadFile } from './bake.ts';
export {
  type Batch,
  type BinSet,
  type BufferInfo,
  InstanceBuffer,
  type LevelRange,
  levelRange,
  type Look,
  MATRIX_FLOATS,
  RECORD_BYTES,
  splitBundle,
  withBuffer,
} from './buffer.ts';
export { CoreError, type CoreSource, loadCore } from './module.ts';
export { State } from './state.ts';
export type { BinEvent, Camera, ViewEvent } from './view.ts';
export * from './wind.ts';
export * from './world.ts';
