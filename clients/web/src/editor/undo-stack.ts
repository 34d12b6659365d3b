// What Ctrl+Z takes back: the last thing done in this tab, which it always names.
//
// The server keeps the scene's steps. Other things are done between them that it cannot undo: a
// point of an unfinished road, the wind, an unsaved number. This keeps both kinds in one order.
// Something that was refused or changed nothing keeps its place, so that the Ctrl+Z meant for it
// never takes back an earlier thing.
import { ApiError } from '../api/index.ts';
import { detailOf } from './ui/errors.ts';
import { notify, warn } from './ui/notices.ts';

export type UndoVerb = 'undo' | 'redo';

/** An undo or redo that waits for the server. Resolves to the reason if it changed nothing. */
export type UndoOutcome = Promise<string | undefined>;

export interface UndoAction {
  /** Completes "Undid …". */
  label: string;
  /** A sentence on what an undo leaves in place. */
  remains?: string;
  /** The object that made it, or the id of a step of the scene. */
  owner: object | string;
  /** Actions of one owner and key become one, until the user lets go of the control. */
  key?: string;
  /** Doing it does not end the chance to redo the actions of other owners. */
  keepsRedo?: boolean;
  undo: () => UndoOutcome | void;
  redo: () => UndoOutcome | void;
}

const PAST = { undo: 'Undid', redo: 'Redid' };
export const OPPOSITE = { undo: 'redo', redo: 'undo' } as const;

export class UndoStack {
  readonly #lists: Record<UndoVerb, UndoAction[]> = { undo: [], redo: [] };
  #unfinished: UndoAction | undefined;
  /** Rises with each thing done. */
  count = 0;

  /** `whenEmpty` is run when this page has nothing left to undo or redo. */
  constructor(private readonly whenEmpty: UndoAction) {
    for (const type of ['change', 'pointerup', 'focusout']) {
      addEventListener(type, () => (this.#unfinished = undefined));
    }
  }

  /** Whether an action of this owner and key would now become one with the last. */
  continues(owner: UndoAction['owner'], key: string | undefined): boolean {
    const last = this.#lists.undo.at(-1);
    return !!key && last === this.#unfinished && last?.key === key && last.owner === owner;
  }

  add(action: UndoAction): void {
    const { owner, key, keepsRedo } = action;
    this.count++;
    if (this.#unfinished && this.continues(owner, key)) {
      this.#unfinished.redo = action.redo;
    } else {
      this.#lists.undo.push((this.#unfinished = action));
      this.#lists.redo = keepsRedo ? this.#lists.redo.filter((one) => one.owner !== owner) : [];
    }
  }

  /** Drops the actions of an owner. */
  forget(owner: UndoAction['owner']): void {
    this.#drop((action) => action.owner === owner);
  }

  has(owner: UndoAction['owner']): boolean {
    return this.#lists.undo.some((action) => action.owner === owner);
  }

  isLast(owner: UndoAction['owner'] | undefined): boolean {
    return owner !== undefined && this.#lists.undo.at(-1)?.owner === owner;
  }

  async run(verb: UndoVerb): Promise<void> {
    const known = this.#lists[verb].pop();
    this.#unfinished = undefined;
    if (known) this.#lists[OPPOSITE[verb]].push(known);
    const action = known ?? this.whenEmpty;
    try {
      const reason = await action[verb]();
      const remains = verb === 'undo' && action.remains;
      notify([reason || `${PAST[verb]} ${action.label}.`, remains].filter(Boolean).join(' '));
      if (reason) this.#drop((one) => one === action);
    } catch (error) {
      warn(`Could not ${verb} ${action.label}. ${detailOf(error)}`);
      this.#drop((one) => one === action);
      // It can be tried again once the server is back.
      if (known && error instanceof ApiError && error.isPassing) this.#lists[verb].push(known);
    }
  }

  #drop(isUnwanted: (action: UndoAction) => boolean): void {
    for (const verb of ['undo', 'redo'] as const) {
      this.#lists[verb] = this.#lists[verb].filter((action) => !isUnwanted(action));
    }
  }
}
