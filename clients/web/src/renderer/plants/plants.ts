// The instances in view: sorts the held bins' batches by model, and times what grows and shrinks.
// Invariant: while a square's far bin is held, none of its other bins is drawn.
import { Group } from 'three';

import { type Batch, type InstanceBuffer, withBuffer } from '../../core/index.ts';
import { withScratch } from '../../core/module.ts';
import { type BinBuffer, FAR_BIN_M } from '../buffer.ts';
import type { TaskHost } from '../background-task.ts';
import type { InstanceSet, SceneDocument, Source } from '../source.ts';
import type { Uniforms } from '../uniforms.ts';
import type { HeldBin } from './bins.ts';
import { ModelInstances } from './model-instances.ts';
import type { Model } from './model.ts';
import { Run } from './run.ts';
import { type DrawView, selectionView } from './selection.ts';

/** A model that has had no instance for this long is let go. */
const MODEL_KEPT_S = 60;

const idOf = ({ species, variant }: Batch) => `${species}/${variant}`;

/** An instance with this for its start is full grown. */
const LONG_AGO = 0;

/** A key for the square of 256 m that a bin is in. The world has 1,024 of them along a side. */
function squareOf({ x, z, binSize }: BinBuffer): number {
  return 4096 * Math.floor((z * binSize) / FAR_BIN_M) + Math.floor((x * binSize) / FAR_BIN_M);
}

export class Plants {
  readonly sets = { plants: new Group(), grass: new Group() };

  readonly #makeInstances: (batch: Batch) => ModelInstances;
  readonly #uniforms: Uniforms;
  readonly #growSeconds: number;
  readonly #startMs = performance.now();
  readonly #models = new Map<string, ModelInstances>();
  readonly #runsByBin = new Map<string, Map<ModelInstances, Run>>();
  readonly #buffers = new Map<string, BinBuffer>();
  /** The ids of the far bins, and of the others, that are held in each square that has any. */
  readonly #squares = { far: new Map<number, Set<string>>(), near: new Map<number, Set<string>>() };
  #leaving: { instances: ModelInstances; run: Run; end: number }[] = [];
  #species: SceneDocument['species'] = {};
  #drawView: DrawView | undefined;
  #settledAt = 0;

  constructor(source: Source, host: TaskHost, uniforms: Uniforms, growSeconds: number) {
    this.#makeInstances = ({ species, variant }) =>
      new ModelInstances(species, variant, source, host, uniforms);
    this.#uniforms = uniforms;
    this.#growSeconds = growSeconds;
  }

  get isLoaded(): boolean {
    return [...this.#models.values()].every(({ loading }) => loading.isIdle);
  }

  /** Whether the latest update left anything growing or shrinking. */
  get isGrowing(): boolean {
    return this.#uniforms.spxGrowth.value.x < this.#settledAt;
  }

  get stats(): { instances: number; drawCalls: number; gpuBytes: number } {
    const sums = { instances: 0, drawCalls: 0, gpuBytes: 0 };
    for (const { object, shown, pools } of this.#models.values()) {
      for (const pool of shown.filter(({ count }) => count > 0 && object.parent?.visible)) {
        sums.instances += pool.count;
        sums.drawCalls += pool.object.children.length;
      }
      pools.forEach((pool) => (sums.gpuBytes += pool.gpuBytes));
    }
    return sums;
  }

  modelOf(batch: Batch): Model | undefined {
    return this.#models.get(idOf(batch))?.model;
  }

  setSpecies(species: SceneDocument['species']): void {
    this.#species = species;
    this.#models.forEach((instances) => instances.setSpecies(species[instances.key]));
  }

  reloadModels(): void {
    this.#models.forEach(({ loading }) => loading.request());
  }

  setBin(id: string, bin: HeldBin | undefined): void {
    const now = this.#now();
    // What passes between a far bin and near ones is there already, so it does not grow or shrink.
    const isPassing = this.#noteSquare(id, bin?.buffer);
    const old = this.#runsByBin.get(id) ?? new Map<ModelInstances, Run>();
    const since = isPassing ? LONG_AGO : now;
    const runs = bin
      ? withBuffer(bin.buffer.bytes, bin.lod, (buffer) =>
          this.#addRuns(buffer, squareOf(bin.buffer), since),
        )
      : new Map<ModelInstances, Run>();
    for (const [instances, run] of old) {
      const next = runs.get(instances);
      const hasLeavers = !next || run.handOver(next) > 0;
      if (hasLeavers && !isPassing && this.#growSeconds > 0) {
        run.shrink(now);
        instances.isStale = true;
        this.#leaving.push({ instances, run, end: now + this.#growSeconds });
      } else {
        instances.remove(run);
      }
    }
    if (bin) {
      this.#runsByBin.set(id, runs);
    } else {
      this.#runsByBin.delete(id);
    }
    this.#settledAt = now + this.#growSeconds;
  }

  setDrawView(drawView: DrawView): void {
    this.#drawView = drawView;
    this.#models.forEach((instances) => (instances.isStale = true));
  }

  update(): void {
    const now = this.#now();
    // With no time to grow, the clock runs ahead, so that all is done.
    this.#uniforms.spxGrowth.value.set(this.#growSeconds ? now : now + 1, this.#growSeconds || 0.5);
    for (const { instances, run } of this.#leaving.filter(({ end }) => end <= now)) {
      instances.remove(run);
    }
    this.#leaving = this.#leaving.filter(({ end }) => end > now);
    for (const [id, instances] of this.#models) {
      instances.lastUsed = instances.runs.size > 0 ? now : instances.lastUsed;
      if (now - instances.lastUsed > MODEL_KEPT_S) {
        instances.dispose();
        this.#models.delete(id);
      }
    }
    this.#flush();
  }

  dispose(): void {
    this.#models.forEach((instances) => instances.dispose());
    this.#models.clear();
    this.#leaving = [];
  }

  /** The growth clock, in seconds. It is above 0, so that a negative time can mean shrinking. */
  #now(): number {
    return 1 + (performance.now() - this.#startMs) / 1000;
  }

  /** Notes that a bin is held or, with no buffer, dropped. Returns whether its square has both kinds. */
  #noteSquare(id: string, held: BinBuffer | undefined): boolean {
    const buffer = held ?? this.#buffers.get(id);
    if (!buffer) {
      return false;
    }
    const { far, near } = this.#squares;
    const [square, [own, other]] = [
      squareOf(buffer),
      buffer.set === 'far' ? [far, near] : [near, far],
    ];
    const ids = own.get(square) ?? new Set();
    if (held) {
      this.#buffers.set(id, held);
      own.set(square, ids.add(id));
    } else {
      this.#buffers.delete(id);
      if (ids.delete(id) && ids.size === 0) {
        own.delete(square);
      }
    }
    if (own === far && other.has(square)) {
      this.#models.forEach((instances) => (instances.isStale = true));
    }
    return other.has(square);
  }

  #addRuns(buffer: InstanceBuffer, square: number, since: number): Map<ModelInstances, Run> {
    const set = buffer.info.set === 'grass' ? 'grass' : 'plants';
    const runs = buffer.batches().map((batch, index) => {
      const [instances, run] = [
        this.#instancesOf(batch, set),
        new Run(buffer, index, since, square),
      ];
      instances.add(run);
      return [instances, run] as const;
    });
    return new Map(runs);
  }

  #flush(): void {
    const drawView = this.#drawView;
    const stale = [...this.#models.values()].filter(({ isStale }) => isStale);
    const isDrawn = (run: Run) => run.isFar || !this.#squares.far.has(run.square);
    if (drawView && stale.length > 0) {
      withScratch((scratch) => {
        const view = selectionView(scratch, drawView);
        stale.forEach((instances) => instances.flush(view, isDrawn));
      });
    }
  }

  #instancesOf(batch: Batch, set: InstanceSet): ModelInstances {
    let instances = this.#models.get(idOf(batch));
    if (!instances) {
      instances = this.#makeInstances(batch);
      instances.setSpecies(this.#species[batch.species]);
      this.#models.set(idOf(batch), instances);
    }
    if (instances.object.parent !== this.sets[set]) {
      this.sets[set].add(instances.object);
    }
    return instances;
  }
}
