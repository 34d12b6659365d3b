// Making a scene, or bringing one back.
import { openScene } from '../address.ts';
import { checkedName, nameTaken } from '../names.ts';
import type { Session } from '../session.ts';
import * as ui from '../ui/controls.ts';
import { openForm } from '../ui/dialog.ts';
import { type Child, hint } from '../ui/dom.ts';
import { isRefusal } from '../ui/errors.ts';
import { chooseFile } from '../ui/files.ts';
import { Value } from '../ui/value.ts';
import type { Workspace } from '../workspace.ts';
import { openSourceFile } from './source.ts';
import { openTrash } from './trash.ts';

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
    const scene = checkedName(name.get());
    const [x, z] = size.get().map((side) => side / 2);
    try {
      await workspace.api.scene(scene).call('put', '', {
        query: { author: workspace.author.get() },
        headers: { 'If-None-Match': '*' },
        body: { biome: biome.get(), rect: [-x, -z, x, z] },
      });
    } catch (error) {
      throw isRefusal(error, 'precondition_failed') ? nameTaken() : error;
    }
    openScene(scene);
  }

  const fields = [
    ui.textField('Name', name, { pointer: 'name' }, { autofocus: true }),
    ui.pairField('Size', ['x', 'z'], size, { unit: 'm', pointer: '/rect' }),
    ui.selectField('Biome', biome, biomes, { pointer: '/biome' }),
    about,
  ];
  return [fields, submit];
}

export function restoreButtons(workspace: Workspace, session?: Session): HTMLElement {
  const fromFile = () => chooseFile(([file]) => openSourceFile(workspace, file, session));
  return ui.row(
    ui.button('Restore a file', fromFile, { icon: 'upload' }),
    ui.button('Open the trash', () => openTrash(workspace), { icon: 'history' }),
  );
}

export function openNewScene(workspace: Workspace): void {
  const [fields, submit] = newSceneForm(workspace);
  const others = restoreButtons(workspace);
  const dialog = openForm({ title: 'New scene', action: 'Create', submit }, fields, others);
  for (const button of others.children) button.addEventListener('click', () => dialog.close());
}
