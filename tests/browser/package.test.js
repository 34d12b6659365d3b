// The npm package, in a project that has its own three.js: in Node, and as its example page from a
// plain file server, with and without a bundler.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';

import { Daemon, root, temporaryFolder } from '../api/lib/daemon.js';
import { wasmPath } from '../builds/lib/wasm.js';
import { launchBrowser, pageFor } from './lib/browser.js';
import { serveFolder } from './lib/file-server.js';
import { smallScene, viewport } from './lib/static-level.js';

describe('the package', () => {
  const [web, project] = [join(root, 'clients/web'), temporaryFolder()];
  const folder = join(project, 'node_modules/spinifex-renderer');
  const run = (program, ...words) =>
    execFileSync(program, words, { cwd: project, encoding: 'utf8', stdio: 'pipe' });
  let browser, files;

  before(async () => {
    run(process.execPath, join(web, 'pack.js'), folder, wasmPath);
    for (const name of ['three', '@types']) {
      symlinkSync(join(web, 'node_modules', name), join(project, 'node_modules', name));
    }
    const daemon = await Daemon.start({ fast: true });
    writeFileSync(join(project, 'level.spx'), await (await smallScene(daemon)).get('pack'));
    [browser, files] = await Promise.all([launchBrowser(), serveFolder(project), daemon.stop()]);
  });

  after(() => Promise.all([browser.close(), files.close()]));

  it('uses the three.js of its project, and has no editor', () => {
    const script = `
      import { EventDispatcher } from 'three';
      import { SceneRenderer } from 'spinifex-renderer';
      console.log(SceneRenderer.prototype instanceof EventDispatcher);`;
    assert.equal(run(process.execPath, '--input-type=module', '-e', script), 'true\n');
    assert.doesNotMatch(readFileSync(join(folder, 'renderer.js'), 'utf8'), /src\/editor/);
  });

  it("runs its README's program for Node", () => {
    const readme = readFileSync(join(folder, 'README.md'), 'utf8');
    const [, script] = /```js\n(import [^`]*spinifex-renderer\/core[^`]*)```/.exec(readme);
    assert.match(run(process.execPath, '--input-type=module', '-e', script), /^vegetation~\w+~/);
  });

  it('has types for both of its modules', () => {
    const code = `
      import { PackSource, SceneRenderer } from 'spinifex-renderer';
      import { World } from 'spinifex-renderer/core';
      new SceneRenderer(new PackSource('level.spx')).wind.at(0, 1, 0).dust.toFixed();
      const world = new World(new Uint8Array());
      world.castRays([0, 9, 0, 0, 0, 0])[0].distance_m.toFixed();
      // @ts-expect-error There is no such camera.
      world.setCamera({ type: 'fisheye' });`;
    writeFileSync(join(project, 'use.mts'), code);
    const flags =
      '--noEmit --strict --skipLibCheck --target es2022 --module nodenext --types three';
    run(join(web, 'node_modules/.bin/tsc'), ...flags.split(' '), 'use.mts');
  });

  async function checkExample(t, name, prepare = () => {}) {
    const page = await pageFor(t, browser, files, { viewport });
    await page.addInitScript(prepare);
    await page.goto(`${files.url}/${name}`);
    const status = await page.getByRole('status').filter({ hasNotText: '…' }).textContent();
    assert.match(status, /^\d{3,} instances$/);
    return page.requests;
  }

  it('draws a pack on its example page', async (t) => {
    copyFileSync(join(folder, 'example.html'), join(project, 'index.html'));
    await checkExample(t, 'index.html');
  });

  it('does so through a bundler that is told nothing of it', async (t) => {
    const html = readFileSync(join(folder, 'example.html'), 'utf8');
    const [scripts, code] = /<script type="module">(.*)<\/script>/s.exec(html);
    writeFileSync(join(project, 'main.js'), code);
    run(
      join(web, 'node_modules/.bin/esbuild'),
      ...'main.js --bundle --minify --preserve-symlinks --outfile=app.js'.split(' '),
    );
    writeFileSync(
      join(project, 'bundled.html'),
      html.replace(scripts, '<script src="app.js"></script>'),
    );
    const requests = await checkExample(t, 'bundled.html', () => {
      // Drawing in software is slow, and the test before has done it.
      for (const call of ['Arrays', 'ArraysInstanced', 'Elements', 'ElementsInstanced']) {
        WebGL2RenderingContext.prototype[`draw${call}`] = () => {};
      }
    });
    assert.deepEqual(
      requests.filter((request) => request.includes('node_modules')),
      [],
    );
  });
});
