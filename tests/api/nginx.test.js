// packaging/nginx/spinifex.conf, in a real nginx before two daemons.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:http2';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { connect as connectSecurely } from 'node:tls';
import { gunzipSync } from 'node:zlib';

import { Daemon, root, temporaryFolder } from './lib/daemon.js';
import { subscribe } from './lib/events.js';
import { isLong, scrub } from './lib/fixtures.js';
import { movement, scrape, untilReading } from './lib/metrics.js';
import { Nginx } from './lib/nginx.js';
import { lawn, paintedScene } from './lib/scenes.js';
import { subscribeBySocket } from './lib/socket.js';

const TOKEN = 'hush-0123456789';
const FRIEND = 'https://game.test';
const BUFFERS = { route: '/v1/scenes/{scene}/bins/{x}/{z}/{set}/{lod}/{hash}' };
const authorization = `Bearer ${TOKEN}`;
const dab = { layer: 'vegetation', stroke: { points: [[0, 0]], radius: 4 }, value: 0.5 };
const small = { biome: 'scrub', rect: [0, 0, 32, 32] };

const tokens = join(temporaryFolder(), 'tokens');
writeFileSync(tokens, `edit ${TOKEN}\n`);

let a, b, nginx;

/** Names that the shipped shares give to each daemon. They may never change. */
const [ON_A, ON_B] = [
  ['basin', 'bluff', 'coast', 'creek', 'glade', 'moor', 'pass'],
  ['canyon', 'cliff', 'delta', 'dune', 'fen'],
];

async function startDaemon(...args) {
  args.push('--token-file', tokens, '--allow-origin', FRIEND);
  return Object.assign(await Daemon.start({ fast: true, args }), { headers: { authorization } });
}

async function startNginx(daemons, edit) {
  const started = await Nginx.start(daemons, edit);
  started.headers.authorization = authorization;
  return started;
}

/** The reply with its body unread, whoever wrote it. A header that is null is left out. */
async function open(method, path, headers = {}, body = undefined, proxy = nginx) {
  const all = Object.entries({ ...proxy.headers, ...headers }).filter(([, value]) => value);
  const options = { method, path, headers: Object.fromEntries(all), agent: false };
  return (await once(request(proxy.url, options).end(body && JSON.stringify(body)), 'response'))[0];
}

const statusOf = async (...args) => (await open(...args)).resume().statusCode;
const namesOn = async (client, prefix = '') =>
  (await client.get(`${prefix}/v1/scenes`)).scenes.map(({ name }) => name);

/** The paths of a new scene's grass buffers, none of which nginx has seen. */
async function newBuffers(name, proxy = nginx) {
  const scene = await paintedScene(proxy, { bin_size: 32 }, name);
  return (await scene.get('bins?set=grass')).bins.map(({ url }) => scene.path(url));
}

before(async () => {
  // b has an address of its own, so that no other test's server can take its place once it is down.
  [a, b] = await Promise.all([
    startDaemon('--public-cache'),
    startDaemon('--public-cache', '--listen', '127.0.0.2:0'),
  ]);
  nginx = await startNginx([a, b]);
  for (const daemon of [a, b]) await daemon.put('/v1/biomes/scrub', scrub);
});

after(() => Promise.all([nginx?.stop(), a?.stop(), b?.kill()]));

test('scenes are shared out by name, and each daemon lists its own', async () => {
  const [onA, onB] = [ON_A.slice(0, 2), ON_B.slice(0, 2)];
  for (const name of [...onA, ...onB]) await nginx.createScene(small, name);
  assert.deepEqual([await namesOn(a), await namesOn(b)], [onA, onB]);
  assert.deepEqual(await namesOn(nginx), onA);
  assert.deepEqual(await namesOn(nginx, '/daemons/a'), onA);
  assert.deepEqual(await namesOn(nginx, '/daemons/b'), onB);
  await nginx.refuse('not_found', 'GET', '/daemons/c/v1/scenes');

  await b.put('/v1/biomes/only-b', scrub);
  const putsAt = async (prefix) => {
    const read = await scrape({ get: (path) => nginx.get(prefix + path) });
    return read('http_requests_total', { method: 'PUT', route: '/v1/biomes/{biome}' });
  };
  assert.deepEqual([await putsAt(''), await putsAt('/daemons/b')], [1, 2]);
  assert.equal(await statusOf('GET', '/metrics', { authorization: null }), 401);
});

test('every spelling of a path comes to the daemon that has the scene', async () => {
  for (const name of [ON_A[0], ON_B[0]]) {
    const { uid } = await nginx.scene(name).get('');
    const encoded = Buffer.from(name).toString('hex').replace(/../g, '%$&');
    for (const path of [
      `/v1/scenes/${encoded}`,
      `/v1/sc%65nes%2F${name}`,
      `/v1//scenes/${ON_A[1]}/../${name}`,
      `/v1/scenes/${ON_B[1]}/%2e%2e/${name}`,
      `/daemons/a/v1/scenes/${name}`,
      `/daemons/b/v1/scenes/${encoded}`,
    ]) {
      const reply = await open('GET', path);
      assert.equal(JSON.parse(Buffer.concat(await reply.toArray())).uid, uid, path);
    }
    for (const wrong of [encoded.replaceAll('%', '%25'), `${name}%3Fauthor=x`, `${name}%0A`]) {
      assert.equal(await statusOf('PUT', `/v1/scenes/${wrong}`, {}, small), 400, wrong);
    }
  }
});

test('a change to the library reaches both daemons', async () => {
  const model = await nginx.scene(ON_A[0]).get(`species/vegetation/${scrub.species[0].id}/0.glb`);
  const [biomes, models] = ['/v1/biomes/{biome}', '/v1/models/{model}'];
  const untilOnB = (count, method, route) =>
    untilReading(b, count, 'http_requests_total', { method, route });
  await nginx.put('/v1/biomes/lawn', lawn);
  await nginx.put('/daemons/b/v1/models/bush', model);
  await nginx.put('/v1/biomes/never?dry_run=true', lawn);
  await untilOnB(4, 'PUT', biomes);
  await untilOnB(1, 'PUT', models);
  for (const daemon of [a, b]) {
    assert.deepEqual(await daemon.get('/v1/biomes/lawn'), await nginx.get('/v1/biomes/lawn'));
    assert.deepEqual(await daemon.get('/v1/models/bush'), await nginx.get('/v1/models/bush'));
    await daemon.refuse('not_found', 'GET', '/v1/biomes/never');
  }
  assert.equal(await statusOf('DELETE', '/v1/models/bush', { authorization: null }), 401);
  await untilOnB(1, 'DELETE', models);
  await b.get('/v1/models/bush');
  await nginx.delete('/v1/models/bush');
  await untilOnB(2, 'DELETE', models);
  for (const daemon of [a, b]) await daemon.refuse('not_found', 'GET', '/v1/models/bush');
});

test('many readers at once cost the daemon one fetch a buffer', async (t) => {
  const paths = await newBuffers(ON_B[2]);
  const expected = await Promise.all(paths.map((path) => b.get(path)));
  const readers = isLong ? 500 : 50;
  const options = nginx.tlsOptions();
  const sessions = Array.from({ length: readers }, () =>
    connect(`https://${nginx.headers.host}`, options),
  );
  t.after(() => sessions.forEach((session) => session.destroy()));
  await Promise.all(sessions.map((session) => once(session, 'connect')));
  const head = { ':authority': nginx.headers.host, authorization, 'accept-encoding': 'gzip' };

  // The daemon is held still until nginx has every request, so none finds its buffer cached.
  const moved = await movement(b, async () => {
    b.child.kill('SIGSTOP');
    const reads = sessions.flatMap((session) =>
      paths.map(async (path, i) => {
        const pieces = await session.request({ ...head, ':path': path }).toArray();
        assert.deepEqual(gunzipSync(Buffer.concat(pieces)), expected[i]);
      }),
    );
    await Promise.all(
      sessions.map((one) => one.request({ ...head, ':path': '/v1/health' }).toArray()),
    ).finally(() => b.child.kill('SIGCONT'));
    await Promise.all(reads);
  });
  assert.equal(paths.length, 4);
  assert.equal(moved('http_requests_total', BUFFERS), paths.length);
});

test('the cache keeps codings and origins apart', async () => {
  const [path] = await newBuffers(ON_A[2]);
  const wishes = [
    [undefined, ['', 'br', 'gzip;q=0', 'zstd; q=0.0, identity']],
    ['gzip', ['gzip', 'gzip, deflate, br', 'zstd;q=0, GZIP;q=0.5']],
    ['zstd', ['gzip, deflate, br, zstd', 'zstd;q=1']],
  ];
  const own = `https://${nginx.headers.host}`;
  const moved = await movement(a, async () => {
    for (const [coding, spellings] of [...wishes, ...wishes]) {
      for (const accepted of spellings) {
        for (const origin of [FRIEND, null, own]) {
          const reply = (await open('GET', path, { 'accept-encoding': accepted, origin })).resume();
          const { vary, 'access-control-allow-origin': allowed } = reply.headers;
          assert.deepEqual(
            [reply.statusCode, reply.headers['content-encoding'], allowed, vary],
            [200, coding, origin === FRIEND ? FRIEND : undefined, 'Accept-Encoding, Origin'],
          );
        }
      }
    }
    const { etag } = (await nginx.send('GET', path)).headers;
    assert.equal(await statusOf('GET', path, { 'if-none-match': etag }), 304);
  });
  assert.equal(moved('http_requests_total', BUFFERS), 3 * 3);
  await nginx.refuse('forbidden_origin', 'GET', path, undefined, { origin: 'https://other.test' });
});

test('a buffer needs a token until it is cached, and nothing else is cached', async () => {
  const [path, unseen] = await newBuffers(ON_A[3]);
  const [scene, nobody] = [nginx.scene(ON_A[3]), { authorization: null }];
  assert.equal(await statusOf('GET', path, nobody), 401);
  const bytes = await nginx.get(path);
  assert.equal(await statusOf('GET', path, nobody), 200);
  for (const other of ['', 'bins', 'bins/0/0/grass', 'wind']) {
    await scene.get(other);
    assert.equal(await statusOf('GET', scene.path(other), nobody), 401);
  }
  await scene.post('paint', { layer: 'vegetation', fill: {}, value: 0.3 });
  assert.deepEqual(await nginx.get(path), bytes);
  await nginx.refuse('stale_bin', 'GET', unseen);
  await scene.post('undo', { revision: (await scene.get('')).revision });
  await nginx.get(unseen);
});

test('without --public-cache every buffer needs a token', async (t) => {
  const daemon = await startDaemon();
  const proxy = await startNginx([daemon, daemon]);
  t.after(() => Promise.all([proxy.stop(), daemon.stop()]));
  await daemon.put('/v1/biomes/scrub', scrub);
  const [path] = await newBuffers('private', proxy);
  await proxy.get(path);
  assert.equal(await statusOf('GET', path, { authorization: null }, undefined, proxy), 401);
});

test('streams and long polls pass as they come', async () => {
  const scene = nginx.scene(ON_B[0]);
  const headers = { host: nginx.headers.host };
  const page = { client: { url: nginx.url, headers }, path: (rest) => scene.path(rest) };
  const query = `?access_token=${TOKEN}`;
  const streams = [
    await subscribe(scene),
    await subscribe(page, query),
    await subscribeBySocket(scene),
    await subscribeBySocket(page, query, { origin: `https://${headers.host}` }),
  ];
  for (const stream of streams) await stream.next('wind');
  const poll = scene.get(`wind?after=${(await scene.get('wind')).revision}&timeout=60`);
  await untilReading(b, 5, 'subscribers');
  const { revision } = await scene.put('wind', { speed: 9 });
  assert.equal((await poll).revision, revision);
  for (const stream of streams) assert.equal((await stream.next('wind')).revision, revision);
  streams[2].send({ type: 'ping', id: 7 });
  assert.equal((await streams[2].next('pong')).id, 7);
  streams.forEach((stream) => stream.close());
  await untilReading(b, 0, 'subscribers');
});

test('one address has only so many requests in hand, and others are still served', async (t) => {
  const lower = (text) => text.replace('spinifex_requests 2000', 'spinifex_requests 3');
  const proxy = await startNginx([a, b], lower);
  t.after(() => proxy.stop());
  const [buffer] = await newBuffers(ON_A[6]);
  const scene = proxy.scene(ON_A[6]);
  for (let i = 0; i < 3; i++) await subscribe(scene);
  const ask = (path) => statusOf('GET', path, {}, undefined, proxy);
  assert.equal(await ask(scene.path(`stream?access_token=${TOKEN}`)), 503);
  assert.deepEqual([await ask(scene.path()), await ask(buffer)], [503, 200]);
  assert.doesNotMatch(proxy.read('error.log'), /hush/);

  const socket = createConnection({
    host: '127.0.0.1',
    port: proxy.port,
    localAddress: '127.0.0.3',
  });
  const other = connectSecurely({ ...proxy.tlsOptions(), socket });
  other.write(`GET /v1/health HTTP/1.0\r\nHost: ${proxy.headers.host}\r\n\r\n`);
  assert.match((await other.toArray()).join(''), /^HTTP\/1.1 200/);
});

test('progress and exports come before their work is done, which stops if the client leaves', async () => {
  const settings = { biome: 'lawn', rect: [0, 0, 2048, 2048], cell: 4 };
  const scene = await paintedScene(nginx, settings, ON_A[4]);
  const asks = [
    ['POST', scene.path('regenerate'), { accept: 'application/x-ndjson' }, {}],
    ['GET', scene.path('export.csv?set=grass&rect=0,0,400,400')],
  ];
  for (const [i, ask] of asks.entries()) {
    const reply = await open(...ask);
    assert.equal(reply.statusCode, 200);
    await once(reply, 'data');
    reply.destroy();
    await untilReading(a, i + 1, 'http_requests_total', { code: 499 });
  }
});

test('an upload reaches the daemon while it is being sent, and the daemon sets its limit', async () => {
  const scene = nginx.scene(ON_B[1]);
  const side = isLong ? 8193 : 1025;
  const image = Buffer.alloc(side * side * 2, 7);
  const path = scene.path(`terrain?format=r16&width=${side}&min=0&max=10`);
  const start = (length) =>
    request(nginx.url + path, {
      method: 'PUT',
      headers: { ...nginx.headers, 'content-length': length },
      agent: false,
    });
  const received = async () => (await scrape(b))('http_received_bytes_total');
  const [upload, usual] = [start(image.length), await received()];
  upload.write(image.subarray(0, -1));
  for (let scrapes = 0; (await received()) < usual + image.length * 0.9; scrapes++) {
    assert.ok(scrapes < 5000, 'nginx is holding the body back');
  }
  assert.equal(
    (await once(upload.end(image.subarray(-1)), 'response'))[0].resume().statusCode,
    200,
  );

  const huge = start(2 ** 32);
  huge.write('x');
  const [refusal] = await once(huge, 'response');
  assert.equal(JSON.parse(Buffer.concat(await refusal.toArray())).code, 'body_too_large');
  huge.destroy();
  assert.equal(await statusOf('PUT', '/v1/models/huge', { 'content-length': 2 ** 32 }), 413);
});

test("the editor's page loads and edits, at the root and under a daemon's name", async () => {
  const origin = `https://${nginx.headers.host}`;
  for (const base of ['/', '/daemons/b/']) {
    const page = (await nginx.get(base)).toString();
    const files = [...page.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, file]) => file);
    assert.ok(files.length > 1);
    for (const file of files) await nginx.get(new URL(file, origin + base).pathname);
    await nginx.post(`${base}v1/scenes/${ON_A[0]}/paint`, dab, { origin });
  }
});

test("another host name is refused, and the file's own locations cannot be asked for", async () => {
  assert.equal(await statusOf('GET', '/v1/health', { host: 'localhost' }), 421);
  const scene = `/v1/scenes/${ON_B[4]}`;
  for (const path of [`/library${scene}`, `/daemons/a/library${scene}`, '/copy-to-b']) {
    assert.equal(await statusOf('PUT', path, {}, small), 404, path);
  }
  assert.equal(await statusOf('PUT', `/daemons/alibrary${scene}`, {}, small), 404);
});

test('scenes that are pinned as the docs say stay put when the shares change', async (t) => {
  const page = readFileSync(join(root, 'docs/scaling.md'), 'utf8');
  const [, filter] = /jq -r --arg daemon \$d '(.*)'/.exec(page);
  let pins = '';
  for (const name of ['a', 'b']) {
    const input = JSON.stringify(await nginx.get(`/daemons/${name}/v1/scenes`));
    pins += execFileSync('jq', ['-r', '--arg', 'daemon', name, filter], { input });
  }
  const edit = (text) =>
    text.replace('50% spinifex_a', '0.01% spinifex_a').replace(/# Pinned.*/, () => pins);
  const changed = await startNginx([a, b], edit);
  t.after(() => changed.stop());
  for (const name of [...(await namesOn(a)), ...(await namesOn(b))]) {
    await changed.scene(name).get('');
  }
  for (const name of [ON_A[5], ON_A[0].toUpperCase()]) {
    await changed.createScene(small, name);
    await b.scene(name).get('');
  }
});

test("a daemon's being down moves no scene, and lets no token into a log", async () => {
  const [path] = await newBuffers(ON_B[3]);
  const [bytes, names] = [await nginx.get(path), await namesOn(a)];
  await b.stop();
  for (let tries = 0; tries < 3; tries++) {
    assert.equal(await statusOf('PUT', `/v1/scenes/${ON_B[4]}`, {}, small), 502);
  }
  assert.equal(await statusOf('PUT', '/v1/biomes/half', {}, scrub), 502);
  await a.refuse('not_found', 'GET', '/v1/biomes/half');
  assert.deepEqual(await namesOn(a), names);
  assert.deepEqual(await nginx.get(path), bytes);
  await nginx.scene(ON_A[0]).post('paint', dab);

  const query = `?topics=wind&access_token=${TOKEN}`;
  const referer = `https://${nginx.headers.host}/${query}`;
  for (const rest of ['stream', 'straem']) {
    assert.equal(await statusOf('GET', `/v1/scenes/${ON_B[0]}/${rest}${query}`, { referer }), 502);
  }
  await nginx.stop();
  assert.match(nginx.read('spinifex.log'), /502 GET "\S+\/straem"/);
  assert.match(nginx.read('error.log'), /Connection refused/);
  const filesIn = (folder) =>
    readdirSync(folder)
      .map((name) => join(folder, name))
      .flatMap((file) => (statSync(file).isDirectory() ? filesIn(file) : file));
  for (const file of filesIn(nginx.folder)) {
    assert.ok(!readFileSync(file).includes(TOKEN), file);
  }
});
