// The selected plant or object, and what can be done with it.
import { ApiError, type Schemas } from '../../api/index.ts';
import { isSame, type Json } from '../json-merge.ts';
import type { Objects } from '../objects.ts';
import type { Session } from '../session.ts';
import { middleOf, minus, moved, type SceneObject, shapeNameOf, roundToCm } from '../shapes.ts';
import { button, numberField, pairField, row } from '../ui/controls.ts';
import { type Child, fill, h, hint, section } from '../ui/dom.ts';
import { attempt } from '../ui/form.ts';
import { commonName, toLabel } from '../ui/format.ts';
import { warnOfError } from '../ui/notices.ts';
import { isBeingTyped } from '../ui/typing.ts';
import { Value } from '../ui/value.ts';
import type { PickedInstance } from '../view/viewport.ts';

type Clearing = Schemas['Clearing'];

const STRATA = ['canopy', 'shrub', 'ground', 'debris', 'grass'] as const;

function marginsOf(object: SceneObject): Partial<Record<string, number>> {
  const { margin = 0 } = object as Clearing;
  return typeof margin === 'object'
    ? margin
    : Object.fromEntries(STRATA.map((name) => [name, margin]));
}

export class Inspector {
  readonly element = h('div');
  /** An object's id, or a generated plant. */
  readonly selection = new Value<string | PickedInstance | undefined>(undefined);
  #shown = '';
  /** Each brings one field up to date with the object. */
  #updaters: ((object: SceneObject) => void)[] = [];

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
    if (!instance) return;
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
    if (shown === this.#shown) return this.#updaters.forEach((update) => object && update(object));
    this.#shown = shown;
    this.#updaters = [];
    fill(this.element, object ? this.#objectForm(object) : instance && this.#plantForm(instance));
  }

  #nameOf(species: string): string {
    return commonName(this.session.scene.get().species[species]?.name ?? species);
  }

  #plantForm({ species }: PickedInstance): Child {
    return section(
      this.#nameOf(species),
      hint('It grew from the paint. Pin it to move it, or to keep it through repainting.'),
      row(
        button('Pin', () => this.pin(), { icon: 'pin', shortcut: 'P' }),
        button('Remove', () => this.remove(), { icon: 'trash', shortcut: 'Delete' }),
      ),
    );
  }

  /** A value that shows part of the selected object, and changes it when the user changes it. */
  #bound<T>(
    label: string,
    read: (object: SceneObject) => T,
    write: (object: SceneObject, value: T) => object,
  ): Value<T> {
    const first = this.object as SceneObject;
    const value = new Value(read(first));
    this.#updaters.push((object) => value.setIfDifferent(read(object)));
    value.onChange((next) => {
      const object = this.objects.all.get().get(first.id);
      if (!object || isSame(next, read(object))) return;
      const [about, changed] = [`the change to ${label}`, write(object, next) as SceneObject];
      const change = () =>
        this.objects.change(about, object, changed).catch((error: unknown) => {
          // The form of an object that has been deleted is about to go.
          const hasGone = error instanceof ApiError && error.code === 'not_found';
          if (!hasGone && this.object?.id === first.id) throw error;
          warnOfError(error);
        });
      void attempt(this.element, change);
    });
    return value;
  }

  /** A bound value for the member at a JSON pointer of one or two levels. */
  #member<T>(label: string, pointer: string, usual: T): Value<T> {
    const [, key, inner] = pointer.split('/');
    const at = (object: unknown, name: string) => (object as Json | undefined)?.[name];
    return this.#bound(
      label,
      (object) => ((inner ? at(at(object, key), inner) : at(object, key)) ?? usual) as T,
      (object, value) => ({
        ...object,
        [key]: inner ? { ...(at(object, key) as object), [inner]: value } : value,
      }),
    );
  }

  #number(label: string, pointer: string, unit: string, usual = 0): HTMLElement {
    return numberField(label, this.#member(label, pointer, usual), { unit, pointer });
  }

  /** One field for all strata, or one for each, as the object has it. One being typed in stays. */
  #marginFields(): Child {
    const shownIf = (row: HTMLElement, isWanted: (margin: Clearing['margin']) => boolean) => {
      const update = (object: SceneObject) => {
        const isTypedIn = isBeingTyped(row.querySelector('input'));
        row.hidden = !isTypedIn && !isWanted((object as Clearing).margin);
      };
      this.#updaters.push(update);
      update(this.object as SceneObject);
      return row;
    };
    const ofEach = STRATA.map((name) => {
      const label = `${toLabel(name)} margin`;
      const value = this.#bound(
        label,
        (object) => marginsOf(object)[name] ?? 0,
        (object, length) => ({ ...object, margin: { ...marginsOf(object), [name]: length } }),
      );
      const row = numberField(label, value, { unit: 'm', pointer: `/margin/${name}` });
      return shownIf(
        row,
        (margin) => typeof margin === 'object' && (name === 'canopy' || !!margin[name]),
      );
    });
    const ofAll = this.#number('Margin', '/margin', 'm');
    return [ofEach, shownIf(ofAll, (margin) => typeof margin !== 'object')];
  }

  #objectForm(object: SceneObject): Child {
    const position = this.#bound(
      'Position',
      (one) => roundToCm(middleOf(one)),
      (one, to) => moved(one, minus(to, roundToCm(middleOf(one)))),
    );
    const isPlant = 'species' in object;
    const shape = shapeNameOf(object);
    const pointer = '/position /box/center /circle/center /path/points /rect /polygon';
    return section(
      isPlant ? this.#nameOf(object.species) : shape === 'path' ? 'Road' : toLabel(shape),
      hint(`Placed by hand, as ${object.id}. Drag it to move it.`),
      pairField('Position', ['x', 'z'], position, { unit: 'm', pointer }),
      isPlant
        ? [this.#number('Turn', '/yaw', '°'), this.#number('Scale', '/scale', '×', 1)]
        : this.#clearingFields(object),
      row(button('Delete', () => this.remove(), { icon: 'trash', shortcut: 'Delete' })),
    );
  }

  #clearingFields({ box, path, circle }: Clearing): Child {
    const size = { unit: 'm', pointer: '/box/size' };
    return [
      box && pairField('Size', ['x', 'z'], this.#member('Size', size.pointer, box.size), size),
      box && this.#number('Turn', '/box/yaw', '°'),
      path && this.#number('Width', '/path/width', 'm'),
      circle && this.#number('Radius', '/circle/radius', 'm'),
      this.#marginFields(),
      this.#number('Soft edge', '/soft_edge', 'm', 1),
    ];
  }
}
