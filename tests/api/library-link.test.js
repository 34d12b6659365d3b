// libspinifex as it is installed: what it exports, and building against it once it has been moved.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { root, temporaryFolder } from './lib/daemon.js';
import { fastBuild } from './lib/probe.js';

const work = temporaryFolder();
const prefix = join(work, 'moved');
let env = process.env;
const run = (program, ...args) =>
  execFileSync(program, args.flat(), { cwd: work, env, encoding: 'utf8' }).trim();

const options = JSON.parse(readFileSync(join(fastBuild, 'meson-info/intro-buildoptions.json')));
const option = (name) => options.find((one) => one.name === name).value;
run('meson', 'install', '-C', fastBuild, '--no-rebuild', '--destdir', join(work, 'staged'));
renameSync(join(work, 'staged', option('prefix')), prefix);
const libdir = join(prefix, option('libdir'));
env = { ...env, PKG_CONFIG_PATH: join(libdir, 'pkgconfig'), LD_LIBRARY_PATH: libdir };

const flags = (...args) => run('pkg-config', args, 'spinifex').split(/\s+/);
const globalsOf = (...args) =>
  [...run('nm', '-g', '--defined-only', args).matchAll(/^\w+ \w (\w+)/gm)].map((m) => m[1]).sort();

const header = readFileSync(join(prefix, 'include/spinifex/spinifex.h'), 'utf8');
const declared = [...header.matchAll(/\b(spx_\w+)\(/g)].map((match) => match[1]).sort();

test("both libraries export the header's functions, and nothing else", () => {
  assert.ok(declared.length > 30);
  assert.deepEqual(globalsOf('-D', join(libdir, 'libspinifex.so')), declared);
  assert.deepEqual(globalsOf(join(libdir, 'libspinifex.a')), declared);
  assert.match(run('objdump', '-p', join(libdir, 'libspinifex.so')), /SONAME +libspinifex.so.1\n/);
  assert.deepEqual(readdirSync(join(prefix, 'include/spinifex')), ['spinifex.h']);
  assert.doesNotMatch(run('nm', join(libdir, 'libspinifex.a')), /spx_(land|biome|crop)_/);
});

test('a build without the transport has the same functions', () => {
  const includes = ['src', 'clients/c/src'].map((folder) => `-I${join(root, folder)}`);
  const source = join(root, 'clients/c/src/transport/absent.c');
  run('cc', '-Wall', '-Wextra', '-Werror', '-c', includes, flags('--cflags'), source);
  const ofClients = declared.filter((name) => name.startsWith('spx_client_'));
  assert.deepEqual(globalsOf('absent.o'), ofClients);
});

// It is both C and C++, and has a function of its own by a name that the library uses inside.
const PROGRAM = `#include <spinifex/spinifex.h>
#include <stdio.h>
int spx_alloc(void) { return 7; }
int main(void) {
    spx_wind_t *wind;
    int result = spx_wind_create(&wind) ? -1 : spx_wind_parse(wind, "{}", 2);
    spx_wind_destroy(wind);
    printf("%s %d %d %s", spx_get_version(), spx_alloc(), result, spx_get_error());
    return 0;
}
`;

for (const [compiler, standard, file, isStatic] of [
  ['cc', 'c99', 'static.c', true],
  ['c++', 'c++11', 'shared.cpp', false],
]) {
  test(`${file} builds through pkg-config, and runs`, () => {
    writeFileSync(join(work, file), PROGRAM);
    const libs = isStatic
      ? flags('--static', '--libs').map((flag) => flag.replace('-lspinifex', '-l:libspinifex.a'))
      : flags('--libs');
    const strict = [`-std=${standard}`, '-Wall', '-Wextra', '-Wpedantic', '-Werror'];
    run(compiler, strict, file, flags('--cflags'), libs, '-o', `${file}.out`);
    assert.equal(run('objdump', '-p', `${file}.out`).includes('libspinifex.so.1'), !isStatic);
    const start = `${flags('--modversion')} 7 2 The wind document was refused at /model.`;
    assert.equal(run(`./${file}.out`).slice(0, start.length), start);
  });
}
