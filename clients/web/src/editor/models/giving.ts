// Giving a model to one of the scene's species.
import { differencesOf, readField, withFields } from '../biomes/paths.ts';
import { followsLibrary, ownerOf, readFromScene, saveInScene } from '../biomes/saving.ts';
import type { Session } from '../session.ts';
import { STRATA } from '../shapes.ts';
import { speciesLabel } from '../species-choices.ts';
import * as ui from '../ui/controls.ts';
import { h } from '../ui/dom.ts';
import { validationError } from '../ui/form.ts';
import { Value } from '../ui/value.ts';

export interface GivingForm {
  element: HTMLElement;
  /** Empty while no species is chosen. */
  species: Value<string>;
  give: (model: string) => Promise<void>;
}

export function givingForm(session: Session): GivingForm {
  const scene = session.scene.get();
  const rank = (key: string) => STRATA.indexOf(scene.species[key].stratum);
  const keys = Object.keys(scene.species).filter((key) => !scene.species[key].kept);
  const choices = keys
    .sort((a, b) => rank(a) - rank(b))
    .map((key): ui.Choice => [key, speciesLabel(scene, key)]);
  const [species, isAdded, isShared] = [new Value(''), new Value(false), new Value(false)];
  const layerOf = (key: string) => ownerOf(scene, key.split('/')[0]);
  const adding = ui.checkbox('Keep its models, and add this as a variant', isAdded);
  const sharing = ui.checkbox("Change the library's biome too", isShared);
  species.watch((key) => {
    adding.hidden = !scene.species[key]?.models.length;
    sharing.hidden = !followsLibrary(scene.layers[layerOf(key)]);
    isShared.set(!sharing.hidden);
  });

  async function give(model: string): Promise<void> {
    const [layer, path] = [layerOf(species.get()), `species/${species.get().split('/')[1]}`];
    const { biome } = await readFromScene(session, layer);
    if (!readField(biome, path)) {
      throw validationError('Someone has removed that species. Choose another.', 'species');
    }
    const list = <T>(name: string) =>
      isAdded.get() && !adding.hidden
        ? (readField(biome, `${path}/${name}`) as T[] | undefined)
        : undefined;
    const [models = [], weights] = [list<string>('models'), list<number>('weights')];
    if (models.includes(model)) return;
    const changed = withFields(biome, {
      [`${path}/models`]: { from: undefined, to: [...models, model] },
      [`${path}/weights`]: { from: undefined, to: weights && [...weights, Math.max(...weights)] },
    });
    const shared = isShared.get() ? (scene.layers[layer].biome ?? undefined) : undefined;
    await saveInScene(session, layer, differencesOf(biome, changed), shared);
  }

  const chooser = ui.selectField('Give it to', species, [['', 'No species'], ...choices], {
    pointer: 'species',
  });
  return { element: h('div.stack', {}, chooser, adding, sharing), species, give };
}
