// Long regenerations: their progress, and what happens when the client leaves.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { after, test } from 'node:test';

import { fill, smallScene, startWithBiomes, stroke } from './lib/editing.js';

const daemon = await startWithBiomes({ args: ['--threads', '1'] });
after(() => daemon.stop());

const ndjson = { accept: 'application/x-ndjson' };

test('progress lines come first, and the report last', async () => {
  const scene = await daemon.createScene({ ...smallScene, rect: [-140, -8, 140, 8] });
  await scene.post('paint', fill({}));
  const reply = await scene.send('POST', 'regenerate', {}, ndjson);
  assert.equal(reply.headers['content-type'], ndjson.accept);
  const lines = reply.bytes
    .toString()
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  const report = lines.pop();
  assert.equal(report.digest, await scene.digest());
  const { total } = lines[0];
  assert.ok(total > 1);
  assert.deepEqual(lines[0], { type: 'progress', done: 0, total, instances: 0 });
  assert.deepEqual(lines.at(-1), {
    type: 'progress',
    done: total,
    total,
    instances: report.instances,
  });
  lines.slice(1).forEach((line, i) => assert.ok(line.done > lines[i].done));
  await scene.refuse('invalid_value', 'POST', 'regenerate', { seed: -1 }, ndjson);
});

/** Starts to build 300 million instances, and waits for its first line. */
async function startEndless(scene, headers) {
  const options = { method: 'POST', headers: { ...ndjson, ...headers }, agent: false };
  const sent = request(daemon.url + scene.path('regenerate'), options).end('{"seed":4}');
  const [response] = await once(sent, 'response');
  assert.equal(response.statusCode, 200);
  await once(response, 'readable');
  return response;
}

/** The log has a line for each request that ends in a problem. */
async function untilCancelled(count) {
  while (daemon.log.split(' 503 cancelled POST ').length <= count) {
    await once(daemon.child.stderr, 'data');
  }
}

test('a regeneration holds its key, lets others work, and ends when its client leaves', async () => {
  const scene = await daemon.createScene({ biome: 'scrub', rect: [0, 0, 32000, 32000], cell: 4 });
  await scene.post('paint', fill({}));
  const key = { 'idempotency-key': 'long' };
  const first = await startEndless(scene, key);
  const second = await scene.send('POST', 'regenerate', '{"seed":4}', key);
  assert.deepEqual([second.status, second.json.code], [409, 'idempotency_key_in_use']);
  assert.ok(second.headers['retry-after']);
  assert.equal((await scene.post('paint', stroke([[9, 9]], 9, { value: 0.5 }))).revision, 4);
  assert.ok((await scene.get('bins?rect=0,0,32,32')).bins.length > 0);
  first.destroy();
  await untilCancelled(1);

  // Its edit stands, and a retry builds again without making that again.
  assert.equal((await scene.get('')).seed, 4);
  await scene.post('regenerate', { seed: 5, rect: [0, 0, 1, 1] });
  const retry = await startEndless(scene, key);
  assert.equal((await scene.get('')).seed, 5);
  retry.destroy();
  await untilCancelled(2);
});
