// Bundles the editor: node build.js FOLDER WASM. It writes only to FOLDER. WASM is the path of
// spinifex.wasm.
//
// It takes three.js and esbuild from this folder's node_modules if that has the versions that
// package.json names, and otherwise installs the two under FOLDER.
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

import { bundlingOptions } from './bundling.js';

const here = fileURLToPath(new URL('.', import.meta.url));
const copied = ['index.html', 'icon.svg'];

/** @param {...string} path */
const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

/** @param {string} folder */
function hasPackages(folder) {
  return Object.entries(readJson(here, 'package.json').dependencies).every(([name, version]) => {
    const manifest = join(folder, 'node_modules', name, 'package.json');
    return existsSync(manifest) && readJson(manifest).version === version;
  });
}

/** @param {string} out @returns {string} a node_modules folder */
function findPackages(out) {
  const folder = hasPackages(here) ? here : join(out, 'packages');
  if (!hasPackages(folder)) {
    mkdirSync(folder, { recursive: true });
    for (const file of ['package.json', 'package-lock.json']) {
      writeFileSync(join(folder, file), readFileSync(join(here, file)));
    }
    execFileSync('npm', ['ci', '--omit=dev', '--ignore-scripts', '--no-audit', '--no-fund'], {
      cwd: folder,
      stdio: 'inherit',
    });
  }
  return join(folder, 'node_modules');
}

/** Tells Ninja what the bundle was made from. @param {string} out @param {string[]} inputs */
function writeDepfile(out, inputs) {
  const escape = (/** @type {string} */ path) => path.replace(/[ #]/g, '\\$&');
  const paths = inputs.map((input) => escape(resolve(input.replace('?worker', ''))));
  writeFileSync(join(out, 'editor.d'), `${escape(join(out, 'editor.js'))}: ${paths.join(' ')}\n`);
}

/** @param {string} out @param {string} wasm */
async function build(out, wasm) {
  mkdirSync(out, { recursive: true });
  const modules = findPackages(resolve(out));
  const esbuild = createRequire(import.meta.url)(join(modules, 'esbuild'));
  const licence = readFileSync(join(modules, 'three/LICENSE'), 'utf8');
  const { metafile } = await esbuild.build({
    ...bundlingOptions(wasm, 'file'),
    entryPoints: ['main.ts', 'style/editor.css'].map((file) => ({
      in: join(here, 'src/editor', file),
      out: 'editor',
    })),
    outdir: out,
    publicPath: 'web', // from the page
    minify: true,
    nodePaths: [modules],
    banner: { js: `/*! This file includes three.js.\n\n${licence}*/` },
    metafile: true,
  });
  copied.forEach((file) => copyFileSync(join(here, file), join(out, file)));
  writeFileSync(join(out, 'three.js.txt'), licence);
  writeDepfile(out, Object.keys(metafile.inputs));
}

if (process.argv.length === 4) {
  await build(process.argv[2], resolve(process.argv[3]));
} else {
  console.error('Usage: node build.js FOLDER WASM');
  process.exitCode = 2;
}
