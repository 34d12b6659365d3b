// Tells typing in a field from the text last shown or entered there, so that an update from the
// server never wipes it.

const settled = new WeakMap<HTMLInputElement, string>();
/** What the program would have shown, had the user not been typing. */
const withheld = new WeakMap<HTMLInputElement, string>();
const beforeEntry = new WeakMap<HTMLInputElement, string>();

export function isTypedField(element: unknown): element is HTMLInputElement {
  const types = ['text', 'number', 'password'];
  return element instanceof HTMLInputElement && types.includes(element.type);
}

export function isBeingTyped(element: unknown): boolean {
  if (element !== document.activeElement || !isTypedField(element)) return false;
  return element.validity.badInput || element.value !== (settled.get(element) ?? '');
}

export function showText(input: HTMLInputElement, text: string): void {
  if (isBeingTyped(input)) return void withheld.set(input, text);
  withheld.delete(input);
  settled.set(input, text);
  if (input.value !== text) input.value = text;
}

/** Calls back when the user has typed something else, and pressed Enter or left the field. */
export function onEntry(input: HTMLInputElement, enter: () => void): void {
  input.addEventListener('change', () => {
    const before = settled.get(input) ?? '';
    if (input.value === before && !input.validity.badInput) return void beforeEntry.delete(input);
    beforeEntry.set(input, before);
    settled.set(input, input.value);
    withheld.delete(input);
    enter();
  });
  input.addEventListener('blur', () => {
    // The browser knows nothing of enterNow, so it may see no change where there is one.
    if (input.value !== (settled.get(input) ?? '')) enterNow(input);
    const text = withheld.get(input);
    if (text !== undefined) showText(input, text);
  });
}

/** Takes what has been typed, as leaving the field would. */
export function enterNow(input: HTMLInputElement): void {
  input.dispatchEvent(new Event('change', { bubbles: true }));
}

/** During a `change` event, the text that the entry replaced. Undefined if it was no new entry. */
export function textBeforeEntry(input: HTMLInputElement): string | undefined {
  return beforeEntry.get(input);
}

/** Types and enters a text, as the user would. */
export function enterText(input: HTMLInputElement, text: string): void {
  input.value = text;
  input.dispatchEvent(new Event('input'));
  enterNow(input);
}
