// Builds elements. Text always becomes a text node, so no name can ever be read as markup.
import { isTypedField } from './typing.ts';

export type Child = Node | string | false | null | undefined | Child[];

type Listeners = {
  [Type in keyof HTMLElementEventMap as `on${Type}`]?: (event: HTMLElementEventMap[Type]) => void;
};

/** `onclick` and the like are listeners. An attribute that is false or undefined is left out. */
export type Attributes = Listeners & Record<string, unknown>;

function nodesOf(child: Child): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  return child ? [child] : [];
}

/** `tag` may end in classes: `h('p.hint', {}, 'Drag to paint.')`. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag | `${Tag}.${string}`,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const [name, ...classes] = tag.split('.');
  const element = document.createElement(name as Tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === 'function') {
      element.addEventListener(key.slice(2), value as EventListener);
    } else if (value === true) {
      element.setAttribute(key, '');
    } else if (typeof value === 'string' || typeof value === 'number') {
      element.setAttribute(key, String(value));
    }
  }
  element.append(...nodesOf(children));
  return element;
}

/** Replaces the children. The focus passes to the new control with the same `data-key`. */
export function fill(parent: Element, ...children: Child[]): void {
  const focused = document.activeElement;
  const key = parent.contains(focused) && focused?.getAttribute('data-key');
  parent.replaceChildren(...nodesOf(children));
  const replacement = key && parent.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`);
  if (!replacement) return;
  replacement.focus();
  // Puts the caret at the end, so that typing continues after the text.
  if (isTypedField(replacement)) getSelection()?.modify('move', 'forward', 'lineboundary');
}

let idsMade = 0;

export function newElementId(): string {
  return `e${++idsMade}`;
}

export function swatch(color: string): HTMLElement {
  const element = h('span.swatch');
  element.style.background = color;
  return element;
}

/** Names beside their values. */
export function definitionList(pairs: [string, string][]): HTMLElement {
  return h(
    'dl.facts',
    {},
    pairs.map(([name, value]) => h('div', {}, h('dt', {}, name), h('dd', {}, value))),
  );
}

/** A row of a list: a title, and small lines under it. */
export function lines(title: Child, ...notes: Child[]): HTMLElement {
  const small = notes.map((note) => note && h('small', {}, note));
  return h('span.lines', {}, h('strong', {}, title), small);
}

export function section(title: string, ...children: Child[]): HTMLElement {
  return h('section.stack', { 'aria-label': title }, h('h3', {}, title), children);
}

export function hint(...children: Child[]): HTMLElement {
  return h('p.hint', {}, children);
}
