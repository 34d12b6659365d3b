// The hand-placed objects around the view, as they will be once the outbox is empty.
import type { Schemas } from '../api/index.ts';
import { isShed } from '../renderer/ground/sheds.ts';
import { mergeObject } from './merge-object.ts';
import { PendingEdits } from './pending-edits.ts';
import type { Session } from './session.ts';
import { areaOf, boundsOf, contains, outlineOf, overlaps } from './shapes.ts';
import type { Point, Rect, SceneObject } from './shapes.ts';
import { randomId } from './storage.ts';
import { warn } from './ui/notices.ts';
import { Value } from './ui/value.ts';

/** At most this many objects are fetched and outlined for one view. */
const MOST_OBJECTS = 2000;

export class Objects {
  readonly all = new Value<ReadonlyMap<string, SceneObject>>(new Map());
  readonly #session: Session;
  #stored: SceneObject[] = [];
  readonly #pending: PendingEdits<Map<string, SceneObject>>;
  #revision = 0;

  constructor(session: Session, region: Value<Rect>) {
    this.#session = session;
    this.#pending = new PendingEdits(session.workspace.outbox, () => this.#publish());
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
    this.all.set(this.#pending.applyTo(all, this.#revision));
  }

  /** Its id is random, so that two people placing at once never take the same one. */
  async add(noun: string, object: Schemas['SceneObject']): Promise<void> {
    const id = `${noun}-${randomId(4)}`;
    const body = { ...object, id };
    await this.#pending.add(
      (all) => all.set(id, body),
      (step) =>
        this.#session.edit(`the new ${noun}`, 'put', '/objects/{id}', { path: { id }, body, step }),
    );
    this.#warnIfOutside(body);
  }

  /** Sends only what differs between the two, so that other people's changes to it stay. */
  async change(label: string, before: SceneObject, after: SceneObject): Promise<void> {
    const { id } = before;
    const options = { path: { id }, change: { before, after } };
    await this.#pending.add(
      (all) => {
        const current = all.get(id);
        if (current) all.set(id, mergeObject(current, before, after) ?? current);
      },
      (step) => this.#session.edit(label, 'patch', '/objects/{id}', { ...options, step }),
    );
    if (!this.#isOutside(before)) this.#warnIfOutside(after);
  }

  #isOutside(object: SceneObject): boolean {
    const { rect } = this.#session.scene.get();
    if (!('position' in object)) return !overlaps(boundsOf(outlineOf(object)), rect);
    const [x, z] = object.position;
    return x < rect[0] || z < rect[1] || x >= rect[2] || z >= rect[3];
  }

  #warnIfOutside(object: SceneObject): void {
    if (!this.#isOutside(object)) return;
    warn(
      'That lies outside the scene, where nothing is drawn. Undo it, or widen the extent in the Scene tab.',
    );
  }

  delete(id: string): Promise<void> {
    return this.#pending.add(
      (all) => all.delete(id),
      (step) =>
        this.#session.edit(`deleting ${id}`, 'delete', '/objects/{id}', { path: { id }, step }),
    );
  }

  /** A row or grid of this species, within whose outline a plant stands. */
  groupAround(species: string, position: Point): SceneObject | undefined {
    return [...this.all.get().values()].find(
      (one) =>
        'species' in one &&
        !('position' in one) &&
        one.species === species &&
        contains(outlineOf(one), position),
    );
  }

  /** The smallest shape, row or grid that a line of sight meets, given its points from below. */
  shapeAlong(sight: Point[]): SceneObject | undefined {
    const met = [...this.all.get().values()].flatMap((object) => {
      if ('position' in object) return [];
      const outline = outlineOf(object);
      const isBuilding = !('species' in object) && isShed(object);
      const isMet = sight.slice(0, isBuilding ? undefined : 1).some((at) => contains(outline, at));
      return isMet ? [{ object, area: areaOf(outline) }] : [];
    });
    return met.sort((a, b) => a.area - b.area)[0]?.object;
  }
}
