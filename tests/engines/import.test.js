// Real importers make of an export what the server has. They are too large for CI, so this is run
// by hand, as docs/engines.md says. BLENDER and USD_PYTHON name the programs.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { assertClose } from '../api/lib/checks.js';
import { root, temporaryFolder } from '../api/lib/daemon.js';
import { assertInstances, axes } from '../api/lib/exports.js';
import { addHills, instancesOf, paintedScene, sharedServer } from '../api/lib/scenes.js';

const server = sharedServer();
const zUp = axes['up=z&handed=right'];
const { BLENDER = 'blender', USD_PYTHON = 'python3' } = process.env;
const script = (name) => join(root, 'tests/engines', name);

async function checkImport(t, path, [program, ...args], options) {
  const scene = await paintedScene(server.daemon, { biome: 'mulga', rect: [-48, -48, 48, 48] });
  await addHills(scene);
  const folder = temporaryFolder();
  const [file, result] = [join(folder, path.split('?')[0]), join(folder, 'found.json')];
  writeFileSync(file, await scene.get(path));
  execFileSync(program, [...args, file, result], { stdio: 'pipe', maxBuffer: 1 << 28 });

  const [found, { species }] = [JSON.parse(readFileSync(result)), await scene.get('')];
  assertInstances(found, await instancesOf(scene), options);
  for (const { key, top } of found) {
    assertClose(top, species[key.replace(/\/\d+$/, '')].height, 1e-4, `the height of ${key}`);
  }
  t.diagnostic(`${found.length} instances`);
}

test("Blender's import of the plain GLB", (t) => {
  const flags = ['--background', '--factory-startup', '--python-exit-code', '1'];
  const command = [BLENDER, ...flags, '--python', script('read_blender.py'), '--'];
  return checkImport(t, 'export.glb?engine=blender', command, { turn: zUp });
});

for (const [query, options] of [
  ['', {}],
  ['?engine=unreal', { turn: zUp, unit: 100 }],
]) {
  test(`OpenUSD's reading of export.usda${query}`, (t) =>
    checkImport(t, `export.usda${query}`, [USD_PYTHON, script('read_usd.py')], options));
}
