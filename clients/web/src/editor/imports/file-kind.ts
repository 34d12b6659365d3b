// What a dropped file may be used as, as far as its first bytes and its name tell. Its format is
// for the server to find.

export type FileKind =
  /** A GLB, or a model in a format that the server will explain that it cannot take. */
  | 'mesh'
  /** A scene's source. */
  | 'source'
  | 'pack'
  | 'biome'
  /** A table, or GeoJSON or other JSON, of objects. */
  | 'table'
  | 'features'
  /** A file that says which it is, as a PNG that the server exported does. */
  | 'heightmap'
  | 'mask'
  | 'unknown';

/** How much of a file is searched. A PNG's note comes before the pixels, even after editing. */
const HEAD_BYTES = 1 << 16;

const BY_CONTENT: [RegExp, FileKind][] = [
  [/^glTF[^]\0\0\0/, 'mesh'],
  [/^\W*"spinifex_source"/, 'source'],
  [/^\x89SPX/, 'pack'],
  [/^(?=[^]*"stratum"\s*:)(?=[^]*"species"\s*:\s*\[)\W*\{/, 'biome'],
  [/^\x89PNG[^]*tEXtSpinifex\0use=terrain/, 'heightmap'],
  [/^\x89PNG[^]*tEXtSpinifex\0use=density/, 'mask'],
];
const BY_NAME: [RegExp, FileKind][] = [
  [/\.jsonl$/i, 'source'],
  [/\.(glb|gltf|fbx|obj|blend)$/i, 'mesh'],
  [/\.hgt$/i, 'heightmap'],
  [/\.[ct]sv$/i, 'table'],
  [/\.(geo)?json$/i, 'features'],
];

export async function kindOf(file: File): Promise<FileKind> {
  const bytes = new Uint8Array(await file.slice(0, HEAD_BYTES).arrayBuffer());
  const head = Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');
  const match = (table: typeof BY_NAME, text: string) =>
    table.find(([pattern]) => pattern.test(text))?.[1];
  return match(BY_CONTENT, head) ?? match(BY_NAME, file.name) ?? 'unknown';
}
