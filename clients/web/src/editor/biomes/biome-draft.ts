// A biome that is being edited: what is stored, which other people may change at any time, with the
// user's unsaved changes on top.
import type { Draft, FieldChanges } from '../drafts.ts';
import { isSame, type Json } from '../json-merge.ts';
import { Value } from '../ui/value.ts';
import type { UndoStack } from '../undo-stack.ts';
import { differencesOf, hasField, readField, withFields } from './paths.ts';

export class BiomeDraft {
  /** With the changes. It is set anew whenever this or `stored` may have changed. */
  readonly biome = new Value<Json>({ species: [] });
  readonly isSaving = new Value(false);
  stored: Json | undefined;
  #readsBegun = 0;

  constructor(
    readonly draft: Draft,
    private readonly undo: UndoStack,
    private readonly read: () => Promise<Json>,
  ) {
    draft.changes.onChange(() => this.#show());
  }

  /** What is stored is held still during a save, so that typing can be told from what is saved. */
  async load(): Promise<void> {
    const turn = ++this.#readsBegun;
    const stored = await this.read();
    if (turn !== this.#readsBegun || this.isSaving.get()) return;
    const all = Object.entries(this.draft.changes.get());
    const unsaved = all.filter(([key, { to }]) => !isSame(to, readField(stored, key)));
    if (!isSame(stored, this.stored)) this.#take(stored, Object.fromEntries(unsaved));
  }

  /** `label` completes "Undid …". Edits with one `key` are undone as one, while typing goes on. */
  edit(biome: Json, label: string, key?: string): void {
    const { stored = biome } = this;
    const old = this.draft.changes.get();
    // A change to a species that someone has removed stays, for saving to tell of.
    const stranded = Object.entries(old).filter(([name]) => !hasField(stored, name));
    const changes = Object.entries(differencesOf(stored, biome)).map(
      ([name, { from, to }]) => [name, { from: name in old ? old[name].from : from, to }] as const,
    );
    this.#change(Object.fromEntries([...stranded, ...changes]), label, key);
  }

  discard(): void {
    this.#change({}, 'discarding your changes');
  }

  /** `send` stores the changes that it is given. The user may go on typing meanwhile. */
  async save(send: (changes: FieldChanges) => Promise<unknown>): Promise<void> {
    const sent = this.biome.get();
    this.isSaving.set(true);
    try {
      await send(this.draft.changes.get());
      this.#take(sent, differencesOf(sent, this.biome.get()));
      this.undo.forget(this);
    } finally {
      this.isSaving.set(false);
      // The save stands even if this read fails, and the panel reads again after reconnecting.
      await this.load().catch(() => undefined);
    }
  }

  #change(after: FieldChanges, label: string, key?: string): void {
    const before = this.draft.changes.get();
    if (isSame(before, after)) return;
    const [undo, redo] = [before, after].map((changes) => () => this.draft.replace(changes));
    redo();
    this.undo.add({ label, owner: this, key, undo, redo });
  }

  #take(stored: Json, changes: FieldChanges): void {
    this.stored = stored;
    this.draft.replace(changes);
    this.#show();
  }

  #show(): void {
    if (this.stored) this.biome.set({ ...withFields(this.stored, this.draft.changes.get()) });
  }
}
