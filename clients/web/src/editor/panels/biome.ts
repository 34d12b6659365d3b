// Editing the numbers of the chosen layer's biome, in the library, and regenerating with them.
import { ApiError } from '../../api/index.ts';
import { COPY_NAME, type LibraryBiome, readBiome, saveCopy, saveFields } from '../biomes/saving.ts';
import { readField, withFields } from '../biomes/paths.ts';
import { DraftForm } from '../draft-form.ts';
import type { FieldChanges } from '../drafts.ts';
import { regenerate } from '../regenerate.ts';
import type { Session } from '../session.ts';
import * as ui from '../ui/controls.ts';
import { confirm } from '../ui/dialog.ts';
import { fill, h, hint } from '../ui/dom.ts';
import { detailOf, isAbort } from '../ui/errors.ts';
import { attempt, form, validationError, showProblem } from '../ui/form.ts';
import { Value } from '../ui/value.ts';
import { biomeFields } from '../biomes/schema-fields.ts';

function draftOf({ workspace }: Session, name: string) {
  return workspace.drafts.open(`biome ${name}`, `The biome ${name}`);
}

/** The form of one biome. It is kept while other layers are shown. */
class BiomeForm {
  readonly element: HTMLElement;
  readonly #stored = new Value<LibraryBiome | undefined>(undefined);
  readonly #form: DraftForm;
  readonly #copyName: Value<string>;
  #readsBegun = 0;

  constructor(
    private readonly session: Session,
    private readonly name: string,
  ) {
    this.#form = new DraftForm(draftOf(session, name), session.undo, (key) =>
      key === COPY_NAME ? name : readField(this.#stored.get()?.biome ?? {}, key),
    );
    this.#copyName = this.#form.bindOne('Save as', COPY_NAME);
    this.element = form(
      () => this.#save(),
      ui.textField('Save as', this.#copyName, { pointer: `${COPY_NAME} invalid_name` }),
      hint(
        `Other scenes take on changes to ${name} when they regenerate. A new name saves a copy.`,
      ),
      this.#ownNumbersNote(),
      this.#outdatedNote(),
      biomeFields(this.#form, this.#stored),
      h(
        'footer',
        {},
        this.#form.mark(),
        ui.button('Discard', () => this.#discard()),
        ui.button('Save and regenerate', undefined, { look: 'primary' }),
      ),
    );
  }

  async load(): Promise<void> {
    const turn = ++this.#readsBegun;
    const stored = await readBiome(this.session.workspace.api, this.name);
    if (turn !== this.#readsBegun && this.#stored.get()) return;
    this.#stored.setIfDifferent(stored);
    this.#form.refresh();
  }

  #discard(): void {
    this.#form.discard();
    void attempt(this.element, () => this.load());
  }

  #layers() {
    const all = Object.entries(this.session.scene.get().layers);
    return all.filter(([, layer]) => layer.biome === this.name && !layer.link);
  }

  /** The layers whose copy is neither the library's biome nor an earlier version of it. */
  #layersWithOwnNumbers(): string[] {
    const own = this.#layers().filter(([, layer]) => layer.biome && layer.library === 'other');
    return own.map(([name]) => name);
  }

  #ownNumbersNote(): HTMLElement {
    const note = h('p.caution', {}, "This scene grows its own numbers. These are the library's.");
    this.session.scene.watch(() => (note.hidden = this.#layersWithOwnNumbers().length === 0));
    return note;
  }

  #outdatedNote(): HTMLElement {
    const text =
      "This scene grows earlier numbers than these, the library's. Regenerate to take them on.";
    const note = h('p.caution', {}, text);
    this.session.scene.watch(
      () => (note.hidden = !this.#layers().some(([, layer]) => layer.outdated)),
    );
    return note;
  }

  async #confirmOverOwnNumbers(): Promise<void> {
    await this.session.reread();
    const layers = this.#layersWithOwnNumbers().join(', ');
    if (!layers) return;
    await confirm(
      { title: "Replace this scene's own numbers?", action: 'Replace', isDangerous: true },
      h('p', {}, `On ${layers}, the biome '${this.name}' differs from the library's.`),
      hint('All of its numbers will become those in the form. Undo brings them back.'),
    );
  }

  async #store(to: string, changes: FieldChanges): Promise<void> {
    const { api } = this.session.workspace;
    const { author } = await this.session.queryAfterOutbox();
    await this.#confirmOverOwnNumbers();
    const fields = Object.fromEntries(Object.entries(changes).filter(([key]) => key !== COPY_NAME));
    if (to === this.name) await saveFields(api, to, author, fields);
    else
      await saveCopy(api, to, author, withFields((await readBiome(api, this.name)).biome, fields));
    // The save stands even if this read fails, and the panel reads again after reconnecting.
    await this.load().catch(() => undefined);
  }

  async #save(): Promise<void> {
    const { name } = this;
    const to = this.#copyName.get().trim();
    if (!/[^.]/.test(to))
      throw validationError(`Give the copy a name, or keep '${name}'.`, COPY_NAME);
    await this.#form.save((changes) => this.#store(to, changes));
    await this.#regenerateWith(to).catch((error: unknown) => {
      const cause = isAbort(error) ? 'You stopped it.' : detailOf(error);
      throw validationError(
        to === name
          ? `'${to}' was saved in the library, but regenerating did not finish. ${cause}`
          : `'${to}' was saved in the library, but the layer was not switched to it. ${cause} Choose it as the layer's biome in the Layers tab.`,
      );
    });
  }

  async #regenerateWith(to: string): Promise<void> {
    const { session, name } = this;
    await session.workspace.refresh();
    const biomes = Object.fromEntries(this.#layers().map(([layer]) => [layer, to]));
    const moveDraft = () => {
      if (to !== name && this.#layers().length === 0) this.#moveDraftTo(to);
    };
    const done = new AbortController();
    session.scene.onChange(moveDraft, done.signal);
    try {
      await regenerate(session, { biomes }, `The library keeps what you saved as '${to}'.`);
      // If this read fails, the stream brings the scene later.
      await session.reread().catch(() => undefined);
    } finally {
      done.abort();
    }
  }

  /** What was typed while a copy was being made belongs to the copy. */
  #moveDraftTo(copy: string): void {
    for (const [key, change] of Object.entries(this.#form.draft.changes.get())) {
      draftOf(this.session, copy).put(key, change);
    }
    this.#form.draft.discard();
  }
}

export function biomePanel(session: Session, isShown: Value<boolean>): HTMLElement {
  const forms = new Map<string, BiomeForm>();
  const place = h('div');
  const noBiome = hint('A mask has no biome. Choose a layer that grows something.');
  const nameNow = () => session.scene.get().layers[session.layer.get()]?.biome ?? '';
  const refresh = session.refresher(async () => {
    const shown = isShown.get() && forms.get(nameNow());
    if (!shown) return;
    await shown.load().catch((error: unknown) => {
      if (!(error instanceof ApiError) || error.isPassing) throw error;
      showProblem(shown.element, error);
    });
  });
  const show = () => {
    const name = nameNow();
    if (name && !forms.has(name)) forms.set(name, new BiomeForm(session, name));
    const element = forms.get(name)?.element ?? noBiome;
    if (place.firstChild !== element) fill(place, element);
    refresh();
  };
  for (const value of [session.scene, session.layer, isShown]) value.watch(show);
  session.workspace.library.onChange(refresh);
  return h('div.stack', {}, ui.selectField('Layer', session.layer, session.layers), place);
}
