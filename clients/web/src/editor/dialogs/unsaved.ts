// Lists what is unsaved, which may belong to another layer or scene than the one in view.
import type { Draft, Drafts } from '../drafts.ts';
import { button } from '../ui/controls.ts';
import { openDialog } from '../ui/dialog.ts';
import { fill, h, hint } from '../ui/dom.ts';
import { pluralize } from '../ui/format.ts';

function entry(draft: Draft): HTMLElement {
  const lines = [h('strong', {}, draft.title), h('small', {}, pluralize(draft.size, 'change'))];
  const discard = button('Discard', () => draft.discard());
  return h('li.entry', {}, h('span.lines', {}, lines), discard);
}

export function openUnsaved({ unsaved }: Drafts): void {
  const list = h('ul.list');
  const about = hint('This browser keeps them until you save them, in the Biome or Scene tab.');
  const dialog = openDialog('Unsaved changes', h('div.stack', {}, about, list));
  const closing = new AbortController();
  dialog.addEventListener('close', () => closing.abort());
  unsaved.watch(
    (all) => (all.length ? fill(list, all.map(entry)) : dialog.close()),
    closing.signal,
  );
}
