// Reading a biome, from the library or from a scene's own copy, and saving changes to either beside
// other people's.
import { ApiError, catchNetworkError, type Schemas } from '../../api/index.ts';
import type { FieldChanges } from '../drafts.ts';
import { isSame, type Json } from '../json-merge.ts';
import { nameTaken } from '../names.ts';
import { regenerate } from '../regenerate.ts';
import type { Session } from '../session.ts';
import { detailOf, isAbort, isRefusal } from '../ui/errors.ts';
import { validationError } from '../ui/form.ts';
import type { Workspace } from '../workspace.ts';
import { withoutClashes } from './clashes.ts';
import { speciesOf, withFields } from './paths.ts';

export interface TaggedBiome {
  biome: Json;
  hash: string;
}

async function tagged(request: Promise<Response>): Promise<TaggedBiome> {
  const response = await request;
  // A proxy that compresses the reply puts W/ before the tag.
  const hash = /"(.*)"/.exec(response.headers.get('ETag') ?? '')?.[1] ?? '';
  return { biome: (await catchNetworkError(response.json())) as Json, hash };
}

export function readFromLibrary({ api }: Workspace, biome: string): Promise<TaggedBiome> {
  return tagged(api.send('get', '/v1/biomes/{biome}', { path: { biome } }));
}

export function readFromScene({ api }: Session, layer: string): Promise<TaggedBiome> {
  return tagged(api.send('get', '/layers/{layer}/biome', { path: { layer } }));
}

/** Waits for a request that holds a biome. A refusal then points into that, by the species' id. */
export async function pointingInto<T>(biome: Json, request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    if (!(error instanceof ApiError) || !error.pointer) throw error;
    const pointer = error.pointer
      .replace(/^(\/biomes\/[^/]+)?\/biome(?=\/)/, '')
      .replace(/(?<=^\/species\/)\d+/, (index) => speciesOf(biome)[Number(index)]?.id ?? index);
    throw new ApiError({ ...error.problem, detail: error.message, pointer });
  }
}

/** `hash` is that of the biome which it replaces. Without one, the name must be free. */
export function putInLibrary(workspace: Workspace, name: string, biome: Json, hash?: string) {
  const request = workspace.api.call('put', '/v1/biomes/{biome}', {
    path: { biome: name },
    query: { author: workspace.author.get() },
    headers: hash ? { 'If-Match': `"${hash}"` } : { 'If-None-Match': '*' },
    body: biome as Schemas['Biome'],
  });
  return pointingInto(biome, request).catch((error: unknown) => {
    throw !hash && isRefusal(error, 'precondition_failed') ? nameTaken() : error;
  });
}

/** Changes only these fields, and begins again if someone else saves first. */
async function saveFields(
  title: string,
  changes: FieldChanges,
  read: () => Promise<TaggedBiome>,
  write: (changed: TaggedBiome) => Promise<unknown>,
): Promise<void> {
  for (let refusedHash: string | undefined; ;) {
    const { biome, hash } = await read();
    changes = await withoutClashes(title, biome, changes);
    const changed = withFields(biome, changes);
    try {
      if (!isSame(changed, biome)) await write({ biome: changed, hash });
      return;
    } catch (error) {
      // A proxy that rewrites the tag would have the same hash refused for ever.
      if (!isRefusal(error, 'precondition_failed') || hash === refusedHash) throw error;
      refusedHash = hash;
    }
  }
}

export function saveInLibrary(workspace: Workspace, name: string, changes: FieldChanges) {
  return saveFields(
    `The library's ${name} differs`,
    changes,
    () => readFromLibrary(workspace, name),
    ({ biome, hash }) => putInLibrary(workspace, name, biome, hash),
  );
}

/** The layer that holds the copy which this one grows from. */
export function ownerOf({ layers }: Schemas['Scene'], layer: string): string {
  return layers[layer]?.link ?? layer;
}

/** This layer, and the others that hold the very same copy. */
export function layersLike({ layers }: Schemas['Scene'], layer: string): string[] {
  const copyOf = (one?: (typeof layers)[string]) =>
    one?.biome && !one.link && [one.biome, one.biome_hash];
  return Object.keys(layers).filter((name) => isSame(copyOf(layers[name]), copyOf(layers[layer])));
}

/** Whether the library's biome of that name is this layer's copy, or has come from it. */
export function followsLibrary(layer: Schemas['Scene']['layers'][string] | undefined): boolean {
  return !!layer?.biome && (layer.library === 'same' || layer.library === 'later');
}

/** Changes a layer's copy and regenerates. With `libraryName`, it first changes that biome too. */
export async function saveInScene(
  session: Session,
  layer: string,
  changes: FieldChanges,
  libraryName?: string,
): Promise<void> {
  await session.queryAfterOutbox();
  const title = `Someone else has changed the biome of ${layer}`;
  const read = () => readFromScene(session, layer);
  const agreed = await withoutClashes(title, (await read()).biome, changes);
  if (libraryName) await saveInLibrary(session.workspace, libraryName, agreed);
  const write = async ({ biome, hash }: TaggedBiome) => {
    await session.reread();
    const swap = { biome: biome as Schemas['Biome'], if_hash: hash };
    const biomes = Object.fromEntries(
      layersLike(session.scene.get(), layer).map((one) => [one, swap]),
    );
    const remains = libraryName && `The library keeps what you saved as '${libraryName}'.`;
    await pointingInto(
      biome,
      regenerate(session, { biomes }, { label: 'the change to the biome', remains }),
    );
    // If this read fails, the stream brings the scene later.
    await session.reread().catch(() => undefined);
  };
  await saveFields(title, agreed, read, write).catch((error: unknown) => {
    if (!libraryName) throw error;
    const cause = isAbort(error) ? 'You stopped it.' : detailOf(error);
    throw validationError(
      `The library has your changes, but regenerating did not finish. ${cause}`,
    );
  });
}
