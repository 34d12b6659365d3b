// Tokens: their file, where they are taken, and that they are never repeated.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { Daemon, checkedProgram, temporaryFolder } from './lib/daemon.js';
import { biomeWith } from './lib/editing.js';
import { subscribe } from './lib/events.js';
import { connectRaw, head } from './lib/raw-connection.js';
import { bareScene } from './lib/scenes.js';
import { subscribeBySocket } from './lib/socket.js';
import { as, fileOf, tokenFile, tokenOf } from './lib/tokens.js';

const ORIGIN = 'http://editor.test:5173';
const daemon = await Daemon.start({ args: ['--token-file', tokenFile, '--allow-origin', ORIGIN] });
after(() => daemon.stop());
await daemon.put('/v1/biomes/scrub', biomeWith(900), as('edit'));
const scene = daemon.scene('guarded');
await scene.put('', { biome: 'scrub', rect: [0, 0, 16, 16] }, as('edit'));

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
  // A slip puts it where no token is looked for, and so only its sender is shown it.
  const stream = (await bareScene(Object.assign(own, { headers: as('edit') }))).path('stream');
  const slips = ['&', '%3F', '?topics=wind?', '?after=1;', '??'].map(
    (slip) => stream + slip + query,
  );
  for (const path of slips) assert.ok((await own.send('GET', path)).status >= 400);
  const line = connectRaw(t, own).write(head('GET', `${stream}?${query}`));
  assert.equal((await line.reply()).status, 200);
  const bearer = `Authorization: Bearer ${tokenOf('edit')}`;
  for (const request of [
    head('GET', `${stream}?${query}#`, bearer),
    head('GET', `${stream}?${query}`, `${bearer}\x01`),
    head('GET', stream, bearer.padEnd(20000, 'x')),
    head('GET', `http://hush@localhost${stream}`),
  ]) {
    assert.doesNotMatch((await connectRaw(t, own).write(request).reply()).body, /hush/);
  }
  await own.stop();
  assert.equal(own.log.match(/ info refused 4\d\d /g).length, 3 * paths.length + slips.length + 4);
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
