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
  assert.deepEqual(await server.daemon.scene('level').get('pack'), pack);
  const local = await offline.json('pack level.jsonl level.spx --models models');
  assert.deepEqual(local, { ...served, revision: null });
  assert.deepEqual(offline.read('level.spx'), pack);

  await offline.ok('pack - piped.spx --models models', offline.read('level.jsonl'));
  assert.deepEqual(offline.read('piped.spx'), pack);

  offline.write('models/gum.glb', signpost({ extras: { take: 2 } }));
  await offline.fails('pack level.jsonl other.spx --models models', 0, /made with the model 'gum'/);
  assert.notDeepEqual(offline.read('other.spx'), pack);
});

test("exports and previews of a source file are the server's", async (t) => {
  const { online, offline } = await users(t);
  for (const [command, file, options, models = ''] of [
    ['export', 'all.glb', '--set plants,grass --rect -9,-9,12,12', '--models models'],
    ['export', 'trees.usda', '--species tree --engine unreal --origin 3,4', '--models models'],
    ['export', 'all.csv', '--up z --units cm'],
    ['export terrain', 'hills.png', '--flip z --width 50'],
    ['export density', 'creek.r16', '--layer creek --rect 0,0,32,32'],
    ['preview', 'plants.png', '--width 128'],
    ['preview', 'density.png', '--view density --width 64 --no-legend'],
  ]) {
    const [served, local] = await Promise.all([
      online.json(`${command} level ${file} ${options}`),
      offline.json(`${command} level.jsonl ${file} ${options} ${models}`),
    ]);
    assert.deepEqual(local, { ...served, revision: null });
    assert.ok(offline.read(file).equals(online.read(file)), file);
  }
});

/** A bake's index, scene and wind, and the bytes of each of its other files. */
function openBake(user, folder) {
  const files = new Map(user.files(folder).map((name) => [name, user.read(`${folder}/${name}`)]));
  const take = (name) => {
    const json = JSON.parse(files.get(name));
    files.delete(name);
    return json;
  };
  const { scene, wind, ...index } = take('bake.json');
  const document = (hash) => take(`data/${hash.slice(0, 2)}/${hash}.json`);
  return { index, scene: document(scene), wind: document(wind), files };
}

test("a bake of a source file is the server's, but for what only a server has", async (t) => {
  const { online, offline } = await users(t);
  const bake = (words) => offline.ok(`bake level.jsonl ${words} --models models`);
  await Promise.all([online.ok('bake level out'), bake('out')]);
  const [served, local] = [openBake(online, 'out'), openBake(offline, 'out')];
  assert.equal(served.index.regions.length, 4);
  assert.deepEqual([local.index, local.files], [served.index, served.files]);

  Object.values(served.scene.layers).forEach((layer) => (layer.library = 'missing'));
  assert.deepEqual(local.scene, { ...served.scene, uid: local.scene.uid, revision: 1 });
  assert.equal(local.scene.species['vegetation/tree'].looks[0].model, 'gum');
  const timeless = (wind) => ({ ...wind, revision: 0, valid_from: 0, clock: 0, flow: 0, gusts: 0 });
  assert.deepEqual(timeless(local.wind), timeless(served.wind));
  assert.equal(local.wind.speed, 9);

  await Promise.all([
    bake('west --rect -99,-99,0,99'),
    bake('east --rect 0,-99,99,99'),
    online.ok(`bake level ${offline.path('served-west')} --rect -99,-99,0,99`),
  ]);
  for (const west of ['west', 'served-west']) {
    await offline.ok(`combine joined ${west} east`);
    assert.deepEqual(openBake(offline, 'joined'), local);
  }

  offline.write(
    'level.jsonl',
    offline.read('level.jsonl', 'utf8').replace('"radius":2}', '"radius":3}'),
  );
  const line = 'bake level.jsonl east --rect -99,-99,0,99 --models models';
  await offline.fails(line, exit.conflict, /another scene/);

  const index = JSON.parse(offline.read('west/bake.json'));
  index.regions[1].bounds[0] = 'n/a';
  offline.write('west/bake.json', JSON.stringify(index));
  await offline.fails('combine joined west east', exit.refused, /west is damaged at .regions.1.b/);
});

test('a bad source file, a missing model and a bad model are named, and leave no file', async (t) => {
  const { offline } = await users(t);
  const lines = offline.read('level.jsonl', 'utf8').split('\n');
  offline.write('bad.jsonl', [...lines.slice(0, 4), '{"oops', ...lines.slice(4)].join('\n'));
  offline.write('bad/gum.glb', signpost().subarray(0, 99));
  offline.write('other/Gum.gltf', '');
  const before = readdirSync(offline.folder);
  for (const command of ['pack', 'bake', 'export']) {
    const fails = (words, ...rest) => offline.fails(`${command} ${words}`, ...rest);
    const { out } = await fails('bad.jsonl out --json', exit.refused, /bad.jsonl: Line 5/);
    assert.match(JSON.parse(out).detail, /^Line 5/);
    await fails('level.jsonl out', exit.conflict, /'gum'.*--models.*--stand-ins/);
    await fails('level.jsonl out --models bad', exit.refused, /bad\/gum.glb: /);
  }
  for (const [line, status, message] of [
    ['bake levl.jsonl out', exit.refused, /levl.jsonl cannot be read: No such file/],
    ['bake ./level out', exit.refused, /level cannot be read: No such file/],
    ['bake level.jsonl out --models other', exit.conflict, /other lacks .*'gum'.*NAME.glb/],
    ['bake level.jsonl out --models modles', exit.refused, /folder modles cannot be read/],
    ['bake level.jsonl out --revision 3', exit.usage, /has no revisions/],
    ['bake level out --models models', exit.usage, /'level' is a scene's name/],
    ['export level.jsonl out.csv --species tre', exit.refused, /'tre'/],
    ['export density level.jsonl out.png -l crek', exit.refused, /Did you mean 'creek'/],
    ['preview level.jsonl out.png --width 5000', exit.refused, /the limit preview_side/],
  ]) {
    await offline.fails(line, status, message);
  }
  assert.deepEqual(readdirSync(offline.folder), before);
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
  const scene = server.daemon.scene('odd.jsonl');
  await assert.rejects(scene.get('pack'), /missing_model/);
  assert.deepEqual(await scene.get('pack?stand_ins=true'), user.read('out'));
});
