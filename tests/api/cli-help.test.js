// What `spinifex` says of itself: its help, whose examples must run, its manual and completion.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { User, closedAddress, exit, programFolder } from './lib/cli.js';
import { root } from './lib/daemon.js';
import { biomeWith, stroke } from './lib/editing.js';
import { signpost } from './lib/glb.js';
import { bareScene, sharedServer } from './lib/scenes.js';

// A mulga that is quick to calibrate and to grow.
const mulga = biomeWith(200);
Object.assign(mulga.species[0], { id: 'mulga', solid: true });
const server = sharedServer({ biomes: { mulga, creek: biomeWith(200) }, fast: true });

/** The help of the program, and then of each command that it lists. */
let helps;
async function everyHelp() {
  const user = new User(await closedAddress(), { fast: true });
  const overview = await user.ok('--help');
  const list = overview.slice(0, overview.indexOf('Common options:'));
  const names = [...list.matchAll(/^ {2}([a-z]+(?: [a-z]+)?) {2}/gm)].map((match) => match[1]);
  const all = [['', overview]];
  for (const name of names) all.push([name, await user.ok(`${name} --help`)]);
  return all;
}

const examplesIn = (help) => /^Examples:\n((?: {2}.*\n)+)/m.exec(help)[1];

test('every example in the help runs, in order', async () => {
  const user = new User(server.daemon.url);
  const scene = await bareScene(server.daemon, { rect: [0, 0, 8, 8] });
  await scene.post('paint', stroke([[4, 4]], 3));
  user.write('mask.png', await scene.get('layers/vegetation/density'));
  user.write('hills.png', user.read('mask.png'));
  user.write('strokes.json', JSON.stringify([stroke([[0, 40]], 5)]));
  user.write('camp.csv', readFileSync(join(root, 'examples/camp.csv')));
  user.write('tree.glb', signpost());

  const all = await (helps ??= everyHelp());
  assert.ok(all.length > 50);
  for (const [name, help] of all) {
    const spellings = [name, name.replace(/ list$/, 's'), `--${name}`];
    assert.ok(
      spellings.some((one) => examplesIn(help).includes(`spinifex ${one}`)),
      name,
    );
  }
  const out = await user.shell(`set -x\n${all.map(([, help]) => examplesIn(help)).join('')}`);
  assert.match(out, /^station: pinned it as the object landmark/m);
  assert.equal(user.read('station.glb').toString('latin1', 0, 4), 'glTF');
  assert.match(user.read('corner.usda', 'utf8'), /PointInstancer/);
  assert.equal(user.read('terrain.r16').length, 129 * 129 * 2);
  assert.deepEqual(JSON.parse(user.read('scrub.json')), mulga);
  assert.deepEqual(user.read('mulga-a.glb'), user.read('tree-baked.glb'));
  const copy = server.daemon.scene('station-copy');
  assert.equal(await copy.digest(), await server.daemon.scene('station').digest());
});

test('the man pages have every command and option of the help', async () => {
  const folder = join(programFolder(), 'man1');
  const read = (name) => readFileSync(join(folder, name), 'utf8').replaceAll('\\-', '-');
  const pages = new Set();
  for (const [name, help] of await (helps ??= everyHelp())) {
    const page = name ? `spinifex-${name.split(' ')[0]}.1` : 'spinifex.1';
    pages.add(page);
    for (const word of [name, ...help.match(/--[a-z-]+/g)]) {
      assert.ok(read(page).includes(word), `${page} lacks ${word}`);
    }
  }
  assert.deepEqual(readdirSync(folder).sort(), [...pages].sort());
});

test('bash completes commands, options, choices and names from the server', async () => {
  await bareScene(server.daemon, {}, 'quarry');
  const cases = {
    reg: 'regenerate',
    'wind s': 'show set sample',
    'export te': 'terrain',
    'help biome ch': 'check',
    'paint qu': 'quarry',
    'paint quarry --circle -1,2,3 --so': '--soft-edge',
    'paint quarry --mode s': 'set smooth',
    'paint quarry --mode=e': 'erase',
    '--json paint quarry -l ': 'grass vegetation',
    'scene create x --biome mul': 'mulga',
    'biome check ': 'files',
    'pack qu': 'quarry',
    'pack lev': 'files',
    'bake ./qu': 'files',
    'bake level.jsonl out --mod': '--models',
  };
  const out = await new User(server.daemon.url).shell(`
    source '${programFolder()}/spinifex.bash'
    compopt() { COMPREPLY=(files); }
    for line in ${Object.keys(cases)
      .map((line) => `'spinifex ${line}'`)
      .join(' ')}; do
      COMP_LINE=$line COMP_POINT=\${#line} _spinifex spinifex
      echo "\${COMPREPLY[*]}"
    done`);
  assert.deepEqual(out.trimEnd().split('\n'), Object.values(cases));
});

test('a wrong command line is refused with the mend, before any request', async () => {
  const user = new User(await closedAddress());
  const cases = {
    'regenrate a': /Did you mean 'regenerate'/,
    'scene craete a': /Did you mean 'create'/,
    'create a': /Did you mean 'scene create'/,
    wind: /wind sample/,
    'paint a --all --stregth 1': /Did you mean '--strength'/,
    'paint a --all --mode erace': /Did you mean 'erase'/,
    'paint a --circle 1,2': /3 numbers with commas between: X,Z,RADIUS/,
    'paint a --all --value 0,5': /takes a number/,
    'paint a --all --rect 0,0,1,1': /Give --all or --rect, not both/,
    'paint a --stroke 0,0 1,1': /--stroke needs --radius/,
    'paint a --all --value': /--value needs a value/,
    'paint a --all --file ops.json': /Give a file or --all/,
    'paint a': /Say where to paint/,
    'scene create a': /--biome is missing/,
    'scene show ../biomes': /takes a name/,
    'scene show a b': /'b' is one argument too many/,
    'scene delete a': /Add --yes/,
    'trash delete a': /cannot be undone. Add --yes/,
    'object change a hut': /Say what to change/,
    'biome put a a.json --if-match 12': /16 lower-case hex digits/,
    'regenerate a --keep-biomes --update-biomes': /not both/,
    'export a level.gbl': /Give --format/,
    'preview a map.JPG': /is a PNG/,
    'scenes --url ftp://127.0.0.1': /not a server's address/,
    'scenes --token x': /SPINIFEX_TOKEN/,
  };
  for (const [line, message] of Object.entries(cases)) {
    assert.equal((await user.fails(line, exit.usage, message)).out, '');
  }
  const { version } = await server.daemon.get('/v1/health');
  assert.equal(await user.ok('--version'), `spinifex ${version}\n`);
  // An empty address is a slip, not a wish for the default. This line could make no request anyway.
  user.env.SPINIFEX_URL = '';
  await user.fails('paint a', exit.usage, /SPINIFEX_URL cannot be ''/);
});

test('the level script builds a level, and the same one again', async () => {
  const user = new User(server.daemon.url, { fast: true });
  await server.daemon.delete('/v1/biomes/mulga'); // so that it grows the shipped one
  const script = `'${join(root, 'examples/level.sh')}' outpost out`;
  const regions = () => JSON.parse(user.read('out/outpost/bake.json')).regions;
  assert.match(await user.shell(script), /outpost: made a scene/);
  const [source, first] = [user.read('out/outpost.jsonl', 'utf8'), regions()];
  assert.equal(first.length, 4);
  assert.match(source, /shade-tree/);
  assert.match(await user.shell(script), /outpost: is there already/);
  assert.deepEqual([user.read('out/outpost.jsonl', 'utf8'), regions()], [source, first]);
});
