// The Biome tab: what the chosen layer grows, or any biome of the library, above a plot of it.
import { ApiError } from '../../api/index.ts';
import { type BiomeForm, layerForm, libraryForm } from '../biomes/biome-form.ts';
import { BiomePlot } from '../biomes/biome-plot.ts';
import { openNewBiome } from '../biomes/new-biome.ts';
import { ownerOf } from '../biomes/saving.ts';
import type { Schema } from '../biomes/slot.ts';
import { openVersions } from '../biomes/versions.ts';
import type { Session } from '../session.ts';
import * as ui from '../ui/controls.ts';
import { fill, h, hint } from '../ui/dom.ts';
import { showProblem } from '../ui/form.ts';
import { warnOfError } from '../ui/notices.ts';
import { Value } from '../ui/value.ts';
import type { Quality } from '../view/quality.ts';

/** Starts the choice of a library's biome. No layer's name has a space. */
const IN_LIBRARY = 'library ';

function biomeChooser(session: Session): HTMLElement {
  const { workspace, layer, libraryBiome } = session;
  const [chosen, choices] = [new Value(''), new Value<ui.Choice[]>([])];
  const show = () => {
    const { layers } = session.scene.get();
    const titleOf = (name: string) => workspace.biomeTitle(layers[name]?.biome ?? 'a mask');
    choices.setIfDifferent([
      ...session.layers.get().map(([name]): ui.Choice => [name, `${name} · ${titleOf(name)}`]),
      ...workspace.biomes
        .get()
        .map(([name, title]): ui.Choice => [IN_LIBRARY + name, `Library · ${title}`]),
    ]);
    chosen.set(libraryBiome.get() ? IN_LIBRARY + libraryBiome.get() : layer.get());
  };
  layer.onChange(() => libraryBiome.set(''));
  for (const value of [session.scene, workspace.biomes, layer, libraryBiome]) value.watch(show);
  const onchange = ({ target }: Event) => {
    const key = (target as HTMLSelectElement).value;
    if (!key.startsWith(IN_LIBRARY)) layer.set(key);
    libraryBiome.set(key.startsWith(IN_LIBRARY) ? key.slice(IN_LIBRARY.length) : '');
  };
  return ui.select(chosen, choices, { 'aria-label': 'Biome to show', onchange });
}

export function biomePanel(
  session: Session,
  quality: Quality,
  isShown: Value<boolean>,
): HTMLElement {
  const { workspace } = session;
  /** Each form is kept while others are shown. */
  const forms = new Map<string, BiomeForm>();
  const [place, plot] = [h('div'), new BiomePlot(session, quality)];
  const noBiome = hint('A mask has no biome. Choose a layer that grows something.');
  let schema: Schema | undefined;
  let shown: BiomeForm | undefined;

  function chosenForm(known: Schema): BiomeForm | undefined {
    const [scene, inLibrary] = [session.scene.get(), session.libraryBiome.get()];
    const layer = ownerOf(scene, session.layer.get());
    const name = inLibrary || scene.layers[layer]?.biome;
    if (!name) return undefined;
    const key = inLibrary || `${layer} ${name}`;
    const form =
      forms.get(key) ??
      (inLibrary ? libraryForm(session, known, name) : layerForm(session, known, layer, name));
    forms.set(key, form);
    return form;
  }

  const refresh = session.refresher(async () => {
    if (!isShown.get()) return plot.subject.set(undefined);
    schema ??= (await workspace.api.call('get', '/v1/biome.schema.json')) as Schema;
    const form = chosenForm(schema);
    const fault = await form?.draft.load().catch((error: unknown) => {
      if (!(error instanceof ApiError) || error.isPassing) throw error;
      return error;
    });
    if (form !== chosenForm(schema)) return; // and another refresh follows
    shown = form?.draft.stored && form;
    const element = shown?.element ?? (form ? h('div') : noBiome);
    if (place.firstChild !== element) fill(place, element);
    if (fault) showProblem(element, fault);
    plot.subject.set(shown);
    versions.disabled = !shown;
  });
  const versions = ui.iconButton('history', 'Versions', () => {
    if (shown) openVersions(workspace, shown.name, shown.draft).catch(warnOfError);
  });
  const add = ui.iconButton('plus', 'New biome', () => openNewBiome(session, shown?.biome.get()));
  const top = h('div.chooser', {}, biomeChooser(session), workspace.canEdit && [versions, add]);
  for (const value of [
    session.scene,
    session.layer,
    session.libraryBiome,
    workspace.library,
    isShown,
  ]) {
    value.onChange(refresh);
  }
  return h('div.stack', {}, top, plot.element, place);
}
