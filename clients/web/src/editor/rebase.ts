// The body of an edit to an object, a layer or the extent, worked out just before it is sent.
//
// The server replaces a list whole, such as a road's points or the layers that one thins. So an
// edit records what its author saw and made of it, and that change is made to what is there now.
import { ApiError, type SceneApi, type Schemas } from '../api/index.ts';
import { type Json, patchBetween, withChange } from './json.ts';

type Layer = Schemas['Layer'];

export interface Change<T = Json> {
  before: T;
  after: T;
}

function deleted(what: string): ApiError {
  const detail = `Someone has deleted ${what}, so your change to it was not made.`;
  return new ApiError({ status: 404, code: 'not_found', detail });
}

export function changedLayer(current: Layer, { before, after }: Change<Layer>): Layer {
  const wasToggled = (name: string) =>
    before.replaces.includes(name) !== after.replaces.includes(name);
  const replaces = [
    ...current.replaces.filter((name) => !wasToggled(name)),
    ...after.replaces.filter(wasToggled),
  ];
  return { ...withChange(current, before, after), replaces };
}

function layerBody(scene: Schemas['Scene'], name: string, change: Change<Layer>): Json {
  if (!Object.hasOwn(scene.layers, name)) throw deleted(`the layer '${name}'`);
  const { link, replaces } = changedLayer(scene.layers[name], change);
  return link === scene.layers[name].link ? { replaces } : { link, replaces };
}

async function readObject(api: SceneApi, id: string): Promise<Json> {
  try {
    return await api.call('get', '/objects/{id}', { path: { id } });
  } catch (error) {
    throw error instanceof ApiError && error.code === 'not_found' ? deleted(`'${id}'`) : error;
  }
}

/** `path` names the object or the layer. With neither, the change is to the scene's settings. */
export async function rebasedBody(
  api: SceneApi,
  scene: Schemas['Scene'],
  path: Record<string, string> = {},
  change: Change,
): Promise<Json> {
  if (path.layer) return layerBody(scene, path.layer, change as Change<Layer>);
  const current: Json = path.id ? await readObject(api, path.id) : scene;
  return patchBetween(current, withChange(current, change.before, change.after));
}
