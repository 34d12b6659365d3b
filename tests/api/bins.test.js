// Manifests, buffers and lists of instances, which must all tell one story.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { decodeBuffer, decodeBundle, fetchBins, fetchRecords, matrixOf } from './lib/buffer.js';
import { assertClose, assertSameItems } from './lib/checks.js';
import { addHills, idsOf, instancesOf, paintedScene, sharedServer } from './lib/scenes.js';

const server = sharedServer();
const ids = (items) => items.map((item) => item.id);
const erase = (rect) => ({ layer: 'vegetation', fill: { rect }, mode: 'erase' });

async function hillyScene(settings) {
  const scene = await paintedScene(server.daemon, settings);
  await addHills(scene);
  return scene;
}

test('each entry of a manifest describes the buffer at its URL, and in a bundle', async () => {
  const scene = await hillyScene();
  const { species } = await scene.get('');
  const { bins } = await scene.get('bins');
  const bundled = decodeBundle(await scene.post('buffers', { bins }));
  assert.equal(bins.length, 8);
  for (const [i, { url, hash, bytes, ...fields }] of bins.entries()) {
    const reply = await scene.send('GET', url);
    const buffer = decodeBuffer(reply.bytes);
    assert.deepEqual(buffer, { ...buffer, ...fields });
    assert.deepEqual([reply.bytes.length, reply.headers.etag], [bytes, `"${hash}"`]);
    assert.match(reply.headers['cache-control'], /^private, max-age=\d{8}, immutable$/);
    assert.deepEqual([bundled[i].hash, bundled[i].bytes], [hash, reply.bytes]);
    assert.deepEqual(await scene.get(`bins/${fields.x}/${fields.z}/${fields.set}`), reply.bytes);
    for (const { key, position, scale } of buffer.records) {
      const crown = (species[key].crown * scale) / 4096;
      const isInside = (n, axis) => {
        const room = axis === 1 ? 0 : crown;
        return n - room >= buffer.bounds[axis] && n + room <= buffer.bounds[axis + 3];
      };
      assert.ok(position.every(isInside));
    }
  }
});

test('a manifest keeps to its rect and set, and an empty bin is a header alone', async () => {
  const scene = await paintedScene(server.daemon, { bin_size: 16 });
  const { bins } = await scene.get('bins?rect=-1,0,16,16&set=grass');
  assert.deepEqual(
    bins.map(({ x, z, set }) => `${x},${z} ${set}`),
    ['-1,0 grass', '0,0 grass'],
  );
  const outside = { x: 500, z: -500, set: 'plants' };
  assert.equal((await scene.get('bins/500/-500/plants')).length, 64);
  const bundle = decodeBundle(await scene.post('buffers', { bins: [bins[1], outside, bins[1]] }));
  assert.deepEqual(
    bundle.map(({ count }) => count),
    [bins[1].count, 0, bins[1].count],
  );
  assert.deepEqual(decodeBundle(await scene.post('buffers', { bins: [] })), []);
});

test('a bin that is held already is 304, with no Content-Length', async () => {
  const scene = await paintedScene(server.daemon);
  const { etag } = (await scene.send('GET', 'bins/0/0/plants')).headers;
  const ask = (held, query = '') =>
    scene.send('GET', `bins/0/0/plants${query}`, undefined, { 'if-none-match': held });
  for (const held of [etag, `W/${etag}`, `"other", ${etag}`]) {
    const { status, headers } = await ask(held);
    assert.deepEqual([status, headers.etag, headers['content-length']], [304, etag, undefined]);
  }
  assert.equal((await ask(etag, '?format=mat3x4')).status, 200);
  await scene.post('paint', erase([0, 0, 9, 9]));
  assert.equal((await ask(etag)).status, 200);
});

test('an edit changes only the hashes of bins that changed, whose URLs go stale', async () => {
  const scene = await paintedScene(server.daemon, { bin_size: 16 });
  const before = await fetchBins(scene);
  const { bins } = await scene.get('bins');
  await scene.post('paint', erase([4, 4, 12, 12]));
  const after = await fetchBins(scene);
  let stale = 0;
  for (const [i, { url }] of bins.entries()) {
    const isSame = before[i].bytes.equals(after[i].bytes);
    assert.equal(before[i].hash === after[i].hash, isSame);
    const reply = await scene.send('GET', url);
    assert.equal(reply.json?.code, isSame ? undefined : 'stale_bin');
    if (!isSame) {
      stale++;
      assert.equal(reply.headers['cache-control'], 'no-store');
      const current = new URL(reply.json.url, server.daemon.url + scene.path(url));
      assert.deepEqual(await server.daemon.get(current.pathname), after[i].bytes);
    }
  }
  assert.ok(stale >= 2 && stale <= 10, `${stale}`);
});

test('each level of grass is the first half of the one before', async () => {
  const scene = await paintedScene(server.daemon);
  const whole = decodeBuffer(await scene.get('bins/-1/0/grass'));
  for (let lod = 1; lod <= 7; lod++) {
    const [entry] = (await scene.get(`bins?rect=-32,0,0,32&set=grass&lod=${lod}`)).bins;
    const level = decodeBuffer(await scene.get(entry.url));
    const prefixes = whole.batches.flatMap(({ first, count }) =>
      whole.records.slice(first, first + Math.ceil(count / 2 ** lod)),
    );
    assert.deepEqual([level.lod, level.bounds, level.records], [lod, whole.bounds, prefixes]);
  }
});

test('levels of plants drop small things first, and never a solid one', async () => {
  const scene = await paintedScene(server.daemon);
  const { species } = await scene.get('');
  const whole = await fetchRecords(scene, '?set=plants');
  let kept;
  for (let lod = 1; lod <= 7; lod++) {
    kept = whole.filter(({ key, scale }) => {
      const { solid, height, crown } = species[key];
      return solid || (Math.max(height, 2 * crown) * scale) / 4096 >= 0.125 * 2 ** lod;
    });
    assertSameItems(ids(await fetchRecords(scene, `?set=plants&lod=${lod}`)), ids(kept));
  }
  assert.deepEqual(new Set(kept.map(({ key }) => key)), new Set(['vegetation/tree']));
});

test('mat3x4 holds the transforms of the packed records', async () => {
  const scene = await hillyScene();
  const packed = await fetchBins(scene);
  const { bins } = await scene.get('bins?format=mat3x4');
  const bundled = decodeBundle(await scene.post('buffers', { bins, format: 'mat3x4' }));
  assert.ok(packed[0].records.some((record) => record.up_x !== 0));
  for (const [i, { url, hash }] of bins.entries()) {
    assert.deepEqual([bundled[i].hash, bundled[i].bytes], [hash, await scene.get(url)]);
    assert.deepEqual(ids(bundled[i].records), ids(packed[i].records));
    packed[i].records.forEach((record, j) => {
      assertClose(bundled[i].records[j].mat3x4, matrixOf(record), 1e-5);
    });
  }
});

test('instances are the records of the buffers, far from the origin too', async () => {
  const scene = await hillyScene({ rect: [-100032, 99968, -99968, 100032] });
  const records = new Map((await fetchRecords(scene)).map((record) => [record.id, record]));
  const instances = await instancesOf(scene, 'set=plants,grass');
  assertSameItems(ids(instances), [...records.keys()]);
  for (const { id, species, position, yaw, scale, variant, up, vigour, phase } of instances) {
    const r = records.get(id);
    assert.deepEqual(
      [species, position, yaw, scale, variant],
      [r.key, r.position, (r.yaw * 360) / 65536, r.scale / 4096, r.variant],
    );
    const parts = [up[0] * 127, up[2] * 127, vigour * 255, phase * 255];
    assertClose(parts, [r.up_x, r.up_z, r.vigour, r.phase], 0.2);
  }
});

test('filters and pages pick what a search of the buffers picks', async () => {
  const scene = await paintedScene(server.daemon, { rect: [-80, -40, 80, 40] });
  const records = await fetchRecords(scene);
  const isPlant = ({ key }) => key.startsWith('vegetation/');
  const isInRect = ({ position: [x, , z] }) => x >= -7.5 && x < 33 && z >= -9 && z < 4;
  const distance = ({ position: [x, , z] }) => Math.hypot(x + 3, z - 2);
  for (const [query, wanted] of [
    ['', isPlant],
    ['solid=true', (r) => r.key === 'vegetation/tree'],
    ['solid=false', (r) => isPlant(r) && r.key !== 'vegetation/tree'],
    ['species=vegetation/twig,tree', (r) => /twig|tree/.test(r.key)],
    ['rect=-7.5,-9,33,4&set=grass', (r) => !isPlant(r) && isInRect(r)],
    ['rect=-7.5,-9,33,4&species=blade,bush', (r) => /blade|bush/.test(r.key) && isInRect(r)],
    ['near=-3,2&radius=25', (r) => isPlant(r) && distance(r) <= 25],
  ]) {
    const found = await scene.all(`instances?limit=97&${query}`, 'instances');
    assert.ok(found.length > 97, query);
    assertSameItems(ids(found), ids(records.filter(wanted)), query);
  }
  const near = await scene.all('instances?near=-3,2&radius=25&limit=50', 'instances');
  const sorted = near.map(distance).sort((a, b) => a - b);
  assertClose(
    near.map((instance) => instance.distance),
    sorted,
    1e-9,
  );
});

test('pages stay at the revision of the first, and go with their scene', async () => {
  const scene = await paintedScene(server.daemon);
  const whole = await idsOf(scene);
  const first = await scene.get('instances?limit=100');
  await scene.post('paint', erase([-32, -32, 32, 32]));
  await scene.patch('', { bin_size: 8 });
  await scene.delete('layers/grass');
  assert.deepEqual(await idsOf(scene), []);
  assert.equal((await scene.get(first.next)).revision, first.revision);
  assert.deepEqual(ids([...first.instances, ...(await scene.all(first.next, 'instances'))]), whole);

  await scene.delete('');
  await paintedScene(server.daemon, {}, scene.name);
  await scene.refuse('page_expired', 'GET', first.next);
});
