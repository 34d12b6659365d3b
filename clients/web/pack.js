// Makes the renderer into an npm package of its own: node pack.js FOLDER [WASM]. It has two ES modules
// with their types, and leaves three.js to the project that imports it. Run `npm ci` first.
// WASM is the path of a spinifex.wasm to use, in place of building one.
import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

import { build } from 'esbuild';

import { bundlingOptions } from './bundling.js';

const here = fileURLToPath(new URL('.', import.meta.url));
const root = join(here, '../..');

/** @param {string} out */
function writeTypes(out) {
  const run = (/** @type {string[]} */ ...args) =>
    execFileSync('npm', ['--silent', ...args], { cwd: here, stdio: ['ignore', 2, 2] });
  run('run', 'types');
  const flags = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--outDir', out];
  run('exec', '--no', '--', 'tsc', '--project', 'tsconfig.renderer.json', ...flags);
  copyFileSync(join(here, 'src/api/schema.d.ts'), join(out, 'api/schema.d.ts'));
}

function buildWasm() {
  const folder = join(root, 'build/wasm');
  execFileSync(join(root, 'clients/wasm/build.sh'), [folder], { stdio: ['ignore', 2, 2] });
  return join(folder, 'spinifex.wasm');
}

/** @param {string} out @param {string} wasm */
async function pack(out, wasm) {
  await build({
    // Bundlers differ over a package's assets, so the renderer has the module within it.
    ...bundlingOptions(wasm, 'dataurl'),
    entryPoints: {
      renderer: join(here, 'src/renderer/index.ts'),
      core: join(here, 'src/core/index.ts'),
    },
    outdir: out,
    external: ['three'],
    banner: { js: '/*! Spinifex. See LICENSE, and spinifex.wasm.txt for the libraries in it. */' },
  });
  writeTypes(join(out, 'types'));
  const { license, dependencies } = JSON.parse(readFileSync(join(here, 'package.json'), 'utf8'));
  const [, version] = /version: '(.+?)'/.exec(readFileSync(join(root, 'meson.build'), 'utf8'));
  const three = `>=${dependencies.three}`;
  const manifest = {
    name: 'spinifex-renderer',
    version,
    description: 'Draws the vegetation and wind of a Spinifex server, bake or pack in three.js',
    license: `${license} AND BSD-2-Clause AND BSD-3-Clause`,
    type: 'module',
    exports: {
      '.': { types: './types/renderer/index.d.ts', default: './renderer.js' },
      './core': { types: './types/core/index.d.ts', default: './core.js' },
      './spinifex.wasm': './spinifex.wasm',
    },
    peerDependencies: { three, '@types/three': three },
    peerDependenciesMeta: { '@types/three': { optional: true } },
  };
  writeFileSync(join(out, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
  copyFileSync(wasm, join(out, 'spinifex.wasm'));
  copyFileSync(`${wasm}.txt`, join(out, 'spinifex.wasm.txt'));
  copyFileSync(join(root, 'examples/pack.html'), join(out, 'example.html'));
  copyFileSync(join(root, 'LICENSE'), join(out, 'LICENSE'));
  copyFileSync(join(here, 'README.md'), join(out, 'README.md'));
}

const [folder, wasm, ...extra] = process.argv.slice(2);
if (folder && extra.length === 0) {
  await pack(resolve(folder), wasm ? resolve(wasm) : buildWasm());
} else {
  console.error('Usage: node pack.js FOLDER [WASM]');
  process.exitCode = 2;
}
