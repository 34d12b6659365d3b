// What a dropped file is, as far as its first bytes and its name tell.

/** What a PNG that the server exported says of itself. */
export interface ImageMetadata {
  use: 'terrain' | 'density';
  rect: number[];
  range: number[];
  flip: string;
}

export interface FileKind {
  /** A description of the file, if it is neither a heightmap nor a mask. */
  foreign?: string;
  isPng: boolean;
  note?: ImageMetadata;
}

/** How much of a file is searched. The metadata comes before the pixels, even after editing. */
const HEAD_BYTES = 1 << 16;

const FOREIGN: [RegExp, string][] = [
  [/^glTF[^]\0\0\0/, 'a 3D model'],
  [/^\W*"spinifex_source"/, "a scene's source"],
  [/^#usda /, 'a USD scene'],
];

function metadataOf(head: string): ImageMetadata | undefined {
  const form = /tEXtSpinifex\0/.exec(head);
  if (!form) return undefined;
  const length = [...head.slice(form.index - 4, form.index)].reduce(
    (sum, byte) => 256 * sum + byte.charCodeAt(0),
    0,
  );
  const note = new URLSearchParams(
    head.slice(form.index + form[0].length, form.index + 4 + length),
  );
  const use = note.get('use');
  const rect = (note.get('rect') ?? '').split(',').map(parseFloat);
  const range = ['min', 'max'].map((end) => parseFloat(note.get(end) ?? ''));
  const isSound = rect.length === 4 && [...rect, ...range].every(Number.isFinite);
  const flip = note.get('flip') ?? '';
  return isSound && (use === 'terrain' || use === 'density')
    ? { use, rect, range, flip }
    : undefined;
}

export async function kindOf(file: File): Promise<FileKind> {
  const bytes = new Uint8Array(await file.slice(0, HEAD_BYTES).arrayBuffer());
  const head = Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');
  const isPng = head.startsWith('\x89PNG');
  const foreign = FOREIGN.find(([start]) => start.test(head))?.[1];
  return { foreign, isPng, note: isPng ? metadataOf(head) : undefined };
}
