// Shows a failure where the user acted: under the field whose `data-pointer` best matches the
// problem's `pointer`, or else at the foot of the form.
import { ApiError } from '../../api/index.ts';
import { type Child, h, newElementId } from './dom.ts';
import { detailOf, isAbort } from './errors.ts';
import { warnOfError } from './notices.ts';
import { isBeingTyped, isTypedField } from './typing.ts';
import type { FieldInfo } from './wording.ts';

/** An error for input that the page itself rejects, in the same form as the server's. */
export function validationError(detail: string, pointer?: string): ApiError {
  return new ApiError({ status: 422, code: 'invalid_value', detail, pointer });
}

/** A problem may name its field by a parameter that it asks for, as `?width`, or by its code. */
function fieldOf(place: Element, error: unknown): HTMLElement | undefined {
  if (!(error instanceof ApiError)) return undefined;
  const find = (word: string) =>
    place.querySelector<HTMLElement>(`[data-pointer~="${CSS.escape(word)}"]`) ?? undefined;
  const isOfQuery = error.code === 'invalid_parameter';
  const asked = error.problem.parameters?.[0] ?? (isOfQuery && /^'(\w+)'/.exec(error.message)?.[1]);
  if (asked && find(`?${asked}`)) return find(`?${asked}`);
  for (let pointer = error.pointer; pointer; pointer = pointer.replace(/\/?[^/]*$/, '')) {
    if (find(pointer)) return find(pointer);
  }
  return find(error.code);
}

/** The field's input that the pointer ends at, as the second of a pair; and how to speak of it. */
function inputOf(field: HTMLElement, pointer = ''): { input?: HTMLElement; info?: FieldInfo } {
  const inputs = [...field.querySelectorAll<HTMLElement>('input:not([type=range]), select')];
  const label = field.querySelector(':scope.field > label')?.textContent;
  const end = pointer.replace(/.*\//, '');
  const index = end === 'min' ? 0 : end === 'max' ? 1 : Number(end || NaN);
  const part = label && inputs.length > 1 ? inputs[index % inputs.length] : undefined;
  const input = part ?? inputs.at(0);
  const takes = !isTypedField(input) ? 'choice' : input.type === 'number' ? 'number' : 'text';
  return { input, info: label ? { label: part?.ariaLabel ?? label, takes } : undefined };
}

export function clearProblem(place: Element): void {
  place.querySelectorAll('.problem').forEach((note) => note.remove());
  for (const input of place.querySelectorAll('[aria-invalid]')) {
    input.removeAttribute('aria-invalid');
    input.removeAttribute('aria-describedby');
  }
}

/** Marks a failure, and leaves the focus and the scrolling alone. */
export function markProblem(place: Element, error: unknown): HTMLElement {
  clearProblem(place);
  const field = fieldOf(place, error);
  const { input, info } = field ? inputOf(field, (error as ApiError).pointer) : {};
  const note = h('p.problem', { role: 'alert', id: newElementId() }, detailOf(error, info));
  if (field) field.append(note);
  else place.insertBefore(note, place.querySelector(':scope > footer'));
  note.closest('details')?.setAttribute('open', '');
  input?.setAttribute('aria-invalid', 'true');
  input?.setAttribute('aria-describedby', note.id);
  return note;
}

export function showProblem(place: Element, error: unknown): void {
  if (isAbort(error)) return clearProblem(place);
  const note = markProblem(place, error);
  if (!isBeingTyped(document.activeElement)) {
    place.querySelector<HTMLElement>('[aria-invalid]')?.focus();
  }
  note.scrollIntoView({ block: 'nearest' });
}

/**
 * Does what the user asked for in this place, which is marked busy meanwhile. If it is out of sight
 * by the time that fails, the failure is shown over the view.
 */
export async function attempt(place: Element, work: () => Promise<unknown>): Promise<boolean> {
  clearProblem(place);
  place.setAttribute('aria-busy', 'true');
  try {
    await work();
    return true;
  } catch (error) {
    if (place.getClientRects().length) showProblem(place, error);
    else warnOfError(error);
    return false;
  } finally {
    place.removeAttribute('aria-busy');
  }
}

/** A form that attempts `submit`, once at a time. In a panel, Enter on a choice submits nothing. */
export function form(submit: () => Promise<unknown>, ...children: Child[]): HTMLFormElement {
  const element = h('form.stack', { novalidate: true }, children);
  element.addEventListener('keydown', (event) => {
    const isChoice = (event.target as Element).matches('[type=checkbox], [type=radio]');
    if (event.key === 'Enter' && isChoice && !element.closest('dialog, .welcome'))
      event.preventDefault();
  });
  element.addEventListener('submit', (event) => {
    event.preventDefault();
    if (!element.hasAttribute('aria-busy')) void attempt(element, submit);
  });
  return element;
}
