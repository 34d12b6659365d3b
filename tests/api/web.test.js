// Serving the editor. The optimised build has it, and the checked one was built without.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { daemonFor, temporaryFolder } from './lib/daemon.js';

test('the page and its files have types, tags and a policy, and need no token', async (t) => {
  const tokens = join(temporaryFolder(), 'tokens');
  writeFileSync(tokens, 'edit secret\n');
  const daemon = await daemonFor(t, { fast: true, args: ['--token-file', tokens] });
  const linked = [...String(await daemon.get('/')).matchAll(/(?:href|src)="(.*?)"/g)];
  const types = {};
  for (const path of ['/', '/web/spinifex.wasm', ...linked.map((match) => `/${match[1]}`)]) {
    const { status, headers } = await daemon.send('GET', path);
    assert.equal(status, 200);
    assert.match(
      headers['content-security-policy'],
      /default-src 'none'; script-src 'self' 'wasm-unsafe-eval';/,
    );
    types[path] = headers['content-type'].split(';')[0];
    const held = { 'if-none-match': headers.etag };
    assert.equal((await daemon.send('GET', path, undefined, held)).status, 304);
  }
  assert.deepEqual(types, {
    '/': 'text/html',
    '/web/spinifex.wasm': 'application/wasm',
    '/web/icon.svg': 'image/svg+xml',
    '/web/editor.css': 'text/css',
    '/web/editor.js': 'text/javascript',
  });
  assert.match(String(await daemon.get('/web/editor.js')), /three\.js authors\s+Permission is/);
  await daemon.refuse('not_found', 'GET', '/web/other.js');
});

test('a server without the editor says so', async (t) => {
  const daemon = await daemonFor(t);
  assert.match((await daemon.refuse('not_found', 'GET', '/')).detail, /-Dweb=enabled/);
});
