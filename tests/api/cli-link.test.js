// `spinifex` on a bad link, with no server, with a token, and on a terminal.
import assert from 'node:assert/strict';
import { lstatSync, statSync, symlinkSync, chmodSync } from 'node:fs';
import { test } from 'node:test';

import { User, closedAddress, exit, proxyFor } from './lib/cli.js';
import { daemonFor } from './lib/daemon.js';
import { biomeWith, stroke } from './lib/editing.js';
import { paintedScene, sharedServer } from './lib/scenes.js';
import { until } from './lib/waiting.js';

const server = sharedServer({ biomes: { scrub: biomeWith(300) }, fast: true });

test('with no server, it says so and how to start one', async () => {
  const url = await closedAddress();
  const user = new User(url.replace('//', '//ana:hunter2@'));
  const message = new RegExp(`No server is running at ${url} .*Start one with 'spinifexd'`);
  for (const line of ['regenerate --all --json', 'export a a.glb', 'bake a out']) {
    assert.equal((await user.fails(line, exit.unreachable, message)).out, '');
  }
  assert.deepEqual(user.files(), []);
});

test('an edit whose reply is lost is sent again under its key, and applies once', async (t) => {
  const scene = await paintedScene(server.daemon);
  const proxy = await proxyFor(t, server.daemon, async (seen, response, forward) => {
    if (proxy.requests.length === 1) return forward().then(() => response.destroy());
    return proxy.requests.length === 2 && response.writeHead(503, { 'retry-after': 1 }).end();
  });
  const user = new User(proxy.url);
  const paint = `paint ${scene.name} --all --mode erase --value 0.1`;
  assert.equal((await user.json(paint)).revision, 3);
  assert.equal((await user.json(paint)).revision, 4);
  const keys = proxy.requests.map(({ headers }) => headers['idempotency-key']);
  assert.deepEqual(
    keys.map((key) => key === keys[0]),
    [true, true, true, false],
  );
  assert.ok(proxy.requests[2].time - proxy.requests[1].time >= 990, 'Retry-After is honoured');
});

test('a retried change of a biome leaves alone what someone stored meanwhile', async (t) => {
  const { daemon } = server;
  const theirs = { ...biomeWith(20), title: 'Theirs' };
  let isFirstTry;
  const proxy = await proxyFor(t, daemon, async (seen, response, forward) => {
    if (!isFirstTry || !seen.headers['idempotency-key']) return false;
    isFirstTry = false;
    await forward();
    await daemon.put('/v1/biomes/shared', theirs);
    return response.destroy();
  });
  const user = new User(proxy.url);
  for (const line of ['biome put shared -', 'biome delete shared']) {
    isFirstTry = true;
    await user.ok(line, JSON.stringify(biomeWith(10)));
    assert.equal((await user.json('biome show shared')).title, 'Theirs', line);
  }
  isFirstTry = true;
  await user.fails('biome delete shraed', exit.refused, /no biome 'shraed'/);
});

test('retries end, and a refusal is not retried', async (t) => {
  const proxy = await proxyFor(t, server.daemon, ({ path }, response) => {
    return path.includes('undo') && response.destroy();
  });
  const user = new User(proxy.url);
  await user.fails('undo a --retries 1', exit.unreachable, /change may have been made/);
  await user.fails('redo a', exit.refused, /no scene 'a'/);
  assert.equal(proxy.requests.length, 3);
});

test('a download that is cut off or interrupted leaves the old file whole', async (t) => {
  const scene = await paintedScene(server.daemon);
  const whole = await scene.get('export.csv');
  const start = Buffer.alloc(whole.length + 100000, 'x');
  let spoil;
  const proxy = await proxyFor(t, server.daemon, (seen, response) => spoil(response));
  const user = new User(proxy.url);
  const line = `export ${scene.name} out.csv`;
  user.write('old.csv', 'old');
  chmodSync(user.path('old.csv'), 0o640);
  symlinkSync('old.csv', user.path('out.csv'));
  const assertOld = () => {
    assert.deepEqual([user.files(), user.read('out.csv', 'utf8')], [['old.csv', 'out.csv'], 'old']);
  };

  const cut = (response) => (response.write(start, () => response.destroy()), true);
  for (spoil of [
    cut,
    (response) => cut(response.writeHead(200, { 'content-length': start.length + 1 })),
    (response) => response.socket.end('HTTP/1.0 200 OK\r\n\r\nid,species'),
    (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>Log in'),
  ]) {
    await user.fails(`${line} --retries 0`, exit.unreachable, /failed|web page/);
    assertOld();
  }

  spoil = (response) => (response.write(start), true);
  const { child, ended } = user.start('spinifex', line.split(' '));
  await until(() => user.files().length === 3);
  child.kill('SIGINT');
  assert.equal((await ended).signal, 'SIGINT');
  assertOld();

  spoil = () => false;
  const full = await user.start('bash', ['-c', `ulimit -f 1; spinifex ${line}`]).ended;
  assert.deepEqual([full.status, /cannot be written/.test(full.err)], [exit.failed, true]);
  assertOld();

  spoil = (response) => ((spoil = () => false), cut(response));
  await user.ok(line);
  assert.deepEqual(user.read('old.csv'), whole);
  assert.ok(lstatSync(user.path('out.csv')).isSymbolicLink());
  assert.equal(statSync(user.path('old.csv')).mode & 0o777, 0o640);
});

test("the next download removes a killed one's file, and not a running one's", async (t) => {
  const scene = await paintedScene(server.daemon);
  const stalling = await proxyFor(t, server.daemon, () => true);
  const user = new User(server.daemon.url);
  const stall = async (name) => {
    const count = stalling.requests.length;
    const run = user.start('spinifex', ['export', scene.name, name, '--url', stalling.url]);
    await until(() => stalling.requests.length > count);
    return () => (run.child.kill('SIGKILL'), run.ended);
  };
  const kills = [await stall('a.csv'), await stall('b.csv')];
  await user.ok(`export ${scene.name} a.csv`);
  const whileRunning = user.files().length;
  await Promise.all(kills.map((kill) => kill()));
  await user.ok(`export ${scene.name} a.csv`);
  assert.deepEqual([whileRunning, user.files().length], [3, 2]);
  await user.ok(`export ${scene.name} ./b.csv`);
  assert.deepEqual(user.files(), ['a.csv', 'b.csv']);
});

test('the token goes to the server alone, and is never printed', async (t) => {
  const token = 'a-token-that-is-long-enough';
  const files = new User(server.daemon.url);
  files.write('tokens', `read ${token}\n`);
  const daemon = await daemonFor(t, { args: ['--token-file', files.path('tokens')], fast: true });
  const bystander = await proxyFor(t, daemon);
  const env = {
    SPINIFEX_TOKEN: `${token}\r\n`,
    http_proxy: bystander.url,
    ALL_PROXY: bystander.url,
  };
  const user = new User(daemon.url, { env });
  const wrong = new User(daemon.url, { env: { SPINIFEX_TOKEN: `read ${token}` } });
  const leading = await proxyFor(t, daemon, ({ path }, response) => {
    const next = `${bystander.url}/v1/scenes`;
    if (path.includes('scenes')) return response.end(JSON.stringify({ scenes: [], next }));
    return response.writeHead(302, { location: next }).end(token);
  });
  const results = [
    await user.fails('scenes', 0, /^$/),
    await user.fails('scene create a --biome mulga', exit.denied, /SPINIFEX_TOKEN/),
    await user.fails(`scenes --url ${leading.url}`, exit.failed, /leads away/),
    await user.fails(`biomes --url ${leading.url}`, exit.unreachable, /answered 302/),
    await wrong.fails('scenes', exit.usage, /token alone/),
    await new User(daemon.url).fails('scenes', exit.denied, /SPINIFEX_TOKEN/),
  ];
  assert.ok(!JSON.stringify(results).includes(token));
  assert.deepEqual(bystander.requests, []);
});

test("the server's text cannot steer a terminal", async (t) => {
  const text = 'a\x1b[2J\u009b1m\n\t\u202eé';
  const proxy = await proxyFor(t, server.daemon, ({ path }, response) => {
    if (path.includes('history'))
      return response.end(JSON.stringify({ edits: [{ author: text }] }));
    return response.writeHead(422).end(JSON.stringify({ code: 'x', detail: text }));
  });
  const user = new User(proxy.url);
  const safe = String.raw`a\u001b[2J\u009b1m\u000a\u0009\u202eé`;
  assert.equal((await user.ok('history a')).split('\t')[2], safe);
  assert.equal((await user.run('undo a')).err, `spinifex: ${safe}\n`);
  assert.equal((await user.json('history a')).edits[0].author, text);
});

test('a terminal gets progress bars and headings, and a pipe does not', async () => {
  const scene = await paintedScene(server.daemon);
  await scene.post('paint?author=ana', stroke([[0, 0]], 3));
  const user = new User(server.daemon.url);
  const line = `spinifex regenerate ${scene.name}; spinifex history ${scene.name}`;
  const onTerminal = await user.shell(`script -qec '${line}' /dev/null`);
  assert.match(onTerminal, /\r\[[# ]{24}\] +\d+%/);
  assert.match(onTerminal, /REVISION +TIME +AUTHOR +KIND.*\r\n3 +.* ana +paint/);
  assert.doesNotMatch(await user.shell(`(${line}) 2>&1`), /\r|%|REVISION/);
});
