// The selected plant or object, and what can be done with it.
import type { Schemas } from '../../api/index.ts';
import type { Objects } from '../objects.ts';
import type { Session } from '../session.ts';
import { middleOf, minus, moved, type SceneObject, tidy } from '../shapes.ts';
import { button, numberField, pairField, row } from '../ui/controls.ts';
import { type Child, fill, h, hint, section } from '../ui/dom.ts';
import { attempt } from '../ui/form.ts';
import { commonName, titled } from '../ui/format.ts';
import { Value } from '../ui/value.ts';
import type { Picked } from '../view/viewport.ts';

type Clearing = Schemas['Clearing'];

const SHAPES = ['box', 'path', 'circle', 'rect', 'polygon'] as const;
const STRATA = ['canopy', 'shrub', 'ground', 'debris', 'grass'] as const;

export class Inspector {
  readonly element = h('div');
  /** An object's id, or a generated plant. */
  readonly selection = new Value<string | Picked | undefined>(undefined);
  /** What the fields show, so that they are not made afresh under the user's hands. */
  #shown = '';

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

  get instance(): Picked | undefined {
    const selected = this.selection.get();
    return typeof selected === 'string' ? undefined : selected;
  }

  /** Deletes the object, or removes the plant. */
  remove(): void {
    const { object, instance } = this;
    void attempt(this.element, async () => {
      if (object) await this.objects.set(object.id, null);
      if (instance) {
        await this.session.edit('delete', '/instances/{instance}', {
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
      const { object } = await this.session.edit('post', '/instances/{instance}/pin', { path });
      if (this.instance === instance) this.selection.set(object.id);
    });
  }

  #show(): void {
    const { object, instance } = this;
    const shown = JSON.stringify(object ?? instance) ?? '';
    if (shown === this.#shown) return;
    this.#shown = shown;
    fill(this.element, object ? this.#objectForm(object) : instance && this.#plantForm(instance));
  }

  #nameOf(species: string): string {
    return commonName(this.session.scene.get().species[species]?.name ?? species);
  }

  #plantForm({ species }: Picked): Child {
    return section(
      this.#nameOf(species),
      hint('It grew from the paint. Pin it to move it, or to keep it through repainting.'),
      row(
        button('Pin', () => this.pin(), { icon: 'pin', shortcut: 'P' }),
        button('Remove', () => this.remove(), { icon: 'trash', shortcut: 'Delete' }),
      ),
    );
  }

  /** A value that changes the object when the user changes it. */
  #bound<T>(object: SceneObject, initial: T, change: (value: T) => object): Value<T> {
    const value = new Value(initial);
    value.onChange((next) => {
      const changed = { ...object, ...change(next) };
      void attempt(this.element, () => this.objects.set(object.id, changed));
    });
    return value;
  }

  #objectForm(object: SceneObject): Child {
    const middle = middleOf(object);
    const position = this.#bound(object, tidy(middle), (to) => moved(object, minus(to, middle)));
    const isPlant = 'species' in object;
    const shape = SHAPES.find((name) => name in object) ?? '';
    const pointer = '/position /box/center /circle/center /path/points /rect /polygon';
    return section(
      isPlant ? this.#nameOf(object.species) : shape === 'path' ? 'Road' : titled(shape),
      hint(`Placed by hand, as ${object.id}. Drag it to move it.`),
      pairField('Position', ['x', 'z'], position, { unit: 'm', pointer }),
      isPlant
        ? [
            this.#number(object, 'Turn', '/yaw', '°', 0),
            this.#number(object, 'Scale', '/scale', '×', 1),
          ]
        : this.#clearingFields(object),
      row(button('Delete', () => this.remove(), { icon: 'trash', shortcut: 'Delete' })),
    );
  }

  /** The number at a pointer of one or two steps into the object. */
  #number(object: SceneObject, label: string, pointer: string, unit: string, usual = 0): Child {
    const [, key, innerKey] = pointer.split('/');
    const outer = (object as Record<string, unknown>)[key];
    const number = innerKey ? (outer as Record<string, unknown>)[innerKey] : outer;
    const value = this.#bound(object, (number as number | undefined) ?? usual, (next) => ({
      [key]: innerKey ? { ...(outer as object), [innerKey]: next } : next,
    }));
    return numberField(label, value, { unit, pointer });
  }

  #clearingFields(object: SceneObject & Clearing): Child {
    const { box, path, circle, margin } = object;
    const size = box && this.#bound(object, box.size, (size) => ({ box: { ...box, size } }));
    const strata = STRATA.filter((name) => typeof margin === 'object' && margin[name]);
    return [
      size && pairField('Size', ['x', 'z'], size, { unit: 'm', pointer: '/box/size' }),
      box && this.#number(object, 'Turn', '/box/yaw', '°'),
      path && this.#number(object, 'Width', '/path/width', 'm'),
      circle && this.#number(object, 'Radius', '/circle/radius', 'm'),
      typeof margin === 'object'
        ? (strata.length ? strata : ['canopy']).map((name) =>
            this.#number(object, `${titled(name)} margin`, `/margin/${name}`, 'm'),
          )
        : this.#number(object, 'Margin', '/margin', 'm'),
      this.#number(object, 'Soft edge', '/soft_edge', 'm', 1),
    ];
  }
}
