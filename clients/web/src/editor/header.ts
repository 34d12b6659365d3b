// The bar along the top: the scene, undo, whether edits are saved, and the dialogs.
import { openScene } from './address.ts';
import { openExport } from './dialogs/export.ts';
import { openIdentity } from './dialogs/identity.ts';
import { openNewScene } from './dialogs/new-scene.ts';
import { openUnsaved } from './dialogs/unsaved.ts';
import { openFiles } from './imports/open-files.ts';
import type { Session } from './session.ts';
import { openHelp, type EditorParts } from './shortcuts.ts';
import { button, iconButton, select, toggle } from './ui/controls.ts';
import { fill, h } from './ui/dom.ts';
import { chooseFile } from './ui/files.ts';
import { pluralize } from './ui/format.ts';
import { Value } from './ui/value.ts';

export function brand(): HTMLElement {
  return h('h1.brand', {}, h('img', { src: 'web/icon.svg', alt: '' }), h('span', {}, 'Spinifex'));
}

function status(session: Session): HTMLElement {
  const { outbox, drafts } = session.workspace;
  const element = h('span.status');
  const unsaved = button('Unsaved changes', () => openUnsaved(drafts), { look: 'quiet' });
  const show = () => {
    // The pieces of a stroke count as one.
    const edits = outbox.waiting
      .get()
      .map((edit) => (edit.route === '/paint' && edit.step) || edit);
    const [count, isDown] = [new Set(edits).size, session.isOffline];
    const hasDrafts = drafts.unsaved.get().length > 0;
    const whenDown = session.connection.get() === 'connecting' ? 'Connecting' : 'Offline';
    const whenUp = count
      ? 'Saving'
      : !hasDrafts && (session.workspace.canEdit ? 'Saved' : 'Read only');
    element.classList.toggle('down', isDown);
    element.classList.toggle('drafts', hasDrafts);
    fill(
      element,
      isDown ? whenDown : whenUp,
      isDown && count > 0 && `, ${pluralize(count, 'edit')} waiting`,
      hasDrafts && unsaved,
    );
  };
  for (const value of [session.connection, outbox.waiting, outbox.blockingError, drafts.unsaved])
    value.watch(show);
  return element;
}

function scenePicker(session: Session): HTMLElement {
  const { workspace } = session;
  const chosen = new Value(session.api.name);
  chosen.onChange(openScene);
  // Nothing announces a new scene or biome, so look when the user may be about to want one.
  const refresh = session.refresher(() => workspace.refresh());
  addEventListener('focus', refresh);
  const attributes = { 'aria-label': 'Open scene', onpointerenter: refresh, onfocus: refresh };
  return select(chosen, workspace.scenes, attributes);
}

export function header(parts: EditorParts): HTMLElement {
  const { session, viewport, isSidePanelShown } = parts;
  const { workspace } = session;
  const person = button('', () => openIdentity(workspace), { icon: 'person', look: 'quiet' });
  person.title = 'Who is editing';
  person.classList.add('person');
  workspace.author.watch((name) => person.lastChild && (person.lastChild.textContent = name));
  const importFile = () => chooseFile((files) => openFiles(parts, files));
  const loading = h('div.loading');
  viewport.isBusy.watch((isBusy) => loading.classList.toggle('on', isBusy));
  return h(
    'header.top',
    {},
    brand(),
    scenePicker(session),
    workspace.canEdit && [
      iconButton('plus', 'New scene', () => openNewScene(workspace)),
      h('hr'),
      iconButton('undo', 'Undo', () => session.undo.run('undo'), 'Ctrl+Z'),
      iconButton('redo', 'Redo', () => session.undo.run('redo'), 'Ctrl+Shift+Z'),
    ],
    status(session),
    workspace.canEdit && button('Import', importFile, { icon: 'upload', look: 'quiet' }),
    button('Export', () => openExport(session), { icon: 'download', look: 'quiet' }),
    person,
    iconButton('help', 'Controls', openHelp, '?'),
    toggle('panel', 'Side panel', isSidePanelShown, 'N'),
    loading,
  );
}
