// Adding a biome to the library: from nothing, from a copy, or from a file.
import { ApiError } from '../../api/index.ts';
import type { Json } from '../json-merge.ts';
import { checkedName, freeName, nameOfFile } from '../names.ts';
import type { Session } from '../session.ts';
import * as ui from '../ui/controls.ts';
import { openForm } from '../ui/dialog.ts';
import { type Child, hint } from '../ui/dom.ts';
import { detailOf } from '../ui/errors.ts';
import { validationError } from '../ui/form.ts';
import { Value } from '../ui/value.ts';
import { titleOfField } from './paths.ts';
import { putInLibrary, readFromLibrary } from './saving.ts';

/** Where a new biome comes from, unless that is one of the library's. Neither is a name. */
const [NOTHING, SHOWN] = ['', ' shown'];

/** There are no fields of the biome here, so a fault says which it is in. */
function withPlace(error: unknown, biome: Json): unknown {
  if (!(error instanceof ApiError) || !error.pointer?.startsWith('/')) return error;
  const key = error.pointer.slice(1).replace(/\/\d+$/, '');
  return validationError(`At ${titleOfField(key, biome)}. ${detailOf(error)}`);
}

function askForName(
  session: Session,
  first: string,
  read: () => Promise<Json>,
  ...fields: Child[]
): void {
  const { workspace } = session;
  const name = new Value(
    first &&
      freeName(
        first,
        workspace.biomes.get().map(([key]) => key),
      ),
  );

  async function submit(): Promise<void> {
    const [to, biome] = [checkedName(name.get()), await read()];
    await putInLibrary(workspace, to, biome).catch((error: unknown) => {
      throw withPlace(error, biome);
    });
    await workspace.refresh();
    session.libraryBiome.set(to);
  }

  openForm(
    { title: 'New biome', action: 'Create', submit },
    ui.textField('Name', name, { pointer: 'name' }, { autofocus: true }),
    fields,
    hint('It goes in the library, and opens in the Biome tab. No scene grows it until you say so.'),
  );
}

/** `shown` is the biome in the form, with its unsaved changes. */
export function openNewBiome(session: Session, shown: Json | undefined): void {
  const from = new Value(NOTHING);
  const read = async () => {
    if (from.get() === NOTHING) return { species: [] };
    return (
      (from.get() === SHOWN && shown) ||
      (await readFromLibrary(session.workspace, from.get())).biome
    );
  };
  const choices: ui.Choice[] = [
    [NOTHING, 'Nothing'],
    ...(shown ? [[SHOWN, 'The one shown, with its changes'] as const] : []),
    ...session.workspace.biomes.get(),
  ];
  askForName(session, '', read, ui.selectField('Start from', from, choices));
}

export function openBiomeFile(session: Session, file: File): void {
  const read = async () => {
    const bytes = await file.arrayBuffer();
    try {
      return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes)) as Json;
    } catch (error) {
      const cause = error instanceof SyntaxError ? error.message : 'Save it as UTF-8';
      throw validationError(`${file.name} cannot be read. ${cause}.`);
    }
  };
  askForName(session, nameOfFile(file), read, hint(`It starts from ${file.name}.`));
}
