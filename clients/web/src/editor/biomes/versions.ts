// Bringing back an earlier version of a biome, or the numbers that it shipped with. They come into
// the form as unsaved changes, so the plot shows them before anyone else is affected.
import type { Json } from '../json-merge.ts';
import { type Choice, selectField } from '../ui/controls.ts';
import { openDialog, openForm } from '../ui/dialog.ts';
import { fill, h, hint } from '../ui/dom.ts';
import { isRefusal } from '../ui/errors.ts';
import { attempt } from '../ui/form.ts';
import { Value } from '../ui/value.ts';
import { labelOfVersion } from '../versions.ts';
import type { Workspace } from '../workspace.ts';
import type { BiomeDraft } from './biome-draft.ts';
import { differenceTable } from './differences.ts';

function unlessAbsent(error: unknown): undefined {
  if (!isRefusal(error, 'not_found')) throw error;
}

export async function openVersions(
  { api }: Workspace,
  biome: string,
  draft: BiomeDraft,
): Promise<void> {
  const read = (version: string): Promise<Json> =>
    api.call('get', '/v1/biomes/{biome}/versions/{version}', { path: { biome, version } });
  const [list, shipped] = await Promise.all([
    api.call('get', '/v1/biomes/{biome}/versions', { path: { biome } }).catch(unlessAbsent),
    read('shipped').catch(unlessAbsent),
  ]);
  const choices = (list?.versions ?? []).map((one): Choice => [
    String(one.version),
    labelOfVersion(one),
  ]);
  if (shipped) choices.push(['shipped', 'As it was shipped']);
  const title = `Versions of ${biome}`;
  if (choices.length === 0) return void openDialog(title, hint('The library has never had it.'));

  const [chosen, table] = [new Value((choices.at(1) ?? choices[0])[0]), h('div.stack')];
  const submit = async () => draft.edit(await read(chosen.get()), 'restoring a version');
  openForm(
    { title, action: 'Restore', submit },
    selectField('Version', chosen, choices),
    table,
    hint('Restoring puts it in the form, for you to look at and then save.'),
  ).classList.add('import');
  chosen.watch((version) => {
    void attempt(table, async () => {
      const then = await read(version);
      if (version === chosen.get())
        fill(table, differenceTable(['Now', 'That version'], draft.biome.get(), then));
    });
  });
}
