// A small level, and a project in which the scripts of tests/godot/game play it.
import { join } from 'node:path';
import { after, before } from 'node:test';

import { all, card, images, modelOf } from '../../api/lib/artist-models.js';
import { Daemon, root } from '../../api/lib/daemon.js';
import { raster, rawImage } from '../../api/lib/scenes.js';
import { listClasses, makeProject, startGodot } from './godot.js';

const tree = { stratum: 'canopy', form: 'tree', height: 5, crown: 2, variants: 1, solid: true };
const solid = { stratum: 'shrub', variants: 1, solid: true, per_hectare: 12 };
const grove = {
  species: [
    { id: 'gum', ...tree, color: '#4f7a3a', per_hectare: 60, footprint: 0.3, scale: [0.7, 1.3] },
    { id: 'stump', ...solid, form: 'mound', height: 0.4, crown: 0.4, per_hectare: 0 },
    { id: 'rock', ...solid, form: 'rock', height: 1, collider: { box: { size: [1, 1, 2] } } },
    { id: 'log', ...solid, form: 'log', height: 0.5, crown: 2 },
    { id: 'sign', ...solid, height: 2, crown: 0.5, models: ['sign'], collider: { model: {} } },
    { id: 'tuft', stratum: 'grass', form: 'grass', color: '#d8c070', height: 0.5, crown: 0.2 },
  ].map((one) => ({ per_hectare: 20000, ...one })),
};

/** A painted and textured card, with a collision mesh. */
const sign = modelOf(
  [
    {
      card: card({ attributes: { COLOR_0: all(0.2, 1, 0.2), TEXCOORD_0: all(0, 0) }, material: 0 }),
    },
    { name: 'UCX_front', card: card(), translation: [0, 0, 0.2] },
    { name: 'UCX_back', card: card(), translation: [0, 0, -0.2] },
  ],
  {
    pictures: [images.png],
    materials: [{ doubleSided: true, pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }],
  },
);

/** Its height is 10 m at x = 0, and rises by 1 in 20 along X. */
async function makeScene(daemon) {
  await daemon.put('/v1/models/sign', sign);
  await daemon.put('/v1/biomes/grove', grove);
  const body = { biome: 'grove', rect: [-512, -96, 512, 96], seed: 5 };
  const scene = await daemon.createScene(body, 'grove');
  const heights = raster(2, 2, (x) => 10 + (x ? 25.6 : -25.6));
  await scene.put('terrain?format=r32&width=2', rawImage(heights, 'FloatLE'));
  await scene.post('paint', { layer: 'vegetation', fill: {} });
  await scene.put('wind', { seed: 5 });
  return scene;
}

/** Runs one function of a script that extends play.gd, with `given` as its Dictionary of that name. */
export function startScript(project, script, name, { given = {}, args = [], ...options } = {}) {
  const own = ['-s', `${script}.gd`, '--', name, JSON.stringify(given)];
  return startGodot(project, [...args, ...own], options);
}

/** Once the tests run, it has the `daemon`, its `scene`, and the `project` with that as level.spx. */
export function sharedGame() {
  const game = {
    start: (...args) => startScript(game.project, ...args),

    /** Gives what the function returned. */
    async play(...args) {
      return resultIn(await game.start(...args).done);
    },
  };
  before(async () => {
    game.daemon = await Daemon.start({ fast: true });
    game.scene = await makeScene(game.daemon);
    const files = { 'level.spx': await game.scene.get('pack') };
    game.project = listClasses(makeProject({ from: join(root, 'tests/godot/game'), files }));
  });
  after(() => game.daemon?.stop());
  return game;
}

export function resultIn(log) {
  return JSON.parse(/^result: (.*)/m.exec(log)[1]);
}
