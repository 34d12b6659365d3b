// What Ctrl+Z means where the user is: in a field, in the middle of a drag, or anywhere else.
import type { Toolbox } from './toolbox.ts';
import { clearProblem } from './ui/form.ts';
import { notify } from './ui/notices.ts';
import { enterText, isTypedField, textBeforeEntry } from './ui/typing.ts';
import type { UndoStack, UndoVerb } from './undo-stack.ts';

/**
 * Some entries record no action of their own, such as a tool's options. This records one for each,
 * which lasts while the focus stays in the field.
 */
function recordOptionEntries(undo: UndoStack): void {
  const owner = {};
  let countBefore = 0;
  let isReplaying = false;
  const replay = (input: HTMLInputElement, text: string) => () => {
    isReplaying = true;
    enterText(input, text);
    isReplaying = false;
  };
  for (const type of ['focusin', 'focusout']) {
    addEventListener(type, () => {
      undo.forget(owner);
      countBefore = undo.count;
    });
  }
  addEventListener('change', ({ target: input }) => {
    if (!isTypedField(input) || input.closest('dialog')) return;
    const before = textBeforeEntry(input);
    if (before !== undefined && !isReplaying && undo.count === countBefore) {
      undo.add({
        label: `the change to ${input.closest('.field')?.querySelector('label')?.textContent}`,
        owner,
        keepsRedo: true,
        undo: replay(input, before),
        redo: replay(input, input.value),
      });
    }
    countBefore = undo.count;
  });
}

/** Returns the handler for the undo and redo keys. The browser undoes typing not yet entered. */
export function undoKeys(undo: UndoStack, { gestures, brush }: Toolbox): (verb: UndoVerb) => void {
  recordOptionEntries(undo);
  return (verb) => {
    if (!gestures.isHeld) {
      const field = document.activeElement?.closest('.field');
      if (field) clearProblem(field);
      void undo.run(verb);
    } else if (verb === 'undo') {
      const hasPainted = undo.isLast(brush.strokeId);
      gestures.cancel();
      if (hasPainted) void undo.run('undo');
      else notify('Abandoned the drag.');
    }
  };
}
