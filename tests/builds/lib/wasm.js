// spinifex.wasm of the optimised build, and the TypeScript around it, for Node and for pages.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

import { bundlingOptions } from '../../../clients/web/bundling.js';
import { fastProgram, root } from '../../api/lib/daemon.js';

export const wasmPath = join(fastProgram, '../../clients/wasm/spinifex.wasm');

/** A module with all that it imports, which may be `three`, TypeScript and shaders. */
export async function bundle(file, options = {}) {
  const modules = join(root, 'clients/web/node_modules');
  const { outputFiles } = await createRequire(import.meta.url)(join(modules, 'esbuild')).build({
    ...bundlingOptions(wasmPath, 'dataurl'),
    entryPoints: [file],
    nodePaths: [modules],
    write: false,
    ...options,
  });
  return outputFiles[0].text;
}

/** Imports a file of clients/web/src/core. */
export async function importCoreFile(name) {
  const code = await bundle(join(root, 'clients/web/src/core', name));
  return import(`data:text/javascript;base64,${Buffer.from(code).toString('base64')}`);
}

/** The typed wrapper, ready for use. */
export async function importCore() {
  const core = await importCoreFile('index.ts');
  await core.loadCore(readFileSync(wasmPath));
  return core;
}
