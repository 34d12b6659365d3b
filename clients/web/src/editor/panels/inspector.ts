// The selected plant or object, and what can be done with it.
import { ApiError } from '../../api/index.ts';
import type { Objects } from '../objects.ts';
import type { Session } from '../session.ts';
import { type SceneObject, shapeNameOf } from '../shapes.ts';
import { button, controlGroup, row } from '../ui/controls.ts';
import { type Child, fill, h, hint, section } from '../ui/dom.ts';
import { attempt } from '../ui/form.ts';
import { commonName, toLabel } from '../ui/format.ts';
import { warnOfError } from '../ui/notices.ts';
import { Value } from '../ui/value.ts';
import type { PickedInstance } from '../view/viewport.ts';
import { ObjectBinding } from './object-binding.ts';
import { objectFields } from './object-fields.ts';

const TITLES: Partial<Record<string, string>> = { path: 'Road', along: 'Row' };

export class Inspector {
  readonly element = h('div');
  /** An object's id, or a generated plant. */
  readonly selection = new Value<string | PickedInstance | undefined>(undefined);
  #shown = '';
  #binding: ObjectBinding | undefined;

  constructor(
    private readonly session: Session,
    private readonly objects: Objects,
  ) {
    this.selection.watch(() => this.#show());
    objects.all.onChange(() => this.#show());
  }

  get object(): SceneObject | undefined {
    const selected = this.selection.get();
    return typeof selected === 'string' ? this.objects.all.get().get(selected) : undefined;
  }

  get instance(): PickedInstance | undefined {
    const selected = this.selection.get();
    return typeof selected === 'string' ? undefined : selected;
  }

  /** Deletes the object, or removes the plant. */
  remove(): void {
    const { object, instance } = this;
    if (!this.session.workspace.canEdit) return;
    void attempt(this.element, async () => {
      if (object) await this.objects.delete(object.id);
      if (instance) {
        await this.session.edit('removing the plant', 'delete', '/instances/{instance}', {
          path: { instance: instance.id },
        });
      }
      if (this.selection.get() === (object?.id ?? instance)) this.selection.set(undefined);
    });
  }

  pin(): void {
    const { instance } = this;
    if (!instance || !this.session.workspace.canEdit) return;
    void attempt(this.element, async () => {
      const path = { instance: instance.id };
      const { object } = await this.session.edit(
        'pinning the plant',
        'post',
        '/instances/{instance}/pin',
        { path },
      );
      if (this.instance === instance) this.selection.set(object.id);
    });
  }

  /** The form is rebuilt only if it needs different fields, so that it keeps the focus. */
  #show(): void {
    const { object, instance } = this;
    const kind = object && 'species' in object && object.species;
    const shown = JSON.stringify([object?.id, object && shapeNameOf(object), kind, instance?.id]);
    if (shown === this.#shown) return object && this.#binding?.current.set(object);
    this.#shown = shown;
    const form = object ? this.#objectForm(object) : instance && this.#plantForm(instance);
    fill(this.element, form && controlGroup(this.session.workspace.canEdit, form));
  }

  #nameOf(species: string): string {
    return commonName(this.session.scene.get().species[species]?.name ?? species);
  }

  #plantForm({ species, position }: PickedInstance): Child {
    const group = this.objects.groupAround(species, position);
    return section(
      this.#nameOf(species),
      hint(
        group ? `It stands in ${group.id}.` : 'It grew from the paint.',
        this.session.workspace.canEdit &&
          (group
            ? ' Pin it to move it alone.'
            : ' Pin it to move it, or to keep it through repainting.'),
      ),
      row(
        button('Pin', () => this.pin(), { icon: 'pin', shortcut: 'P' }),
        button('Remove', () => this.remove(), { icon: 'trash', shortcut: 'Delete' }),
      ),
    );
  }

  #change(label: string, before: SceneObject, after: SceneObject): void {
    const change = () =>
      this.objects.change(`the change to ${label}`, before, after).catch((error: unknown) => {
        // The form of an object that has been deleted is about to go.
        const hasGone = error instanceof ApiError && error.code === 'not_found';
        if (!hasGone && this.object?.id === before.id) throw error;
        warnOfError(error);
      });
    void attempt(this.element, change);
  }

  #objectForm(object: SceneObject): Child {
    this.#binding = new ObjectBinding(object, (label, change) => {
      const before = this.objects.all.get().get(object.id);
      if (before) this.#change(label, before, change(before));
    });
    const shape = shapeNameOf(object);
    const isGroup = shape === 'along' || shape === 'grid';
    return section(
      'position' in object ? this.#nameOf(object.species) : (TITLES[shape] ?? toLabel(shape)),
      hint(
        `Placed by hand, as ${object.id}.`,
        this.session.workspace.canEdit && [
          ' Drag it to move it.',
          isGroup && ' Click one of its plants to pin or remove that one.',
        ],
      ),
      objectFields(this.#binding, this.session.scene.get()),
      row(button('Delete', () => this.remove(), { icon: 'trash', shortcut: 'Delete' })),
    );
  }
}
