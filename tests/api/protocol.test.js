// The protocol's documents, and the tools that hold the daemon to them.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { decodeBuffer, decodeBundle, matrixOf } from './lib/buffer.js';
import { assertClose } from './lib/checks.js';
import { daemonFor, root } from './lib/daemon.js';
import { checkReply, document } from './lib/openapi.js';

const vector = (name) => readFileSync(join(root, 'proto/vectors', name), 'utf8');
const hexVector = (name) => Buffer.from(vector(name).replace(/\s/g, ''), 'hex');

test('the decoder reads the vectors', () => {
  const { bytes, hash, records, ...header } = JSON.parse(vector('bin.json'));
  const { records: decoded, ...decodedHeader } = decodeBuffer(hexVector('bin.hex'));
  assert.deepEqual(decodedHeader, header);
  records.forEach(({ mat3x4, ...fields }, i) => {
    assert.deepEqual(decoded[i], { ...decoded[i], ...fields });
    assertClose(matrixOf(decoded[i]), mat3x4, 1e-6);
  });

  const [full, empty, ...rest] = decodeBundle(hexVector('bundle.hex'));
  assert.deepEqual([full.hash, full.bytes.length, full.bytes], [hash, bytes, hexVector('bin.hex')]);
  assert.deepEqual([empty.set, empty.x, empty.z, empty.records, rest], ['grass', 0, -1, [], []]);
  assert.throws(() => decodeBuffer(full.bytes.subarray(0, -1)));
});

test('the checker catches each kind of departure', () => {
  const request = { method: 'PATCH', path: '/v1/scenes/a?author=b', body: { bin_size: 8 } };
  const json = { revision: 2, changed: true, dirty: null };
  const reply = { status: 200, headers: { 'content-type': 'application/json' }, json };
  checkReply(request, reply);
  for (const [change, words] of [
    [{ status: 202 }, /undocumented status/],
    [{ headers: { 'content-type': 'text/plain' } }, /undocumented type/],
    [{ json: { ...json, extra: 1 } }, /additional properties/],
    [{ json: { ...json, revision: '2' } }, /must be integer/],
    [{ json: { revision: 2 } }, /required/],
  ]) {
    assert.throws(() => checkReply(request, { ...reply, ...change }), words);
  }
  assert.throws(() => checkReply({ ...request, body: '{"bin_size": 9}' }, reply), /accepted body/);
});

test('the daemon serves the document, whose references all lead somewhere in it', async (t) => {
  const daemon = await daemonFor(t);
  assert.deepEqual(await daemon.get('/v1/openapi.json'), document);
  for (const [, reference] of JSON.stringify(document).matchAll(/"\$ref":"(.*?)"/g)) {
    const target = reference.split('/').reduce((at, key) => at?.[key], { '#': document });
    assert.ok(target, reference);
  }
});
