// A small plot of the biome in the form, which regrows as its numbers change.
import { ApiError, type Schemas } from '../../api/index.ts';
import { isObject, type Json } from '../json-merge.ts';
import type { Session } from '../session.ts';
import { localStore } from '../storage.ts';
import { fill, h } from '../ui/dom.ts';
import { detailOf } from '../ui/errors.ts';
import { pluralize } from '../ui/format.ts';
import { restartable, Value } from '../ui/value.ts';
import { inPageWords } from '../ui/wording.ts';
import { PlotView } from '../view/plot-view.ts';
import type { Quality } from '../view/quality.ts';
import { type Species, speciesOf } from './paths.ts';
import { pointingInto } from './saving.ts';

/** A level plot with no masks or objects would lack each species that has one of these. */
const RULES_OF_THE_LAND = ['slope', 'altitude', 'aspect', 'curvature', 'masks', 'near'];
const FRAMING = { viewHeightM: 34, middleM: 2 };

export interface PlotSubject {
  biome: Value<Json>;
  /** Hears why the biome cannot grow, or undefined once it does. */
  onProblem(error: unknown): void;
}

function withoutRules(species: Species): Json {
  return Object.fromEntries(
    Object.entries(species).filter(([name]) => !RULES_OF_THE_LAND.includes(name)),
  );
}

function captionOf({ manifest }: Schemas['Plot'], hasRules: boolean, gradient: boolean): string {
  const plants = manifest.bins.find(({ set }) => set === 'plants')?.count ?? 0;
  const cards = manifest.bins.find(({ set }) => set === 'grass');
  const grass = cards ? ` and ${pluralize(cards.count * 2 ** cards.lod, 'grass card')}` : '';
  return [
    `${pluralize(plants, 'plant')}${grass} on 64\u00a0×\u00a064\u00a0m.`,
    gradient && 'The paint rises from none to full.',
    hasRules && 'Rules that follow the land are left out.',
  ]
    .filter(Boolean)
    .join(' ');
}

export class BiomePlot {
  readonly element: HTMLElement;
  /** Undefined while the form is out of sight. */
  readonly subject = new Value<PlotSubject | undefined>(undefined);
  readonly #details: HTMLDetailsElement;
  readonly #place = h('div');
  readonly #caption = h('div.caption', { role: 'status' });
  readonly #growing = restartable((signal) => this.#grow(signal));
  #view: PlotView | undefined;
  #following = new AbortController();
  /** What was last asked for. */
  #asked = '';

  constructor(
    private readonly session: Session,
    private readonly quality: Quality,
  ) {
    const ontoggle = () => {
      localStore.set('plot', this.#details.open ? undefined : 'closed');
      this.#follow();
    };
    const attributes = { open: localStore.get('plot') !== 'closed', ontoggle };
    this.#details = h(
      'details',
      attributes,
      h('summary', {}, 'Sample plot'),
      this.#place,
      this.#caption,
    );
    this.element = h('div.sample', {}, this.#details);
    this.subject.watch(() => this.#follow());
    session.modelChanges.onChange(() => this.#follow());
  }

  #follow(): void {
    const subject = this.subject.get();
    this.element.hidden = !subject;
    this.#following.abort();
    this.#following = new AbortController();
    if (!this.#details.open) return;
    subject?.biome.watch((biome) => {
      const asked = JSON.stringify([biome, this.session.modelChanges.get()]);
      if (asked === this.#asked) return;
      this.#asked = asked;
      this.#caption.ariaBusy = 'true';
      this.#growing.start();
    }, this.#following.signal);
  }

  async #grow(signal: AbortSignal): Promise<void> {
    const subject = this.subject.get();
    try {
      if (subject) await this.#show(subject.biome.get(), signal);
      else this.#asked = '';
      subject?.onProblem(undefined);
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof ApiError && error.isPassing) this.#asked = '';
      // A refusal that points at no field is of the plot, and the biome may still be saved.
      const isOfField = error instanceof ApiError && !!error.pointer;
      subject?.onProblem(isOfField ? error : undefined);
      const text = isOfField ? 'It cannot grow until the fault below is mended.' : detailOf(error);
      fill(this.#caption, h('p.caution', {}, text));
    }
    this.#caption.ariaBusy = null;
  }

  async #show(whole: Json, signal: AbortSignal): Promise<void> {
    const all = speciesOf(whole);
    const biome = { ...whole, species: all.map(withoutRules) };
    const hasRules = all.some((one) => RULES_OF_THE_LAND.some((name) => name in one));
    const gradient = all.some(({ density }) => Array.isArray(density) || isObject(density));
    this.#view ??= new PlotView(this.session.api, this.quality, 'A plot of the biome');
    if (!this.#view.element.isConnected) this.#place.append(this.#view.element);
    const { generator } = this.session.scene.get();
    const body = { biome, generator, gradient, held: this.#view.heldFiles };
    const plot = await pointingInto(
      biome,
      this.session.workspace.api.call('post', '/v1/plot', { body, signal }),
    );
    this.#view.show(plot, FRAMING);
    // Species that the land keeps apart are crowded together here, so counts would mislead.
    const warnings = hasRules ? [] : plot.scene.warnings;
    fill(
      this.#caption,
      h('small', {}, captionOf(plot, hasRules, gradient)),
      warnings.map((text) => h('p.caution', {}, inPageWords(text.replace(/^\w+\//, '')))),
    );
  }
}
