// libspinifex on what `spinifex bake` writes, and the examples.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { after, test } from 'node:test';
import { promisify } from 'node:util';

import { assertSeesAsServer, randomRequest } from './lib/cameras.js';
import { assertClose } from './lib/checks.js';
import { Daemon, temporaryFolder } from './lib/daemon.js';
import { scrub, seededRandom } from './lib/fixtures.js';
import { Probe, checkedBuild, fastBuild } from './lib/probe.js';
import { localeWith, plainEnv } from './lib/probe.js';
import { addHills, paintedScene } from './lib/scenes.js';
import { until } from './lib/waiting.js';

const example = (name) => join(checkedBuild, 'examples', name);

async function run(program, args, env = {}) {
  const options = { env: { ...plainEnv, ...env }, maxBuffer: 2 ** 26, timeout: 120000 };
  return (await promisify(execFile)(program, args, options)).stdout.trim().split('\n');
}

// It lies across four regions.
const daemon = await Daemon.start({ fast: true });
after(() => daemon.stop());
await daemon.put('/v1/biomes/scrub', scrub);
const scene = await paintedScene(daemon, { rect: [-48, -40, 56, 40], bin_size: 16 });
await addHills(scene);
const folder = join(temporaryFolder(), 'bäke');
await run(join(fastBuild, 'clients/cli/spinifex'), ['bake', scene.name, folder], {
  SPINIFEX_URL: daemon.url,
});

test("culling a bake gives the bins, levels, order and records of the server's", async (t) => {
  const probe = new Probe(t, [folder], localeWith(','));
  assert.equal((await probe.next('locale')).half, '0,5');
  const [random, met] = [seededRandom(5), new Set()];
  for (let round = 0; round < 120; round++) {
    const manifest = await assertSeesAsServer(probe, scene, randomRequest(random));
    manifest.bins.forEach(({ set, lod }) => met.add(`${set} ${lod}`));
    met.add(`over ${manifest.over_budget}`);
  }
  for (const kind of ['grass 0', 'grass 2', 'grass 4', 'grass 7', 'plants 3', 'over true']) {
    assert.ok(met.has(kind), `no camera gave ${kind}`);
  }
});

const cameraAt = (x) => ({
  camera: { position: [x, 30, 60], target: [x, 0, 0], fov_y: 50, near: 0, far: 4000 },
  far_bins: true,
});

test('the renderer draws the same from the server and from the bake', async () => {
  const [live, baked] = await Promise.all([
    run(example('renderer'), [daemon.url, scene.name]),
    run(example('renderer'), [folder]),
  ]);
  assert.deepEqual(live, baked);
  for (const [i, x] of [-40, 0, 40].entries()) {
    const { bins, instances } = await scene.post('visible', cameraAt(x));
    const wanted = `x = ${x}: ${bins.length} bins, N draws, ${instances} instances, wind [5, 0]`;
    assert.equal(live[i].replace(/[1-9]\d* draws/, 'N draws'), wanted);
  }
  await assert.rejects(run(example('renderer'), [daemon.url, 'nonesuch']), /answered 404/);
});

test('the game server fells a tree and starts a storm, and a late player has both', async (t) => {
  const args = [daemon.url, scene.name, 'match-17', '2'];
  const options = { env: plainEnv, stdio: ['pipe', 'pipe', 'inherit'] };
  const server = spawn(example('game-server'), args, options);
  t.after(() => server.kill());
  const closed = once(server, 'close');
  const [line] = await once(createInterface(server.stdout), 'line');
  const port = /^players join on port (\d+)$/.exec(line)[1];
  const early = run(example('player'), [port, folder]);
  await until(async () => (await scene.send('GET', 'state?room=match-17')).json.revision === 1);
  const outputs = await Promise.all([early, run(example('player'), [port, folder])]);

  const room = await scene.get('wind?room=match-17');
  assert.equal(room.events.map((event) => event.type).join(), 'dust_storm');
  assert.deepEqual((await scene.get('wind')).events, []);
  const now = (await scene.get('time')).time;
  for (const { revision, time, velocity, dust, gone } of outputs.map(([text]) =>
    JSON.parse(text),
  )) {
    assert.equal(gone, 1);
    assert.ok(revision === room.revision && time > room.events[0].start && time < now + 1);
    const query = { time, points: [[0, 1.8, 0]] };
    const [sample] = (await scene.post('wind/sample?room=match-17', query)).samples;
    assertClose([...velocity, dust], [...sample.velocity, sample.dust], 1e-3);
  }
  server.stdin.end('\n');
  assert.deepEqual(await closed, [0, null]);
  await scene.refuse('unknown_room', 'GET', 'wind?room=match-17');
});
