// HTTP/1.1 as the daemon speaks it.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { connectRaw, head, post } from './lib/raw-connection.js';
import { paintedScene, sharedServer } from './lib/scenes.js';

const server = sharedServer();
const dab = JSON.stringify({ layer: 'vegetation', stroke: { points: [[0, 0]], radius: 3 } });

test('a connection is kept, through errors too, until the client asks to close', async (t) => {
  const line = connectRaw(t, server.daemon);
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
  const line = connectRaw(t, server.daemon);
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
  const line = connectRaw(t, server.daemon);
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
  const line = connectRaw(t, server.daemon);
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
    const line = connectRaw(t, server.daemon);
    line.write(request);
    assert.equal((await line.refusal(code)).status, status);
  }
  const full = dab.padEnd(limits.json_bytes);
  assert.equal((await scene.post('paint', full)).revision, 3);
});

test('where a request could end in two places it is refused, and nothing of it is done', async (t) => {
  const scene = await paintedScene(server.daemon);
  const [path, size] = [scene.path('paint'), dab.length];
  const [length, chunked] = [`Content-Length: ${size}`, 'Transfer-Encoding: chunked'];
  const chunks = (start = size.toString(16), end = '\r\n') => `${start}\r\n${dab}${end}0\r\n\r\n`;
  for (const [body, ...headers] of [
    [dab, length, `Content-Length: ${size + 1}`],
    [dab, length, length],
    [dab, `${length}, ${size}`],
    [dab, `Content-Length: +${size}`],
    [dab, `Content-Length: 0x${size.toString(16)}`],
    [dab, `Content-Length: ${2n ** 64n + BigInt(size)}`],
    [dab, `Content-Length : ${size}`],
    [dab, `Content-Length:\r\n ${size}`],
    [dab, `Other: a\n${length}`],
    [dab, `Other: a\r${length}`],
    [dab, `Other: a\0${length}`],
    [dab, 'Content-Length:'],
    [dab, length, 'Transfer-Encoding: identity'],
    [dab, length, 'Host: other.test'],
    [chunks(), length, chunked],
    [chunks(), chunked, length],
    [chunks(), chunked, chunked],
    [chunks(), `${chunked}, identity`],
    [chunks(), `${chunked}x`],
    [chunks(), 'Transfer-Encoding: \vchunked'],
    [chunks(), `Transfer-Encoding\t: chunked`],
    [chunks(`0x${size.toString(16)}`), chunked],
    [chunks((2n ** 64n + BigInt(size)).toString(16)), chunked],
    [chunks(`${size.toString(16)};a\nb`), chunked],
    [chunks(undefined, '\n'), chunked],
    [chunks(undefined, 'xx'), chunked],
  ]) {
    const line = connectRaw(t, server.daemon);
    line.write(head('POST', path, ...headers) + body + post(path, dab));
    const { status } = await line.reply();
    assert.ok(status === 400 || status === 501, `${status} for ${JSON.stringify([headers, body])}`);
    assert.equal(await line.reply(), undefined);
  }
  assert.equal((await scene.get('')).revision, 2);

  // Nor is the body of a request that needs none taken for another request.
  const line = connectRaw(t, server.daemon);
  const hidden = post(path, dab);
  line.write(head('GET', '/v1/health', `Content-Length: ${hidden.length}`) + hidden);
  line.write(head('POST', path, chunked) + chunks());
  assert.equal(JSON.parse((await line.reply()).body).status, 'ok');
  assert.equal(JSON.parse((await line.reply()).body).revision, 3);
});
