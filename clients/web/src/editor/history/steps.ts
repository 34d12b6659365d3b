// The scene's steps, put together from its edits.
import type { Session } from '../session.ts';
import { boundsOf, cornersOf, type Rect } from '../shapes.ts';
import type { HistoryEdit } from './titles.ts';

const EDITS_A_REQUEST = 500;

export interface Step {
  /** The earliest of its edits that has been read. */
  first: HistoryEdit;
  time: number;
  /** Around all that it touched. */
  place: Rect | undefined;
  /** The latest undo or redo of it. */
  lastSwitch: HistoryEdit | undefined;
}

export const isSwitch = ({ kind }: HistoryEdit) => kind === 'undo' || kind === 'redo';

async function* editsOf({ api }: Session): AsyncGenerator<HistoryEdit> {
  let page = await api.call('get', '/history', { query: { limit: EDITS_A_REQUEST } });
  yield* page.edits;
  while (page.next) {
    page = await api.call('get', page.next as '/history');
    yield* page.edits;
  }
}

function around(...rects: (Rect | null | undefined)[]): Rect | undefined {
  const corners = rects.flatMap((rect) => (rect ? cornersOf(rect) : []));
  return corners.length ? boundsOf(corners) : undefined;
}

/** The latest steps, newest first, and whether there are more. */
export async function readSteps(session: Session, count: number): Promise<[Step[], boolean]> {
  const [steps, switches] = [new Map<number, Step>(), new Map<number, HistoryEdit>()];
  for await (const edit of editsOf(session)) {
    const key = edit.step ?? edit.revision;
    if (isSwitch(edit)) {
      if (!switches.has(key)) switches.set(key, edit);
      continue;
    }
    const later = steps.get(key);
    if (!later && steps.size === count) return [[...steps.values()], true];
    const place = around(later?.place, edit.summary?.rect ?? edit.dirty);
    steps.set(key, {
      first: edit,
      time: later?.time ?? edit.time,
      place,
      lastSwitch: switches.get(key),
    });
  }
  return [[...steps.values()], false];
}
