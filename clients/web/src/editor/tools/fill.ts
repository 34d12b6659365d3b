// Fills a rectangle, a lasso or the whole scene, evenly or with a pattern.
import type { Schemas } from '../../api/index.ts';
import type { Session } from '../session.ts';
import * as shapes from '../shapes.ts';
import type { Point, Shape } from '../shapes.ts';
import * as ui from '../ui/controls.ts';
import { fill, h } from '../ui/dom.ts';
import { attempt } from '../ui/form.ts';
import { toLabel } from '../ui/format.ts';
import { notify } from '../ui/notices.ts';
import { Value } from '../ui/value.ts';
import { LINE_COLORS } from '../view/overlay-2d.ts';
import type { Drag, PointerSample, Tool } from './tool.ts';

interface PatternForm {
  fields: HTMLElement[];
  /** The pattern, for an area within this outline. */
  read(outline: Point[]): Schemas['Pattern'];
}

const YAW = { ...ui.ANGLE, step: 5 };
/** A drag that spans less than this along x or z is a slip of the hand. */
const LEAST_SPAN_M = 0.25;
const LENGTH = { min: 1, max: 512, step: 1, unit: 'm', isLogarithmic: true };

function noise(): PatternForm {
  const [size, cover, contrast, seed] = [32, 0.5, 0.3, 0].map((n) => new Value(n));
  return {
    fields: [
      ui.slider('Size', size, LENGTH),
      ui.slider('Cover', cover, ui.PERCENT),
      ui.slider('Contrast', contrast, ui.PERCENT),
      ui.numberField('Seed', seed, { pointer: '/pattern/noise/seed' }),
    ],
    read: () => ({
      noise: { size: size.get(), cover: cover.get(), contrast: contrast.get(), seed: seed.get() },
    }),
  };
}

function stripes(): PatternForm {
  const [spacing, share, yaw] = [16, 0.5, 0].map((n) => new Value(n));
  return {
    fields: [
      ui.slider('Spacing', spacing, LENGTH),
      ui.slider('Width', share, { ...ui.PERCENT, min: 1, pointer: '/pattern/stripes/width' }),
      ui.slider('Angle', yaw, YAW),
    ],
    read: () => ({
      stripes: { spacing: spacing.get(), width: spacing.get() * share.get(), yaw: yaw.get() },
    }),
  };
}

/** A gradient from one side of the filled area to the other. */
function gradient(): PatternForm {
  const yaw = new Value(0);
  const read = (outline: Point[]) => {
    const [low, , high] = shapes.boundsOf(outline.map((at) => shapes.turned(at, -yaw.get())));
    const [from, to] = [low, high].map((along) => shapes.turned([along, 0], yaw.get()));
    return { gradient: { from, to } };
  };
  return { fields: [ui.slider('Angle', yaw, YAW)], read };
}

function band(name: 'slope' | 'altitude', unit: string, initial: number[]): PatternForm {
  const range = new Value(initial);
  return {
    fields: [ui.pairField('Between', ['min', 'max'], range, { unit, pointer: `/pattern/${name}` })],
    read: () => ({ [name]: range.get() }),
  };
}

const MODES = [
  { value: 'set', label: 'Set' },
  { value: 'add', label: 'Add' },
  { value: 'erase', label: 'Erase' },
] as const;

export function fillTool(session: Session): Tool {
  const patterns: Record<string, PatternForm | undefined> = {
    even: undefined,
    noise: noise(),
    stripes: stripes(),
    gradient: gradient(),
    slope: band('slope', '°', [0, 10]),
    altitude: band('altitude', 'm', [0, 10]),
  };
  const [kind, density, isInverted] = [new Value('noise'), new Value(1), new Value(false)];
  const mode = new Value<(typeof MODES)[number]['value']>('set');
  const isLasso = new Value(false);
  let area: Shape | undefined;

  async function paint(shape: Shape, outline: Point[]): Promise<void> {
    const pattern = patterns[kind.get()]?.read(outline);
    const body = {
      layer: session.layer.get(),
      fill: shape,
      fill_rule: 'nonzero' as const,
      mode: mode.get(),
      value: density.get(),
      pattern: pattern && { ...pattern, invert: isInverted.get() },
    };
    const { changed } = await session.edit('the fill', 'post', '/paint', { body });
    if (!changed) notify('That filled nothing. Drag out an area inside the scene.');
  }

  function press(first: PointerSample): Drag {
    const points = [shapes.roundToCm(first.at)];
    let last = first;
    return {
      move(next) {
        if (isLasso.get() && shapes.distance(next.pixel, last.pixel) < 6) return;
        points.push(shapes.roundToCm((last = next).at));
        const rect = shapes.boundsOf([points[0], points[points.length - 1]]);
        area = isLasso.get() ? { polygon: points } : { rect };
      },
      end() {
        const [shape, outline] = [area, shapes.outlineOf(area ?? {})];
        area = undefined;
        const [x0, z0, x1, z1] = shapes.boundsOf(outline);
        if (shape && outline.length > 2 && Math.min(x1 - x0, z1 - z0) > LEAST_SPAN_M)
          void attempt(options, () => paint(shape, outline));
      },
      cancel: () => (area = undefined),
    };
  }

  const patternFields = h('div.stack');
  const invert = ui.checkbox('Invert the pattern', isInverted);
  kind.watch((name) => fill(patternFields, patterns[name] && [patterns[name].fields, invert]));
  const kinds = Object.keys(patterns).map((name) => [name, toLabel(name)] as const);
  const fillAll = () =>
    attempt(options, () => paint({}, shapes.cornersOf(session.scene.get().rect)));
  const options: HTMLElement = h(
    'div.stack',
    {},
    ui.selectField('Layer', session.layer, session.layers, { pointer: '/layer' }),
    ui.segments('Mode', mode, MODES),
    ui.slider('Density', density, ui.PERCENT),
    ui.selectField('Pattern', kind, kinds, { pointer: '/pattern' }),
    patternFields,
    ui.segments('Area', isLasso, [
      { value: false, label: 'Rectangle' },
      { value: true, label: 'Lasso' },
    ]),
    ui.button('Fill the whole scene', fillAll),
  );

  return {
    label: 'Fill',
    icon: 'fill',
    shortcut: 'G',
    hint: 'Drag out the area to fill.',
    options,
    press,
    draw: (overlay) =>
      area && overlay.loop(shapes.outlineOf(area), { color: LINE_COLORS.chosen, fill: 0.15 }),
  };
}
