// The keyboard's shortcuts, and the dialog that lists them with the mouse's controls.
import type { Session } from './session.ts';
import type { Toolbox } from './toolbox.ts';
import { openDialog } from './ui/dialog.ts';
import { type Child, h, section } from './ui/dom.ts';
import { isBeingTyped, isTypedField } from './ui/typing.ts';
import type { Value } from './ui/value.ts';
import { undoKeys } from './undo-keys.ts';
import type { Viewport } from './view/viewport.ts';
import { MODES, type ViewModes } from './view/view-modes.ts';

export interface EditorParts {
  session: Session;
  viewport: Viewport;
  toolbox: Toolbox;
  views: ViewModes;
  isSidePanelShown: Value<boolean>;
}

const PAN_SHARE = 0.06;
const ORBIT_DEG = 7.5;
const ZOOM_FACTOR = 1.25;

const HELP: Record<string, [keys: string, effect: string][]> = {
  Camera: [
    ['Right drag, Alt+drag', 'Orbit'],
    ['Middle drag, Space+drag', 'Pan'],
    ['Wheel, Pinch', 'Zoom to the pointer'],
    ['Shift+scroll, Alt+scroll', 'Pan, orbit'],
    ['Arrows, Shift+arrows', 'Pan, orbit'],
    ['+, -', 'Zoom'],
    ['F', 'Show the whole scene'],
    ['C', 'Isometric or perspective'],
  ],
  Editing: [
    ['Ctrl+Z, Ctrl+Shift+Z', 'Undo, redo what you did last'],
    ['[, ]', 'Brush radius'],
    ['{, }', 'Brush strength'],
    ['Ctrl+drag, Shift+drag', 'Erase, smooth'],
    ['Enter', 'Click with the tool'],
    ['Delete', 'Delete the selection'],
    ['P', 'Pin the selected plant'],
    ['Esc', 'Abandon, or deselect'],
  ],
  Tools: [
    ['V', 'Select'],
    ['B, E, S', 'Paint, erase, smooth'],
    ['G', 'Fill'],
    ['T, W, O', 'Tree, row, grid'],
    ['X, R', 'Box, road'],
    ['L', 'Next layer'],
  ],
  Views: [
    ['1, 2, 3, 4', 'Scene, density, roots, colours'],
    ['5, 6, 7', 'Wind, bin borders, colliders'],
    ['K', 'Animate the wind'],
    ['N', 'Side panel'],
    ['?', 'This list'],
  ],
};

export function openHelp(): void {
  const line = ([keys, effect]: [string, string]): Child => {
    const caps = keys.split(', ').map((key) => h('kbd', {}, key));
    return h('div', {}, h('dt', {}, effect), h('dd', {}, caps));
  };
  const groups = Object.entries(HELP).map(([title, lines]) =>
    section(title, h('dl.keys', {}, lines.map(line))),
  );
  openDialog('Controls', h('div.columns', {}, groups)).classList.add('wide');
}

type Bindings = Record<string, (() => unknown) | undefined>;

/** Keys that work in a field too, once its typing has been entered. */
function undoBindings({ session, toolbox }: EditorParts): Bindings {
  const run = undoKeys(session.undo, toolbox);
  const redo = () => run('redo');
  return { 'Ctrl+Z': () => run('undo'), 'Ctrl+Shift+Z': redo, 'Ctrl+Y': redo };
}

/** Keys that work anywhere but in a field that takes typing. */
function pageBindings({
  session,
  viewport,
  toolbox,
  views,
  isSidePanelShown,
}: EditorParts): Bindings {
  const { rig } = viewport;
  const { brush, select, gestures, tool } = toolbox;
  const flip = (value: Value<boolean>) => () => value.set(!value.get());
  const nextLayer = () => {
    const names = session.layers.get().map(([name]) => name);
    session.layer.set(names[(names.indexOf(session.layer.get()) + 1) % names.length] ?? '');
  };
  return {
    ...Object.fromEntries(toolbox.tools.map((one) => [one.shortcut, () => tool.set(one)])),
    ...Object.fromEntries(MODES.map((mode) => [mode.shortcut, () => views.mode.set(mode.value)])),
    '[': () => brush.resize(-1),
    ']': () => brush.resize(1),
    '{': () => brush.strengthen(-1),
    '}': () => brush.strengthen(1),
    '+': () => rig.zoom(1 / ZOOM_FACTOR),
    '=': () => rig.zoom(1 / ZOOM_FACTOR),
    '-': () => rig.zoom(ZOOM_FACTOR),
    '?': openHelp,
    5: flip(views.hasArrows),
    6: flip(views.hasBins),
    7: flip(views.hasColliders),
    C: () => rig.projection.set(rig.projection.get() === 'isometric' ? 'perspective' : 'isometric'),
    F: () => rig.frame(),
    K: flip(viewport.isAnimated),
    L: nextLayer,
    N: flip(isSidePanelShown),
    P: () => select.inspector.pin(),
    Delete: () => select.inspector.remove(),
    Backspace: () => select.inspector.remove(),
    Escape: () => (gestures.isHeld ? gestures.cancel() : tool.get().abandon?.()),
  };
}

/** Keys that work only in the view, since they mean something else in a control. */
function viewBindings({ viewport: { rig }, toolbox }: EditorParts): Bindings {
  const bindings: Bindings = { Enter: () => toolbox.gestures.click() };
  const arrows = { Left: [-1, 0], Right: [1, 0], Up: [0, -1], Down: [0, 1] };
  for (const [name, [right, down]] of Object.entries(arrows)) {
    bindings[`Arrow${name}`] = () => rig.pan(right * PAN_SHARE, down * PAN_SHARE);
    bindings[`Shift+Arrow${name}`] = () => rig.orbit(right * ORBIT_DEG, -down * ORBIT_DEG);
  }
  return bindings;
}

/** Names a key press, as "Ctrl+Shift+Z". A symbol's name omits the Shift or AltGr that typed it. */
function nameOf({ key, code, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): string {
  const isLatin = /^[ -~]+$/.test(key);
  const letter = /^[a-z]$/i.test(key) ? key.toUpperCase() : !isLatin && /^Key(.)$/.exec(code)?.[1];
  if (!letter && key.length === 1) return (ctrlKey || metaKey) && !altKey ? `Ctrl+${key}` : key;
  const parts = [
    (ctrlKey || metaKey) && 'Ctrl',
    altKey && 'Alt',
    shiftKey && 'Shift',
    letter || key,
  ];
  return parts.filter(Boolean).join('+');
}

export function listenForShortcuts(parts: EditorParts): void {
  const [onPage, inView] = [pageBindings(parts), viewBindings(parts)];
  const everywhere = parts.session.workspace.canEdit ? undoBindings(parts) : {};
  addEventListener('keydown', (event) => {
    const target = event.target as Element;
    if (!event.key || isBeingTyped(target) || document.querySelector('dialog')) return;
    const name = nameOf(event);
    if (target.matches('select') && /^[A-Z\d]$/.test(name)) return; // which picks an option
    const isInView = target === parts.viewport.element || target === document.body;
    const here = isTypedField(target) ? {} : isInView ? { ...inView, ...onPage } : onPage;
    const action = everywhere[name] ?? here[name];
    if (!action) return;
    event.preventDefault();
    action();
    parts.viewport.redrawOverlay();
  });
}
