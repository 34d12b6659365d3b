// The hand-placed objects around the view, as they will be once the outbox is empty.
import type { Schemas } from '../api/index.ts';
import type { Session } from './session.ts';
import { areaOf, contains, outlineOf, type Point, type Rect, type SceneObject } from './shapes.ts';
import { randomId } from './storage.ts';
import { Value } from './ui/value.ts';

/** More than this in one view are not outlined. */
const MOST_OBJECTS = 2000;
/** The renderer draws boxes up to this size with walls and a roof. */
const LARGEST_BUILDING_M = 24;

export class Objects {
  readonly all = new Value<ReadonlyMap<string, SceneObject>>(new Map());
  readonly #session: Session;
  #stored: SceneObject[] = [];
  /** Edits made here, with their revisions once known, until a list includes them. */
  readonly #ahead = new Set<{ id: string; object: SceneObject | null; revision: number }>();
  #revision = 0;

  constructor(session: Session, region: Value<Rect>) {
    this.#session = session;
    const refresh = session.refresher(() => this.#fetch(region.get()));
    region.onChange(refresh);
    session.scene.onChange(refresh);
  }

  async #fetch(rect: Rect): Promise<void> {
    const { api } = this.#session;
    let page = await api.call('get', '/objects', { query: { rect, limit: MOST_OBJECTS } });
    const objects = [...page.objects];
    while (page.next && objects.length < MOST_OBJECTS) {
      page = await api.call('get', page.next as '/objects');
      objects.push(...page.objects);
    }
    this.#stored = objects;
    this.#revision = page.revision;
    this.#publish();
  }

  #publish(): void {
    const all = new Map(this.#stored.map((object) => [object.id, object]));
    for (const edit of this.#ahead) {
      if (edit.revision <= this.#revision) this.#ahead.delete(edit);
      else if (edit.object) all.set(edit.id, edit.object);
      else all.delete(edit.id);
    }
    this.all.set(all);
  }

  /** Null deletes it. */
  async set(id: string, object: SceneObject | null): Promise<void> {
    const edit = { id, object, revision: Infinity };
    this.#ahead.add(edit);
    this.#publish();
    try {
      const reply = await (object
        ? this.#session.edit('put', '/objects/{id}', { path: { id }, body: object })
        : this.#session.edit('delete', '/objects/{id}', { path: { id } }));
      edit.revision = reply.changed ? reply.revision : 0;
    } catch (error) {
      edit.revision = 0;
      throw error;
    } finally {
      this.#publish();
    }
  }

  /** Its id is random, so that two people placing at once never take the same one. */
  add(noun: string, object: Schemas['SceneObject']): Promise<void> {
    const id = `${noun}-${randomId(4)}`;
    return this.set(id, { ...object, id });
  }

  /** The smallest shape that a line of sight meets, given its points from the ground upwards. */
  shapeAlong(sight: Point[]): SceneObject | undefined {
    const met = [...this.all.get().values()].flatMap((object) => {
      if ('species' in object) return [];
      const outline = outlineOf(object);
      const isBuilding = object.box && Math.max(...object.box.size) <= LARGEST_BUILDING_M;
      const isMet = sight.slice(0, isBuilding ? undefined : 1).some((at) => contains(outline, at));
      return isMet ? [{ object, area: areaOf(outline) }] : [];
    });
    return met.sort((a, b) => a.area - b.area)[0]?.object;
  }
}
