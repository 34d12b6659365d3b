// Making a scene.
import { ApiError } from '../../api/index.ts';
import { openScene } from '../address.ts';
import * as ui from '../ui/controls.ts';
import { openForm } from '../ui/dialog.ts';
import { type Child, hint } from '../ui/dom.ts';
import { validationError } from '../ui/form.ts';
import { Value } from '../ui/value.ts';
import type { Workspace } from '../workspace.ts';

/** The fields, and what to do when they are submitted. */
export function newSceneForm(workspace: Workspace, suggested = ''): [Child, () => Promise<void>] {
  const biomes = workspace.biomes.get();
  const biome = new Value((biomes.find(([key]) => key === 'spinifex') ?? biomes[0])[0]);
  const [name, size] = [new Value(suggested), new Value([512, 512])];
  const about = hint();
  biome.watch((key) => {
    about.textContent = workspace.library.get().find((one) => one.name === key)?.description ?? '';
  });

  async function submit(): Promise<void> {
    const scene = name.get().trim();
    if (!/[^.]/.test(scene))
      throw validationError('Give it a name, such as north-paddock.', 'name');
    const [x, z] = size.get().map((side) => side / 2);
    try {
      await workspace.api.scene(scene).call('put', '', {
        query: { author: workspace.author.get() },
        headers: { 'If-None-Match': '*' },
        body: { biome: biome.get(), rect: [-x, -z, x, z] },
      });
    } catch (error) {
      const isTaken = error instanceof ApiError && error.status === 412;
      throw isTaken ? validationError('That name is taken. Choose another.', 'name') : error;
    }
    openScene(scene);
  }

  const fields = [
    ui.textField('Name', name, { pointer: 'name invalid_name' }, { autofocus: true }),
    ui.pairField('Size', ['x', 'z'], size, { unit: 'm', pointer: '/rect' }),
    ui.selectField('Biome', biome, biomes, { pointer: '/biome' }),
    about,
  ];
  return [fields, submit];
}

export function openNewScene(workspace: Workspace): void {
  const [fields, submit] = newSceneForm(workspace);
  openForm({ title: 'New scene', action: 'Create', submit }, fields);
}
