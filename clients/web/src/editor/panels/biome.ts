// Editing the numbers of the chosen layer's biome, in the library, and regenerating with them.
import type { Schemas } from '../../api/index.ts';
import { regenerate } from '../regenerate.ts';
import type { Session } from '../session.ts';
import * as ui from '../ui/controls.ts';
import { fill, h, hint } from '../ui/dom.ts';
import { attempt, form, refusal } from '../ui/form.ts';
import { Value } from '../ui/value.ts';
import { biomeFields, type Json } from './biome-fields.ts';

export function biomePanel(session: Session, isShown: Value<boolean>): HTMLElement {
  const { workspace } = session;
  /** The biome in the form, and the name that it will be saved under. */
  const [name, newName] = [new Value(''), new Value('')];
  /** By name. One with unsaved changes is kept while the user looks at other layers. */
  const drafts = new Map<string, { biome: Json; saved: string }>();
  const fields = h('div.stack');
  const entryOf = (key: string) => workspace.library.get().find((one) => one.name === key);
  let shown: Json | undefined;

  async function load(): Promise<void> {
    const key = name.get();
    if (!isShown.get() || !key) return;
    let draft = drafts.get(key);
    if (!draft || JSON.stringify(draft.biome) === draft.saved) {
      const biome = await workspace.api.call('get', '/v1/biomes/{biome}', { path: { biome: key } });
      const saved = JSON.stringify(biome);
      if (draft?.saved !== saved) drafts.set(key, (draft = { biome, saved }));
    }
    if (key === name.get() && shown !== draft.biome)
      fill(fields, biomeFields((shown = draft.biome)));
  }

  async function save(): Promise<void> {
    const [from, to] = [name.get(), newName.get().trim()];
    const draft = drafts.get(from);
    if (!draft) return;
    await workspace.refresh();
    if (!to || (to !== from && entryOf(to))) {
      const fault = to ? `The library has a biome '${to}' already.` : 'A biome needs a name.';
      throw refusal(`${fault} Give a new one, or keep '${from}'.`, 'name');
    }
    await workspace.api.call('put', '/v1/biomes/{biome}', {
      path: { biome: to },
      query: await session.turn(),
      body: draft.biome as Schemas['Biome'],
    });
    if (to === from) draft.saved = JSON.stringify(draft.biome);
    else drafts.delete(from);
    await workspace.refresh();
    const users = Object.entries(session.scene.get().layers).filter(
      ([, layer]) => layer.biome === from && !layer.link,
    );
    await regenerate(session, { biomes: Object.fromEntries(users.map(([layer]) => [layer, to])) });
  }

  const reload = () => void attempt(element, load);
  const discard = () => {
    drafts.delete(name.get());
    newName.set(name.get());
    reload();
  };
  const about = hint();
  const element = form(
    save,
    ui.selectField('Layer', session.layer, session.layers),
    ui.textField('Save as', newName, { pointer: 'name invalid_name' }),
    about,
    fields,
    h(
      'footer',
      {},
      ui.button('Discard', discard),
      ui.button('Save and regenerate', undefined, { look: 'primary' }),
    ),
  );
  const follow = () => name.set(session.scene.get().layers[session.layer.get()]?.biome ?? '');
  session.scene.watch(follow);
  session.layer.onChange(follow);
  name.watch((key) => {
    newName.set(key);
    shown = undefined;
    fill(fields);
    fill(
      about,
      `Other scenes take on changes to ${key} when they regenerate. A new name saves a copy.`,
    );
    reload();
  });
  isShown.onChange(reload);
  return element;
}
