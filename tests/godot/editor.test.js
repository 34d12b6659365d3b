// A designer's whole job in a real Godot editor, driven by the scenarios in tests/godot/editor, and
// then the game exported from a fresh clone. Each test goes on with the project that the last left.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import {
  chmodSync,
  cpSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { connect, createServer } from 'node:net';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream';
import { after, before, test } from 'node:test';

import { Daemon, root, temporaryFolder } from '../api/lib/daemon.js';
import { signpost } from '../api/lib/glb.js';
import { idsOf } from '../api/lib/scenes.js';
import { as, tokenFile, tokenOf } from '../api/lib/tokens.js';
import { eventually } from '../api/lib/waiting.js';
import { resultIn } from './lib/game.js';
import { makeProject, runGodot, startGodot, templateProgram, writeFiles } from './lib/godot.js';

const ADDON = '"res://addons/spinifex/plugin.cfg"';
const settingsWith = (plugins) => `config_version=5
[editor_plugins]
enabled=PackedStringArray(${plugins})
`;

const PRESETS = `[preset.0]
name="Linux"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
custom_template/release="${templateProgram}"
`;

/** Each editor spares the next the making of Godot's help. */
const env = { XDG_CACHE_HOME: temporaryFolder() };

let daemon, project;

before(async () => {
  daemon = await Daemon.start({ fast: true, args: ['--token-file', tokenFile] });
  daemon.headers = as('edit');
  const made = makeProject({
    files: {
      'project.godot': settingsWith(`${ADDON}, "res://addons/driver/plugin.cfg"`),
      'art/sign post.glb': signpost({ scene: 0 }),
    },
  });
  project = join(temporaryFolder(), 'Zoë’s $game');
  renameSync(made, project);
  cpSync(join(root, 'tests/godot/editor'), join(project, 'addons/driver'), { recursive: true });
  // As unzipping leaves them.
  for (const program of ['spinifex', 'spinifexd']) {
    chmodSync(join(project, 'addons/spinifex/bin', program), 0o644);
  }
});
after(() => daemon?.stop());

function filesIn(folder) {
  return readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    return statSync(path).isDirectory() ? filesIn(path) : [path];
  });
}

const holdsToken = (path) => readFileSync(path).includes(tokenOf('edit'));

/** Makes a test of each check that a scenario printed. */
async function report(context, log) {
  for (const [line, failed, what] of log.matchAll(/^(not )?ok - (.*)/gm)) {
    await context.test(what, () => assert.ok(!failed, line));
  }
}

/** An address for the daemon that stays the same when that is started again, on a new port. */
async function startRelay(context) {
  const relay = { isUp: true };
  const server = createServer((socket) => {
    if (!relay.isUp) return socket.destroy();
    const onward = connect(new URL(daemon.url).port, '127.0.0.1').setNoDelay();
    pipeline(socket.setNoDelay(), onward, socket, () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  context.after(() => void server.close());
  return Object.assign(relay, { url: `http://127.0.0.1:${server.address().port}` });
}

test('a designer paints, shapes and saves a level, and then the editor crashes', async (context) => {
  const editor = startGodot(project, ['--editor', '--', 'painting,keeping_work'], { env });
  const [log, url] = await editor.said(/^[^]*The server was at (\S+)\n/);
  await assert.rejects(editor.done, /left with null/);
  await report(context, log);
  assert.doesNotMatch(log, /ERROR:|WARNING:/);
  const isGone = () => fetch(`${url}/v1/health`).then(() => false, Boolean);
  await eventually('the private server stopped with its editor', isGone);
});

test('the work is recovered, and edited beside a colleague on a shared server', async (context) => {
  const relay = await startRelay(context);
  const args = ['--editor', '--', 'sharing', relay.url, tokenOf('edit')];
  const editor = startGodot(project, args, { env });
  await editor.said(/Kill the server/);
  relay.isUp = false;
  await daemon.kill();
  await editor.said(/Start the server/).finally(() => daemon.launch());
  relay.isUp = true;
  const log = await editor.done;
  await report(context, log);
  assert.match(log, /The scenarios ended/);
  assert.deepEqual(filesIn(project).filter(holdsToken), []);
});

test('a fresh clone exports a game that has the level, and none of the tools', async () => {
  const scene = daemon.scene('main');
  const pack = await scene.get('pack');
  const clone = temporaryFolder();
  const isCommitted = (path) => !['.godot', 'driver'].includes(basename(path));
  cpSync(project, clone, { recursive: true, filter: isCommitted });
  writeFiles(clone, {
    'project.godot': `${settingsWith(ADDON)}[application]
run/main_scene="res://main.tscn"
[autoload]
Report="*res://report.gd"
`,
    'export_presets.cfg': PRESETS,
    'report.gd': readFileSync(join(root, 'tests/godot/export/report.gd')),
    'finished.spx': pack,
    'merged.spinifex': '{"spinifex_source":1}\n<<<<<<< HEAD\n',
    'notes.jsonl': '{"not": "a level"}\n',
  });
  const built = temporaryFolder();
  const exporter = startGodot(clone, ['--export-release', 'Linux', join(built, 'game')], { env });
  const [log] = await exporter.said(/^[^]*completed with warnings/);
  await assert.rejects(exporter.done, /left with 1:/, 'a broken level fails the build');
  const faults = log.match(/ERROR:.*/g);
  assert.equal(faults.length, 2, log);
  assert.match(faults[0], /merged.spinifex cannot be imported.*Line 2/);
  assert.match(faults[1], /merged.spinifex could not be imported/);
  assert.ok(!readdirSync(clone).includes('notes.jsonl.import'));
  assert.ok(!readdirSync(join(clone, '.godot')).includes('spinifex'), 'no server was started');

  const game = join(temporaryFolder(), 'elsewhere');
  renameSync(built, game);
  rmSync(clone, { recursive: true });
  const found = resultIn(await runGodot(temporaryFolder(), [], { program: join(game, 'game') }));

  const trees = await idsOf(scene, 'species=vegetation/mulga');
  assert.ok(trees.length > 5);
  assert.deepEqual(found.trees.sort(), trees.sort());
  assert.deepEqual(found.looks, (await scene.get('')).species['vegetation/mulga'].looks);
  assert.equal(found.pack, pack.subarray(0, 32).toString('base64'));
  assert.ok(found.files.some((path) => path.startsWith('res://addons/spinifex/nodes/')));
  const isTool = (path) => /spinifex\/(editor\/|plugin\.|bin\/)|spinifex_models/.test(path);
  assert.deepEqual(found.files.filter(isTool), []);
  const shipped = readdirSync(game).filter((name) => !/^game(\.pck)?$/.test(name));
  assert.match(shipped.join(), /^libspinifex_game[^,]*$/);
  assert.deepEqual(filesIn(game).filter(holdsToken), []);
});
