// One model and all its instances, each drawn at the level that its size on screen calls for.
import { Group } from 'three';

import { BackgroundTask, type TaskHost } from '../background-task.ts';
import type { Source, Species } from '../source.ts';
import type { Uniforms } from '../uniforms.ts';
import { InstancePool } from './instance-pool.ts';
import { type Model, readModel, screenSizesOf } from './model.ts';
import type { Run } from './run.ts';
import { Selection, type SelectionView } from './selection.ts';

export class ModelInstances {
  readonly key: string;
  readonly object = new Group();
  /** Its own to destroy. In the order added, so that the bins under a brush gather at the end. */
  readonly runs = new Set<Run>();
  readonly loading: BackgroundTask;
  /** A pool for each level: for the picture, and for shadows. */
  shown: InstancePool[] = [];
  casters: InstancePool[] = [];
  model: Model | undefined;
  isStale = true;
  /** When it last had instances, on the growth clock. */
  lastUsed = 0;

  #species: Species | undefined;
  #selection: Selection | undefined;

  constructor(key: string, variant: number, source: Source, host: TaskHost, uniforms: Uniforms) {
    this.key = key;
    this.loading = new BackgroundTask(host, async (signal) => {
      // The species is missing if its bins are about to be dropped, or the scene is not yet read.
      const species = this.#species;
      if (species && variant < species.variants) {
        const files = [];
        for (const level of screenSizesOf(species, variant).keys()) {
          files.push(await source.model(key, variant, signal, level));
        }
        const model = await readModel(key, files, species, variant, uniforms);
        return signal.aborted ? model.dispose() : this.#setModel(model);
      }
    });
  }

  get pools(): InstancePool[] {
    return [...this.shown, ...this.casters];
  }

  /** The old model stays until the new one has arrived. */
  setSpecies(species: Species | undefined): void {
    if (JSON.stringify(species) !== JSON.stringify(this.#species)) {
      this.#species = species;
      this.loading.request();
    }
  }

  add(run: Run): void {
    this.runs.add(run);
    this.isStale = true;
  }

  remove(run: Run): void {
    this.runs.delete(run);
    run.destroy();
    this.isStale = true;
  }

  flush(view: SelectionView, isDrawn: (run: Run) => boolean): void {
    const { pools } = this;
    if (this.#selection && this.runs.size > 0) {
      this.#selection.fill(pools, [...this.runs].filter(isDrawn), view);
    } else {
      pools.forEach((pool) => pool.release());
    }
    this.isStale = false;
  }

  dispose(): void {
    this.loading.cancel();
    this.#setModel(undefined);
    this.runs.forEach((run) => this.remove(run));
    this.object.removeFromParent();
  }

  #setModel(model: Model | undefined): void {
    this.pools.forEach((pool) => pool.release());
    this.model?.dispose();
    this.model = model;
    this.#selection?.destroy();
    this.#selection = model && new Selection(model);
    [this.shown, this.casters] = [false, true].map((isForShadows) =>
      (model?.levels ?? []).map(({ parts }) => new InstancePool(parts, isForShadows)),
    );
    this.object.clear();
    this.pools.forEach(({ object }) => this.object.add(object));
    this.isStale = true;
  }
}
