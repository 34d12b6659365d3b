// What has been entered in a form but not yet saved, field by field.
//
// A tab has its own drafts, which outlast a reload and so a change of scene. The browser keeps a
// copy of each field too, which a new tab starts from, so closing one loses nothing.
import { isSame } from './json-merge.ts';
import { localStore, sessionStore } from './storage.ts';
import { fill, h } from './ui/dom.ts';
import { pluralize } from './ui/format.ts';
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

/** A field with no change goes back to what is stored. */
type Updates = Record<string, FieldChange | undefined>;

function updated(changes: FieldChanges, updates: Updates): FieldChanges {
  const all = Object.entries({ ...changes, ...updates });
  return Object.fromEntries(all.filter(([, change]) => change)) as FieldChanges;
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
    this.#update({ [key]: change });
  }

  /** Makes these its only changes. */
  replace(changes: FieldChanges): void {
    const old = this.changes.get();
    const keys = Object.keys({ ...old, ...changes }).filter(
      (key) => !isSame(old[key], changes[key]),
    );
    if (keys.length) this.#update(Object.fromEntries(keys.map((key) => [key, changes[key]])));
  }

  #update(updates: Updates): void {
    const { name, title } = this;
    const changes = updated(this.changes.get(), updates);
    const shared = updated(parse(localStore.get(name)).changes, updates);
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
    this.replace({});
  }

  /** Says how many changes are unsaved, and is hidden while none is. */
  mark(): HTMLElement {
    const element = h('p.unsaved');
    this.changes.watch(() => {
      element.hidden = this.size === 0;
      fill(element, pluralize(this.size, 'unsaved change'));
    });
    return element;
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
