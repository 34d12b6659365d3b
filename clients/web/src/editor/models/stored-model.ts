// A model of the library: its versions, who uses it, and what can be done with it.
import { catchNetworkError } from '../../api/index.ts';
import type { Session } from '../session.ts';
import * as ui from '../ui/controls.ts';
import { confirm, lifeOf, openDialog } from '../ui/dialog.ts';
import { h, hint, section } from '../ui/dom.ts';
import { chooseFile, saveFile } from '../ui/files.ts';
import { attempt, validationError } from '../ui/form.ts';
import { notify } from '../ui/notices.ts';
import { Value } from '../ui/value.ts';
import { labelOfVersion } from '../versions.ts';
import type { Quality } from '../view/quality.ts';
import { givingForm } from './giving.ts';
import { type ListedModel, usersOf } from './library.ts';
import { openModelFile } from './new-model.ts';
import { Turntable } from './turntable.ts';

/** The requests about one model. None changes a save later than that of `hash`. */
function requestsFor({ workspace }: Session, model: string, hash: string) {
  const { api } = workspace;
  const change = () => ({
    query: { author: workspace.author.get() },
    headers: { 'If-Match': `"${hash}"` },
  });
  return {
    plot: (version: string, signal: AbortSignal) =>
      api.call('get', '/v1/models/{model}/plot', { path: { model }, query: { version }, signal }),
    async download(version: string) {
      const response = await api.send('get', '/v1/models/{model}/versions/{version}', {
        path: { model, version },
      });
      saveFile(await catchNetworkError(response.blob()), `${model}.glb`);
    },
    async restore(version: string) {
      await api.call('post', '/v1/models/{model}/versions/{version}/restore', {
        ...change(),
        path: { model, version },
      });
      notify(`Restored version ${version} of ${model}, in every scene.`);
    },
    async remove() {
      await confirm(
        { title: `Delete ${model}?`, action: 'Delete', isDangerous: true },
        hint('It goes from the library, for everyone.'),
      );
      await api.call('delete', '/v1/models/{model}', { ...change(), path: { model } });
    },
  };
}

export async function openStoredModel(
  session: Session,
  quality: Quality,
  model: ListedModel,
): Promise<void> {
  const { versions } = await session.workspace.api.call('get', '/v1/models/{model}/versions', {
    path: { model: model.name },
  });
  const requests = requestsFor(session, model.name, versions[0].hash);
  const choices = versions.map((one): ui.Choice => [String(one.version), labelOfVersion(one)]);
  const [version, turntable, giving] = [
    new Value(choices[0][0]),
    new Turntable(session, quality),
    givingForm(session),
  ];
  const andClose = (work: () => Promise<void>) => async () =>
    (await attempt(body, work)) && dialog.close();

  const give = async () => {
    if (!giving.species.get()) throw validationError('Choose a species.', 'species');
    await giving.give(model.name);
  };
  const replace = () =>
    chooseFile(([file]) => {
      dialog.close();
      openModelFile(session, quality, file, { name: model.name });
    });
  const restore = ui.button(
    'Restore this version',
    andClose(() => requests.restore(version.get())),
  );
  const users = usersOf(model).map((text) => h('li', {}, text));
  const side = h(
    'div.stack',
    {},
    ui.selectField('Version', version, choices),
    session.workspace.canEdit && restore,
    turntable.about,
    section('Used by', users.length ? h('ul.users', {}, users) : hint('No species yet.')),
    session.workspace.canEdit && h('section.stack', {}, giving.element),
  );
  const footer = h(
    'footer',
    {},
    ui.button('Download', () => attempt(body, () => requests.download(version.get())), {
      icon: 'download',
    }),
    session.workspace.canEdit && [
      ui.button('Replace', replace, { icon: 'upload' }),
      ui.button(
        'Delete',
        andClose(() => requests.remove()),
        { icon: 'trash' },
      ),
      ui.button('Give', andClose(give), { look: 'primary' }),
    ],
  );
  const body: HTMLElement = h(
    'div.stack',
    {},
    h('div.columns', {}, turntable.picture, side),
    footer,
  );
  const dialog = openDialog(model.name, body);
  dialog.classList.add('wide', 'model');
  const life = lifeOf(dialog);
  life.addEventListener('abort', () => turntable.dispose());
  version.watch((chosen) => {
    restore.hidden = chosen === choices[0][0];
    void attempt(side, async () => {
      const report = await requests.plot(chosen, life);
      if (chosen === version.get()) turntable.show(report);
    });
  });
}
