// What Ctrl+Z takes back: the last thing done in this tab, which it always names.
//
// The server keeps the scene's steps. Other things are done between them that it cannot undo: a
// point of an unfinished road, the wind, an unsaved number. This keeps both kinds in one order.
import { ApiError } from '../api/index.ts';
import { tell, warnOf } from './ui/notices.ts';

export type Verb = 'undo' | 'redo';

/** Something that the page undoes by itself. */
export interface Action {
  /** Completes "Undid …". */
  label: string;
  owner: object;
  /** Actions of one owner and key become one, until the user lets go of the control. */
  key?: string;
  undo: () => void;
  redo: () => void;
}

/** A step of the scene, under the id that its edits have in the outbox. */
interface Step {
  label: string;
  step: string;
}

export interface StepSwitcher {
  /** Without a step, it takes this author's last, which may be from before a reload. */
  send(verb: Verb, step?: string): Promise<{ changed?: boolean }>;
  isOffline(): boolean;
}

const PAST = { undo: 'Undid', redo: 'Redid' };

export class Undo {
  readonly #lists: Record<Verb, (Action | Step)[]> = { undo: [], redo: [] };
  #unfinished: Action | undefined;
  /** Rises with each thing done. */
  count = 0;

  constructor(private readonly server: StepSwitcher) {
    for (const type of ['change', 'pointerup', 'focusout']) {
      addEventListener(type, () => (this.#unfinished = undefined));
    }
  }

  addAction(action: Action): void {
    const last = this.#lists.undo.at(-1);
    const open = last === this.#unfinished ? this.#unfinished : undefined;
    if (action.key && open?.key === action.key && open.owner === action.owner) {
      open.redo = action.redo;
      this.count++;
    } else {
      this.#add((this.#unfinished = action));
    }
  }

  addStep(step: string, label: string): void {
    if (!this.#lists.undo.some((one) => 'step' in one && one.step === step)) {
      this.#add({ step, label });
    }
  }

  /** Drops the actions of an owner, or a step that turned out to change nothing. */
  forget(ownerOrStep: object | string): void {
    for (const verb of ['undo', 'redo'] as const) {
      this.#lists[verb] = this.#lists[verb].filter(
        (one) => ('step' in one ? one.step : one.owner) !== ownerOrStep,
      );
    }
  }

  isLast(step: string | undefined): boolean {
    const last = this.#lists.undo.at(-1);
    return last !== undefined && 'step' in last && last.step === step;
  }

  run(verb: Verb): void {
    const last = this.#lists[verb].pop();
    this.#unfinished = undefined;
    if (last) this.#lists[verb === 'undo' ? 'redo' : 'undo'].push(last);
    if (last && 'owner' in last) {
      last[verb]();
      tell(`${PAST[verb]} ${last.label}.`);
    } else {
      void this.#switchStep(verb, last);
    }
  }

  #add(entry: Action | Step): void {
    this.count++;
    this.#lists.undo.push(entry);
    this.#lists.redo = [];
  }

  async #switchStep(verb: Verb, known?: Step): Promise<void> {
    const label = known?.label ?? 'your last step';
    if (this.server.isOffline()) tell(`Will ${verb} ${label} as soon as the server is back.`);
    try {
      const { changed = true } = await this.server.send(verb, known?.step);
      tell(changed ? `${PAST[verb]} ${label}.` : `There was nothing left to ${verb} of ${label}.`);
    } catch (error) {
      const isNothing = error instanceof ApiError && error.code === 'no_step';
      if (isNothing) tell(`You have nothing to ${verb}.`);
      else warnOf(error);
      if (known) this.forget(known.step);
    }
  }
}
