// Which bins are held: asks what is visible, fetches what it lacks, and lets go of the rest.
// Invariant: a bin that stays in view keeps its old buffer until its new one has arrived.
import { type BinBuffer, readBuffer } from '../buffer.ts';
import { BackgroundTask, type TaskHost } from '../background-task.ts';
import { type Bin, overlaps, type Rect, type Source, type VisibleRequest } from '../source.ts';

const ASKING_GAP_MS = 80;
/** Bundles are cut at this size, so that near bins show while far ones are on their way. */
const BUNDLE_BYTES = 2 << 20;

export interface HeldBin {
  readonly buffer: BinBuffer;
  /** The level to draw. For grass it may be coarser than the buffer's. */
  lod: number;
}

interface HeldBinState extends HeldBin {
  /** The revision of the last manifest that this bin was known to match in full. */
  revision: number;
  /** The hashes that it can draw, by level, each with the revision at which that was learnt. */
  hashes: Map<number, { hash: string; revision: number }>;
  /** A change has touched the bin since `revision`, so it is reused only if its hash matches. */
  mayBeStale: boolean;
}

export interface BinListener {
  /** `bin` is undefined when the bin is dropped. */
  onBin(id: string, bin: HeldBin | undefined): void;
  /** The server found the view too large. Returns whether to ask again with a smaller one. */
  onTooLarge(): boolean;
  /** The request for the current view, or undefined if nothing is to be drawn. */
  request(): VisibleRequest | undefined;
}

export function rectOf({ x, z, binSize }: BinBuffer): Rect {
  return [x * binSize, z * binSize, (x + 1) * binSize, (z + 1) * binSize];
}

function* bundlesOf(bins: Bin[]): Generator<Bin[]> {
  for (let first = 0, end = 0; first < bins.length; first = end) {
    for (let bytes = 0; end < bins.length && bytes < BUNDLE_BYTES; end++) {
      bytes += bins[end].bytes;
    }
    yield bins.slice(first, end);
  }
}

export class Bins {
  readonly #held = new Map<string, HeldBinState>();
  readonly #source: Source;
  readonly #host: TaskHost;
  readonly #listener: BinListener;
  readonly #task: BackgroundTask;
  /** The changes that arrived while a manifest's bins were being fetched. */
  #missed: [Rect | undefined, number][] = [];

  constructor(source: Source, host: TaskHost, listener: BinListener) {
    this.#source = source;
    this.#host = host;
    this.#listener = listener;
    this.#task = new BackgroundTask(host, (signal) => this.#refresh(signal), ASKING_GAP_MS);
  }

  get held(): ReadonlyMap<string, HeldBin> {
    return this.#held;
  }

  get isLoaded(): boolean {
    return this.#task.isIdle;
  }

  refresh(): void {
    this.#task.request();
  }

  /** Notes that a revision changed the bins in `dirty`, or without it any bin. */
  invalidate(dirty: Rect | undefined, revision: number): void {
    if (!this.#task.isIdle) {
      this.#missed.push([dirty, revision]);
    }
    this.#held.forEach((bin) => invalidate(bin, dirty, revision));
  }

  clear(): void {
    this.#keepOnly(new Set());
  }

  #keepOnly(ids: Set<string>): void {
    for (const id of this.#held.keys()) {
      if (!ids.has(id)) {
        this.#held.delete(id);
        this.#listener.onBin(id, undefined);
      }
    }
  }

  async #refresh(signal: AbortSignal): Promise<void> {
    const request = this.#listener.request();
    this.#missed = [];
    if (!request) {
      return this.clear();
    }
    const manifest = await this.#source.visible(request, signal).catch((error: unknown) => {
      const isLimit = error instanceof Error && 'code' in error && error.code === 'limit_exceeded';
      if (!isLimit || !this.#listener.onTooLarge()) {
        throw error;
      }
    });
    if (!manifest) {
      return this.refresh();
    }
    const { bins, revision } = manifest;
    const idOf = ({ set, x, z }: Bin) => `${set} ${manifest.bin_size} ${x} ${z}`;
    const lacking = bins.filter((bin) => !this.#reuse(idOf(bin), bin, revision));
    for (const bundle of bundlesOf(lacking)) {
      const buffers = await this.#source.buffers(bundle, signal);
      signal.throwIfAborted();
      buffers.forEach(({ hash, bytes }, i) =>
        this.#hold(idOf(bundle[i]), readBuffer(bytes, bundle[i].lod), hash, revision),
      );
      this.#host.onProgress();
    }
    this.#keepOnly(new Set(bins.map(idOf)));
  }

  #hold(id: string, buffer: BinBuffer, hash: string, revision: number): void {
    const hashes = new Map([[buffer.lod, { hash, revision: -Infinity }]]);
    const bin = { buffer, lod: buffer.lod, revision, hashes, mayBeStale: false };
    this.#missed.forEach((change) => invalidate(bin, ...change));
    this.#held.set(id, bin);
    this.#listener.onBin(id, bin);
  }

  /** Whether what is held can draw a manifest's entry. Coarser grass is a prefix of finer. */
  #reuse(id: string, { lod, hash }: Bin, revision: number): boolean {
    const bin = this.#held.get(id);
    if (!bin) {
      return false;
    }
    const isPrefix = bin.buffer.set === 'grass' && lod > bin.buffer.lod;
    if (isPrefix && !bin.mayBeStale && !bin.hashes.has(lod)) {
      bin.hashes.set(lod, { hash, revision });
    }
    if (bin.hashes.get(lod)?.hash !== hash) {
      return false;
    }
    if (lod === bin.buffer.lod) {
      Object.assign(bin, { revision, mayBeStale: false });
      this.#missed.forEach((change) => invalidate(bin, ...change));
    }
    if (lod !== bin.lod) {
      bin.lod = lod;
      this.#listener.onBin(id, bin);
    }
    return true;
  }
}

/**
 * A manifest can arrive before the stream announces its revision. So a hash recorded at this
 * revision or later may not be that of the buffer held, and is dropped.
 */
function invalidate(bin: HeldBinState, dirty: Rect | undefined, revision: number): void {
  if (dirty && (bin.revision >= revision || !overlaps(dirty, rectOf(bin.buffer)))) {
    return;
  }
  bin.mayBeStale = true;
  for (const [lod, learnt] of bin.hashes) {
    if (learnt.revision >= revision) {
      bin.hashes.delete(lod);
    }
  }
}
