// The two corners of an area, for a request that takes them in its query.
import { pairField } from './controls.ts';
import { h } from './dom.ts';
import { validationError } from './form.ts';
import { Value } from './value.ts';

const LABELS = ['From x', 'From z', 'To x', 'To z'];

/** `read` refuses a corner that has been left empty. */
export function areaFields(rect: number[]): { element: HTMLElement; read: () => number[] } {
  const [from, to] = [new Value(rect.slice(0, 2)), new Value(rect.slice(2))];
  const element = h(
    'div.stack',
    {},
    pairField('From', ['x', 'z'], from, { unit: 'm', pointer: '/rect/0 /rect/1' }),
    pairField('To', ['x', 'z'], to, { unit: 'm', pointer: '/rect ?rect' }),
  );
  const read = () => {
    const corners = [...from.get(), ...to.get()];
    const empty = corners.findIndex(Number.isNaN);
    if (empty >= 0) throw validationError(`Type a number for ${LABELS[empty]}.`, `/rect/${empty}`);
    return corners;
  };
  return { element, read };
}
