// The add-on in headless games. Most expectations are in the scripts of game/.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'node:test';

import { root } from '../api/lib/daemon.js';
import { instancesOf } from '../api/lib/scenes.js';
import { sharedGame } from './lib/game.js';
import { writeFiles } from './lib/godot.js';

const game = sharedGame();

function assertNear(got, wanted, tolerance, what) {
  const gap = Math.hypot(...got.map((value, i) => value - wanted[i]));
  assert.ok(gap <= tolerance, `${what}: ${got} is not ${wanted}`);
}

/** Where the model's +Z goes at scale 1, by proto/buffer.md. */
function forwardOf({ yaw, up: [x, y, z] }) {
  const [sin, cos] = [Math.sin, Math.cos].map((f) => f((yaw * Math.PI) / 180));
  const along = (x * sin + z * cos) / (1 + y);
  return [sin - along * x, -along * (1 + y), cos - along * z];
}

describe('drawing', () => {
  it("has the server's transforms, wherever the node is", async () => {
    const drawn = await game.play('drawing', 'list_near');
    const instances = await instancesOf(game.scene, 'rect=-12,-12,12,12&set=plants,grass');
    const keyOf = (species, [x, , z]) =>
      `${species} ${Math.round(1024 * x)} ${Math.round(1024 * z)}`;
    const byKey = new Map(
      drawn.map(([species, ...columns]) => [keyOf(species, columns[2]), columns]),
    );
    assert.ok(instances.length > 100 && instances.some(({ solid }) => solid));
    assert.equal(drawn.length, instances.length);
    for (const instance of instances) {
      const [y, z, origin] = byKey.get(keyOf(instance.species, instance.position));
      const scaled = (vector) => vector.map((value) => value * instance.scale);
      assertNear(origin, instance.position, 1e-3, instance.id);
      assertNear(y, scaled(instance.up), 1e-3, instance.id);
      assertNear(z, scaled(forwardOf(instance)), 1e-3, instance.id);
    }
  });

  it('serves two cameras, and draws each plant once', () => game.play('drawing', 'two_cameras'));

  it("takes the project's meshes, scenes and materials", () =>
    game.play('drawing', 'own_looks', { expected: [/look is for 'oak'.*vegetation\/gum/] }));

  it('turns plants near a player into scenes', () => game.play('drawing', 'near_scenes'));

  it("follows a server's edits", async () => {
    const scene = game.daemon.scene('followed');
    await scene.put('source', await game.scene.get('source'));
    const godot = game.start('drawing', 'follow', { given: { url: game.daemon.url } });
    const center = (await godot.said(/^erase at (\S+) (\S+)\n/m)).slice(1).map(Number);
    const fill = { circle: { center, radius: 8 } };
    await scene.post('paint', { layer: 'vegetation', mode: 'erase', fill });
    await godot.done;
  });

  it('is freed, moved and reloaded with no leak', () => game.play('drawing', 'reload'));

  it('takes another script, and none', () => game.play('drawing', 'change_script'));

  it('says once why a level cannot be opened', () =>
    game.play('drawing', 'bad_levels', { expected: [/opened. It is empty/, /opened.*cut off/] }));
});

describe('gameplay', () => {
  for (const engine of ['GodotPhysics3D', 'Jolt Physics']) {
    it(`stops a body at a trunk, in ${engine}`, async (test) => {
      writeFiles(game.project, { 'override.cfg': `[physics]\n3d/physics_engine="${engine}"\n` });
      test.after(() => writeFiles(game.project, { 'override.cfg': '' }));
      await game.play('gameplay', 'colliders');
    });
  }

  it('makes holes in a navigation mesh', () => game.play('gameplay', 'navigation'));

  it('answers queries as the server does', async () => {
    const { at, ray, overlaps, cover } = await game.play('gameplay', 'queries');
    const plus = (...offset) => at.map((value, i) => value + offset[i]);
    const served = await game.scene.post('query', {
      rays: [{ from: plus(9, 4, 0), to: plus(0, 1, 0) }],
      overlaps: [{ sphere: { center: at, radius: 25 } }],
      cover: [{ position: plus(1, 0, 0), height: 1.8 }],
    });
    assert.equal(ray[0], served.rays[0].hit.id);
    assertNear([ray[1]], [served.rays[0].visibility], 1e-3, 'visibility');
    assert.deepEqual(overlaps.sort(), served.overlaps[0].instances.map(({ id }) => id).sort());
    const figures = ({ hidden, canopy, grass_height }) => [hidden, canopy, grass_height];
    assertNear(figures(cover), figures(served.cover[0]), 1e-3, 'cover');
  });

  it('steers the wind, changes the state, and saves and loads both', () =>
    game.play('gameplay', 'wind_and_state', {
      expected: [/no saved state/, /rain/, /no species 'stump'/, /strenth/],
    }));

  it("gives a late guest the host's wind and state", async () => {
    const host = game.start('peers', 'host');
    const [, port] = await host.said(/^port (\d+)\n/m);
    const given = { port: Number(port) };
    const guest = game.start('peers', 'guest', { given, expected: [/multiplayer authority/] });
    await Promise.all([host.done, guest.done]);
  });
});

it("has no script that Godot's strictest settings warn of", async () => {
  for (const folder of ['clients/godot/demo', 'tests/godot/demo', 'tests/bench/godot']) {
    cpSync(join(root, folder), game.project, { recursive: true, force: false });
  }
  assert.ok((await game.play('lint', 'check_scripts', { given: { folder: 'res://' } })) > 30);
});
