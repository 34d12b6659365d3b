// The instances in view: sorts the held bins' batches into a pool for each model, loads the models,
// and times what grows and shrinks.
import { Box3, Group } from 'three';

import { type Batch, countOf, RECORD_WORDS } from '../buffer.ts';
import { Chore, type Host } from '../chore.ts';
import type { SceneDocument, Source } from '../source.ts';
import type { Uniforms } from '../uniforms.ts';
import type { View } from '../view.ts';
import type { HeldBin } from './bins.ts';
import { type Model, readModel } from './model.ts';
import { Pool, type Role } from './pool.ts';
import { departure, type Run, succeed } from './runs.ts';

interface Kind {
  readonly id: string;
  readonly key: string;
  readonly pool: Pool;
  readonly loading: Chore;
  /** The species' row for which its model was last asked. */
  row: string | undefined;
}

/** A pool that has been empty this long gives up its model too. */
const MODEL_KEPT_S = 60;
/** A model's radius as a share of the screen's height. */
const LEAST_CASTER_SPAN = 1 / 110;

const idOf = ({ key, variant }: Batch) => `${key}/${variant}`;

export class Plants {
  readonly sets = { plants: new Group(), grass: new Group() };

  readonly #source: Source;
  readonly #host: Host;
  readonly #uniforms: Uniforms;
  readonly #growSeconds: number;
  readonly #startMs = performance.now();
  readonly #kinds = new Map<string, Kind>();
  readonly #runsByBin = new Map<string, Map<Kind, Run>>();
  readonly #changed = new Set<Kind>();
  readonly #emptySince = new Map<Kind, number>();
  #leaving: { kind: Kind; run: Run; end: number }[] = [];
  #species: SceneDocument['species'] = {};
  #settledAt = 0;
  #roleOf: (run: Run, radius: number) => Role = () => 'unseen';

  constructor(source: Source, host: Host, uniforms: Uniforms, growSeconds: number) {
    this.#source = source;
    this.#host = host;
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

  get pools(): Pool[] {
    return [...this.#kinds.values()].map(({ pool }) => pool);
  }

  modelOf(batch: Batch): Model | undefined {
    return this.#kinds.get(idOf(batch))?.pool.model;
  }

  setSpecies(species: SceneDocument['species']): void {
    this.#species = species;
    this.#kinds.forEach((kind) => this.#checkModel(kind));
  }

  /** A library's model can change with no change to the scene. */
  reloadModels(): void {
    this.#kinds.forEach(({ loading }) => loading.request());
  }

  setBin(id: string, bin: HeldBin | undefined): void {
    const now = this.#now();
    const old = this.#runsByBin.get(id) ?? new Map<Kind, Run>();
    const runs = new Map<Kind, Run>();
    for (const batch of bin?.buffer.batches ?? []) {
      const kind = this.#kindOf(batch, bin as HeldBin);
      const { run, leaving } = succeed(old.get(kind), runOf(batch, bin as HeldBin), now);
      runs.set(kind, run);
      this.#seeOff(kind, leaving, now);
    }
    for (const [kind, run] of old) {
      kind.pool.runs.delete(run);
      this.#seeOff(kind, runs.has(kind) ? undefined : departure(run, now), now);
    }
    runs.forEach((run, kind) => kind.pool.runs.add(run));
    if (bin) {
      this.#runsByBin.set(id, runs);
    } else {
      this.#runsByBin.delete(id);
    }
    this.#settledAt = now + this.#growSeconds;
  }

  /** Only what is large enough in this view, and within `shadowReach` of it, casts a shadow. */
  setView(view: View, shadowReach: number): void {
    const [frustum, box] = [view.frustum(1.02), new Box3()];
    this.#roleOf = ({ bounds }, radius) => {
      const away = bounds.distanceToPoint(view.eye);
      const casts = away < shadowReach && radius * view.magnification(away) > LEAST_CASTER_SPAN;
      const isSeen = frustum.intersectsBox(box.copy(bounds).expandByScalar(1 + 2 * radius));
      return !isSeen ? 'unseen' : casts ? 'caster' : 'plain';
    };
    this.#kinds.forEach((kind) => this.#changed.add(kind));
  }

  update(): void {
    const now = this.#now();
    // With no time to grow, the clock runs ahead, so that all is done.
    this.#uniforms.spxGrowth.value.set(this.#growSeconds ? now : now + 1, this.#growSeconds || 0.5);
    for (const { kind, run } of this.#leaving.filter(({ end }) => end <= now)) {
      kind.pool.runs.delete(run);
      this.#changed.add(kind);
    }
    this.#leaving = this.#leaving.filter(({ end }) => end > now);
    for (const kind of this.#changed) {
      kind.pool.flush(this.#roleOf);
      kind.pool.object.visible = kind.pool.count > 0;
      if (kind.pool.runs.size > 0) {
        this.#emptySince.delete(kind);
      } else if (!this.#emptySince.has(kind)) {
        this.#emptySince.set(kind, now);
      }
    }
    this.#changed.clear();
    for (const [kind, since] of this.#emptySince) {
      if (now - since > MODEL_KEPT_S || !(kind.key in this.#species)) {
        this.#forget(kind);
      }
    }
  }

  dispose(): void {
    this.#kinds.forEach((kind) => this.#forget(kind));
  }

  /** Above 0, so that its sign can mark what is leaving. */
  #now(): number {
    return 1 + (performance.now() - this.#startMs) / 1000;
  }

  #seeOff(kind: Kind, run: Run | undefined, now: number): void {
    this.#changed.add(kind);
    if (run && this.#growSeconds > 0) {
      kind.pool.runs.add(run);
      this.#leaving.push({ kind, run, end: now + this.#growSeconds });
    }
  }

  #forget(kind: Kind): void {
    kind.loading.cancel();
    kind.pool.dispose();
    this.#kinds.delete(kind.id);
    this.#emptySince.delete(kind);
  }

  #kindOf(batch: Batch, bin: HeldBin): Kind {
    const [id, { key, variant }] = [idOf(batch), batch];
    let kind = this.#kinds.get(id);
    if (!kind) {
      const pool = new Pool();
      const loading = new Chore(this.#host, (signal) => this.#load(pool, key, variant, signal));
      kind = { id, key, pool, loading, row: undefined };
      this.#kinds.set(id, kind);
      this.#checkModel(kind);
    }
    this.sets[bin.buffer.set].add(kind.pool.object);
    return kind;
  }

  #checkModel(kind: Kind): void {
    const row = kind.key in this.#species ? JSON.stringify(this.#species[kind.key]) : undefined;
    if (row !== kind.row) {
      kind.row = row;
      kind.loading.request();
    }
  }

  async #load(pool: Pool, key: string, variant: number, signal: AbortSignal): Promise<void> {
    const species = key in this.#species ? this.#species[key] : undefined;
    if (!species || variant >= species.variants) {
      return; // Its bins are on their way out, or the table is on its way in.
    }
    const file = await this.#source.model(key, variant, signal);
    const model = await readModel(file, species, this.#uniforms).catch((cause: unknown) => {
      const error = new Error(`Cannot draw the model of ${key}: ${String(cause)}`, { cause });
      throw Object.assign(error, { status: 422 });
    });
    if (signal.aborted) {
      model.dispose();
    } else {
      pool.setModel(model);
      this.#kinds.forEach((kind) => kind.pool === pool && this.#changed.add(kind));
    }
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
