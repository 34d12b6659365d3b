// Content codings: who gets which, that each holds the same bytes, and their ETags.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';

import { addHills, paintedScene, sharedServer } from './lib/scenes.js';

const server = sharedServer();

const asks = (codings, more) => ({ 'accept-encoding': codings, ...more });
const codingOf = (reply) => reply.headers['content-encoding'];

/** Node 18 has no zstd, so curl fetches and decodes. */
function curl(scene, path, coding) {
  const url = server.daemon.url + scene.path(path);
  return execFileSync('curl', ['-sf', '--compressed', '-H', `Accept-Encoding: ${coding}`, url]);
}

async function largestBin(settings, prepare) {
  const scene = await paintedScene(server.daemon, settings);
  await prepare?.(scene);
  const { bins } = await scene.get('bins');
  const bin = bins.sort((a, b) => b.bytes - a.bytes)[0];
  return { scene, bin, get: (headers) => scene.send('GET', bin.url, undefined, headers) };
}

test('each coding of a buffer has the same content, and an ETag of its own', async () => {
  const { scene, bin, get } = await largestBin();
  const plain = await get();
  assert.equal(plain.headers.vary, 'Accept-Encoding');
  for (const coding of ['gzip', 'zstd']) {
    const replies = await Promise.all([1, 2, 3].map(() => get(asks(coding))));
    for (const reply of [...replies, await get(asks(coding))]) {
      assert.equal(codingOf(reply), coding);
      assert.equal(reply.headers.etag, `"${bin.hash}-${coding}"`);
      assert.equal(reply.headers.vary, 'Accept-Encoding');
      assert.equal(reply.headers['cache-control'], plain.headers['cache-control']);
      assert.ok(reply.bytes.length < 0.9 * bin.bytes);
    }
    assert.deepEqual(curl(scene, bin.url, coding), plain.bytes);
    assert.deepEqual(curl(scene, `bins/${bin.x}/${bin.z}/${bin.set}`, coding), plain.bytes);
    const head = await scene.send('HEAD', bin.url, undefined, asks(coding));
    assert.equal(Number(head.headers['content-length']), replies[0].bytes.length);
  }
});

test('304 names the coding that the client holds, if it may use that', async () => {
  const { bin, get } = await largestBin();
  const [plain, gzip, zstd] = ['', '-gzip', '-zstd'].map((end) => `"${bin.hash}${end}"`);
  for (const [accepted, held, status, etag] of [
    ['gzip', gzip, 304, gzip],
    ['gzip', `${zstd}, W/${gzip}`, 304, gzip],
    ['gzip', plain, 304, plain],
    ['gzip', zstd, 200, gzip],
    ['identity', gzip, 200, plain],
    ['gzip, identity;q=0', plain, 200, gzip],
  ]) {
    const { headers, ...reply } = await get(asks(accepted, { 'if-none-match': held }));
    assert.deepEqual([reply.status, headers.etag], [status, etag], `${accepted} with ${held}`);
    assert.equal(headers.vary, 'Accept-Encoding');
  }
});

test('what would hardly shrink is sent as it is, unless the client refuses that', async () => {
  const { bin, get } = await largestBin({ seed: 4 }, addHills);
  const plain = await get(asks('zstd'));
  assert.deepEqual([codingOf(plain), plain.headers.etag], [undefined, `"${bin.hash}"`]);
  assert.deepEqual(gunzipSync((await get(asks('gzip, identity;q=0'))).bytes), plain.bytes);
});

test('a browser gets a coding only from afar', async () => {
  const { get } = await largestBin();
  const browser = asks('gzip, deflate, br, zstd', { 'sec-fetch-site': 'same-origin' });
  assert.equal(codingOf(await get(browser)), undefined);
  assert.equal(codingOf(await get({ ...browser, 'x-forwarded-for': '192.0.2.1' })), 'zstd');
});

test('large JSON is compressed, but not small JSON or a bundle', async () => {
  const { scene, bin } = await largestBin({ bin_size: 8 });
  const plain = await scene.send('GET', 'bins');
  assert.equal(plain.headers.vary, 'Accept-Encoding');
  const reply = await scene.send('GET', 'bins', undefined, asks('gzip'));
  assert.deepEqual(gunzipSync(reply.bytes), plain.bytes);
  assert.ok(reply.bytes.length < plain.bytes.length / 3);
  assert.deepEqual(curl(scene, 'bins', 'zstd'), plain.bytes);
  const small = await scene.send('GET', 'bins?rect=0,0,1,1', undefined, asks('gzip'));
  const bundle = await scene.send('POST', 'buffers', { bins: Array(9).fill(bin) }, asks('gzip'));
  assert.deepEqual([codingOf(small), codingOf(bundle)], [undefined, undefined]);
});
