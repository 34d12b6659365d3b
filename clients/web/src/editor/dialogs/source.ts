// Restoring a source file: as a new scene, or in place of this one once its changes have been seen.
import type { Schemas } from '../../api/index.ts';
import { openScene } from '../address.ts';
import { checkedName, freeName, nameOfFile, nameTaken } from '../names.ts';
import type { Session } from '../session.ts';
import * as ui from '../ui/controls.ts';
import { lifeOf, openForm } from '../ui/dialog.ts';
import { type Child, fill, h, hint } from '../ui/dom.ts';
import { isRefusal } from '../ui/errors.ts';
import { clearProblem, markProblem, validationError } from '../ui/form.ts';
import { formatBytes, formatCount, pluralize } from '../ui/format.ts';
import { notify } from '../ui/notices.ts';
import { restartable, Value } from '../ui/value.ts';
import { inPageWords } from '../ui/wording.ts';
import type { Workspace } from '../workspace.ts';

type Imported = Schemas['SourceImported'];

const KINDS = {
  layers: 'Layers',
  biomes: 'Biomes',
  objects: 'Objects',
  removals: 'Removed plants',
  heightmaps: 'Heightmaps',
  settings: 'Settings, such as the seed',
};
const NAMES_SHOWN = 6;

function tableOf({ differences = {} }: Imported): Child {
  const rows = Object.entries(KINDS).flatMap(([kind, label]) => {
    const { added, changed, deleted } = differences[kind];
    const cells = [added, changed, deleted].map((n) => h('td', {}, n ? formatCount(n) : '–'));
    return added + changed + deleted ? [h('tr', {}, h('th', { scope: 'row' }, label), cells)] : [];
  });
  const headings = ['', 'Come', 'Change', 'Go'].map((text) => h('th', { scope: 'col' }, text));
  return rows.length > 0 && h('div.counts', {}, h('table', {}, h('tr', {}, headings), rows));
}

function changesOf(reply: Imported): Child {
  if (!reply.changed) return h('p', {}, 'The scene is the same as the file already.');
  const { layers, object_ids: ids, objects } = reply.removed;
  const names = [...layers, ...ids].slice(0, NAMES_SHOWN);
  const more = layers.length + objects - names.length;
  return [
    tableOf(reply),
    names.length > 0 &&
      h('p', {}, `These go: ${names.join(', ')}`, more > 0 && `, and ${more} more`, '.'),
    !!reply.paint_tiles &&
      h('p', {}, `The paint changes in ${pluralize(reply.paint_tiles, 'tile')}.`),
    reply.wind_changed && h('p', {}, 'The wind changes.'),
    hint('It is one step, which Undo takes back.'),
  ];
}

function contentsOf({ differences = {} }: Imported): Child {
  const counts = ['layer', 'object', 'heightmap'].map((noun) =>
    pluralize(differences[`${noun}s`].added, noun),
  );
  return h('p', {}, `It holds ${counts.join(', ')}.`);
}

/** Without a session there is no scene to replace. */
export function openSourceFile(workspace: Workspace, file: File, session?: Session): void {
  const taken = workspace.scenes.get().map(([scene]) => scene);
  const name = new Value(freeName(nameOfFile(file) || 'restored', taken));
  const replaces = new Value(false);
  const outcome = h('div.stack', { role: 'status' });
  /** The revision that the changes on show were worked out against. */
  let seenRevision: number | undefined;

  async function create(query: { dry_run?: true }, signal: AbortSignal): Promise<Imported> {
    const [scene, author] = [workspace.api.scene(checkedName(name.get())), workspace.author.get()];
    const request = { query: { ...query, author }, headers: { 'If-None-Match': '*' }, body: file };
    return scene.call('put', '/source', { ...request, signal }).catch((error: unknown) => {
      throw isRefusal(error, 'precondition_failed') ? nameTaken() : error;
    });
  }

  async function tryIt(signal: AbortSignal): Promise<void> {
    try {
      const query = { dry_run: true, author: workspace.author.get() } as const;
      const reply =
        session && replaces.get()
          ? await session.api.call('put', '/source', { query, body: file, signal })
          : await create(query, signal);
      seenRevision = reply.revision;
      clearProblem(form);
      const warnings = reply.warnings.map((text) => h('p.caution', {}, inPageWords(text)));
      fill(outcome, reply.created ? contentsOf(reply) : changesOf(reply), warnings);
    } catch (error) {
      if (signal.aborted) return;
      fill(outcome);
      markProblem(form, error);
    }
  }

  async function replace(scene: Session, signal: AbortSignal): Promise<void> {
    const if_revision = seenRevision;
    if (if_revision === undefined) {
      trial.start();
      throw validationError('See what would change first.');
    }
    const send = (query: { author: string }) =>
      scene.api.call('put', '/source', { query: { ...query, if_revision }, body: file, signal });
    try {
      await scene.editDirectly(`restoring ${file.name}`, send);
    } catch (error) {
      if (!isRefusal(error, 'revision_mismatch')) throw error;
      await tryIt(signal);
      throw validationError('The scene has changed meanwhile. Check the list, and restore again.');
    }
    notify(`Restored ${file.name}.`);
  }

  async function submit(signal: AbortSignal): Promise<void> {
    trial.stop();
    if (session && replaces.get()) return replace(session, signal);
    await create({}, signal);
    openScene(name.get().trim());
  }

  const nameField = ui.textField('Name', name, { pointer: 'name' });
  const dialog = openForm(
    { title: 'Restore a source file', action: 'Restore', submit },
    hint(`${file.name}, ${formatBytes(file.size)}`),
    session &&
      ui.segments('Restore it', replaces, [
        { value: false, label: 'As a new scene' },
        { value: true, label: 'In place of this one' },
      ]),
    nameField,
    outcome,
  );
  dialog.classList.add('import');
  const form = dialog.querySelector('form') as HTMLFormElement;
  const trial = restartable(tryIt, lifeOf(dialog));
  for (const value of [name, replaces]) {
    value.watch(() => {
      nameField.hidden = replaces.get();
      seenRevision = undefined;
      fill(outcome, hint('Reading it…'));
      trial.start();
    });
  }
}
