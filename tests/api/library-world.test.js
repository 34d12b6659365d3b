// libspinifex's worlds, on what `spinifex pack` writes, beside the daemon.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { promisify } from 'node:util';

import { assertSeesAsServer, randomRequest } from './lib/cameras.js';
import { User } from './lib/cli.js';
import { Daemon } from './lib/daemon.js';
import { scrub, seededRandom } from './lib/fixtures.js';
import { Probe, checkedBuild, localeWith, plainEnv, seenBy } from './lib/probe.js';
import { addHills, paintedScene } from './lib/scenes.js';

const isLong = process.env.SPINIFEX_LONG === '1';

const daemon = await Daemon.start({ fast: true });
after(() => daemon.stop());
await daemon.put('/v1/biomes/scrub', scrub);

async function packedScene(settings = {}) {
  const scene = await paintedScene(daemon, { rect: [-48, -40, 56, 40], bin_size: 16, ...settings });
  await addHills(scene);
  await scene.put('layers/creek', { biome: 'scrub', replaces: ['vegetation'] });
  await scene.post('paint', { layer: 'creek', fill: { rect: [0, -9, 40, 9] }, value: 0.6 });
  const user = new User(daemon.url, { fast: true });
  await user.ok(`pack ${scene.name} level.spx`);
  return [scene, join(user.folder, 'level.spx')];
}

async function ask(probe, command, type = command.split(' ')[0]) {
  await probe.tell(command);
  return probe.next(type);
}

async function assertSameBuffers(probe, scene, lod, what) {
  const { bins } = await scene.get(`bins?lod=${lod}`);
  const listed = bins.map(({ x, z, hash }) => `${x},${z},${hash} `).join('');
  assert.equal((await ask(probe, `bins ${lod}`)).list, listed, what);
}

/** A command for the world, and the same as a request. */
async function randomEdit(random, scene, removed) {
  const spot = () => [random.between(-50, 58), random.between(-42, 42)];
  const { instances } = await scene.get('instances?limit=200');
  const choice = random.below(10);
  if (choice < 5) {
    const layer = random.pick(['vegetation', 'vegetation', 'grass', 'creek']);
    const body = {
      layer,
      mode: random.pick(['set', 'add', 'erase', 'smooth', 'reset']),
      strength: random.between(0.2, 1),
      ...(random.below(3)
        ? { stroke: { points: [spot(), spot()], radius: random.between(2, 14) } }
        : {
            fill: {},
            pattern: random.pick([{ noise: { seed: random.below(99) } }, { slope: [0, 9] }]),
          }),
    };
    return [`paint ${JSON.stringify(body)}`, 'POST', 'paint', body];
  }
  if (choice < 8 || !instances.length) {
    const object = random.pick([
      null,
      { circle: { center: spot(), radius: random.between(1, 9) } },
      { path: { points: [spot(), spot()], width: 3 } },
      { species: instances[0]?.species ?? 'none/such', position: spot() },
    ]);
    const body = { [`o${random.below(4)}`]: object };
    return [`objects ${JSON.stringify(body)}`, 'PATCH', 'objects', body];
  }
  if (choice === 9 && removed.length) {
    const id = removed.pop();
    return [`restore ${id}`, 'POST', `instances/${id}/restore`];
  }
  const { id } = random.pick(instances);
  removed.push(id);
  return [`remove ${id}`, 'DELETE', `instances/${id}`];
}

const overhead = { camera: { position: [0, 60, 50], target: [0, 0, 0], fov_y: 60, near: 0.5 } };

for (let seed = 1; seed <= (isLong ? 20 : 2); seed++) {
  test(`random edits give a world and a daemon the same buffers (seed ${seed})`, async (t) => {
    const [scene, pack] = await packedScene({ seed, cell: seed % 2 ? 0.5 : 0.25 });
    const probe = new Probe(t, [pack], localeWith(','));
    const [random, removed, met] = [seededRandom(seed), [], new Set()];
    await assertSameBuffers(probe, scene, 0, 'as packed');
    await probe.look(overhead);
    for (let round = 0; round < 40; round++) {
      const [command, method, path, body] = await randomEdit(random, scene, removed);
      const { status, json } = await scene.send(method, path, body);
      const edit = await ask(probe, command, 'edit');
      assert.equal(edit.status, status < 300 ? 0 : 1, `${command}: ${edit.data}`);
      if (status < 300) {
        const dirty = [0, 1, 2, 3].map((i) => edit.data.readDoubleLE(8 * i));
        assert.deepEqual(dirty, json.dirty ?? [0, 0, 0, 0], command);
      } else {
        assert.ok(`${edit.data}`.endsWith(json.detail), `${edit.data}`);
      }
      met.add(status < 300 ? command.split(' ')[0] : 'refusal');
      await assertSameBuffers(probe, scene, round % 4 ? 0 : 3, command);
      await probe.settle((await seenBy(scene, overhead)).bins);
    }
    for (const kind of ['paint', 'objects', 'remove', 'refusal']) assert.ok(met.has(kind), kind);
  });
}

const [scene, pack] = await packedScene();

test("a world's events give the bins, levels, order and records of the server's", async (t) => {
  const probe = new Probe(t, [pack], localeWith(','));
  const { species, layers } = JSON.parse((await probe.next('scene')).data);
  const copy = daemon.scene('from-source'); // a stand-in's hash follows its biome's very text
  await copy.put('source', await scene.get('source'));
  assert.deepEqual(species, (await copy.get('')).species);
  assert.deepEqual(Object.keys(layers), ['creek', 'grass', 'vegetation']);
  assert.equal(JSON.parse((await probe.next('wind')).data).speed, (await scene.get('wind')).speed);
  const random = seededRandom(6);
  for (let round = 0; round < 60; round++) {
    await assertSeesAsServer(probe, scene, randomRequest(random));
  }
});

test("a world's instances and explanations are the server's", async (t) => {
  const probe = new Probe(t, [pack], localeWith(','));
  const { instances } = await scene.get('instances?rect=-20,-20,30,30&limit=10000');
  const lines = instances.map(({ id, species, variant, solid, position, yaw, scale }) =>
    [
      id,
      species,
      variant,
      +solid,
      ...[...position, yaw, scale].map((n) => Math.trunc(n * 1024)),
    ].join(),
  );
  assert.ok(lines.length > 50);
  assert.deepEqual((await ask(probe, 'instances')).list.trim().split(' ').sort(), lines.sort());

  for (const [x, z] of [
    [3, 4],
    [-30, 20],
    [900, 0],
  ]) {
    const { uid, revision, ...wanted } = await scene.get(`explain?at=${x},${z}`);
    assert.ok(uid && revision);
    assert.deepEqual(JSON.parse((await ask(probe, `explain ${x} ${z}`)).data), wanted);
  }
});

test('the renderer draws the same from the server and from the pack', async () => {
  const draw = (...args) =>
    promisify(execFile)(join(checkedBuild, 'examples/renderer'), args, { env: plainEnv });
  const [live, packed] = await Promise.all([draw(daemon.url, scene.name), draw(pack)]);
  assert.match(packed.stdout, /^(x = -?\d+: [1-9]\d* bins, .*\n){3}$/);
  assert.equal(packed.stdout, live.stdout);
});
