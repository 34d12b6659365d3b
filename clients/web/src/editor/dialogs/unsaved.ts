// Lists what is unsaved, which may belong to another layer or scene than the one in view.
import type { Draft, Drafts } from '../drafts.ts';
import { button } from '../ui/controls.ts';
import { lifeOf, openDialog } from '../ui/dialog.ts';
import { fill, h, hint, lines } from '../ui/dom.ts';
import { pluralize } from '../ui/format.ts';

function entry(draft: Draft): HTMLElement {
  const discard = button('Discard', () => draft.discard());
  return h('li.entry', {}, lines(draft.title, pluralize(draft.size, 'change')), discard);
}

export function openUnsaved({ unsaved }: Drafts): void {
  const list = h('ul.list');
  const about = hint('This browser keeps them until you save them, in the Biome or Scene tab.');
  const dialog = openDialog('Unsaved changes', h('div.stack', {}, about, list));
  unsaved.watch(
    (all) => (all.length ? fill(list, all.map(entry)) : dialog.close()),
    lifeOf(dialog),
  );
}
