// The model library as the page knows it: its list, and a small picture of each model.
import { catchNetworkError, type Schemas } from '../../api/index.ts';
import type { Session } from '../session.ts';
import { h } from '../ui/dom.ts';
import type { Workspace } from '../workspace.ts';

export type ListedModel = Schemas['ModelList']['models'][number];

export async function listModels(
  { api }: Workspace,
  { uses = false } = {},
): Promise<ListedModel[]> {
  let page = await api.call('get', '/v1/models', { query: { uses } });
  const models = [...page.models];
  while (page.next) {
    page = await api.call('get', `/v1/${page.next}` as '/v1/models');
    models.push(...page.models);
  }
  return models;
}

/** Calls back with the list now, and whenever it may have changed. */
export function followModels(
  session: Session,
  show: (models: ListedModel[]) => void,
  life?: AbortSignal,
): void {
  // A failure here is an outage, which a banner reports, and the list is read again after one.
  const read = () => void listModels(session.workspace).then(show, () => undefined);
  session.modelChanges.watch(read, life);
}

/** By a model's name and hash. An <img> cannot send the token, so each is fetched as a blob. */
const pictures = new Map<string, Promise<string>>();

async function fetchPicture({ api }: Workspace, model: string): Promise<string> {
  const response = await api.send('get', '/v1/models/{model}/thumbnail.png', { path: { model } });
  return URL.createObjectURL(await catchNetworkError(response.blob()));
}

/** It is fetched once it is in sight, and stays blank if that fails. */
export function thumbnail(workspace: Workspace, { name, hash }: ListedModel): HTMLElement {
  const [image, key] = [h('img.thumbnail', { alt: '' }), `${name} ${hash}`];
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
    observer.disconnect();
    const picture = pictures.get(key) ?? fetchPicture(workspace, name);
    pictures.set(key, picture);
    picture.then(
      (url) => (image.src = url),
      () => pictures.delete(key),
    );
  });
  observer.observe(image);
  return image;
}

/** "tree in the scene paddock", for each species that names the model. */
export function usersOf({ uses = [] }: ListedModel): string[] {
  return uses.map(
    ({ scene, biome, species }) =>
      `${species} in the ${scene ? `scene ${scene}` : `biome ${biome}`}`,
  );
}
