// Tokens, roles, and requests from pages of other sites.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { Daemon, checkedProgram, daemonFor, temporaryFolder } from './lib/daemon.js';
import { biomeWith } from './lib/editing.js';
import { subscribe } from './lib/events.js';
import { document } from './lib/openapi.js';
import { subscribeBySocket } from './lib/socket.js';

const ROLES = ['read', 'wind', 'edit'];
const ORIGIN = 'http://editor.test:5173';
const tokenOf = (role) => `hush-${role}+/=`;
const as = (role) => ({ authorization: `Bearer ${tokenOf(role)}` });

function fileOf(text) {
  const path = join(temporaryFolder(), 'file');
  writeFileSync(path, text);
  return path;
}

const lines = ROLES.map((role) => `  ${role}\t ${tokenOf(role)} `);
const tokenFile = fileOf(`\ufeff# From another system\r\n\r\n${lines.join('\r\n')}`);
const daemon = await Daemon.start({ args: ['--token-file', tokenFile, '--allow-origin', ORIGIN] });
after(() => daemon.stop());
await daemon.put('/v1/biomes/scrub', biomeWith(900), as('edit'));
const scene = daemon.scene('guarded');
await scene.put('', { biome: 'scrub', rect: [0, 0, 16, 16] }, as('edit'));

/** From what a route does, and not from the server's table. Undefined if it is open to all. */
function roleFor(method, path) {
  if (/^\/v1\/(health|openapi\.json)$/.test(path)) return undefined;
  if (method === 'GET' || /\/(visible|buffers|wind\/sample)$/.test(path)) return 'read';
  return /\/(wind|rooms)(\/|$)/.test(path) ? 'wind' : 'edit';
}

test('every route needs the role that fits what it does', async () => {
  const routes = Object.entries(document.paths).filter(([path]) => /^\/(v1|metrics)/.test(path));
  assert.ok(routes.length > 25);
  for (const [template, item] of routes) {
    for (const verb of ['get', 'put', 'post', 'patch', 'delete'].filter((name) => item[name])) {
      // Whoever is let in is stopped by the parameter, so nothing changes.
      const [method, path] = [verb.toUpperCase(), `${template.replace(/{\w+}/g, '0')}?nonesuch=1`];
      const needed = ROLES.indexOf(roleFor(method, template));
      for (const role of [undefined, 'stranger', ...ROLES]) {
        const { json } = await daemon.send(method, path, undefined, role && as(role));
        const refusal = ROLES.includes(role) ? 'forbidden_role' : 'unauthorized';
        const expected = ROLES.indexOf(role) >= needed ? 'unknown_parameter' : refusal;
        assert.equal(json.code, expected, `${method} ${template} as ${role}`);
      }
    }
  }
});

test('each role does its own work, and only a whole token will do', async () => {
  await scene.put('wind', { speed: 4 }, as('wind'));
  await scene.post('paint', { layer: 'vegetation', fill: {} }, as('edit'));
  await scene.refuse('forbidden_role', 'DELETE', '', undefined, as('wind'));
  assert.equal((await scene.get('', { authorization: `bearer ${tokenOf('read')}` })).revision, 2);
  const token = tokenOf('edit');
  for (const authorization of [
    token,
    `Basic ${token}`,
    'Bearer',
    `Bearer ${token}x`,
    `Bearer ${token.slice(0, -1)}`,
  ]) {
    const reply = await scene.send('GET', '', undefined, { authorization });
    assert.deepEqual([reply.status, reply.headers['www-authenticate']], [401, 'Bearer']);
  }
  assert.equal((await scene.send('HEAD', '')).status, 401);
});

test('the stream alone takes a token in its query', async () => {
  const query = `?access_token=${encodeURIComponent(tokenOf('read'))}`;
  for (const open of [subscribe, subscribeBySocket]) {
    const stream = await open(scene, query, { origin: ORIGIN });
    assert.equal((await stream.next()).type, 'wind');
    stream.close();
  }
  await assert.rejects(subscribeBySocket(scene), /401/);
  await scene.refuse('unauthorized', 'GET', `wind${query}`);
  await scene.refuse('unauthorized', 'GET', 'stream?access_token=hush');
});

test('no token is logged or repeated, whatever goes wrong', async (t) => {
  const own = await Daemon.start({ args: ['--token-file', tokenFile, '--log-level', 'debug'] });
  t.after(() => own.kill());
  const query = `access_token=${encodeURIComponent(tokenOf('edit'))}`;
  const paths = [
    `/v1/scenes/none/stream?${query}`,
    `/v1/scenes/none/stream?${query}&${query}`,
    `/v1/scenes/none/stream?${query}%zz`,
    `/v1/scenes/none/straem?${query}`,
    `/v1/scenes?${query}`,
  ];
  for (const path of paths) {
    for (const headers of [{}, as('stranger'), as('edit')]) {
      const reply = await own.send('GET', path, undefined, headers);
      assert.ok(reply.status >= 400);
      assert.doesNotMatch(reply.bytes.toString(), /hush/);
    }
  }
  await own.stop();
  assert.equal(own.log.match(/ info refused 4\d\d /g).length, 3 * paths.length);
  assert.doesNotMatch(own.log + own.output, /hush/);
});

/** Its data folder cannot be made, so even a daemon that accepts its options never listens. */
function tryToStart(...args) {
  const data = join(fileOf(''), 'data');
  return spawnSync(checkedProgram, ['--data', data, ...args], { encoding: 'utf8' });
}

test('a bad token file is refused by its line, which is not quoted', () => {
  for (const [path, words] of [
    [fileOf('edit hush\nadmin hush\n'), /Line 2 /],
    [fileOf('hush\n'), /Line 1 /],
    [fileOf('hush edit\n'), /Line 1 /],
    [fileOf('\n\nread\n'), /Line 3 /],
    [fileOf('edit hush hush\n'), /Line 1 /],
    [fileOf(`edit ${'hush'.repeat(2000)}\n`), /Line 1 .*too long/],
    [fileOf(Buffer.from('\ufeffedit hush\r\n', 'utf16le')), /UTF-8/],
    [fileOf('# Nobody yet\n'), /no tokens/],
    [join(temporaryFolder(), 'absent'), /Cannot read/],
  ]) {
    const { status, stderr } = tryToStart('--listen', '127.0.0.1:0', '--token-file', path);
    assert.equal(status, 2);
    assert.match(stderr, words);
    assert.doesNotMatch(stderr, /hush/);
  }
});

test('off loopback it refuses to start without tokens, before it opens anything', () => {
  for (const address of ['0.0.0.0:0', '[::]:0']) {
    const refused = tryToStart('--listen', address);
    assert.deepEqual([refused.status, refused.stdout], [2, '']);
    assert.match(refused.stderr, /needs --token-file/);
    assert.match(tryToStart('--listen', address, '--token-file', tokenFile).stderr, /data folder/);
  }
});

test('a preflight needs no token, and only an allowed origin gets one', async () => {
  const asking = { origin: ORIGIN, 'access-control-request-method': 'POST' };
  const { status, headers } = await scene.send('OPTIONS', 'paint', undefined, asking);
  assert.deepEqual([status, headers['access-control-allow-origin']], [204, ORIGIN]);
  assert.match(headers['access-control-allow-methods'], /POST/);
  assert.match(
    headers['access-control-allow-headers'],
    /Authorization.*Content-Type.*Idempotency-Key/,
  );
  assert.match(headers.vary, /Origin/);

  const unauthorized = await scene.send('GET', '', undefined, { origin: ORIGIN });
  assert.equal(unauthorized.headers['access-control-allow-origin'], ORIGIN);
  for (const origin of ['http://editor.test', `${ORIGIN}0`, 'null']) {
    for (const method of ['OPTIONS', 'POST']) {
      const reply = await scene.send(method, 'paint', undefined, { ...as('edit'), origin });
      assert.equal(reply.json.code, 'forbidden_origin');
      assert.equal(reply.headers['access-control-allow-origin'], undefined);
    }
  }
});

test('without tokens only known Host names are answered, and with them any', async (t) => {
  const open = await daemonFor(t, { args: ['--allow-host', 'studio.test'] });
  await open.refuse('forbidden_host', 'GET', '/v1/scenes', undefined, { host: 'other.test' });
  await open.get('/v1/scenes', { host: 'studio.test:8080' });
  await open.get('/v1/scenes', { origin: open.url });
  await daemon.get('/v1/scenes', { ...as('read'), host: 'other.test' });
});
