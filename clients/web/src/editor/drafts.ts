// What has been entered in a form but not yet saved, field by field.
//
// A tab has its own drafts, which outlast a reload and so a change of scene. The browser keeps a
// copy of each field too, which a new tab starts from, so closing one loses nothing.
import { isSame } from './json-merge.ts';
import { localStore, sessionStore } from './storage.ts';
import { Value } from './ui/value.ts';

const PREFIX = 'draft:';

export interface FieldChange {
  /** What was stored when the user began to change it. */
  from: unknown;
  to: unknown;
}

export type FieldChanges = Readonly<Record<string, FieldChange>>;

interface StoredDraft {
  title: string;
  changes: FieldChanges;
}

function parse(text: string | undefined): StoredDraft {
  return JSON.parse(text ?? '{"title": "", "changes": {}}') as StoredDraft;
}

function withField(changes: FieldChanges, key: string, change?: FieldChange): FieldChanges {
  const others = Object.entries(changes).filter(([other]) => other !== key);
  return Object.fromEntries(change ? [...others, [key, change]] : others);
}

export class Draft {
  readonly changes: Value<FieldChanges>;
  /** Whether closing the page now would lose a change. */
  isAtRisk = false;

  constructor(
    private readonly name: string,
    readonly title: string,
  ) {
    this.changes = new Value(parse(sessionStore.get(name) ?? localStore.get(name)).changes);
  }

  get size(): number {
    return Object.keys(this.changes.get()).length;
  }

  /** Records a field's change. Without `change`, the field goes back to what is stored. */
  put(key: string, change?: FieldChange): void {
    const { name, title } = this;
    const changes = withField(this.changes.get(), key, change);
    const shared = withField(parse(localStore.get(name)).changes, key, change);
    const text = Object.keys(shared).length
      ? JSON.stringify({ title, changes: shared })
      : undefined;
    this.isAtRisk = !localStore.set(name, text);
    const isSettled = text === undefined && Object.keys(changes).length === 0;
    sessionStore.set(name, isSettled ? undefined : JSON.stringify({ title, changes }));
    this.changes.set(changes);
  }

  /** Drops what has been saved. A field that was changed again meanwhile stays. */
  settle(saved: FieldChanges): void {
    for (const [key, { to }] of Object.entries(this.changes.get())) {
      if (!(key in saved)) continue;
      this.put(key, isSame(to, saved[key].to) ? undefined : { from: saved[key].to, to });
    }
  }

  discard(): void {
    this.settle(this.changes.get());
  }
}

export class Drafts {
  /** The drafts that hold unsaved changes. */
  readonly unsaved = new Value<readonly Draft[]>([]);
  readonly #all = new Map<string, Draft>();

  constructor() {
    for (const shelf of [sessionStore, localStore]) {
      for (const name of shelf.keys(PREFIX)) {
        this.open(name.slice(PREFIX.length), parse(shelf.get(name)).title);
      }
    }
  }

  open(name: string, title: string): Draft {
    const known = this.#all.get(name);
    if (known) return known;
    const draft = new Draft(PREFIX + name, title);
    this.#all.set(name, draft);
    draft.changes.watch(() => this.unsaved.set([...this.#all.values()].filter(({ size }) => size)));
    return draft;
  }
}
