// Bringing a deleted scene back.
import type { Schemas } from '../../api/index.ts';
import { openScene } from '../address.ts';
import { checkedName, freeName, nameTaken } from '../names.ts';
import * as ui from '../ui/controls.ts';
import { openDialog, openForm } from '../ui/dialog.ts';
import { fill, hint } from '../ui/dom.ts';
import { isRefusal } from '../ui/errors.ts';
import { formatTime } from '../ui/format.ts';
import { warnOfError } from '../ui/notices.ts';
import { Value } from '../ui/value.ts';
import type { Workspace } from '../workspace.ts';

type Trashed = Schemas['Trash']['scenes'][number];

const TITLE = 'Restore from the trash';

function offer(workspace: Workspace, scenes: Trashed[], firstUid?: string): void {
  const uid = new Value((scenes.find((one) => one.uid === firstUid) ?? scenes[0]).uid);
  const [name, about] = [new Value(''), hint()];
  const taken = workspace.scenes.get().map(([scene]) => scene);
  uid.watch((chosen) => {
    const scene = scenes.find((one) => one.uid === chosen) as Trashed;
    name.set(freeName(scene.name, taken));
    fill(
      about,
      `It comes back with its history. Else it goes for good: ${formatTime(scene.expires)}.`,
    );
  });

  async function submit(): Promise<void> {
    const body = { name: checkedName(name.get()) };
    const request = { path: { uid: uid.get() }, query: { author: workspace.author.get() }, body };
    await workspace.api.call('post', '/v1/trash/{uid}/restore', request).catch((error: unknown) => {
      throw isRefusal(error, 'conflict') ? nameTaken() : error;
    });
    openScene(body.name);
  }

  const choices = scenes.map((one): ui.Choice => [
    one.uid,
    `${one.name}, deleted ${formatTime(one.deleted)}`,
  ]);
  openForm(
    { title: TITLE, action: 'Restore', submit },
    ui.selectField('Scene', uid, choices),
    ui.textField('Name', name, { pointer: 'name' }),
    about,
  );
}

/** `uid` is the scene to offer first. By default it is the last that was deleted. */
export function openTrash(workspace: Workspace, uid?: string): void {
  Promise.all([workspace.api.call('get', '/v1/trash'), workspace.refresh()]).then(
    ([{ scenes }]) => {
      scenes.sort((a, b) => b.deleted - a.deleted);
      if (scenes.length) offer(workspace, scenes, uid);
      else openDialog(TITLE, hint('The trash is empty.'));
    },
    warnOfError,
  );
}
