// Reading a biome from the library, and saving changes to it beside other people's.
import { type Api, ApiError, catchNetworkError } from '../../api/index.ts';
import { hasField, readField, withFields } from './paths.ts';
import { askAboutClashes } from './clashes.ts';
import type { FieldChanges } from '../drafts.ts';
import { isSame, type Json } from '../json-merge.ts';
import { validationError } from '../ui/form.ts';

export interface LibraryBiome {
  biome: Json;
  hash: string;
}

/** The form's field for the name of a copy. */
export const COPY_NAME = 'name';

const isStale = (error: unknown) => error instanceof ApiError && error.status === 412;

export async function readBiome(api: Api, name: string): Promise<LibraryBiome> {
  const response = await api.send('get', '/v1/biomes/{biome}', { path: { biome: name } });
  // A proxy that compresses the reply puts W/ before the tag.
  const hash = /"(.*)"/.exec(response.headers.get('ETag') ?? '')?.[1] ?? '';
  return { biome: (await catchNetworkError(response.json())) as Json, hash };
}

async function put(
  api: Api,
  name: string,
  author: string,
  body: Json,
  headers: Record<string, string>,
) {
  await api.send('put', '/v1/biomes/{biome}', {
    path: { biome: name },
    query: { author },
    headers,
    body,
  });
}

/** Changes only these fields, and asks about each that someone else has changed meanwhile. */
export async function saveFields(api: Api, name: string, author: string, changes: FieldChanges) {
  for (;;) {
    const { biome, hash } = await readBiome(api, name);
    const clashes = Object.entries(changes).filter(
      ([key, { from, to }]) =>
        !hasField(biome, key) || ![from, to].some((one) => isSame(one, readField(biome, key))),
    );
    if (clashes.length) {
      const kept = await askAboutClashes(name, biome, Object.fromEntries(clashes));
      const others = Object.entries(changes).filter(([key]) => !clashes.some(([it]) => it === key));
      changes = { ...Object.fromEntries(others), ...kept };
    }
    const changed = withFields(biome, changes);
    try {
      if (!isSame(changed, biome))
        await put(api, name, author, changed, { 'If-Match': `"${hash}"` });
      return;
    } catch (error) {
      if (!isStale(error)) throw error;
    }
  }
}

export async function saveCopy(api: Api, name: string, author: string, biome: Json): Promise<void> {
  try {
    await put(api, name, author, biome, { 'If-None-Match': '*' });
  } catch (error) {
    if (!isStale(error)) throw error;
    throw validationError(`The library has a biome '${name}' already. Give a new name.`, COPY_NAME);
  }
}
