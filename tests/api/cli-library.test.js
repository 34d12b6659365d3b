// `spinifex biome` and `spinifex model`: versions, and saves that overwrite nobody's unseen.
import assert from 'node:assert/strict';
import { readdirSync, utimesSync } from 'node:fs';
import { test } from 'node:test';

import { User, exit, proxyFor } from './lib/cli.js';
import { daemonFor } from './lib/daemon.js';
import { signpost } from './lib/glb.js';
import { sharedServer } from './lib/scenes.js';

const server = sharedServer({ biomes: {}, fast: true });

const userNamed = (USER, env) => new User(server.daemon.url, { env: { USER, ...env } });
const titled = (title) => JSON.stringify({ title, species: [] });
const save = (name, title, query = '') =>
  server.daemon.put(`/v1/biomes/${name}${query}`, titled(title));

const kinds = {
  biome: { content: (n) => titled(`${n}`), read: (name) => `biome show ${name}` },
  model: { content: (n) => signpost({ extras: { n } }), read: (name) => `model get ${name} copy` },
};

for (const [kind, { content, read }] of Object.entries(kinds)) {
  const assertHolds = async (name, number) => {
    const held = await server.daemon.get(`/v1/${kind}s/${name}`);
    assert.deepEqual(held, kind === 'biome' ? JSON.parse(content(number)) : content(number));
  };

  test(`a ${kind} that someone saved since it was read is not overwritten`, async () => {
    const [ana, ben] = [userNamed('ana'), userNamed('ben')];
    const put = `${kind} put shared -`;
    await ana.ok(put, content(1));
    await ben.ok(read('shared'));
    await ana.ok(put, content(2));
    const mend = RegExp(`by ana as version 2.*'spinifex ${kind} (show|get) shared.*--replace`);
    const { out } = await ben.fails(`${put} --json`, exit.conflict, mend, content(3));
    assert.equal(JSON.parse(out).code, 'precondition_failed');
    await ben.fails(`${put} --dry-run`, exit.conflict, mend, content(3));
    await ben.fails(`${kind} restore shared 1`, exit.conflict, /by ana.*--replace/);
    await ben.fails(`${kind} delete shared`, exit.conflict, /by ana.*--force/);
    await assertHolds('shared', 2);

    await ben.ok(read('shared'));
    await ben.ok(`${put} --dry-run`, content(9));
    await ben.fails(put, exit.conflict, /after this file was written.*--replace/, content(3));
    await assertHolds('shared', 2);
    await ben.ok(put, content(23));
    await ana.fails(put, exit.conflict, /by ben/, content(4));
    await ana.ok(`${put} --replace`, content(4));
    await ben.ok(put, content(4)); // the same, so it overwrites nothing
    await ben.ok(put, content(5));
    await assertHolds('shared', 5);
    await ana.ok(`${kind} delete shared --force`);
    await ben.fails(put, exit.conflict, /was deleted since.*--replace/, content(6));
    await ben.fails(read('shared'), exit.refused, /shared/);
    await ben.fails(put, exit.conflict, /after this file was written/, content(6));
    await ben.ok(`${put} --replace`, content(6));
    await assertHolds('shared', 6);
    await ben.ok(put, content(7));
    await ben.ok(put, content(6)); // --replace has cleared its refusal
  });

  test(`reading a ${kind} again does not let an older file overwrite it`, async () => {
    const [ana, ben] = [userNamed('ana'), userNamed('ben')];
    await ana.ok(`${kind} put older -`, content(1));
    await ben.ok(read('older'));
    ben.write('mine', content(3));
    utimesSync(ben.path('mine'), 1e9, 1e9);
    await ben.ok(read('older'));
    await ben.ok(`${kind} put older mine --dry-run`); // nobody has changed it yet
    await ana.ok(`${kind} put older -`, content(2));
    await ben.ok(read('older'));
    await ben.fails(`${kind} put older mine`, exit.conflict, /after this file was written/);
    await assertHolds('older', 2);
    ben.write('mine', content(23));
    await ben.ok(`${kind} put older mine`);
    await assertHolds('older', 23);
  });

  test(`each version of a ${kind} can be listed, read and restored`, async () => {
    const [ana, ben] = [userNamed('ana'), userNamed('ben')];
    const put = `${kind} put kept -`;
    const first = await ana.json(put, content(1));
    const second = await ben.json(`${put} --if-match ${first.hash}`, content(2));
    await ben.fails(`${put} --if-match ${first.hash}`, exit.conflict, /--if-match: /, content(3));
    const rows = (await ana.ok(`${kind} versions kept`)).trim().split('\n');
    assert.deepEqual(
      rows
        .map((row) => row.split('\t'))
        .map(([number, , author, , hash]) => [number, author, hash]),
      [
        ['2', 'ben', second.hash],
        ['1', 'ana', first.hash],
      ],
    );
    const out = await ben.ok(`${read('kept')} --version 1`);
    if (kind === 'biome') assert.equal(JSON.parse(out).title, '1');
    else assert.deepEqual(ben.read('copy'), content(1));
    await ben.ok(`${put} --dry-run`, content(3)); // reading an old one did not make him outdated

    await ana.fails(put, exit.conflict, /by ben/, content(3)); // she has only listed it
    await ana.ok(`${kind} restore kept 1`);
    await assertHolds('kept', 1);
    await ben.fails(put, exit.conflict, /by ana/, content(3));
    await ana.ok(put, content(4));
    await ana.fails(
      `${kind} restore kept 99`,
      exit.refused,
      RegExp(`spinifex ${kind} versions kept`),
    );
  });
}

test("with nothing remembered, only another named author's save is kept from a put", async () => {
  const put = (status, message) =>
    userNamed('ana').fails('biome put fresh -', status, message, titled('new'));
  await save('fresh', 'by nobody');
  await put(0, /^$/);
  await save('fresh', 'by her', '?author=ana');
  await put(0, /^$/);
  await save('fresh', 'by him', '?author=ben');
  await put(exit.conflict, /by ben/);
});

test('a shipped biome that was read is guarded too, and can be restored', async () => {
  const user = userNamed('ana');
  const shipped = await user.ok('biome show mulga');
  await save('mulga', 'by nobody');
  await user.fails('biome put mulga -', exit.conflict, /version 1/, titled('hers'));
  assert.equal(await user.ok('biome show mulga --version shipped'), shipped);
  await user.ok('biome restore mulga shipped --replace');
  assert.equal(await user.ok('biome show mulga'), shipped);
});

test('a put does not undo a delete that brought a shipped biome back', async () => {
  const ana = userNamed('ana');
  const { biomes } = await server.daemon.get('/v1/biomes');
  const { name } = biomes.find((one) => one.source === 'shipped' && one.name !== 'mulga');
  await ana.ok(`biome put ${name} -`, titled('first'));
  await userNamed('ben').ok(`biome delete ${name}`);
  await ana.fails(`biome put ${name} -`, exit.conflict, /changed since/, titled('second'));
});

test("authors who share a login do not overwrite each other's saves", async () => {
  const user = userNamed('studio');
  await save('pair', 'base');
  await user.ok('biome show pair');
  await user.ok('biome put pair - --author ana', titled('hers'));
  await user.fails('biome put pair - --author ben', exit.conflict, /by ana/, titled('his'));
  await user.ok('biome show pair');
  await user.ok('biome put pair - --author ben', titled('hers and his'));
});

test('a save that comes at the last moment is not overwritten', async (t) => {
  let saves = 0;
  const proxy = await proxyFor(t, server.daemon, async ({ method }) => {
    if (method === 'PUT') await save('race', `theirs ${++saves}`);
  });
  const user = new User(proxy.url);
  for (const state of ['absent', 'present']) {
    await user.fails('biome put race -', exit.conflict, /a moment ago/, titled(state));
  }
});

test('what is remembered is for one server, and need not be writable', async (t) => {
  const user = userNamed('ana', { XDG_STATE_HOME: '' });
  user.env.HOME = user.path('home');
  const other = await daemonFor(t, { fast: true });
  await other.put('/v1/biomes/local', titled('there'));
  await user.ok('biome put local -', titled('here'));
  assert.ok(readdirSync(user.path('home/.local/state/spinifex')).length > 0);
  await user.ok(`biome put local - --url ${other.url}`, titled('there too'));

  user.write('file', '');
  user.env.XDG_STATE_HOME = user.path('file/state');
  await user.fails('biome show local', 0, /^$/);
  await user.fails('biome put local -', 0, /^$/, titled('again'));
});
