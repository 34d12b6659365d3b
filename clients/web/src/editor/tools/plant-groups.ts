// Drawing rows and grids of plants.
import type { Objects } from '../objects.ts';
import type { Session } from '../session.ts';
import type { Point } from '../shapes.ts';
import { chosenSpecies } from '../species-choices.ts';
import * as ui from '../ui/controls.ts';
import { h } from '../ui/dom.ts';
import { Value } from '../ui/value.ts';
import type { Viewport } from '../view/viewport.ts';
import { PlaceDots } from './place-dots.ts';
import { DRAFT, PointDrawing } from './point-drawing.ts';
import type { Tool } from './tool.ts';

const SPACING = { min: 0.25, max: 64, step: 0.05, unit: 'm', isLogarithmic: true };
const JITTER = { min: 0, max: 8, step: 0.1, unit: 'm', help: 'How far each plant may stray.' };
const OFFSET = { min: -16, max: 16, step: 0.25, unit: 'm', help: 'To the right of the line.' };
/** Jitter goes by an object's id, which a draft does not have yet. */
const UNSCATTERED = { jitter: 0 };

export function rowTool(session: Session, viewport: Viewport, objects: Objects): Tool {
  const [species, choices] = chosenSpecies(session);
  const [every, offset, jitter] = [4, 0, 0].map((metres) => new Value(metres));
  const isFacing = new Value(false);
  const rowAlong = (points: Point[]) => ({
    points,
    every: every.get(),
    offset: offset.get(),
    jitter: jitter.get(),
    facing: isFacing.get(),
  });
  const dots = new PlaceDots(session, viewport);
  const drawing = new PointDrawing(session.undo, viewport, {
    noun: 'row',
    add: (points) => objects.add('row', { species: species.get(), along: rowAlong(points) }),
  });
  return {
    label: 'Row',
    icon: 'row',
    shortcut: 'W',
    hint: 'For a fence, a hedge or an avenue. Click each bend, and the last one twice, or drag.',
    options: h(
      'div.stack',
      {},
      ui.selectField('Species', species, choices),
      ui.slider('Spacing', every, SPACING),
      ui.slider('Offset', offset, OFFSET),
      ui.slider('Jitter', jitter, JITTER),
      ui.checkbox('Face along the row', isFacing),
    ),
    press: drawing.press,
    abandon: drawing.abandon,
    draw(overlay, hover) {
      const points = drawing.pointsWith(hover);
      overlay.line(points, { color: DRAFT.color });
      drawing.drawPoints(overlay);
      const along = { ...rowAlong(points), ...UNSCATTERED };
      dots.draw(overlay, points.length > 1 ? { species: species.get(), along } : undefined);
    },
  };
}

export function gridTool(session: Session, viewport: Viewport, objects: Objects): Tool {
  const [species, choices] = chosenSpecies(session);
  const [inRows, betweenRows, yaw, jitter] = [5, 5, 0, 0].map((number) => new Value(number));
  const isFacing = new Value(false);
  const gridIn = (polygon: Point[]) => ({
    polygon,
    spacing: [inRows.get(), betweenRows.get()],
    yaw: yaw.get(),
    jitter: jitter.get(),
  });
  const dots = new PlaceDots(session, viewport);
  const drawing = new PointDrawing(session.undo, viewport, {
    noun: 'grid',
    isClosed: true,
    add: (points) =>
      objects.add('grid', {
        species: species.get(),
        grid: gridIn(points),
        yaw: isFacing.get() ? yaw.get() : undefined,
      }),
  });
  return {
    label: 'Grid',
    icon: 'orchard',
    shortcut: 'O',
    hint: 'For an orchard or a crop. Drag a rectangle, or click each corner and the last one twice.',
    options: h(
      'div.stack',
      {},
      ui.selectField('Species', species, choices),
      ui.slider('Spacing', inRows, { ...SPACING, help: 'Between the plants of a row.' }),
      ui.slider('Row gap', betweenRows, { ...SPACING, help: 'Between the rows.' }),
      ui.slider('Angle', yaw, ui.ANGLE),
      ui.slider('Jitter', jitter, JITTER),
      ui.checkbox('Face along the rows', isFacing),
    ),
    press: drawing.press,
    abandon: drawing.abandon,
    draw(overlay, hover) {
      const points = drawing.pointsWith(hover);
      overlay.loop(points, DRAFT);
      drawing.drawPoints(overlay);
      const grid = { ...gridIn(points), ...UNSCATTERED };
      dots.draw(overlay, points.length > 2 ? { species: species.get(), grid } : undefined);
    },
  };
}
