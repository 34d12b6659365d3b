// Takes each file that is chosen or dropped to the dialog for its kind.
import type { Schemas } from '../../api/index.ts';
import { openBiomeFile } from '../biomes/new-biome.ts';
import { openSourceFile } from '../dialogs/source.ts';
import type { EditorParts } from '../shortcuts.ts';
import { openModelFile } from '../models/new-model.ts';
import type { Session } from '../session.ts';
import { allDialogsClosed, openDialog } from '../ui/dialog.ts';
import { h } from '../ui/dom.ts';
import { chooseFile } from '../ui/files.ts';
import { warn } from '../ui/notices.ts';
import { openImport, type Purpose, TERRAIN } from './dialog.ts';
import { kindOf } from './file-kind.ts';

type Parts = Pick<EditorParts, 'session' | 'viewport'>;

async function openFile({ session, viewport }: Parts, file: File): Promise<void> {
  const kind = await kindOf(file);
  const importIt = () => openImport(session, file, kind, {});
  if (kind === 'source') return openSourceFile(session.workspace, file, session);
  if (kind === 'biome') return openBiomeFile(session, file);
  if (kind === 'mesh')
    return openModelFile(session, viewport.quality, file, { asGround: importIt });
  if (kind !== 'pack') return importIt();
  const text = `${file.name} is a pack, which is for a game. Drop the scene's source file instead.`;
  openDialog('That cannot be imported', h('p', {}, text));
}

/** One file at a time, since each model's dialog takes one of the page's few WebGL contexts. */
export async function openFiles(parts: Parts, files: File[]): Promise<void> {
  if (!parts.session.workspace.canEdit) return warn('Your token does not allow importing files.');
  for (const file of files) await openFile(parts, file).then(allDialogsClosed);
}

function chooseFor(session: Session, purpose: Purpose): void {
  chooseFile(async ([file]) => openImport(session, file, await kindOf(file), purpose));
}

export function chooseHeightmap(session: Session, replaces?: Schemas['Heightmap']): void {
  chooseFor(session, { use: TERRAIN, replaces });
}

export function chooseMask(session: Session, layer: string): void {
  chooseFor(session, { use: layer });
}
