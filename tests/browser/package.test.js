// The renderer as a package, in a project that has its own three.js and no bundler.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { root, temporaryFolder } from '../api/lib/daemon.js';

test('pack.js makes a package that uses the three.js of its project', () => {
  const [web, project] = [join(root, 'clients/web'), temporaryFolder()];
  const folder = join(project, 'node_modules/spinifex-renderer');
  execFileSync(process.execPath, [join(web, 'pack.js'), folder], { stdio: 'pipe' });
  symlinkSync(join(web, 'node_modules/three'), join(project, 'node_modules/three'));

  const script = `
    import { EventDispatcher } from 'three';
    import { SceneRenderer } from 'spinifex-renderer';
    console.log(SceneRenderer.prototype instanceof EventDispatcher);`;
  const options = { cwd: project, encoding: 'utf8' };
  assert.equal(
    execFileSync(process.execPath, ['--input-type=module', '-e', script], options),
    'true\n',
  );
  const { exports } = JSON.parse(readFileSync(join(folder, 'package.json')));
  assert.ok(existsSync(join(folder, exports.types)));
  assert.doesNotMatch(readFileSync(join(folder, exports.default), 'utf8'), /src\/editor/);
});
