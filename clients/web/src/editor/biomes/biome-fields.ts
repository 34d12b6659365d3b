// The whole form of a biome: its own fields, and a section for each species.
import { modelsField } from '../models/models-field.ts';
import { checkedName, nameFrom, nameTaken } from '../names.ts';
import type { Json } from '../json-merge.ts';
import type { Session } from '../session.ts';
import * as ui from '../ui/controls.ts';
import { openForm } from '../ui/dialog.ts';
import { fill, h, swatch } from '../ui/dom.ts';
import { showProblem, validationError } from '../ui/form.ts';
import { formatCount, toLabel } from '../ui/format.ts';
import { showText } from '../ui/typing.ts';
import { Value } from '../ui/value.ts';
import type { BiomeDraft } from './biome-draft.ts';
import { differencesOf, labelOf, nameOfSpecies, type Species, speciesOf } from './paths.ts';
import { fieldsOf } from './schema-fields.ts';
import { type FormContext, memberOf, rowOf, type Schema, type Slot } from './slot.ts';
import { idsOf, withId, withSpecies } from './species-edits.ts';
import { textInput } from './value-inputs.ts';

/** These come before the rest, which keep the schema's order. */
const FIRST_FIELDS = ['name', 'id', 'stratum', 'per_hectare', 'models', 'form'];
/** A count that shows on the plot, for a new species. */
const FIRST_COUNTS: Partial<Record<string, number>> = { canopy: 40, shrub: 200, grass: 10000 };

interface Section {
  element: HTMLDetailsElement;
  life: AbortController;
  /** Makes its fields, if that has not been done. Most sections are never opened. */
  build(): void;
}

export class BiomeFields {
  readonly element: HTMLElement;
  readonly #list = h('div.species');
  readonly #sections = new Map<string, Section>();
  readonly #root: Slot;
  readonly #speciesSchema: Schema;

  constructor(
    private readonly session: Session,
    private readonly draft: BiomeDraft,
    private readonly schema: Schema,
  ) {
    this.#root = {
      pointer: '',
      names: [],
      get: () => draft.biome.get(),
      stored: () => draft.stored,
      set: (biome, by) =>
        draft.edit(biome as Json, `the change to ${labelOf(by?.names ?? [])}`, by?.pointer),
    };
    const context = this.#contextFor(undefined);
    const { species, ...own } = schema.properties ?? {};
    this.#speciesSchema = context.resolve(species.items ?? {});
    const names = Object.keys(own).filter((name) => !name.startsWith('$'));
    const fields = h('div.stack', {}, fieldsOf(context, this.#root, schema, names));
    const general = h('details', {}, h('summary', {}, 'Title, ground and patches'), fields);
    const add = ui.button('Add a species', () => this.#askForSpecies(), { icon: 'plus' });
    this.element = ui.controlGroup(
      session.workspace.canEdit,
      h('div.species', {}, general),
      this.#list,
      add,
    );
    draft.biome.watch(() => this.#listSpecies());
  }

  /** Makes the field that a problem points at, so that the problem can be shown there. */
  reveal(pointer = ''): void {
    this.#sections.get(/^\/species\/([^/]+)/.exec(pointer)?.[1] ?? '')?.build();
  }

  /** Refuses text that could not be read, and so is not in the draft. */
  checkTyping(): void {
    const input = this.element.querySelector<HTMLInputElement>('[data-slot]:invalid');
    if (input) throw validationError(input.validationMessage, input.dataset.slot);
  }

  #contextFor(life: AbortSignal | undefined, id?: string): FormContext {
    const context: FormContext = {
      life,
      watch: (show) => this.draft.biome.watch(() => life?.aborted || show(), life),
      resolve: ({ $ref, ...own }) =>
        $ref ? { ...this.schema.$defs?.[$ref.replace('#/$defs/', '')], ...own, $ref } : own,
      suggest: (member) => this.#suggestions(member),
      special: (member, slot, schema) => {
        if (id && member === 'id') return this.#idField(context, slot, schema, id);
        return member === 'models' ? modelsField(this.session, context, slot, schema) : undefined;
      },
    };
    return context;
  }

  #suggestions(member: string): string[] {
    const [all, { layers }] = [speciesOf(this.draft.biome.get()), this.session.scene.get()];
    if (member === 'masks')
      return Object.keys(layers).filter((name) => layers[name].kind === 'mask');
    if (member === 'species')
      return all.filter((one) => one.stratum === 'debris').map(({ id }) => id);
    return member === 'near' ? all.map(({ id }) => id) : [];
  }

  /** Sections that stay are not moved, so that they keep the focus. */
  #listSpecies(): void {
    const ids = idsOf(this.draft.biome.get());
    for (const [id, { element, life }] of this.#sections) {
      if (ids.includes(id)) continue;
      life.abort();
      element.remove();
      this.#sections.delete(id);
    }
    ids.forEach((id, index) => {
      if (this.#sections.has(id)) return;
      const section = this.#sectionOf(id);
      this.#sections.set(id, section);
      this.#list.insertBefore(section.element, this.#list.children.item(index));
    });
  }

  #sectionOf(id: string): Section {
    const life = new AbortController();
    const context = this.#contextFor(life.signal, id);
    const slot = memberOf(memberOf(this.#root, 'species'), id, []);
    const body = h('div.stack', { 'data-pointer': slot.pointer, role: 'group' });
    const build = () => {
      if (body.hasChildNodes() || life.signal.aborted) return;
      const all = Object.keys(this.#speciesSchema.properties ?? {});
      const names = [...new Set([...FIRST_FIELDS.filter((name) => all.includes(name)), ...all])];
      fill(body, this.#actions(slot), fieldsOf(context, slot, this.#speciesSchema, names));
    };
    const summary = this.#summary(context, slot);
    summary.addEventListener('click', build);
    context.watch(() => (body.ariaLabel = nameOfSpecies(slot.get() as Species)));
    return { element: h('details', { ontoggle: build }, summary, body), life, build };
  }

  #summary(context: FormContext, slot: Slot): HTMLElement {
    const [color, name, count] = [swatch('gray'), h('span'), h('small')];
    const summary = h('summary', {}, color, name, count);
    context.watch(() => {
      const species = slot.get() as Species;
      const number = Number(species.per_hectare ?? NaN);
      name.textContent = nameOfSpecies(species);
      count.textContent = Number.isFinite(number) ? `${formatCount(number)}/ha` : '';
      color.style.background = (species.color as string | undefined) ?? 'gray';
      const changes = differencesOf(
        { species: [slot.stored() ?? []].flat() },
        { species: [species] },
      );
      summary.classList.toggle('changed', Object.keys(changes).length > 0);
    });
    return summary;
  }

  #actions(slot: Slot): HTMLElement {
    const species = () => slot.get() as Species;
    const copy = () => {
      const name = `${nameOfSpecies(species())} copy`;
      this.#add({ ...species(), name }, `copying ${nameOfSpecies(species())}`);
    };
    const remove = () =>
      this.draft.edit(
        withId(this.draft.biome.get(), species().id),
        `removing ${nameOfSpecies(species())}`,
      );
    return ui.row(
      ui.button('Copy', copy, { icon: 'copy' }),
      ui.button('Remove', remove, { icon: 'trash' }),
    );
  }

  #add(species: Species, label: string): void {
    const [biome, id] = withSpecies(this.draft.biome.get(), species);
    this.draft.edit(biome, label);
    this.#open(id);
  }

  #open(id: string): void {
    for (const [other, section] of this.#sections) section.element.open = other === id;
    this.#sections.get(id)?.build();
    this.#sections.get(id)?.element.scrollIntoView({ block: 'start' });
  }

  /** An id is taken when it has been entered, and not at each key, since the section goes by it. */
  #idField(context: FormContext, slot: Slot, schema: Schema, id: string): HTMLElement {
    const rename = () => {
      try {
        const [biome, to] = [this.draft.biome.get(), checkedName(input.value, slot.pointer)];
        if (to !== id && idsOf(biome).includes(to)) throw nameTaken(slot.pointer);
        // The input cannot be taken out of the page during its own event.
        setTimeout(() => {
          this.draft.edit(withId(this.draft.biome.get(), id, to), 'the change to Id');
          this.#open(to);
        });
        input.setCustomValidity('');
      } catch (error) {
        input.setCustomValidity((error as Error).message);
        showProblem(this.element, error);
      }
    };
    const [input] = textInput(() => [], rename);
    input.dataset.slot = slot.pointer;
    showText(input, id);
    return rowOf(context, slot, schema, [input]);
  }

  #askForSpecies(): void {
    const strata = this.#speciesSchema.properties?.stratum.enum ?? [];
    const [name, stratum] = [new Value(''), new Value(strata[0])];
    const submit = () => {
      const title = name.get().trim();
      if (!title) return Promise.reject(validationError('Type a name for it.', 'name'));
      const per_hectare = FIRST_COUNTS[stratum.get()] ?? 1000;
      const id = nameFrom(title) || 'species';
      this.#add({ id, name: title, stratum: stratum.get(), per_hectare }, `adding ${title}`);
      return Promise.resolve();
    };
    openForm(
      { title: 'Add a species', action: 'Add', submit },
      ui.textField('Name', name, { pointer: 'name' }, { autofocus: true }),
      ui.selectField(
        'Stratum',
        stratum,
        strata.map((one) => [one, toLabel(one)] as const),
      ),
    );
  }
}
