// `spinifex` and libspinifex behave as they should on Windows. scripts/test windows runs these.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { User, exit } from '../api/lib/cli.js';
import { checkedProgram } from '../api/lib/daemon.js';
import { scrub } from '../api/lib/fixtures.js';
import { signpost } from '../api/lib/glb.js';
import { paintedScene, scrubWith, sharedServer } from '../api/lib/scenes.js';
import { awkwardFolder, onDrive } from './paths.js';

const server = sharedServer();

/** Gives the bytes that a program printed. */
function output(user, program, args, input) {
  const result = spawnSync(program, args, {
    cwd: user.folder,
    env: user.env,
    input,
    maxBuffer: 1 << 26,
  });
  assert.equal(result.status, 0, String(result.stderr));
  return result.stdout;
}

test('a long path of any letters is written, replaced, baked into and read', async () => {
  const scene = await paintedScene(server.daemon);
  const user = new User(server.daemon.url);
  const folder = awkwardFolder();
  const [source, pack, bake] = ['é', 'ß.spx', 'new/焼く'].map((name) =>
    onDrive(join(folder, name)),
  );
  writeFileSync(join(folder, 'é'), 'old');
  output(user, 'spinifex', ['source', 'export', scene.name, source]);
  assert.deepEqual(readFileSync(join(folder, 'é')), Buffer.from(await scene.get('source')));
  output(user, 'spinifex', ['pack', source, pack]);
  output(user, 'spinifex', ['bake', source, bake]);
  assert.deepEqual(readdirSync(folder).sort(), ['new', 'ß.spx', 'é']);
  assert.deepEqual(readdirSync(join(folder, 'new/焼く')).sort(), ['bake.json', 'data']);

  const draw = (name, args) => String(output(user, join(checkedProgram, '../..', name), args));
  output(user, 'spinifex', ['pack', source, 'level.spx']);
  const live = draw('examples/renderer', [server.daemon.url, scene.name]);
  assert.match(live, /[1-9]\d* instances/);
  assert.equal(draw('tests/static-renderer', ['level.spx']), live);
});

test('pipes carry bytes unchanged, both ways', async () => {
  const user = new User(server.daemon.url);
  const model = signpost();
  const scene = await paintedScene(server.daemon);
  const picture = await scene.get('preview.png');
  assert.ok(picture.includes('\r\n\x1a\n'));
  assert.deepEqual(output(user, 'spinifex', ['preview', scene.name, '-']), picture);
  output(user, 'spinifex', ['import', 'density', scene.name, '-'], picture);
  output(user, 'spinifex', ['model', 'put', 'post', '-'], model);
  assert.deepEqual(await server.daemon.get('/v1/models/post'), model);
  assert.doesNotMatch(await user.ok('scene list'), /\r/);
});

test('the environment is UTF-8, and so is what a console shows', async () => {
  const scene = await paintedScene(server.daemon);
  const user = new User(server.daemon.url, { env: { SPINIFEX_AUTHOR: 'Zoë Жук' } });
  await user.ok(`paint ${scene.name} --all --value 0.5`);
  const shown = await user.shell(`script -qec 'spinifex history ${scene.name}' /dev/null`);
  assert.match(shown, /AUTHOR[^]*Zoë.*Жук/);
});

test('NUL takes an output, and a file is refused a reserved name', async () => {
  const scene = await paintedScene(server.daemon);
  const user = new User(server.daemon.url);
  await user.ok(`source export ${scene.name} NUL`);
  await user.fails(`export ${scene.name} aux.csv`, exit.failed, /keeps that name for a device/);
  assert.deepEqual(user.files(), []);
});

test('a model is not taken for one whose name differs in case', async () => {
  const biome = scrubWith({ [scrub.species[0].id]: { models: ['Gum'] } });
  await server.daemon.put('/v1/biomes/gums', biome);
  const scene = await paintedScene(server.daemon, { biome: 'gums' });
  const user = new User(server.daemon.url);
  user.write('level.jsonl', await scene.get('source'));
  user.write('models/gum.glb', signpost());
  await user.fails('pack level.jsonl a.spx --models models', exit.conflict, /lacks 1 model: 'Gum'/);
});

test("a file's objects are replaced, however its path is spelt", async () => {
  const scene = await paintedScene(server.daemon);
  const user = new User(server.daemon.url);
  user.write('.git/HEAD', '');
  for (const [id, path] of [
    ['a', 'Survey\\Trees.csv'],
    ['b', 'survey/TREES.csv'],
  ]) {
    user.write('Survey/Trees.csv', `id,x,z,species\n${id},1,1,${scrub.species[0].id}\n`);
    await user.ok(`object import ${scene.name} ${path} --prune`);
  }
  const objects = await scene.all('objects', 'objects');
  assert.deepEqual(
    objects.map(({ id, origin }) => [id, origin]),
    [['b', 'Survey/Trees.csv']],
  );
});
