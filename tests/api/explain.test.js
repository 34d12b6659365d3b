// "Why does nothing grow here?" has an answer.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertClose } from './lib/checks.js';
import { instancesOf, paintedScene, rawImage, scrubWith, sharedServer } from './lib/scenes.js';

const server = sharedServer();

async function reasons(scene, species, at) {
  return (await scene.get(`explain?at=${at}`)).species[`vegetation/${species}`];
}

async function assertBarred(scene, species, at, limit, words) {
  const answer = await reasons(scene, species, at);
  assert.deepEqual([answer.grows, answer.limited_by], [false, limit], answer.reason);
  assert.match(answer.reason, words);
  return answer;
}

test('it names bare paint, a replacing layer, an object and the edge of the scene', async () => {
  const scene = await paintedScene(server.daemon);
  await scene.put('layers/creek', { biome: 'scrub', replaces: ['vegetation'] });
  await scene.post('paint', [
    { layer: 'vegetation', fill: { rect: [0, 0, 32, 32] }, mode: 'erase' },
    { layer: 'creek', fill: { rect: [-32, 0, 0, 32] } },
  ]);
  await scene.put('objects/shed', { circle: { center: [9, -9], radius: 3 } });
  await assertBarred(scene, 'bush', [9, 9], 'paint', /not painted/);
  await assertBarred(scene, 'bush', [-9, 9], 'paint', /replaces 'vegetation'/);
  await assertBarred(scene, 'bush', [99, 0], 'scene', /outside/);
  const cleared = await assertBarred(scene, 'bush', [9, -9], 'clearing', /'shed'/);
  assert.deepEqual([cleared.cleared_by, cleared.clearing, cleared.paint], ['shed', 0, 1]);
  const { layers } = await scene.get('explain?at=-9,9');
  assert.deepEqual(layers.vegetation, { painted: 1, density: 0 });
});

test('it names slope and altitude', async () => {
  const bands = { tree: { slope: [0, 20] }, bush: { altitude: [0, 10] } };
  await server.daemon.put('/v1/biomes/banded', scrubWith(bands));
  const scene = await paintedScene(server.daemon, { biome: 'banded' });
  await scene.put('terrain?format=r32', rawImage([0, 64, 0, 64], 'FloatLE'));
  const { height, slope } = await scene.get('explain?at=8,0');
  assertClose([height, slope], [40, 45], 1e-3);
  await assertBarred(scene, 'tree', [8, 0], 'slope', /45\.0 degrees.*0 to 20/);
  await assertBarred(scene, 'bush', [8, 0], 'altitude', /40\.0 m.*0 to 10/);
});

test('it names the neighbour that won, and the roots and soil around it', async () => {
  const scene = await paintedScene(server.daemon);
  const [tree] = await instancesOf(scene, 'species=tree&near=0,0&radius=25');
  const beside = (dx) => [tree.position[0] + dx, tree.position[2]];
  const { neighbour } = await assertBarred(scene, 'tree', beside(0.5), 'neighbour', /won/);
  assert.deepEqual([neighbour.id, neighbour.distance, neighbour.removed], [tree.id, 0.5, false]);
  const bush = await assertBarred(scene, 'bush', beside(0.125), 'footprint', /footprint/);
  assert.equal(bush.footprint.id, tree.id);
  assert.ok(bush.roots < 1);
  const { roots, soil } = await scene.get(`explain?at=${beside(0.5)}`);
  assert.ok(roots > 0 && soil > 0);

  await scene.delete(`instances/${tree.id}`);
  await assertBarred(scene, 'tree', beside(0.5), 'neighbour', /removed by hand/);
});

test('where an instance stands, it says that its species grows', async () => {
  const scene = await paintedScene(server.daemon);
  const instances = await instancesOf(scene, 'species=tree,bush,twig,blade&near=0,0&radius=9');
  assert.ok(instances.length > 100);
  for (const { id, species, position } of instances) {
    const answer = (await scene.get(`explain?at=${position[0]},${position[2]}`)).species[species];
    assert.ok(answer.grows, `${id}: ${answer.reason}`);
  }
});

test('that holds for what was gathered or placed where none could sprout', async () => {
  const gathers = [{ species: 'twig', count: [3, 3], radius: 0.1 }];
  const biome = scrubWith({ tree: { gathers }, twig: { per_hectare: 0 } });
  await server.daemon.put('/v1/biomes/tidy', biome);
  const scene = await server.daemon.createScene({ biome: 'tidy' });
  await scene.put('objects/gum', { species: 'vegetation/tree', position: [3, 4] });
  const instances = await instancesOf(scene);
  assert.equal(instances.length, 4);
  for (const { id, species, position } of instances) {
    const answer = (await scene.get(`explain?at=${position[0]},${position[2]}`)).species[species];
    assert.deepEqual([answer.grows, answer.reason], [true, `One stands exactly here: ${id}.`]);
  }
});
