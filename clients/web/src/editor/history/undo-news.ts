// Tells the user when someone else has undone or redone a step of theirs, even while they were away.
import type { Session } from '../session.ts';
import { localStore } from '../storage.ts';
import { warn } from '../ui/notices.ts';
import { isSwitch } from './steps.ts';
import { titleOf } from './titles.ts';

/** How far back it looks. */
const EDITS_READ = 200;

export function tellOfUndos(session: Session): void {
  const { uid, revision: opened } = session.scene.get();
  const key = () => `seen:${uid}:${session.workspace.author.get()}`;
  let seen = Number(localStore.get(key()) ?? opened);

  const refresh = session.refresher(async () => {
    const page = await session.api.call('get', '/history', { query: { limit: EDITS_READ } });
    const isOwn = (name: string | null) => session.workspace.ownNames.includes(name ?? '');
    const news = page.edits.filter(
      (edit) =>
        edit.revision > seen && isSwitch(edit) && isOwn(edit.step_author) && !isOwn(edit.author),
    );
    seen = page.revision;
    localStore.set(key(), String(seen));
    for (const edit of news.reverse()) {
      const step = edit.summary
        ? `your step “${titleOf(edit, session.scene.get())}”`
        : 'a step of yours';
      warn(`${edit.author ?? 'Someone'} ${edit.kind === 'undo' ? 'undid' : 'redid'} ${step}.`);
    }
  });
  session.switches.onChange(refresh);
}
