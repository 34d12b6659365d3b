// A bake: choosing its bins for a camera, as a server would.
import { BAKE_DEF } from './layouts.ts';
import {
  check,
  core,
  Handle,
  memory,
  Scratch,
  textAt,
  withCallback,
  withScratch,
  wordFrom,
} from './module.ts';
import { type Camera, eventFrom, makeCamera, type ViewEvent } from './view.ts';

/** Gives the file at a path in the bake, if it is to hand. */
export type ReadFile = (path: string) => Uint8Array | undefined;

function reading<T>(read: ReadFile, work: () => T): T {
  const lent = new Scratch();
  const callback = (path: number, outSize: number) => {
    const file = read(textAt(path));
    lent.free();
    new Uint32Array(memory(), outSize, 1)[0] = file?.length ?? 0;
    return file ? lent.bytes(file) : 0;
  };
  try {
    return withCallback(callback, work);
  } finally {
    lent.free();
  }
}

/** Which bins are held, and the steps from those to the ones that are wanted. */
export class BinView extends Handle {
  constructor() {
    super(
      'view',
      wordFrom((out) => core().spx_view_create(out)),
    );
  }

  /** Wants the bins of a server's manifest. For a bake, see `Bake.cull`. */
  setManifest(manifest: object): void {
    withScratch((scratch) =>
      check(core().spx_view_set_manifest(this.pointer, ...scratch.json(manifest))),
    );
  }

  /** Drops, then loads from near to far, and then `view_ready`. */
  poll(): ViewEvent | undefined {
    return eventFrom((out) => core().spx_view_poll(this.pointer, out));
  }
}

export class Bake extends Handle {
  /** `index` is the bytes of its `bake.json`. */
  constructor(index: Uint8Array) {
    const create = (out: number, scratch: Scratch) =>
      core().spx_bake_create(BAKE_DEF.make(scratch, { read: core().spx_web_get_reader() }), out);
    super(
      'bake',
      reading(
        () => index,
        () => wordFrom(create),
      ),
    );
  }

  /**
   * Makes the view want what the camera sees. It asks `read` for each region that has come into
   * sight. If any is lacking, it throws an error whose code is `system`: fetch them, and cull again.
   */
  cull(camera: Camera, view: BinView, read: ReadFile): void {
    const cull = (scratch: Scratch) =>
      check(core().spx_bake_cull(this.pointer, makeCamera(scratch, camera), view.pointer));
    reading(read, () => withScratch(cull));
  }
}
