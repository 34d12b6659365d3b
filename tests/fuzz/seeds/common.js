// What seeds are built from. A target's function gives its `seeds`, a pattern for the C files that
// are its `readers`, whose strings go into its dictionary, and any more `words` for that.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../../..', import.meta.url));

export const read = (path) => readFileSync(join(root, path), 'utf8');

/** The text of each file in a folder whose name matches, given as {folder: pattern}. */
export function filesMatching(patterns) {
  return Object.entries(patterns).flatMap(([folder, pattern]) =>
    readdirSync(join(root, folder))
      .filter((name) => pattern.test(name))
      .sort()
      .map((name) => read(join(folder, name))),
  );
}

/** Joins strings, arrays of bytes, typed arrays and buffers. */
export function bytes(...parts) {
  const isView = ArrayBuffer.isView;
  return Buffer.concat(
    parts.map((p) =>
      isView(p) ? Buffer.from(p.buffer, p.byteOffset, p.byteLength) : Buffer.from(p),
    ),
  );
}

export const json = JSON.stringify;
export const range = (count, item) => Array.from({ length: count }, (_, i) => item(i));

/** Lines of [verb, name, body], as fuzz_run_script reads them. */
export const script = (...steps) =>
  steps.map(([verb, name, body = {}]) => `${verb} ${name} ${json(body)}\n`).join('');

export const jsonWords = [
  '\\u0000',
  '\\ud83c\\udf32',
  '\\u001f',
  '\\"',
  '\xef\xbb\xbf',
  '\xc3\xa9',
];
