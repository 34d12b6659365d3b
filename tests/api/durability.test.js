// What was acknowledged is there after kill -9, and nothing is there by halves.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertSameItems } from './lib/checks.js';
import { daemonFor } from './lib/daemon.js';
import { scrub, seededRandom } from './lib/fixtures.js';
import { addHills, idsOf, paintedScene } from './lib/scenes.js';

const SIDE = 64;
const cellOf = (n) => [n % SIDE, Math.floor(n / SIDE)];

// Each kind makes its nth change, and lists which of its changes a server holds. Those to the scene
// have two parts, which must be there both or neither.
const kinds = {
  paint: {
    change(scene, n) {
      const [x, z] = cellOf(n);
      const fill = { rect: [x, z, x + 1, z + 1] };
      return scene.post('paint', [
        { layer: 'vegetation', fill },
        { layer: 'other', fill },
      ]);
    },
    async held(scene) {
      const cells = await scene.get('layers/vegetation/density?format=r8');
      assert.deepEqual(await scene.get('layers/other/density?format=r8'), cells);
      return [...cells.keys()].filter((n) => cells[n] === 255);
    },
  },
  objects: {
    change(scene, n) {
      const object = { circle: { center: cellOf(n), radius: 0.1 } };
      return scene.patch('objects', { [`a${n}`]: object, [`b${n}`]: object });
    },
    async held(scene) {
      const ids = (await scene.all('objects', 'objects')).map(({ id }) => id);
      const half = (letter) => ids.filter((id) => id[0] === letter).map((id) => +id.slice(1));
      assert.deepEqual(half('a'), half('b'));
      return half('a');
    },
  },
  biomes: {
    change: (scene, n) => scene.client.put(`/v1/biomes/b${n}`, { title: `${n}`, species: [] }),
    async held(scene) {
      const { biomes, problems } = await scene.client.get('/v1/biomes');
      assert.deepEqual(problems, []);
      return biomes.filter(({ name }) => /^b\d+$/.test(name)).map(({ title }) => +title);
    },
  },
};

test('concurrent changes survive kill -9 at any moment', async (t) => {
  const random = seededRandom(9);
  const daemon = await daemonFor(t);
  await daemon.put('/v1/biomes/scrub', scrub);
  const scene = await daemon.createScene({ biome: 'scrub', rect: [0, 0, SIDE, SIDE], cell: 1 });
  await scene.put('layers/other', { biome: 'scrub' });
  const acknowledged = { paint: [], objects: [], biomes: [] };
  let sent = 0;

  for (let round = 0; round < 5; round++) {
    let untilKill = 10 + random.below(60);
    let killed, wind;
    const keepChanging = async (change) => {
      try {
        for (;;) {
          await change(sent++);
          if (--untilKill === 0) killed = daemon.kill();
        }
      } catch (error) {
        if (!killed || error instanceof assert.AssertionError) throw error;
      }
    };
    const editors = ['paint', 'paint', 'objects', 'objects', 'biomes'].map((kind) => async (n) => {
      await kinds[kind].change(scene, n);
      acknowledged[kind].push(n);
    });
    const blow = async (n) => (wind = await scene.put('wind', { speed: (n + 1) / 64 }));
    await blow(sent++);
    await Promise.all([...editors, blow].map(keepChanging));
    await killed;
    await daemon.launch();

    const held = {};
    for (const kind in kinds) {
      held[kind] = await kinds[kind].held(scene);
      const lost = acknowledged[kind].filter((n) => !held[kind].includes(n));
      assert.deepEqual(lost, [], `${kind}, round ${round}`);
    }
    assert.equal((await scene.get('')).revision, 2 + held.paint.length + held.objects.length);
    const windNow = await scene.get('wind');
    if (windNow.revision !== wind.revision + 1) assert.deepEqual(windNow, wind);
  }
});

test('terrain, removals, new scenes and deletions survive it too', async (t) => {
  const daemon = await daemonFor(t);
  await daemon.put('/v1/biomes/scrub', scrub);
  const [kept, gone] = [await paintedScene(daemon), await paintedScene(daemon)];
  await addHills(kept);
  await kept.delete(`instances/${(await idsOf(kept))[0]}`);
  await kept.post(`instances/${(await idsOf(kept))[0]}/pin`);
  await gone.delete('');
  await daemon.createScene({ biome: 'scrub' }, 'newest');
  await daemon.delete('/v1/biomes/scrub');
  const state = () => Promise.all(['', 'bins', 'objects', 'terrain'].map((path) => kept.get(path)));
  const before = await state();

  await daemon.kill();
  await daemon.launch();
  assert.deepEqual(await state(), before);
  const { scenes } = await daemon.get('/v1/scenes');
  assertSameItems(
    scenes.map(({ name }) => name),
    [kept.name, 'newest'],
  );
  await daemon.refuse('not_found', 'GET', '/v1/biomes/scrub');
});
