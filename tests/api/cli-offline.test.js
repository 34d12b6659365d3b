// `spinifex` on a source file: it gives what the server gives, and asks no server.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';

import { User, exit, proxyFor } from './lib/cli.js';
import { biomeWith, fill, smallScene, stroke } from './lib/editing.js';
import { signpost } from './lib/glb.js';
import { addHills, instancesOf, sharedServer } from './lib/scenes.js';

const scrub = biomeWith(300);
scrub.species[0].models = ['gum'];
const server = sharedServer({ biomes: { scrub, heath: biomeWith(200) }, fast: true });

/** Makes the scene `level`, which lies on the corner of four regions, and gives its source. */
let source;
async function makeLevel() {
  await server.daemon.put('/v1/models/gum', signpost());
  const scene = await server.daemon.createScene(smallScene, 'level');
  await addHills(scene);
  await scene.post('paint', fill({}, { pattern: { noise: { size: 12, cover: 0.7 } } }));
  await scene.put('layers/creek', { biome: 'heath' });
  await scene.post('paint', stroke([[20, 20]], 10, { layer: 'creek' }));
  await scene.patch('objects', {
    camp: { circle: { center: [-20, 1], radius: 4 }, origin: 'camp.csv' },
    bore: { circle: { center: [-9, 20], radius: 2 } },
    landmark: { species: 'vegetation/tree', position: [9, 9] },
  });
  const [gone] = await instancesOf(scene, 'species=vegetation/bush');
  await scene.delete(`instances/${gone.id}`);
  await new User(server.daemon.url, { fast: true }).ok('wind set level --direction 0,1 --speed 9');
  return scene.get('source');
}

/** A user with the server, and one with `level.jsonl` and `models`, who must make no connection. */
async function users(t) {
  const text = await (source ??= makeLevel());
  const proxy = await proxyFor(t, server.daemon);
  let connections = 0;
  proxy.server.on('connection', (socket) => {
    connections++;
    socket.destroy();
  });
  t.after(() => assert.equal(connections, 0));
  const offline = new User(proxy.url, { env: { SPINIFEX_RETRIES: '0' } });
  offline.write('level.jsonl', text);
  offline.write('models/gum.glb', signpost());
  return { online: new User(server.daemon.url), offline };
}

test('a scene and its source file give one pack', async (t) => {
  const { online, offline } = await users(t);
  const { revision } = await server.daemon.scene('level').get('');
  const served = await online.json(`pack level level.spx --revision ${revision}`);
  const pack = online.read('level.spx');
  assert.deepEqual(served, { file: 'level.spx', bytes: pack.length, revision });
  const local = await offline.json('pack level.jsonl level.spx --models models');
  assert.deepEqual(local, { ...served, revision: null });
  assert.deepEqual(offline.read('level.spx'), pack);

  await offline.ok('pack - piped.spx --models models', offline.read('level.jsonl'));
  assert.deepEqual(offline.read('piped.spx'), pack);

  offline.write('models/gum.glb', signpost({ extras: { take: 2 } }));
  await offline.fails('pack level.jsonl other.spx --models models', 0, /made with the model 'gum'/);
  assert.notDeepEqual(offline.read('other.spx'), pack);
});

test('a bad source file, a missing model and a bad model are named, and leave no file', async (t) => {
  const { offline } = await users(t);
  const lines = offline.read('level.jsonl', 'utf8').split('\n');
  offline.write('bad.jsonl', [...lines.slice(0, 4), '{"oops', ...lines.slice(4)].join('\n'));
  offline.write('bad/gum.glb', signpost().subarray(0, 99));
  offline.write('other/Gum.gltf', '');
  const before = readdirSync(offline.folder);
  for (const command of ['pack']) {
    const fails = (words, ...rest) => offline.fails(`${command} ${words}`, ...rest);
    await fails('levl.jsonl out', exit.refused, /levl.jsonl cannot be read: No such file/);
    const { out } = await fails('bad.jsonl out --json', exit.refused, /bad.jsonl: Line 5/);
    assert.match(JSON.parse(out).detail, /^Line 5/);
    await fails('level.jsonl out', exit.conflict, /'gum'.*--models.*--stand-ins/);
    await fails('level.jsonl out --models other', exit.conflict, /other lacks .*'gum'/);
    await fails('level.jsonl out --models bad', exit.refused, /bad\/gum.glb: /);
    await fails('level.jsonl out --models modles', exit.refused, /folder modles cannot be read/);
    await fails('level.jsonl out --revision 3', exit.usage, /has no revisions/);
    await fails('level out --models models', exit.usage, /'level' is a scene's name/);
    assert.deepEqual(readdirSync(offline.folder), before);
  }
  await offline.fails('pack level.jsonl out --stand-ins', 0, /warning: .*'gum' of vegetation/);
});

test('a scene whose name ends in .jsonl is reached as scene:NAME', async () => {
  const biome = biomeWith(100);
  biome.species[0].models = ['absent'];
  await server.daemon.put('/v1/biomes/absent', biome);
  await server.daemon.createScene({ ...smallScene, biome: 'absent' }, 'odd.jsonl');
  const user = new User(server.daemon.url);
  await user.fails('pack odd.jsonl out', exit.refused, /cannot be read.*scene:odd.jsonl/s);
  await user.fails('pack scene:odd.jsonl out', exit.conflict, /library lacks 1 model: 'absent'/);
  await user.ok('pack scene:odd.jsonl out --stand-ins');
});
