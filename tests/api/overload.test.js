// No small request, and no crowd of them, exhausts the server or starves another client.
// Nothing here is timed. Work that is not dropped meets the daemon's cap on processor time instead.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { request } from 'node:http';
import { test } from 'node:test';

import { cappedDaemon } from './lib/capped.js';
import { isLong, scrub } from './lib/fixtures.js';
import { blackPng, exrHeader, retraced, withLines } from './lib/costly-inputs.js';
import { scrape, untilReading } from './lib/metrics.js';
import { peakMegabytes, secondsUsed } from './lib/process.js';
import { bareScene, lawn, paintedScene } from './lib/scenes.js';
import { until } from './lib/waiting.js';

const list = (length, item) => Array.from({ length }, (_, i) => item(i));
const paint = (fields) => ({ layer: 'vegetation', ...fields });
const dab = paint({ stroke: { points: [[0, 0]], radius: 4 }, value: 0.5 });
const longFill = paint({ fill: {}, pattern: { noise: { size: 8 } } });
const wide = { rect: [0, 0, 8192, 8192] };
const LARGEST_TERRAIN = 'terrain?width=16385&height=16385';

/** Requests, each on its own connection. `replies` has the heads of those answered so far. */
class Crowd {
  replies = [];
  #requests = [];
  #onReply = () => {};

  constructor(t, daemon) {
    this.url = daemon.url;
    t.after(() => this.leave());
  }

  add(method, path, body) {
    const sent = request(this.url + path, { method, agent: false }, (reply) => {
      this.replies.push(reply.on('error', () => {}).resume());
      this.#onReply();
    });
    sent.on('error', () => {}).end(body?.constructor === Object ? JSON.stringify(body) : body);
    this.#requests.push(sent);
  }

  async untilReplies(count) {
    while (this.replies.length < count) await new Promise((wake) => (this.#onReply = wake));
  }

  leave() {
    this.#requests.splice(0).forEach((sent) => sent.destroy());
  }
}

const untilRunning = (daemon, count, lane) =>
  untilReading(daemon, count, 'lane_running_requests', lane && { lane });

/** A thread counts as running for a moment after its reply, and would pass for the next request. */
const untilIdle = (daemon) => untilRunning(daemon, 0);

const untilCancelled = (daemon, count) =>
  untilReading(daemon, count, 'problems_total', { problem: 'cancelled' });

async function vastLawn(daemon) {
  await daemon.put('/v1/biomes/lawn', lawn);
  return paintedScene(daemon, { biome: 'lawn', ...wide, cell: 4, bin_size: 64 });
}

test('painters, players and the wind are answered while costly reads fill their pools', async (t) => {
  const daemon = await cappedDaemon(t, { megabytes: 2048 });
  await daemon.put('/v1/biomes/scrub', scrub);
  const [vast, small] = [await vastLawn(daemon), await paintedScene(daemon)];
  const crowd = new Crowd(t, daemon);
  // More than there are threads for reads. Each is 40 million instances that no other asks for.
  for (let i = 0; i < 48; i++) {
    const [x, z] = [512 * (i % 8), 512 * (i >> 3)];
    const position = [x + 256, 300, z + 256];
    const camera = {
      position,
      target: [x + 256, 0, z + 256],
      up: [0, 0, 1],
      ortho_height: 300,
      aspect: 1,
    };
    if (i % 2) crowd.add('GET', vast.path(`bins?rect=${x},${z},${x + 448},${z + 448}`));
    else crowd.add('POST', vast.path('visible'), { camera, distance: { grass: 1000 } });
  }
  for (let i = 0; i < 6; i++) crowd.add('GET', vast.path('preview.png?rect=0,0,380,380&set=grass'));
  await untilReading(daemon, 48 - 8, 'lane_waiting_requests', { lane: 'slow_reads' });
  await untilRunning(daemon, 4, 'bulk_reads');

  await small.post('paint', dab);
  assert.ok((await small.get('bins')).instances > 0);
  await vast.put('wind', { speed: 12 });
  await vast.post('wind/sample', { points: [[0, 1, 0]] });
  await small.put('terrain?format=r8&width=2', Buffer.alloc(4));
  assert.equal(crowd.replies.length, 0);

  crowd.leave();
  await untilIdle(daemon);
  t.diagnostic(`${secondsUsed(daemon)} s, ${peakMegabytes(daemon)} MB`);
});

test('past a full pool the answer is 503, and SIGTERM drops all that waits', async (t) => {
  const daemon = await cappedDaemon(t, { megabytes: 2048 });
  const vast = await vastLawn(daemon);
  const crowd = new Crowd(t, daemon);
  const add = () => crowd.add('GET', vast.path('preview.png?rect=0,0,380,380&set=grass'));
  list(4, add);
  await untilRunning(daemon, 4, 'bulk_reads');
  list(256 + 40, add);
  await crowd.untilReplies(10);
  const refused = crowd.replies.filter((reply) => reply.statusCode !== 200);
  assert.ok(refused.length > 0);
  for (const { statusCode, headers } of refused) {
    assert.deepEqual([statusCode, headers['retry-after']], [503, '1']);
  }
  await daemon.stop();
  await daemon.launch();
});

test("a line of edits behind one scene's long one does not hold up another scene", async (t) => {
  const daemon = await cappedDaemon(t);
  const [busy, other] = [await bareScene(daemon, wide), await bareScene(daemon)];
  const [filler, dabbers] = [new Crowd(t, daemon), new Crowd(t, daemon)];
  await untilIdle(daemon);
  filler.add('POST', busy.path('paint'), longFill);
  await untilRunning(daemon, 1, 'edits');
  list(140, () => dabbers.add('POST', busy.path('paint'), dab));
  await untilReading(daemon, 141 - 32, 'lane_waiting_requests', { lane: 'edits' });

  await other.post('paint', dab);
  assert.equal(filler.replies.length + dabbers.replies.length, 0);
  filler.leave();
  await dabbers.untilReplies(140);
  assert.equal((await busy.get('')).revision, 1 + 140);
});

test('handlers share work_budget_bytes, which one of them alone may pass', async (t) => {
  const daemon = await cappedDaemon(t, { limits: { work_budget_bytes: 64 << 20 } });
  await daemon.put('/v1/biomes/scrub', scrub);
  const scene = await paintedScene(daemon);
  const { bins } = await scene.get('bins');
  const crowd = new Crowd(t, daemon);
  crowd.add('GET', scene.path(LARGEST_TERRAIN));
  await untilRunning(daemon, 1, 'bulk_reads');
  const middling = 'terrain?width=1024&height=1024&format=r16';
  let reply;
  do reply = await scene.send('GET', middling);
  while (reply.status === 200 && crowd.replies.length === 0);
  assert.deepEqual([reply.status, reply.headers['retry-after']], [503, '1']);
  assert.match(reply.json.detail, /67108864.*work_budget_bytes/);

  // What is small, and what has another pool, still has room.
  await scene.get('terrain?width=64');
  assert.ok((await scene.post('buffers', { bins: list(40, () => bins).flat() })).length > 2 << 20);
  await scene.put('terrain', blackPng(1024, 1024));
  crowd.leave();
  await untilIdle(daemon);
  await scene.get(middling);
});

test('JSON that takes 40 times its size to parse cannot use up memory', async (t) => {
  const [bytes, budget] = isLong ? [16 << 20, 1 << 30] : [1 << 20, 64 << 20];
  const daemon = await cappedDaemon(t, { limits: { work_budget_bytes: budget } });
  const scene = await bareScene(daemon);
  const body = Buffer.from(`{"bins":[${'0,'.repeat(bytes / 2 - 8)}0]}`);
  const replies = await Promise.all(list(12, () => scene.send('POST', 'buffers', body)));
  const codes = new Set(replies.map((reply) => reply.json.code));
  codes.delete('overloaded');
  assert.deepEqual([...codes], ['limit_exceeded']);
  t.diagnostic(`${secondsUsed(daemon)} s, ${peakMegabytes(daemon)} MB`);
  if (isLong) assert.ok(peakMegabytes(daemon) < 1536);
});

const slowBiome = {
  species: list(128, (i) => ({
    id: `s${i}`,
    stratum: ['canopy', 'shrub', 'ground', 'debris'][i % 4],
    per_hectare: [10, 100, 1000, 1000][i % 4],
    spacing: [5, 2, 0.5, 0.1][i % 4],
    patchiness: 0.5,
    slope: [10 * (i % 3), 40],
    clump: { count: 5, radius: 3 },
  })),
};

/** 12 MB of tiles, which are 1.6 GB of cells. */
async function inflatingSource(scene) {
  const tile = (i) => `{"density":"vegetation","tile":[${i % 500},${Math.floor(i / 500)}],`;
  const lines = list(200000, (i) => `${tile(i)}"value":"AQD/Hw=="}\n`);
  return withLines(await scene.get('source'), lines.join(''));
}

// Each would take many seconds.
const longWork = {
  'a fill': () => ['POST', 'paint', longFill],
  'a stroke that retraces itself': () => [
    'POST',
    'paint',
    paint({ stroke: { points: retraced(10000, 256), radius: 16 } }),
  ],
  'a PNG that inflates': () => ['PUT', 'terrain', blackPng(16385, 16385)],
  'a source file that inflates': async (scene) => ['PUT', 'source', await inflatingSource(scene)],
  'the largest image': () => ['GET', LARGEST_TERRAIN],
  'a rich biome': () => ['PUT', '/v1/biomes/rich', slowBiome],
};

for (const [name, make] of Object.entries(longWork)) {
  test(`${name} is dropped whole when its client leaves, and on SIGTERM`, async (t) => {
    const daemon = await cappedDaemon(t, { megabytes: 2048 });
    const scene = await bareScene(daemon, wide);
    const [method, path, body] = await make(scene);
    const begin = async () => {
      const crowd = new Crowd(t, daemon);
      await untilIdle(daemon);
      crowd.add(method, path.startsWith('/') ? path : scene.path(path), body);
      await untilRunning(daemon, 1);
      return crowd;
    };
    (await begin()).leave();
    await untilCancelled(daemon, 1);

    const waiting = await begin();
    await daemon.stop();
    await waiting.untilReplies(1);
    assert.equal(waiting.replies[0].statusCode, 503);
    await daemon.launch();
    assert.equal((await scene.get('')).revision, 1);
    await daemon.refuse('not_found', 'GET', '/v1/biomes/rich');
  });
}

test('small requests for vast work are refused, with the limit and what to do', async (t) => {
  const daemon = await cappedDaemon(t, { seconds: 20 });
  await daemon.put('/v1/biomes/lawn', lawn);
  const vast = await daemon.createScene({ biome: 'lawn', rect: [0, 0, 65536, 65536], cell: 4 });
  await vast.post('paint', paint({ fill: { rect: [0, 0, 4400, 4400] } }));
  const camera = { position: [-9, 1, -9], target: [0, 0, 0], fov_y: 50 };
  const everywhere = { circle: { center: [0, 0], radius: 65536 } };
  const hairs = list(1000, (i) => paint({ fill: { rect: [0, 60 * i, 65536, 60 * i + 4] } }));
  for (const [method, path, body, words] of [
    ['POST', 'paint', list(10000, () => paint({ fill: {} })), /paint_cells.*at most/],
    ['POST', 'paint', hairs, /paint_cells/],
    [
      'POST',
      'paint',
      paint({ stroke: { points: retraced(10000, 65536), radius: 4 } }),
      /paint_edge_tests/,
    ],
    ['PATCH', 'objects', list(20000, (i) => ({ id: `o${i}`, ...everywhere })), /crowd_objects/],
    ['POST', 'regenerate', { seed: 1 }, /regenerate_instances.*'rect'/],
    ['GET', 'bins', undefined, /manifest_bins.*smaller 'rect'/],
    ['POST', 'visible', { camera, distance: { grass: 1000 } }, /manifest_instances.*'far'/],
    ['GET', 'instances?near=0,0&radius=600&set=grass', undefined, /'radius' under/],
    ['GET', 'export.csv?set=grass', undefined, /export_instances.*'rect'/],
  ]) {
    assert.match((await vast.refuse('limit_exceeded', method, path, body)).detail, words);
  }
  const { json } = await vast.send('PUT', 'terrain', exrHeader(16385, 1000));
  assert.match(json.detail, /unpack to \d{13} bytes.*image_bytes|-Dexr=enabled/);
  assert.equal((await vast.get('')).revision, 2);
});

/** A scene of one bin, which takes longer to grow the more points its road has. */
async function slowBlock(daemon, points) {
  const turf = { species: [{ id: 'turf', stratum: 'ground', per_hectare: 200000 }] };
  await daemon.put('/v1/biomes/turf', turf);
  const scene = await paintedScene(daemon, { biome: 'turf', rect: [0, 0, 64, 64], bin_size: 64 });
  const road = { path: { points: retraced(points, 64), width: 1 }, soft_edge: 32 };
  await scene.put('objects/road', road);
  return scene;
}

test('even one slow block is dropped when its clients leave', async (t) => {
  const daemon = await cappedDaemon(t, { seconds: 10 });
  const scene = await slowBlock(daemon, 10000);
  const crowds = [new Crowd(t, daemon), new Crowd(t, daemon)];
  await untilIdle(daemon);
  for (const [i, crowd] of crowds.entries()) {
    crowd.add('GET', scene.path('bins/0/0/plants'));
    await untilRunning(daemon, i + 1);
  }
  for (const [i, crowd] of crowds.entries()) {
    crowd.leave();
    await untilRunning(daemon, 1 - i);
  }
  await untilCancelled(daemon, 2);
});

// Each request takes about `size` seconds. `outcome` is a digest of what it worked out.
const sharedWork = {
  'a bin': {
    async request(daemon, size) {
      return ['GET', (await slowBlock(daemon, 1000 * size)).path('bins/0/0/plants')];
    },
    outcome: (daemon, reply) => createHash('sha256').update(reply.bytes).digest('hex'),
  },
  'a calibration': {
    request(daemon, size) {
      return ['PUT', '/v1/biomes/rich', { species: slowBiome.species.slice(0, 16 * size) }];
    },
    async outcome(daemon) {
      return (await paintedScene(daemon, { biome: 'rich', rect: [0, 0, 64, 64] })).digest();
    },
  },
};

/** Two clients send the request, and the first leaves. Gives the second's reply. */
async function askAfterLeaver(t, daemon, request) {
  const leaver = new Crowd(t, daemon);
  const untilStarted = (count) =>
    until(
      async () => leaver.replies.length || (await scrape(daemon))('lane_running_requests') >= count,
    );
  await untilIdle(daemon);
  leaver.add(...request);
  await untilStarted(1);
  const [reply] = await Promise.all([
    daemon.send(...request),
    untilStarted(2).then(() => leaver.leave()),
  ]);
  await untilIdle(daemon);
  return reply;
}

for (const [name, work] of Object.entries(sharedWork)) {
  test(`one who waits for ${name} gets it, though the one who began it leaves`, async (t) => {
    // On a busy machine the work may be over before its client can leave. Then there is more of it.
    for (const size of [1, 3, 8]) {
      const daemon = await cappedDaemon(t, { seconds: 120 });
      const reply = await askAfterLeaver(t, daemon, await work.request(daemon, size));
      assert.ok(reply.status < 300, reply.json?.detail);
      if ((await scrape(daemon))('problems_total', { problem: 'cancelled' }) === 1) {
        const undisturbed = await cappedDaemon(t, { seconds: 120 });
        const whole = await undisturbed.send(...(await work.request(undisturbed, size)));
        assert.equal(await work.outcome(daemon, reply), await work.outcome(undisturbed, whole));
        return;
      }
    }
    assert.fail('The work of the one who left was never dropped.');
  });
}

test('a source file cannot pile up plants', async (t) => {
  const scene = await bareScene(await cappedDaemon(t), { rect: [0, 0, 64, 64] });
  await scene.client.put('/v1/biomes/scrub', scrub);
  await scene.put('layers/trees', { kind: 'vegetation', biome: 'scrub' });
  const plant = (i) => ({ position: [(i % 99) / 9, i / 999], species: 'trees/tree' });
  const lines = list(5000, (i) => `${JSON.stringify({ object: `o${i}`, value: plant(i) })}\n`);
  const source = withLines(await scene.get('source'), lines.join(''));
  assert.match((await scene.refuse('limit_exceeded', 'PUT', 'source', source)).detail, /crowd_obj/);
});

test('erasing all of a vast scene costs only what is painted', async (t) => {
  const scene = await bareScene(await cappedDaemon(t), { rect: [0, 0, 65536, 65536] });
  const tiles = async () => (await scene.get('source')).toString().match(/"tile"/g)?.length ?? 0;
  const patch = (layer, at) => ({ layer, fill: { rect: [at, at, at + 32, at + 32] } });
  await scene.post('paint', [
    patch('vegetation', 0),
    patch('vegetation', 64000),
    patch('grass', 0),
  ]);
  assert.equal(await tiles(), 4);

  const [erase, reset] = [paint({ mode: 'erase' }), { layer: 'grass', mode: 'reset' }];
  const { revision } = await scene.post('paint', [
    { ...erase, fill: {} },
    { ...reset, fill: {} },
  ]);
  assert.equal(await tiles(), 0);
  await scene.post('undo', { revision });
  assert.equal(await tiles(), 4);

  // These would have to mark ground that is not painted yet.
  await scene.refuse('limit_exceeded', 'POST', 'paint', { ...erase, layer: 'grass', fill: {} });
  await scene.refuse('limit_exceeded', 'POST', 'paint', [dab, { ...erase, fill: {} }]);
});

test('a page of large objects ends early, and the next goes on from there', async (t) => {
  const scene = await bareScene(await cappedDaemon(t), { rect: [0, 0, 64, 64] });
  const road = (x) => ({ path: { points: list(10000, (i) => [x + 1 / 3, i / 7001]), width: 1 } });
  const ids = list(56, (i) => `road-${100 + i}`);
  for (const [i, id] of ids.entries()) await scene.put(`objects/${id}`, road(100 * i));
  const first = await scene.get('objects');
  const second = await scene.get(first.next);
  assert.deepEqual(
    [...first.objects, ...second.objects].map(({ id }) => id),
    ids,
  );
});

test('lists that are left after their first page keep no other list out', async (t) => {
  const scene = await bareScene(await cappedDaemon(t), { rect: [0, 0, 8, 8] });
  const newList = async () => {
    await scene.post('paint', { layer: 'vegetation', fill: {} });
    return (await scene.get('history?limit=1')).next;
  };
  const [followed, left] = [await newList(), await newList()];
  for (let i = 0; i < 300; i++) {
    await newList();
    assert.equal((await scene.get(followed)).edits[0].revision, 1);
  }
  await scene.refuse('page_expired', 'GET', left);
});
