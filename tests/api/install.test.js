// What `meson install` leaves, once it has been moved: the programs, their files, and libspinifex.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { User } from './lib/cli.js';
import { Daemon, root, temporaryFolder } from './lib/daemon.js';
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

const textOf = (path) => readFileSync(join(prefix, path), 'utf8');

test('the programs and the library have one version', () => {
  const { version } = JSON.parse(
    readFileSync(join(fastBuild, 'meson-info/intro-projectinfo.json')),
  );
  for (const name of ['spinifexd', 'spinifex']) {
    assert.equal(run(join(prefix, 'bin', name), '--version'), `${name} ${version}`);
  }
  assert.deepEqual(flags('--modversion'), [version]);
});

test('the daemon serves its page, and the command line talks to it', async (t) => {
  const daemon = await Daemon.start({ program: join(prefix, 'bin/spinifexd'), args: ['--demo'] });
  t.after(() => daemon.stop());
  assert.match(await (await fetch(daemon.url)).text(), /editor\.js/);
  const user = new User(daemon.url, { env: { PATH: join(prefix, 'bin') } });
  assert.match(await user.ok('scene list'), /demo/);
});

test('the manuals, formats, licences and unit are there', () => {
  for (const path of [
    'man/man1/spinifex.1',
    'bash-completion/completions/spinifex.bash',
    'zsh/site-functions/_spinifex',
    'fish/vendor_completions.d/spinifex.fish',
    'spinifex/biomes/mulga.json',
    'spinifex/nginx/spinifex.conf',
    'spinifex/proto/openapi.json',
    'spinifex/proto/shaders/wind.hlsl',
  ]) {
    assert.ok(existsSync(join(prefix, 'share', path)), path);
  }
  for (const name of ['spinifex', 'three.js']) {
    assert.match(textOf(`share/licenses/spinifex/${name}.txt`), /Permission is hereby granted/);
  }
  const unit = textOf('lib/systemd/system/spinifexd.service');
  assert.ok(unit.includes(`ExecStart="${option('prefix')}/bin/spinifexd"`));
});

test("the daemon's man page has the flags of its --help", () => {
  const flagsIn = (text) => [...new Set(text.replaceAll('\\-', '-').match(/--[a-z-]+/g))].sort();
  const help = run(join(prefix, 'bin/spinifexd'), '--help');
  assert.deepEqual(flagsIn(textOf('share/man/man1/spinifexd.1')), flagsIn(help));
});

test("both libraries export the header's functions, and nothing else", () => {
  assert.ok(declared.length > 30);
  assert.deepEqual(globalsOf('-D', join(libdir, 'libspinifex.so')), declared);
  assert.deepEqual(globalsOf(join(libdir, 'libspinifex.a')), declared);
  assert.match(run('objdump', '-p', join(libdir, 'libspinifex.so')), /SONAME +libspinifex.so.1\n/);
  assert.deepEqual(readdirSync(join(prefix, 'include/spinifex')), ['spinifex.h']);
  assert.doesNotMatch(
    run('nm', join(libdir, 'libspinifex.a')),
    /spx_(db|standin)_| uv_|ZSTD_compress/,
  );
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
