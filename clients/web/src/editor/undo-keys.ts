// What Ctrl+Z means where the user is: in a field, in the middle of a drag, or anywhere else.
import type { Toolbox } from './toolbox.ts';
import { tell } from './ui/notices.ts';
import { isTypedField, revertEntry } from './ui/typing.ts';
import type { Undo, Verb } from './undo.ts';

/** Gives what the keys do. Typing that has not been entered is the browser's to undo. */
export function undoKeys(undo: Undo, { gestures, brush }: Toolbox): (verb: Verb) => void {
  /** The field in focus, if what was entered there is an option that only this tab knows of. */
  let option: { input: HTMLInputElement; next: Verb } | undefined;
  let countBefore = 0;
  addEventListener('focusin', () => (countBefore = undo.count));
  addEventListener('focusout', () => (option = undefined));
  addEventListener('change', ({ target }) => {
    const isOption = isTypedField(target) && undo.count === countBefore;
    option = isOption ? { input: target, next: 'undo' } : undefined;
  });

  return (verb) => {
    if (gestures.isHeld) {
      if (verb === 'redo') return;
      const hasPainted = undo.isLast(brush.strokeId);
      gestures.cancel();
      if (hasPainted) undo.run('undo');
      else tell('Abandoned the drag.');
    } else if (option?.next === verb && undo.count === countBefore) {
      const { input } = option;
      revertEntry(input);
      option = { input, next: verb === 'undo' ? 'redo' : 'undo' };
      tell(
        `${input.closest('.field')?.querySelector('label')?.textContent} is ${input.value} again.`,
      );
    } else {
      undo.run(verb);
    }
  };
}
