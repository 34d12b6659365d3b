// What `spinifex` asks of the daemon, and what it makes of the replies.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { User, closedAddress, exit, proxyFor } from './lib/cli.js';
import { daemonFor } from './lib/daemon.js';
import { assertSameMap, biomeWith, smallScene, stroke } from './lib/editing.js';
import { assertValidGlb, signpost } from './lib/glb.js';
import {
  addHills,
  bareScene,
  instancesOf,
  paintedScene,
  rawImage,
  sharedServer,
} from './lib/scenes.js';
import { until } from './lib/waiting.js';

const server = sharedServer({ biomes: { scrub: biomeWith(300) }, fast: true });

test("paint's options, negative numbers among them, mean what its JSON does", async () => {
  const user = new User(server.daemon.url);
  const typed = await server.daemon.createScene(smallScene);
  const posted = await server.daemon.createScene(smallScene);
  const path = {
    points: [
      [-20, -5],
      [-0.5, 9, 0.5],
      [20, -3],
    ],
    radius: 6,
  };
  const cases = {
    '--all --noise 9 --seed 4 --invert': {
      fill: {},
      pattern: { noise: { size: 9, seed: 4 }, invert: true },
    },
    '--stroke -20,-5 -.5,9,0.5 20,-3 --radius=6 --mode erase': { stroke: path, mode: 'erase' },
    '--box -9,-8,20,10,-30 --gradient -20,0,0,-4 --value 0.5 --soft-edge 2': {
      fill: { box: { center: [-9, -8], size: [20, 10], yaw: -30 } },
      pattern: { gradient: { from: [-20, 0], to: [0, -4] } },
      value: 0.5,
      soft_edge: 2,
    },
  };
  for (const [line, operation] of Object.entries(cases)) {
    const reply = await posted.send('POST', 'paint', { layer: 'vegetation', ...operation });
    assert.equal(
      await user.ok(`--json paint ${line} ${typed.name}`),
      `${reply.bytes}`.trim() + '\n',
    );
  }
  await assertSameMap(typed, posted);
  await user.fails(`paint ${typed.name} --all --value 2`, exit.refused, /--value: 'value' is 2/);
  const bad = `[\n${JSON.stringify(stroke([[0, 0]], 3))},\n{"fill": {},\n"layer": "gras"}]`;
  await user.fails(`paint ${typed.name} --file -`, exit.refused, /line 4 .*layer set/, bad);
});

test('edits carry their author, and can be tried, guarded and undone', async () => {
  const scene = await paintedScene(server.daemon);
  const user = new User(server.daemon.url);
  const before = await scene.digest();
  const erase = `paint ${scene.name} --circle 0,0,20 --mode erase`;
  assert.match(await user.ok(`${erase} --dry-run`), /would have painted/);
  const refusal = await user.fails(`${erase} --if-revision 1 --json`, exit.conflict, /revision/);
  assert.equal(JSON.parse(refusal.out).code, 'revision_mismatch');
  assert.equal(await user.ok(`${erase} -q`), '');
  await user.fails(`undo ${scene.name} --author a&b`, exit.conflict, /a&b.*--revision names/);
  assert.match(await user.ok(`undo ${scene.name}`), /undone step 3 \(revision 4\)/);
  assert.equal(await scene.digest(), before);
  assert.match(
    await user.ok(`history ${scene.name} -n 2`),
    /\tof step 3\n3\t.*\ttester\tpaint\t.*\tundone\n$/,
  );
});

test('regenerate --check changes nothing, and --all goes on past a failure', async (t) => {
  const daemon = await daemonFor(t, { fast: true });
  const user = new User(daemon.url);
  await daemon.put('/v1/biomes/scrub', biomeWith(300));
  await daemon.put('/v1/biomes/heath', biomeWith(300));
  const a = await paintedScene(daemon, {}, 'a');
  const b = await paintedScene(daemon, { biome: 'heath' }, 'b');
  await user.ok('regenerate --all --check');
  await daemon.put('/v1/biomes/scrub', biomeWith(100));
  const { out } = await user.fails('regenerate --all --check', exit.found, /^$/);
  assert.match(out, /^a: the layer vegetation would take the biome scrub \(\w{16}\)\n/);
  assert.match(out, /\na: would change: \d+ instances? added and \d+ removed.*\nb: up to date\n$/);
  assert.equal((await a.get('')).revision, 2);

  const many = await user.fails('regenerate a lost b --json', exit.refused, /lost: .*no scene/);
  const lines = many.out.trim().split('\n').map(JSON.parse);
  assert.deepEqual(
    lines.map((line) => [line.scene, line.digest ?? line.code]),
    [
      ['a', await a.digest()],
      ['lost', 'not_found'],
      ['b', await b.digest()],
    ],
  );
  const [printed, served] = [await user.json('regenerate a'), await a.post('regenerate', {})];
  assert.deepEqual(printed, { ...served, elapsed_ms: printed.elapsed_ms });
  await user.ok('regenerate --all --check');
});

test('a new seed takes no biome, unless asked to', async () => {
  const { daemon } = server;
  const user = new User(daemon.url);
  await daemon.put('/v1/biomes/tuned', biomeWith(300));
  const scene = await paintedScene(daemon, { biome: 'tuned' });
  const { hash } = await daemon.put('/v1/biomes/tuned', biomeWith(100));
  assert.doesNotMatch(await user.ok(`regenerate ${scene.name} --seed 4`), /took/);
  const out = await user.ok(`regenerate ${scene.name} --seed 5 --update-biomes`);
  assert.ok(out.includes(`the layer vegetation took the biome tuned (${hash})`), out);
});

test('another biome of the same name is taken only by the option that is advised', async (t) => {
  const [here, there] = [server.daemon, await daemonFor(t, { fast: true })];
  await there.put('/v1/biomes/scrub', biomeWith(100));
  await there.scene('copy').put('source', await (await paintedScene(here)).get('source'));
  const user = new User(there.url);
  const { out } = await user.fails('regenerate copy', 0, /name it: --biome vegetation=scrub\.$/m);
  assert.doesNotMatch(out, /took/);
  assert.match(await user.ok('regenerate copy --biome vegetation=scrub'), /took the biome scrub/);
});

test('a read can name a revision that has been replaced', async () => {
  const scene = await paintedScene(server.daemon);
  const user = new User(server.daemon.url, { fast: true });
  const lines = [
    'scene show S',
    'layers S',
    'objects S',
    'query S',
    'explain S 1,1',
    'preview S - --width 32',
    'export S - --format csv',
    'export terrain S - --format asc --width 3 --height 3',
    'export density S - --width 8 --height 8',
    'source export S -',
  ].map((line) => line.replace('S', scene.name));
  const read = (rest) => Promise.all(lines.map((line) => user.ok(`${line} ${rest}`)));
  const before = await read('');
  await addHills(scene);
  await scene.put('layers/banks', { biome: 'scrub' });
  await scene.put('objects/camp', { circle: { center: [0, 0], radius: 9 } });
  await scene.post('paint', stroke([[0, 0]], 20, { mode: 'erase' }));
  assert.deepEqual(await read('--revision 2'), before);
  (await read('')).forEach((now, i) => assert.notEqual(now, before[i], lines[i]));
});

test('source import refuses to drop what its file never saw, and says what it removed', async () => {
  const scene = await paintedScene(server.daemon);
  const user = new User(server.daemon.url);
  const line = `source import ${scene.name} mine.jsonl`;
  await user.ok(`source export ${scene.name} mine.jsonl`);
  await scene.put('objects/later', { circle: { center: [9, 9], radius: 4 } });
  await scene.put('layers/banks', { biome: 'scrub' });
  await scene.post('paint', stroke([[16, 16]], 3, { mode: 'erase' }));
  await addHills(scene);
  await user.fails(line, exit.conflict, /object 'later'.*--replace/);
  assert.match(await user.ok(`${line} --replace --dry-run`), /^Would remove 1 object/m);
  assert.equal((await scene.get('objects')).objects.length, 1);

  const { out } = await user.fails(`${line} --replace`, 0, /^warning: .*object 'later'/);
  assert.match(out, /^Removed 1 object \(later\), 1 layer \(banks\), 1 heightmap\.$/m);
  assert.match(out, /^Overwrote the paint of 1 tile\.$/m);
  assert.match(await user.ok(line), /^\S+: nothing to change .*\n$/);
});

test('a deleted scene comes back from the trash, by its name or its uid', async (t) => {
  const daemon = await daemonFor(t, { fast: true });
  const user = new User(daemon.url);
  const make = async () => (await (await bareScene(daemon, {}, 'camp')).get('')).uid;
  const uidOf = async (name) => (await daemon.scene(name).get('')).uid;
  const trash = async () => (await user.ok('trash list')).match(/^\w+\t\w+/gm);
  const first = await make();
  const [, hint] = /'spinifex (.*)' brings it back/.exec(await user.ok('scene delete camp -y'));
  assert.match(await user.ok(hint), /restored the scene camp/);
  assert.equal(await uidOf('camp'), first);

  await user.ok('scene delete camp -y');
  const second = await make();
  await user.fails('trash restore camp', exit.conflict, /--name/);
  await user.ok('scene delete camp -y');
  assert.deepEqual((await trash()).sort(), [`${first}\tcamp`, `${second}\tcamp`].sort());
  for (const line of ['trash restore camp', 'trash delete camp -y']) {
    await user.fails(line, exit.conflict, RegExp(`2 scenes called 'camp'.*${first}`));
  }
  await user.ok(`trash restore ${first} --name old-camp`);
  assert.equal(await uidOf('old-camp'), first);

  assert.doesNotMatch(await user.ok('scene delete old-camp -y --forever'), /trash/);
  await user.ok('trash delete camp -y --dry-run');
  assert.deepEqual(await trash(), [`${second}\tcamp`]);
  await user.ok('trash delete camp -y');
  assert.equal(await trash(), null);
  await user.fails('trash restore camp', exit.refused, /'camp'.*spinifex trash list/);
});

test('lists follow their pages, under a path prefix', async (t) => {
  const scene = await paintedScene(server.daemon);
  const shorten = (seen) => void (seen.path = seen.path.replace(/limit=\d+/, 'limit=40'));
  const proxy = await proxyFor(t, server.daemon, shorten, '/tools/plants');
  const user = new User(`${proxy.url}/`);
  const all = await instancesOf(scene);
  const joined = await user.json(`query ${scene.name}`);
  assert.ok(proxy.requests.length > 2);
  assert.deepEqual([joined.instances, joined.next, joined.revision], [all, null, 2]);
  const rows = (await user.ok(`query ${scene.name} -n 50`)).trim().split('\n');
  assert.deepEqual(
    rows.map((row) => row.split('\t')[0]),
    all.slice(0, 50).map(({ id }) => id),
  );
});

test('an image comes back as it went, with the options that export prints', async () => {
  const user = new User(server.daemon.url);
  const [one, other] = [await paintedScene(server.daemon), await paintedScene(server.daemon)];
  user.write('in.R32', rawImage([-4, 0, 1, 2, 3, 6], 'FloatLE'));
  await user.ok(`import terrain ${one.name} in.R32 --width 3`);
  const [, options] = /as it was: (.*)/.exec(await user.ok(`export terrain ${one.name} out.png`));
  await user.ok(`import terrain ${other.name} - ${options}`, user.read('out.png'));
  const { low, high } = (await other.get('')).terrain[0];
  assert.deepEqual([low, high], [-4, 6]);
  await user.fails(`import density ${one.name} -`, exit.refused, /standard input: /, 'no image');
  await user.fails(`import density ${one.name} lost.png`, exit.refused, /lost.png cannot be read/);

  const options2 = '--up z --handed left --units cm --origin -8,4 --rect -9,-9,9,9';
  const query = 'up=z&handed=left&units=cm&origin=-8,4&rect=-9,-9,9,9';
  const csv = await user.ok(`export ${one.name} - --format csv ${options2}`);
  assert.equal(csv, `${await one.get(`export.csv?${query}`)}`);
});

test('watch misses no change while its link is down, and ends with its scene', async (t) => {
  const scene = await paintedScene(server.daemon);
  const proxy = await proxyFor(t, server.daemon);
  const { seen, ended } = new User(proxy.url).start('spinifex', ['watch', scene.name]);
  await until(() => seen.out.includes('resync 2') && seen.out.includes('wind'));
  proxy.server.closeAllConnections();
  await scene.post('paint?author=ana', stroke([[0, 0]], 3));
  await until(() => seen.out.includes('change 3'));
  await scene.put('wind', { speed: 12 });
  await until(() => seen.out.includes('12 m/s'));
  await scene.delete('');
  const { status, out } = await ended;
  assert.equal(status, exit.refused);
  const kinds = out.match(/^\w+/gm).sort();
  assert.deepEqual(kinds, ['change', 'resync', 'wind', 'wind']);
  assert.match(out, /^change 3: paint by ana in /m);
});

test('wind commands reach the room that is named', async () => {
  const scene = await paintedScene(server.daemon);
  const user = new User(server.daemon.url);
  await user.ok(`room create ${scene.name} match`);
  await user.ok(`wind set ${scene.name} --room match --speed 20 --direction 0,-1`);
  const event = await user.json(`wind event ${scene.name} gust --room match --position -3,4`);
  const wind = await scene.get('wind?room=match');
  assert.deepEqual([wind.speed, wind.direction, wind.events], [20, [0, -1], [event]]);
  assert.equal((await scene.get('wind')).speed, 5);
  const time = event.start + 2;
  assert.deepEqual(
    await user.json(`wind sample ${scene.name} -3,2,4 9,9,9 --room match --time ${time}`),
    await scene.post('wind/sample?room=match', {
      time,
      points: [
        [-3, 2, 4],
        [9, 9, 9],
      ],
    }),
  );
});

test('biome check needs no server, and reads what Windows editors save', async () => {
  const user = new User(await closedAddress());
  const biome = { ...biomeWith(300), title: 'Café – scrub' };
  const text = JSON.stringify(biome, null, 2);
  const windows = text.replaceAll('\n', '\r\n');
  const forms = {
    'clean.json': text,
    'bom.json': `\ufeff${windows}`,
    'unicode.json': Buffer.from(`\ufeff${windows}`, 'utf16le'),
    'big-endian.json': Buffer.from(windows, 'utf16le').swap16(),
    'ansi.json': Buffer.from(windows.replace('–', '\x96'), 'latin1'),
  };
  Object.entries(forms).forEach(([name, bytes]) => user.write(name, bytes));
  const out = await user.ok(`biome check ${Object.keys(forms).join(' ')} --json`);
  const { hash } = await server.daemon.put('/v1/biomes/cafe', biome);
  assert.deepEqual(
    out
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).hash),
    Array(5).fill(hash),
  );
  assert.equal((await user.json(`biome put c unicode.json --url ${server.daemon.url}`)).hash, hash);

  const line = text.split('\n').findIndex((row) => row.includes('"spacing": 0.5')) + 1;
  const slip = windows.replace('"spacing": 0.5', '"spaceing": 0.5');
  const named = new RegExp(`line ${line} .*Did you mean 'spacing'`);
  await user.fails('biome check -', exit.refused, named, Buffer.from(slip, 'utf16le'));
  await user.fails(`biome put c - --url ${server.daemon.url}`, exit.refused, named, slip);
  await user.fails('biome check -', exit.refused, /line 2, .*straight/, '{\r\n“title”: 1}');
  const crowded = { species: [{ id: 'tree', stratum: 'canopy', per_hectare: 300, spacing: 20 }] };
  await user.fails(
    'biome check - --strict',
    exit.found,
    /warning: .*tree/,
    JSON.stringify(crowded),
  );
});

test('model bake and check need no server', async () => {
  const user = new User(await closedAddress());
  user.write('post.glb', signpost());
  assert.equal((await user.json('model bake post.glb baked.glb')).parts, 1);
  await assertValidGlb(user.read('baked.glb'));
  await user.ok('model bake post.glb stiff.glb --max-flexibility 0.1');
  assert.notDeepEqual(user.read('stiff.glb'), user.read('baked.glb'));
  assert.equal((await user.json('model check baked.glb')).triangles, 1);

  const baked = user.read('baked.glb');
  user.write('cut.glb', signpost().subarray(0, 100));
  const { out } = await user.fails('model bake cut.glb baked.glb --json', exit.refused, /cut.glb/);
  assert.equal(JSON.parse(out).code, 'invalid_model');
  assert.deepEqual(user.read('baked.glb'), baked);
});
