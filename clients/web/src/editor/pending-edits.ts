// Edits made here, shown over what the server last sent until that includes them.
import type { Outbox } from './outbox.ts';
import { randomId } from './storage.ts';

interface Entry<T> {
  step: string;
  apply(document: T): void;
  /** Infinity until the server has answered, and 0 if it changed nothing. */
  revision: number;
}

export class PendingEdits<T> {
  readonly #entries = new Set<Entry<T>>();

  constructor(
    private readonly outbox: Outbox,
    private readonly onChange: () => void,
  ) {
    outbox.waiting.onChange(() => this.#entries.size > 0 && onChange());
  }

  /** `apply` makes the edit in a document, and `send` on the server, as the step that it is given. */
  async add(
    apply: (document: T) => void,
    send: (step: string) => Promise<{ changed: boolean; revision: number }>,
  ): Promise<void> {
    const entry = { step: randomId(), apply, revision: Infinity };
    this.#entries.add(entry);
    this.onChange();
    try {
      const reply = await send(entry.step);
      entry.revision = reply.changed ? reply.revision : 0;
    } catch (error) {
      entry.revision = 0;
      throw error;
    } finally {
      this.onChange();
    }
  }

  /** Changes a document that the server sent at this revision. */
  applyTo(document: T, revision: number): T {
    for (const entry of this.#entries) {
      if (entry.revision <= revision) this.#entries.delete(entry);
      else if (!this.outbox.willUndo(entry.step)) entry.apply(document);
    }
    return document;
  }
}
