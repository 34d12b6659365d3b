// A model turning in the wind, with its levels, its size and what the checker found.
import type { Schemas } from '../../api/index.ts';
import type { Session } from '../session.ts';
import { segments, toggle } from '../ui/controls.ts';
import { type Child, definitionList, fill, h, hint } from '../ui/dom.ts';
import { formatBytes, formatCount, pluralize } from '../ui/format.ts';
import { Value } from '../ui/value.ts';
import { inPageWords } from '../ui/wording.ts';
import { type Framing, PlotView } from '../view/plot-view.ts';
import type { Quality } from '../view/quality.ts';

type Report = Schemas['ModelStored'];

const PITCH_DEG = 15;

const metres = (length: number) => `${Number(length.toPrecision(3))} m`;

/** All of it is in view, with its origin, however it is turned. */
function framingOf([x0, y0, z0, x1, y1, z1]: number[]): Framing {
  const radius = Math.hypot(Math.max(-x0, x1), Math.max(-z0, z1));
  const [low, high] = [Math.min(y0, 0), Math.max(y1, 0)];
  const viewHeightM = Math.max(1.15 * (high - low) + 0.5 * radius, 1.7 * radius, 0.01);
  return { viewHeightM, middleM: (low + high) / 2, pitchDeg: PITCH_DEG };
}

function factsOf({ bounds, triangles, surfaces = 1, bytes, collider = [], colors }: Report): Child {
  const [x0, y0, z0, x1, y1, z1] = bounds;
  return definitionList([
    ['Height', metres(y1 - y0)],
    ['Across', `${metres(x1 - x0)} × ${metres(z1 - z0)}`],
    ['Triangles', formatCount(triangles)],
    ['Materials', formatCount(surfaces)],
    ['File', formatBytes(bytes)],
    ['Collider', collider.length ? 'Its own' : 'None'],
    ['Sway', colors?.wind === 'none' ? 'By its shape' : 'As painted'],
  ]);
}

function findingsOf({ warnings }: Report): Child {
  const items = warnings.map((text) => h('li.caution', {}, inPageWords(text)));
  return items.length
    ? h('ul.stack', { 'aria-label': 'Findings' }, items)
    : hint('The checker found nothing wrong.');
}

export class Turntable {
  /** The view with its levels, and the words about the model. */
  readonly picture: HTMLElement;
  readonly about = h('div.stack', { role: 'status' }, hint('Reading it…'));
  readonly #view: PlotView;
  readonly #levels = h('div.stack');

  constructor(session: Session, quality: Quality) {
    const view = (this.#view = new PlotView(session.api, quality, 'The model'));
    view.isAnimated.set(!matchMedia('(prefers-reduced-motion: reduce)').matches);
    const play = toggle('play', 'Turn in the wind', view.isAnimated);
    this.picture = h('div.stack.turntable', {}, view.element, play, this.#levels);
  }

  /** Without a report, the model could not be read. */
  show(report: Report | undefined): void {
    const { plot, levels = [], bounds = [] } = report ?? {};
    this.picture.hidden = !plot;
    fill(this.about, report && [factsOf(report), findingsOf(report)]);
    if (!plot) return;
    const [level, caption] = [new Value(0), hint()];
    level.watch((index) => {
      const { triangles, impostor, screen_size: size } = levels[index];
      const when = index
        ? `from ${Number((100 * size).toPrecision(2))}% of the screen's height down`
        : 'close up';
      fill(
        caption,
        `${impostor ? 'A flat picture' : pluralize(triangles, 'triangle')}, drawn ${when}.`,
      );
      this.#view.show(plot, framingOf(bounds), index);
    });
    const choices = levels.map(({ impostor }, value) => ({
      value,
      label: impostor ? 'Impostor' : value ? String(value) : 'Level 0',
    }));
    fill(this.#levels, segments('Level of detail', level, choices), caption);
  }

  dispose(): void {
    this.#view.dispose();
  }
}
