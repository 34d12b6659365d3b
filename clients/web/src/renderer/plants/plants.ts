// The instances in view: sorts the held bins' batches by model, and times what grows and shrinks.
import { Group } from 'three';

import { type Batch, countOf, RECORD_WORDS } from '../buffer.ts';
import type { Host } from '../chore.ts';
import type { InstanceSet, SceneDocument, Source } from '../source.ts';
import type { Uniforms } from '../uniforms.ts';
import type { HeldBin } from './bins.ts';
import { Kind, type Outlook } from './kind.ts';
import type { Model } from './model.ts';
import { departure, type Run, succeed } from './runs.ts';

/** A model that has had no instance for this long is let go. */
const MODEL_KEPT_S = 60;

const idOf = ({ key, variant }: Batch) => `${key}/${variant}`;

export class Plants {
  readonly sets = { plants: new Group(), grass: new Group() };

  readonly #makeKind: (batch: Batch) => Kind;
  readonly #uniforms: Uniforms;
  readonly #growSeconds: number;
  readonly #startMs = performance.now();
  readonly #kinds = new Map<string, Kind>();
  readonly #runsByBin = new Map<string, Map<Kind, Run>>();
  #leaving: { kind: Kind; run: Run; end: number }[] = [];
  #species: SceneDocument['species'] = {};
  #outlook: Outlook | undefined;
  #settledAt = 0;

  constructor(source: Source, host: Host, uniforms: Uniforms, growSeconds: number) {
    this.#makeKind = ({ key, variant }) => new Kind(key, variant, source, host, uniforms);
    this.#uniforms = uniforms;
    this.#growSeconds = growSeconds;
  }

  get isLoaded(): boolean {
    return [...this.#kinds.values()].every(({ loading }) => loading.isIdle);
  }

  /** Whether the latest update left anything growing or shrinking. */
  get isGrowing(): boolean {
    return this.#uniforms.spxGrowth.value.x < this.#settledAt;
  }

  get stats(): { instances: number; drawCalls: number; gpuBytes: number } {
    const sums = { instances: 0, drawCalls: 0, gpuBytes: 0 };
    for (const { object, pools } of this.#kinds.values()) {
      for (const pool of Object.values(pools)) {
        const isDrawn = pool.count > 0 && object.parent?.visible;
        sums.instances += isDrawn ? pool.count : 0;
        sums.drawCalls += isDrawn ? pool.object.children.length : 0;
        sums.gpuBytes += pool.gpuBytes;
      }
    }
    return sums;
  }

  modelOf(batch: Batch): Model | undefined {
    return this.#kinds.get(idOf(batch))?.model;
  }

  setSpecies(species: SceneDocument['species']): void {
    this.#species = species;
    this.#kinds.forEach((kind) => kind.setSpecies(species[kind.key]));
  }

  reloadModels(): void {
    this.#kinds.forEach(({ loading }) => loading.request());
  }

  setBin(id: string, bin: HeldBin | undefined): void {
    const now = this.#now();
    const old = this.#runsByBin.get(id) ?? new Map<Kind, Run>();
    const runs = new Map<Kind, Run>();
    bin?.buffer.batches.forEach((batch) => {
      const kind = this.#kindOf(batch, bin.buffer.set);
      const { run, leaving } = succeed(old.get(kind), runOf(batch, bin), now);
      runs.set(kind, run);
      kind.runs.add(run);
      this.#seeOff(kind, leaving, now);
    });
    for (const [kind, run] of old) {
      kind.runs.delete(run);
      this.#seeOff(kind, runs.has(kind) ? undefined : departure(run, now), now);
    }
    if (bin) {
      this.#runsByBin.set(id, runs);
    } else {
      this.#runsByBin.delete(id);
    }
    this.#settledAt = now + this.#growSeconds;
  }

  setOutlook(outlook: Outlook): void {
    this.#outlook = outlook;
    this.#kinds.forEach((kind) => (kind.isStale = true));
  }

  update(): void {
    const now = this.#now();
    // With no time to grow, the clock runs ahead, so that all is done.
    this.#uniforms.spxGrowth.value.set(this.#growSeconds ? now : now + 1, this.#growSeconds || 0.5);
    for (const { kind, run } of this.#leaving.filter(({ end }) => end <= now)) {
      kind.runs.delete(run);
      kind.isStale = true;
    }
    this.#leaving = this.#leaving.filter(({ end }) => end > now);
    for (const [id, kind] of this.#kinds) {
      kind.lastUsed = kind.runs.size > 0 ? now : kind.lastUsed;
      if (now - kind.lastUsed > MODEL_KEPT_S) {
        kind.dispose();
        this.#kinds.delete(id);
      } else if (kind.isStale && this.#outlook) {
        kind.flush(this.#outlook);
      }
    }
  }

  dispose(): void {
    this.#kinds.forEach((kind) => kind.dispose());
    this.#kinds.clear();
  }

  /** Above 0, so that its sign can mark what is leaving. */
  #now(): number {
    return 1 + (performance.now() - this.#startMs) / 1000;
  }

  #seeOff(kind: Kind, run: Run | undefined, now: number): void {
    kind.isStale = true;
    if (run && this.#growSeconds > 0) {
      kind.runs.add(run);
      this.#leaving.push({ kind, run, end: now + this.#growSeconds });
    }
  }

  #kindOf(batch: Batch, set: InstanceSet): Kind {
    let kind = this.#kinds.get(idOf(batch));
    if (!kind) {
      kind = this.#makeKind(batch);
      kind.setSpecies(this.#species[batch.key]);
      this.#kinds.set(idOf(batch), kind);
    }
    if (kind.object.parent !== this.sets[set]) {
      this.sets[set].add(kind.object);
    }
    return kind;
  }
}

function runOf({ records }: Batch, { buffer, lod }: HeldBin): Omit<Run, 'since'> {
  const count = Math.ceil(countOf(records) / 2 ** (lod - buffer.lod));
  return {
    records: records.subarray(0, count * RECORD_WORDS),
    bounds: buffer.bounds,
    x: buffer.x * buffer.binSize,
    z: buffer.z * buffer.binSize,
    rankStep: buffer.set === 'grass' ? 1 / (countOf(records) * 2 ** buffer.lod) : 0,
  };
}
