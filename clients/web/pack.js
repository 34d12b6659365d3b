// Makes the renderer into an npm package of its own: node pack.js FOLDER. It is one ES module with
// its types, and leaves three.js to the project that imports it. Run `npm ci` first.
import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

import { build } from 'esbuild';

const here = fileURLToPath(new URL('.', import.meta.url));
const entry = 'src/renderer/index.ts';

/** @param {string} out */
function writeTypes(out) {
  const run = (/** @type {string[]} */ ...args) =>
    execFileSync('npm', ['--silent', ...args], { cwd: here, stdio: ['ignore', 2, 2] });
  run('run', 'types');
  const flags = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--outDir', out];
  run('exec', '--no', '--', 'tsc', '--project', 'tsconfig.renderer.json', ...flags);
  copyFileSync(join(here, 'src/api/schema.d.ts'), join(out, 'api/schema.d.ts'));
}

/** @param {string} out */
async function pack(out) {
  await build({
    entryPoints: [join(here, entry)],
    outfile: join(out, 'renderer.js'),
    bundle: true,
    format: 'esm',
    target: 'es2022',
    external: ['three'],
    loader: { '.glsl': 'text' },
  });
  writeTypes(join(out, 'types'));
  const { license, dependencies } = JSON.parse(readFileSync(join(here, 'package.json'), 'utf8'));
  const [, version] = /version: '(.+?)'/.exec(
    readFileSync(join(here, '../../meson.build'), 'utf8'),
  );
  const three = `>=${dependencies.three}`;
  const manifest = {
    name: 'spinifex-renderer',
    version,
    description: 'Draws the vegetation and wind of a Spinifex server or bake in three.js',
    license,
    type: 'module',
    exports: { types: './types/renderer/index.d.ts', default: './renderer.js' },
    peerDependencies: { three, '@types/three': three },
    peerDependenciesMeta: { '@types/three': { optional: true } },
  };
  writeFileSync(join(out, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
  copyFileSync(join(here, '../../LICENSE'), join(out, 'LICENSE'));
  copyFileSync(join(here, 'README.md'), join(out, 'README.md'));
}

if (process.argv.length === 3) {
  await pack(resolve(process.argv[2]));
} else {
  console.error('Usage: node pack.js FOLDER');
  process.exitCode = 2;
}
