// The editor through packaging/nginx/spinifex.conf, over TLS and HTTP/2. It is for long runs: the
// black-box tests make the same requests.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { daemonFor, temporaryFolder } from '../api/lib/daemon.js';
import { isLong } from '../api/lib/fixtures.js';
import { Nginx, SERVER_NAME } from '../api/lib/nginx.js';
import { launchBrowser, newPage } from './lib/browser.js';
import { Editor, eventually, sparse, STILL } from './lib/editor.js';

test('the editor paints a scene of either daemon, and follows it', { skip: !isLong }, async (t) => {
  const tokens = join(temporaryFolder(), 'tokens');
  writeFileSync(tokens, 'edit sesame\n');
  const options = { fast: true, args: ['--token-file', tokens, '--public-cache'] };
  const daemons = [await daemonFor(t, options), await daemonFor(t, options)];
  for (const daemon of daemons) {
    daemon.headers.authorization = 'Bearer sesame';
    await daemon.put('/v1/biomes/sparse', sparse);
  }
  const nginx = await Nginx.start(daemons);
  t.after(() => nginx.stop());
  nginx.headers.authorization = 'Bearer sesame';
  const rules = `--host-resolver-rules=MAP ${SERVER_NAME} 127.0.0.1, MAP * ~NOTFOUND`;
  const browser = await launchBrowser([rules]);
  t.after(() => browser.close());

  const url = `https://${nginx.headers.host}`;
  for (const [base, name, owner] of [
    ['', 'canyon', daemons[1]],
    ['/daemons/b', 'basin', daemons[0]],
  ]) {
    await nginx.createScene({ biome: 'sparse', rect: [0, -14, 26, 14] }, name);
    const scene = owner.scene(name);
    const page = await newPage(browser, { url }, { ...STILL, ignoreHTTPSErrors: true });
    const editor = new Editor(page);
    await page.goto(Editor.address(url + base, scene));
    await editor.enter('Token', 'sesame');
    await editor.button('Continue').click();
    await editor.dialogClosed();
    await editor.settled();
    await editor.drag([4, -5], [12, -5]);
    await editor.settled();
    assert.ok((await scene.get('explain?at=8,-5')).layers.vegetation.painted > 0);
    const painted = await eventually(() => editor.instances());
    await scene.post('paint', { layer: 'vegetation', fill: {} });
    await eventually(async () => (await editor.instances()) > painted);
    await page.context().close();
    assert.deepEqual(page.faults, []);
  }
});
