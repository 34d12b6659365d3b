// HTTP/1.1 as the daemon speaks it.
import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { test } from 'node:test';

import { daemonFor } from './lib/daemon.js';
import { paintedScene, sharedServer } from './lib/scenes.js';

const server = sharedServer({
  args: ['--allow-host', 'studio.test', '--allow-origin', 'http://editor.test:5173'],
});

/** A raw connection. `reply()` gives the next {status, head, body}, and undefined once closed. */
function dial(t, daemon = server.daemon) {
  const socket = connect(new URL(daemon.url).port, '127.0.0.1').setEncoding('latin1');
  t.after(() => socket.destroy());
  const chunks = socket[Symbol.asyncIterator]();
  let pending = '';
  async function fill(isEnough) {
    while (!isEnough()) {
      const { value, done } = await chunks.next();
      if (done) return false;
      pending += value;
    }
    return true;
  }
  function take(length) {
    const taken = pending.slice(0, length);
    pending = pending.slice(length);
    return taken;
  }
  return {
    write: (text) => socket.write(text),
    async reply({ hasBody = true } = {}) {
      if (!(await fill(() => pending.includes('\r\n\r\n')))) return undefined;
      const head = take(pending.indexOf('\r\n\r\n') + 4);
      assert.match(head, /^HTTP\/1\.1 \d{3} /);
      const length = hasBody ? Number(/content-length: (\d+)/i.exec(head)?.[1] ?? 0) : 0;
      assert.ok(await fill(() => pending.length >= length));
      return { status: Number(head.slice(9, 12)), head, body: take(length) };
    },
  };
}

function head(method, path, ...headers) {
  return [`${method} ${path} HTTP/1.1`, 'Host: localhost', ...headers, '', ''].join('\r\n');
}

const dab = JSON.stringify({ layer: 'vegetation', stroke: { points: [[0, 0]], radius: 3 } });
const post = (path, body) => head('POST', path, `Content-Length: ${body.length}`) + body;

async function assertRefusedAndClosed(line, status, code) {
  const reply = await line.reply();
  assert.deepEqual([reply.status, JSON.parse(reply.body).code], [status, code]);
  assert.equal(await line.reply(), undefined);
}

test('a connection is kept, through errors too, until the client asks to close', async (t) => {
  const line = dial(t);
  for (const [request, status] of [
    [head('GET', '/v1/health'), 200],
    [post('/v1/nowhere', '{}'), 404],
    [head('GET', '/v1/scenes'), 200],
    [head('GET', '/v1/health', 'Connection: close'), 200],
  ]) {
    line.write(request);
    assert.equal((await line.reply()).status, status);
  }
  assert.equal(await line.reply(), undefined);
});

test('pipelined requests are applied and answered in order', async (t) => {
  const scene = await paintedScene(server.daemon);
  const line = dial(t);
  const round =
    post(scene.path('paint'), dab) + head('GET', '/v1/health') + head('GET', scene.path());
  line.write(round.repeat(10));
  for (let revision = 3; revision < 13; revision++) {
    assert.equal(JSON.parse((await line.reply()).body).revision, revision);
    assert.equal(JSON.parse((await line.reply()).body).status, 'ok');
    assert.equal(JSON.parse((await line.reply()).body).revision, revision);
  }
});

test('a body may come in chunks, or after 100 Continue', async (t) => {
  const path = (await paintedScene(server.daemon)).path('paint');
  const line = dial(t);
  line.write(head('POST', path, 'Transfer-Encoding: chunked'));
  for (const piece of [...dab.match(/.{1,11}/g), '']) {
    line.write(`${piece.length.toString(16)}\r\n${piece}\r\n`);
  }
  assert.equal(JSON.parse((await line.reply()).body).revision, 3);

  line.write(head('POST', path, `Content-Length: ${dab.length}`, 'Expect: 100-continue'));
  assert.equal((await line.reply()).status, 100);
  line.write(dab);
  assert.equal(JSON.parse((await line.reply()).body).revision, 4);
});

test('HEAD gives the length of the body and no body', async (t) => {
  const scene = await paintedScene(server.daemon);
  const line = dial(t);
  for (const path of [scene.path(), scene.path('bins/0/0/plants'), scene.path('nothing')]) {
    line.write(head('HEAD', path) + head('GET', path));
    const [bare, whole] = [await line.reply({ hasBody: false }), await line.reply()];
    assert.equal(bare.status, whole.status);
    assert.match(bare.head, new RegExp(`Content-Length: ${whole.body.length}\r`, 'i'));
  }
  line.write(head('HEAD', scene.path('stream')) + head('GET', '/v1/health'));
  assert.match((await line.reply({ hasBody: false })).head, /text\/event-stream/);
  assert.equal((await line.reply()).status, 200);
});

test('a wrong method is 405 with Allow', async () => {
  for (const [method, path, allow] of [
    ['GET', '/v1/scenes/any/paint', 'POST, OPTIONS'],
    ['POST', '/v1/scenes/any', 'GET, HEAD, PUT, PATCH, DELETE, OPTIONS'],
  ]) {
    const { status, headers, json } = await server.daemon.send(method, path);
    assert.deepEqual([status, json.code, headers.allow], [405, 'method_not_allowed', allow]);
  }
});

test('what is too large or malformed is refused from its head alone', async (t) => {
  const { limits } = await server.daemon.get('/v1/health');
  const scene = await paintedScene(server.daemon);
  const [paint, terrain] = [scene.path('paint'), scene.path('terrain')];
  const expect = 'Expect: 100-continue';
  for (const [request, status, code] of [
    [head('POST', paint, `Content-Length: ${limits.json_bytes + 1}`), 413, 'body_too_large'],
    [head('PUT', terrain, `Content-Length: ${limits.image_bytes + 1}`), 413, 'body_too_large'],
    [head('POST', '/v1/nowhere', 'Content-Length: 9', expect), 404, 'not_found'],
    [head('POST', paint, 'Content-Length: 9', 'Expect: rain'), 417, 'expectation_failed'],
    [head('GET', '/v1/health', `Cookie: ${'x'.repeat(limits.head_bytes)}`), 431, 'head_too_large'],
    ['hello there\r\n\r\n', 400, 'bad_request'],
  ]) {
    const line = dial(t);
    line.write(request);
    await assertRefusedAndClosed(line, status, code);
  }
  const full = dab.padEnd(limits.json_bytes);
  assert.equal((await scene.post('paint', full)).revision, 3);
});

test('--timeout drops a request that stops arriving', async (t) => {
  const daemon = await daemonFor(t, { args: ['--timeout', '0.3'] });
  for (const part of ['GET /v1/hea', head('PUT', '/v1/scenes/a', 'Content-Length: 50') + '{"bi']) {
    const line = dial(t, daemon);
    line.write(part);
    await assertRefusedAndClosed(line, 408, 'timeout');
  }
});

test('only loopback names and those allowed are answered', async () => {
  const { daemon } = server;
  for (const host of ['localhost', '127.0.0.1:7470', '[::1]:80', 'studio.test:7470']) {
    await daemon.get('/v1/scenes', { host });
  }
  for (const host of ['other.test', 'localhost.other.test', '127.0.0.1.other.test']) {
    const problem = await daemon.refuse('forbidden_host', 'GET', '/v1/scenes', undefined, { host });
    assert.match(problem.detail, /--allow-host/);
  }
});

test('only its own pages and allowed origins may use the server', async () => {
  const { daemon } = server;
  const scene = await paintedScene(daemon);
  for (const origin of ['http://other.test', 'http://editor.test:5174', 'null']) {
    await scene.refuse('forbidden_origin', 'POST', 'paint', dab, { origin });
  }
  assert.equal((await scene.post('paint', dab, { origin: daemon.url })).revision, 3);

  const origin = 'http://editor.test:5173';
  const preflight = await scene.send('OPTIONS', 'wind', undefined, { origin });
  assert.equal(preflight.status, 204);
  assert.match(preflight.headers['access-control-allow-methods'], /PUT/);
  for (const reply of [preflight, await scene.send('POST', 'paint', '{', { origin })]) {
    assert.equal(reply.headers['access-control-allow-origin'], origin);
  }
});
