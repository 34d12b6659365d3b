// Dots where the plants of a row or a grid would stand, as a dry run on the server lays them out.
import { ApiError } from '../../api/index.ts';
import type { Session } from '../session.ts';
import type { PlantGroup, Point } from '../shapes.ts';
import { coalesced, Value } from '../ui/value.ts';
import type { Overlay2D } from '../view/overlay-2d.ts';
import type { Viewport } from '../view/viewport.ts';

export class PlaceDots {
  readonly #group = new Value<PlantGroup | undefined>(undefined);
  #places: Point[] = [];

  constructor(
    private readonly session: Session,
    viewport: Viewport,
  ) {
    const refresh = coalesced(async () => {
      const places = await this.#ask();
      this.#places = this.#group.get() ? places : [];
      viewport.redrawOverlay();
    });
    this.#group.onChange(() => void refresh());
  }

  /** Draws the last answer, and asks again if the group has changed. */
  draw(overlay: Overlay2D, group: PlantGroup | undefined): void {
    this.#group.setIfDifferent(group);
    if (group) this.#places.forEach((place) => overlay.dot(place, 2));
  }

  /** A group that would be refused has no dots. The user hears why when they place it. */
  async #ask(): Promise<Point[]> {
    const body = this.#group.get();
    if (!body || this.session.isOffline) return [];
    const request = { path: { id: body.id ?? 'draft' }, query: { dry_run: true }, body };
    try {
      return (await this.session.api.call('put', '/objects/{id}', request)).places ?? [];
    } catch (error) {
      if (error instanceof ApiError) return [];
      throw error;
    }
  }
}
