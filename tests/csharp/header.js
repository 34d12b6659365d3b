// What spinifex.h declares, with the layouts and values that the C compiler gives it.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { root, temporaryFolder } from '../api/lib/daemon.js';

const path = join(root, 'clients/c/include/spinifex/spinifex.h');
const header = readFileSync(path, 'utf8').replace(/\/\*.*?\*\/|^#[^\n]*/gms, '');
const all = (pattern) => [...header.matchAll(pattern)];

function kindOf(declaration) {
  if (/\*|_visitor_t|spx_resize_t/.test(declaration)) return 'pointer';
  const [type] = declaration.trim().split(' ');
  return type.replace('spx_result', 'int32').replace(/^u|_t$/g, '');
}

/** The names and kinds of a struct's fields. */
function fieldsOf(body) {
  return body
    .replace(/\((\*\w+)\)\([^;]*/g, '$1') // a pointer to a function
    .split(';')
    .slice(0, -1)
    .flatMap((line) => line.split(',').map((one) => [/(\w+)(\[.*)?$/.exec(one)[1], kindOf(line)]));
}

/** The values of C expressions, by their text. */
function evaluate(expressions) {
  const program = join(temporaryFolder(), 'layout');
  const lines = expressions.map((one) => `printf("%lld ", (long long)(${one}));`);
  const input = `#include <stdio.h>\nint main(void) { ${lines.join('\n')} }`;
  execFileSync('cc', ['-include', path, '-o', program, '-x', 'c', '-'], { input });
  const values = execFileSync(program, { encoding: 'utf8' }).split(' ');
  return new Map(expressions.map((one, i) => [one, Number(values[i])]));
}

const bodies = all(/struct (\w+) \{(.*?)\}/gs).map(([, name, body]) => [name, fieldsOf(body)]);
const constantNames = all(/(SPX_\w+) =/g).map(([, name]) => name);
const values = evaluate([
  ...constantNames,
  ...bodies.flatMap(([name, fields]) => [
    `sizeof(${name})`,
    ...fields.map(([field]) => `offsetof(${name}, ${field})`),
  ]),
]);

export const constants = new Map(constantNames.map((name) => [name, values.get(name)]));

/** Each as its size, and its fields' names, offsets and kinds. */
export const structs = new Map(
  bodies.map(([name, fields]) => [
    name,
    [
      values.get(`sizeof(${name})`),
      fields.map(([field, kind]) => [field, values.get(`offsetof(${name}, ${field})`), kind]),
    ],
  ]),
);

/** Each as the kinds of its result and of its parameters. */
export const functions = new Map(
  all(/SPX_API (.*?)(spx_\w+)\((.*?)\);/gs).map(([, result, name, parameters]) => [
    name,
    [kindOf(result), parameters === 'void' ? [] : parameters.split(',').map(kindOf)],
  ]),
);
