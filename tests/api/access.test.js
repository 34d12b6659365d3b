// Every route against every role, Host and Origin. A unit test holds the routes of openapi.json
// equal to the server's table, so none is missed.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { daemonFor } from './lib/daemon.js';
import { biomeWith, fill } from './lib/editing.js';
import { signpost } from './lib/glb.js';
import { HANDSHAKE, RawConnection, headerLines } from './lib/raw-connection.js';
import { document } from './lib/openapi.js';
import { ROLES, as, tokenFile, tokenOf } from './lib/tokens.js';

const ORIGIN = 'http://editor.test:5173';
const S = '/v1/scenes/{scene}';

const routes = Object.entries(document.paths).flatMap(([template, item]) =>
  ['GET', 'PUT', 'POST', 'PATCH', 'DELETE']
    .filter((method) => item[method.toLowerCase()])
    .map((method) => ({ method, template, name: `${method} ${template.replace(S, 'S')}` })),
);

/** From what a route does, and not from the server's table. Undefined if it is open to all. */
function roleFor({ method, template }) {
  if (/^\/(web\/.*|v1\/health|v1\/openapi\.json)?$/.test(template)) return undefined;
  if (method === 'GET' || /\/(plot|visible|buffers|query|wind\/sample)$/.test(template))
    return 'read';
  return /\/(wind|rooms|state)(\/|$)/.test(template) ? 'wind' : 'edit';
}

/**
 * Puts something behind every route. Gives `requestOf(route)`, a request that succeeds if it is let
 * in and the routes are taken in order, and `state()`, which any change alters.
 */
async function furnish(daemon, headers) {
  const scene = daemon.scene('guarded');
  const [small, image] = [{ biome: 'scrub', rect: [0, 0, 16, 16] }, Uint8Array.of(9, 99, 199, 255)];
  const rock = (radius) => ({ circle: { center: [15, 15], radius } });
  const raw = '?format=r8&width=2&height=2';
  daemon.headers = headers;
  for (const name of ['scrub', 'spare']) await daemon.put(`/v1/biomes/${name}`, biomeWith(900));
  for (const name of ['spare', 'post']) await daemon.put(`/v1/models/${name}`, signpost());
  await daemon.createScene(small, 'spare');
  for (const name of ['gone', 'back']) await (await daemon.createScene(small, name)).delete('');
  await scene.put('', small);
  await scene.post('paint?author=ana', fill({}));
  await scene.put('objects/spare', rock(0.1));
  for (const name of ['spare', 'played']) await scene.put(`rooms/${name}`, {});
  const event = await scene.post('wind/events', { type: 'dust_storm', duration: 3600 });
  const source = await scene.get('source');
  daemon.headers = {};

  const get = (path) => scene.get(path, headers);
  const plant = async () => (await get('instances?species=bush')).instances[0].id;
  const bin = async () => (await get('bins?set=plants')).bins[0];
  const camera = { position: [0, 30, 30], target: [8, 0, 8], fov_y: 50, aspect: 1, far: 99 };
  const trashed = async (wanted) =>
    (await daemon.get('/v1/trash', headers)).scenes.find(({ name }) => name === wanted).uid;
  let removed;
  const samples = {
    'PUT /v1/biomes/{biome}': () => ({ body: biomeWith(800) }),
    'PUT /v1/models/{model}': () => ({ body: signpost({ nodes: [{ mesh: 0 }] }) }),
    'GET /v1/models/{model}/plot': () => ({ model: 'post' }),
    'GET /v1/models/{model}/thumbnail.png': () => ({ model: 'post' }),
    'POST /v1/plot': () => ({ body: { biome: biomeWith(900) } }),
    'PUT S': () => ({ scene: 'new', body: small }),
    'PATCH S': () => ({ body: { bin_size: 16 } }),
    'DELETE S': () => ({ scene: 'spare' }),
    'DELETE /v1/trash/{uid}': async () => ({ uid: await trashed('gone') }),
    'POST /v1/trash/{uid}/restore': async () => ({ uid: await trashed('back') }),
    'PUT S/source': () => ({ body: source }),
    'PUT S/layers/{layer}': () => ({ layer: 'spare', body: { biome: 'scrub' } }),
    'DELETE S/layers/{layer}': () => ({ layer: 'spare' }),
    'POST S/regenerate': () => ({ body: { seed: 5 } }),
    'POST S/paint': () => ({ body: fill({}, { value: 0.9 }) }),
    'PUT S/layers/{layer}/density': () => ({ query: raw, body: image }),
    'PUT S/terrain': () => ({ query: `${raw}&max=2`, body: image }),
    'PUT S/heightmaps/{heightmap}': () => ({ query: `${raw}&max=3`, body: image }),
    'POST S/objects': () => ({ body: Buffer.from('id,x,z,radius\nspare,1,1,0.15') }),
    'PATCH S/objects': () => ({ body: { spare: rock(0.2) } }),
    'PATCH S/objects/{id}': () => ({ body: { margin: 1 } }),
    'PUT S/objects/{id}': () => ({ body: rock(0.3) }),
    'DELETE S/instances/{instance}': async () => ({ instance: (removed = await plant()) }),
    'POST S/instances/{instance}/pin': async () => ({ instance: await plant() }),
    'POST S/instances/{instance}/restore': () => ({ instance: removed }),
    'POST S/undo': () => ({ query: '?author=ana' }),
    'POST S/redo': () => ({ query: '?author=ana' }),
    'POST S/visible': () => ({ body: { camera } }),
    'GET S/bins/{x}/{z}/{set}/{lod}/{hash}': bin,
    'POST S/buffers': async () => ({ body: { bins: [await bin()] } }),
    'POST S/query': () => ({ body: { cover: [{ position: [1, 1], height: 2 }] } }),
    'GET S/explain': () => ({ query: '?at=1,1' }),
    'GET S/preview.png': () => ({ query: '?width=64' }),
    'GET S/state': () => ({ query: '?room=played' }),
    'PATCH S/state': () => ({
      query: '?room=played',
      body: { instances: { 'a~b~0~0': 'removed' } },
    }),
    'PUT S/state': () => ({ query: '?room=played', body: { instances: { 'a~b~1~1': 'removed' } } }),
    'PUT S/wind': () => ({ body: { speed: 4 } }),
    'POST S/wind/events': () => ({ body: { type: 'dust_storm', duration: 3600 } }),
    'DELETE S/wind/events/{id}': () => ({ id: event.id }),
    'POST S/wind/sample': () => ({ body: { points: [[0, 1, 0]] } }),
    'PUT S/rooms/{room}': () => ({ room: 'new', body: {} }),
  };
  const usual = { scene: 'guarded', layer: 'vegetation', species: 'tree', set: 'plants' };
  Object.assign(usual, { variant: 0, version: 1, x: 0, z: 0, file: 'index.html' });

  return {
    async requestOf({ method, template, name }) {
      const { query = '', body, ...names } = { ...usual, ...(await samples[name]?.()) };
      const path = template.replace(/{(\w+)}/g, (_, key) => names[key] ?? 'spare') + query;
      const isRaw = body instanceof Uint8Array;
      return { method, path, body: isRaw ? body : body && JSON.stringify(body) };
    },
    async state() {
      const lists = ['scenes', 'biomes', 'models', 'trash'].map((one) =>
        daemon.get(`/v1/${one}`, headers),
      );
      const [{ revision }, { rooms }, state, ...rest] = await Promise.all([
        ...['wind', 'rooms', 'state?room=played&check=false', ''].map(get),
        ...lists,
      ]);
      return { wind: [revision, rooms.map(({ name }) => name), state], rest };
    },
  };
}

/** On a connection of its own, so that any header can be sent. A stream gives just its head. */
async function ask(daemon, { method, path, body = '' }, headers = {}) {
  const sent = { host: 'localhost', 'content-length': body.length, ...headers };
  const line = new RawConnection(daemon);
  line.write([`${method} ${path} HTTP/1.1`, ...headerLines(sent), '', ''].join('\r\n')).write(body);
  const reply = await line.reply({ hasBody: method !== 'HEAD' });
  line.close();
  const header = (name) =>
    [...reply.head.matchAll(new RegExp(`^${name}: (.*)`, 'gim'))].map(([, text]) => text).join();
  const code = reply.status >= 400 && reply.body ? JSON.parse(reply.body).code : undefined;
  return { ...reply, header, code, text: reply.head.replace(/^Date: .*/m, '') + reply.body };
}

/** The checked build has no editor, and says so to whoever is let in. */
const isServed = (route, { status }) =>
  status < 300 || (status === 404 && /^\/(web\/.*)?$/.test(route.template));

test('every route takes the role that fits what it does, and tells others nothing', async (t) => {
  const daemon = await daemonFor(t, { args: ['--token-file', tokenFile] });
  const { requestOf, state } = await furnish(daemon, as('edit'));
  assert.ok(routes.length > 60);
  let before = await state();
  for (const route of routes) {
    const [request, needed] = [await requestOf(route), roleFor(route)];
    const everyone = [undefined, 'stranger', ...ROLES];
    const first = needed ? everyone.indexOf(needed) : 0;
    const methods = route.method === 'GET' ? ['GET', 'HEAD'] : [route.method];
    const absent = { path: `${route.template.replace(/{\w+}/g, '-')}?nonesuch`, body: '{' };

    for (const role of everyone.slice(0, first)) {
      for (const method of methods) {
        const what = `${method} ${route.template} as ${role}`;
        const reply = await ask(daemon, { ...request, method }, as(role));
        const expected = ROLES.includes(role) ? [403, ''] : [401, 'Bearer'];
        assert.deepEqual([reply.status, reply.header('www-authenticate')], expected, what);
        const other = await ask(daemon, { ...absent, method }, as(role));
        assert.equal(reply.text, other.text, `${what} depends on what is there`);
      }
    }
    if (needed && !route.template.endsWith('/stream')) {
      const path = `${request.path.split('?')[0]}?access_token=${encodeURIComponent(tokenOf('edit'))}`;
      assert.equal((await ask(daemon, { ...request, path })).status, 401, route.name);
    }
    if (route.method !== 'GET') assert.deepEqual(await state(), before, `${route.name}, refused`);

    // The least role makes the change, so those after it may find nothing left to do.
    for (const role of everyone.slice(first)) {
      for (const method of methods) {
        const reply = await ask(daemon, { ...request, method }, as(role));
        const isRepeat = role !== everyone[first] && [404, 409].includes(reply.status);
        assert.ok(isServed(route, reply) || isRepeat, `${route.name} as ${role}: ${reply.text}`);
      }
    }
    const after = await state();
    const changed = ['wind', 'rest'].filter(
      (part) => JSON.stringify(after[part]) !== JSON.stringify(before[part]),
    );
    assert.deepEqual(changed, { wind: ['wind'], edit: ['rest'] }[needed] ?? [], route.name);
    before = after;
  }
});

test('no route is open to a page of another site, and each is to an allowed one', async (t) => {
  const daemon = await daemonFor(t, { args: ['--allow-origin', ORIGIN] });
  const { requestOf, state } = await furnish(daemon, {});
  const other = 'http://other.test';
  for (const route of routes) {
    const request = await requestOf(route);
    const before = route.method !== 'GET' && (await state());
    for (const [code, headers] of [
      ['forbidden_host', { host: 'other.test' }],
      ['forbidden_host', { host: 'other.test', origin: other }], // its name, pointed at loopback
      ['forbidden_origin', { origin: other }],
      ['forbidden_origin', { origin: 'null' }],
      ['forbidden_origin', { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'image' }],
    ]) {
      for (const method of [route.method, 'OPTIONS']) {
        const reply = await ask(daemon, { ...request, method }, headers);
        assert.equal(reply.code, code, `${method} ${route.template}`);
        assert.doesNotMatch(reply.head, /access-control/i);
      }
    }
    if (before) assert.deepEqual(await state(), before, route.name);

    const mistake = { ...request, path: `${request.path.split('?')[0]}?nonesuch` };
    for (const sent of [mistake, request]) {
      const reply = await ask(daemon, sent, { origin: ORIGIN });
      assert.ok(sent === mistake ? reply.status === 400 : isServed(route, reply), reply.text);
      assert.equal(reply.header('access-control-allow-origin'), ORIGIN, route.name);
      assert.equal(reply.header('access-control-expose-headers'), '*');
      assert.equal(reply.header('access-control-allow-credentials'), ''); // which would void the *
      assert.equal(reply.header('x-content-type-options'), 'nosniff');
    }
    // A cache must not give a page what was sent to a program.
    const plain = await ask(daemon, route.method === 'GET' ? request : mistake);
    assert.match(plain.header('vary'), /Origin/, route.name);
    assert.doesNotMatch(plain.head, /access-control/i);
  }
});

test('a preflight needs no token, and allows every method and header of its path', async (t) => {
  const daemon = await daemonFor(t, {
    args: ['--token-file', tokenFile, '--allow-origin', ORIGIN],
  });
  const headers = [...JSON.stringify(document).matchAll(/"name":"([\w-]+)","in":"header"/g)]
    .map(([, name]) => name)
    .filter((name) => !/^Accept(-Encoding)?$/.test(name)); // which need no leave
  assert.ok(headers.includes('Idempotency-Key'));
  for (const template of Object.keys(document.paths)) {
    const request = { method: 'OPTIONS', path: template.replace(/{\w+}/g, 'absent') };
    const methods = routes
      .filter((route) => route.template === template)
      .flatMap(({ method }) => (method === 'GET' ? ['GET', 'HEAD'] : [method]));
    const reply = await ask(daemon, request, { origin: ORIGIN });
    const listed = (name) => reply.header(name).split(', ').sort();
    assert.deepEqual([reply.status, reply.header('access-control-allow-origin')], [204, ORIGIN]);
    assert.deepEqual(listed('access-control-allow-methods'), [...methods, 'OPTIONS'].sort());
    assert.deepEqual(listed('allow'), listed('access-control-allow-methods'));
    for (const name of ['Authorization', 'Content-Type', ...headers]) {
      assert.ok(listed('access-control-allow-headers').includes(name), name);
    }
    const foreign = await ask(daemon, request, { ...as('edit'), origin: 'http://other.test' });
    assert.equal(foreign.code, 'forbidden_origin');
  }
});

test('an allowed page can read why it was refused, however early that was', async (t) => {
  const daemon = await daemonFor(t, {
    args: ['--token-file', tokenFile, '--allow-origin', ORIGIN],
  });
  const paint = { method: 'POST', path: '/v1/scenes/absent/paint' };
  for (const [status, request, headers] of [
    [401, paint, {}],
    [403, paint, as('read')],
    [404, paint, as('edit')],
    [404, { ...paint, path: '/nowhere' }, {}],
    [405, { ...paint, method: 'PUT' }, {}],
    [400, { ...paint, path: '/%zz' }, {}],
    [413, paint, { ...as('edit'), 'content-length': 1e9 }],
    [431, paint, { cookie: 'x'.repeat(20000) }],
  ]) {
    const reply = await ask(daemon, request, { origin: ORIGIN, ...headers });
    assert.deepEqual([reply.status, reply.header('access-control-allow-origin')], [status, ORIGIN]);
  }
});

test('names that only look like ours are refused, on a WebSocket too', async (t) => {
  const args = ['--allow-host', 'studio.test', '--allow-origin', `${ORIGIN}/`];
  const daemon = await daemonFor(t, { args });
  await daemon.put('/v1/biomes/bare', { species: [] });
  const stream = {
    method: 'GET',
    path: (await daemon.createScene({ biome: 'bare' })).path('stream'),
  };
  const expect = async (code, headers) => {
    for (const [status, more] of [
      [200, {}],
      [101, HANDSHAKE],
    ]) {
      const reply = await ask(daemon, stream, { ...headers, ...more });
      assert.equal(reply.code ?? reply.status, code ?? status, JSON.stringify(headers));
      if (code) assert.match(reply.body, /--allow-(host|origin)/);
    }
  };
  const words = (text) => text.trim().split(/\s+/);

  for (const host of words('LOCALHOST 127.0.0.1:7470 127.9.9.9 [::1]:80 Studio.test:8080')) {
    await expect(undefined, { host });
    await expect(undefined, { host, origin: `https://${host}` });
  }
  for (const host of words(`
    localhost.other.test 127.0.0.1.other.test other.localhost localhost:80.other.test
    localhost@other.test localhost:80@other.test localhost,other.test localhost/ 0.0.0.0 128.0.0.1
    [::2] [::1 [::1]x [localhost] ::1 studio.test.other.test xstudio.test studio.tes editor.test`)) {
    await expect('forbidden_host', { host });
  }
  await expect('forbidden_host', { host: '' });
  const absolute = { ...stream, path: `http://other.test${stream.path}` };
  assert.equal((await ask(daemon, absolute)).code, 'forbidden_host');

  await expect(undefined, { origin: ORIGIN, 'sec-fetch-site': 'cross-site' });
  for (const origin of words(`
    null * http://editor.test http://editor.test:51730 https://editor.test:5173 editor.test:5173
    http://x.editor.test:5173 http://editor.test:5173.other.test http://editor.test:5173@other.test
    http://localhost:1 http://localhost.other.test httpx://localhost file://localhost
    http://studio.test`)) {
    await expect('forbidden_origin', { origin });
  }
  await expect('forbidden_origin', { origin: '' });
  await expect('forbidden_origin', { origin: ORIGIN, Origin: 'http://other.test' });

  // A browser names no origin for a picture, a script or a frame, nor for a link that is followed.
  const fetching = (site, what) => ({ 'sec-fetch-site': site, 'sec-fetch-dest': what });
  await expect('forbidden_origin', fetching('cross-site', 'iframe'));
  await expect('forbidden_origin', fetching('same-site', 'script'));
  await expect(undefined, fetching('cross-site', 'document'));
  await expect(undefined, fetching('same-origin', 'image'));
  await expect(undefined, fetching('none', 'document'));
});

test("a native WebSocket client may give the server's own ws:// origin, and no other", async (t) => {
  const daemon = await daemonFor(t, { args: ['--allow-origin', ORIGIN] });
  await daemon.put('/v1/biomes/bare', { species: [] });
  const scene = await daemon.createScene({ biome: 'bare' });
  const answerTo = async (headers) => {
    const reply = await ask(daemon, { method: 'GET', path: scene.path('stream') }, headers);
    assert.doesNotMatch(reply.head, /access-control/i);
    return reply.code ?? reply.status;
  };
  const handshake = (host, origin) => answerTo({ ...HANDSHAKE, host, origin });

  for (const scheme of ['ws', 'wss']) {
    for (const host of ['localhost', '127.0.0.1:7470', '[::1]:7470']) {
      const origin = `${scheme}://${host}`;
      assert.equal(await handshake(host, origin), 101, origin);
      assert.equal(await answerTo({ host, origin }), 'forbidden_origin', `${origin}, no handshake`);
    }
    for (const rest of [
      '://',
      '://other.test:7470',
      '://editor.test:5173',
      '://localhost',
      '://localhost:747',
      '://localhost:74700',
      '://localhost:7470.other.test',
      '://localhost:7470@other.test',
      '://other.test/ws://localhost:7470',
      'x://localhost:7470',
    ]) {
      assert.equal(await handshake('localhost:7470', scheme + rest), 'forbidden_origin', rest);
    }
    assert.equal(await handshake('other.test', `${scheme}://other.test`), 'forbidden_host');
  }
});

test('with tokens any Host is answered, and Origin is still checked', async (t) => {
  const daemon = await daemonFor(t, { args: ['--token-file', tokenFile] });
  const [host, origin] = ['other.test', 'https://other.test'];
  await daemon.get('/v1/scenes', { ...as('read'), host, origin });
  await daemon.refuse('unauthorized', 'GET', '/v1/scenes', undefined, { host, origin });
  await daemon.refuse('forbidden_origin', 'GET', '/v1/scenes', undefined, {
    ...as('edit'),
    origin,
  });
});
