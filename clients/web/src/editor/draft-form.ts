// Binds the controls of a form to a draft. Each shows the user's change to its field, or else what
// is stored, which other people may change at any time.
import type { Draft, FieldChanges } from './drafts.ts';
import { isSame } from './json-merge.ts';
import { Value } from './ui/value.ts';
import type { UndoStack } from './undo-stack.ts';

export class DraftForm {
  /** Rises whenever a field may have changed. */
  private readonly updates = new Value(0);
  #savesUnderWay = 0;

  constructor(
    readonly draft: Draft,
    private readonly undo: UndoStack,
    private readonly stored: (key: string) => unknown,
  ) {
    draft.changes.onChange(() => this.updates.set(this.updates.get() + 1));
  }

  get(key: string): unknown {
    const change = this.draft.changes.get()[key];
    return change ? change.to : this.stored(key);
  }

  isChanged(key: string): boolean {
    return key in this.draft.changes.get();
  }

  set(key: string, to: unknown, label: string): void {
    const from = this.get(key);
    if (isSame(from, to)) return;
    this.#put(key, to);
    this.undo.add({
      label: `the change to ${label}`,
      owner: this,
      key,
      undo: () => this.#put(key, from),
      redo: () => this.#put(key, to),
    });
  }

  /** Returns a value for a control that edits these fields together. */
  bind<T>(label: string, ...keys: string[]): Value<T[]> {
    const read = () => keys.map((key) => (this.get(key) ?? NaN) as T);
    const value = new Value(read());
    value.onChange((all) => keys.forEach((key, i) => this.set(key, all[i], label)));
    this.updates.onChange(() => value.setIfDifferent(read()));
    return value;
  }

  bindOne<T>(label: string, key: string): Value<T> {
    const value = new Value(this.get(key) as T);
    value.onChange((next) => this.set(key, next, label));
    this.updates.onChange(() => value.set((this.get(key) ?? NaN) as T));
    return value;
  }

  /** Call it when what is stored may have changed. */
  refresh(): void {
    for (const [key, { to }] of Object.entries(this.draft.changes.get())) {
      if (this.#isStored(key, to)) this.draft.put(key);
    }
    this.updates.set(this.updates.get() + 1);
  }

  /** `send` stores the changes that it is given. The user may go on typing meanwhile. */
  async save(send: (changes: FieldChanges) => Promise<unknown>): Promise<void> {
    const changes = this.draft.changes.get();
    this.#savesUnderWay++;
    try {
      await send(changes);
      this.draft.settle(changes);
      this.undo.forget(this);
    } finally {
      this.#savesUnderWay--;
      this.refresh();
    }
  }

  /** Whether a value equals the stored one. Never during a save, which is about to change that. */
  #isStored(key: string, value: unknown): boolean {
    return this.#savesUnderWay === 0 && isSame(value, this.stored(key));
  }

  #put(key: string, to: unknown): void {
    const { from } = this.draft.changes.get()[key] ?? { from: this.stored(key) };
    this.draft.put(key, this.#isStored(key, to) ? undefined : { from, to });
  }
}
