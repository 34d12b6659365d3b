// The typed wrapper of spinifex.wasm, in Node, held to the header and to the daemon.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';

import { PNG } from 'pngjs';

import { Daemon, root } from '../api/lib/daemon.js';
import { makeShowcase } from '../api/lib/showcase.js';
import { importCore, importCoreFile } from './lib/wasm.js';

const C_TYPES = {
  u32: 'unsigned',
  i32: 'int',
  u64: 'uint64_t',
  hash: 'uint64_t',
  f32: 'float',
  f64: 'double',
};

function assertionsOf({ name, members, bytes }) {
  const conditions = members.flatMap(({ name: member, type, length, offset }) => {
    const value = `((${name} *)0)->${member}${length ? '[0]' : ''}`;
    const types = type === 'u32' ? 'unsigned: 1, size_t: 1' : `${C_TYPES[type]}: 1`;
    return [
      `offsetof(${name}, ${member}) == ${offset}`,
      type in C_TYPES ? `_Generic(${value}, ${types})` : `sizeof(${value} == NULL)`,
    ];
  });
  return [`sizeof(${name}) == ${bytes}`, ...conditions].map((is) => `_Static_assert(${is}, "");`);
}

it("its structs are laid out as the header's", async () => {
  const structs = Object.values(await importCoreFile('layouts.ts'));
  assert.ok(structs.length > 20);
  const input = ['#include "selection.h"', ...structs.flatMap(assertionsOf)].join('\n');
  const folders = ['clients/wasm', 'clients/c/include', 'src'].map((to) => `-I${join(root, to)}`);
  execFileSync('clang', ['--target=wasm32-wasi', '-fsyntax-only', ...folders, '-xc', '-'], {
    input,
  });
});

describe('a world', () => {
  const rect = [-40, -40, 40, 40];
  let daemon, scene, core, pack, world;

  before(async () => {
    [daemon, core] = await Promise.all([Daemon.start({ fast: true }), importCore()]);
    scene = await makeShowcase(daemon, 'ruled');
    const { rect: own } = await scene.get('');
    rect.splice(0, 4, ...own);
    pack = await scene.get('pack');
    world = new core.World(pack);
  });

  after(() => daemon.stop());

  const middle = () => [(rect[0] + rect[2]) / 2, (rect[1] + rect[3]) / 2];
  const trees = () => world.instances(rect, ['plants']).filter(({ is_solid }) => is_solid);

  it('gives the bins that a server would, for a camera', async () => {
    const [x, z] = middle();
    const [position, target] = [
      [x + 30, 20, z + 30],
      [x, 0, z],
    ];
    const manifest = await scene.post('visible', {
      camera: { position, target, fov_y: 50 },
      detail: 0.1,
    });
    world.setCamera({
      type: 'perspective',
      position_m: position,
      target_m: target,
      fov_y_deg: 50,
      detail: 0.1,
    });
    assert.equal(world.info().is_growing, 1);
    const view = new core.BinView();
    view.setManifest(manifest);
    const loadsOf = (from) => {
      const events = [];
      while (events.at(-1)?.type !== 'view_ready') events.push(from.poll());
      return events
        .filter((event) => event?.type === 'load')
        .map(({ x, z, set, lod, hash }) => ({ x, z, set, lod, hash }));
    };
    const expected = manifest.bins.map(({ x, z, set, lod, hash }) => ({ x, z, set, lod, hash }));
    assert.ok(expected.length > 2);
    assert.deepEqual([loadsOf(world), loadsOf(view)], [expected, expected]);
    assert.equal(world.info().is_growing, 0);
  });

  it("has the server's ground", async () => {
    for (const side of [40, 8]) {
      const { data } = PNG.sync.read(
        await scene.get(`preview.png?view=ground&legend=false&width=${side}`),
      );
      const found = world.groundColors(rect[0], rect[1], rect[2] - rect[0], side);
      const expected = data.filter((_, i) => i % 4 < 3);
      assert.equal(found.length, expected.length);
      // The C library's maths may round otherwise.
      assert.ok(
        found.every((value, i) => Math.abs(value - expected[i]) <= 1),
        `${side} texels`,
      );
    }
    const part = [rect[0], rect[1], ...middle()];
    const { objects } = await scene.get(`objects?rect=${part}`);
    const clearings = objects.filter((object) => !object.species);
    assert.ok(clearings.length > 1);
    assert.deepEqual(world.clearings(part), clearings);
  });

  it('answers queries', async () => {
    const {
      position_m: [x, y, z],
      species,
    } = trees().find(({ scale }) => scale > 2);
    const [hit] = world.castRays([x - 1, y + 1, z, x, y + 1, z], 1);
    assert.deepEqual([hit.species, hit.root_m], [species, [x, y, z]]);
    const isIt = ({ root_m: root }) => root[0] === x && root[2] === z;
    const [touched] = world
      .overlaps({ type: 3, center_m: [x, y + 1, z], radius_m: 0.1 })
      .filter(isIt);
    assert.deepEqual(world.colliders(Math.floor(x / 64), Math.floor(z / 64)).find(isIt), touched);
    assert.ok(touched.shape.radius_m > 0);
    assert.ok(world.cover([x + 1, NaN, z, 1.8])[0].canopy > 0);
    assert.deepEqual(world.explain(x, z).layers, (await scene.get(`explain?at=${x},${z}`)).layers);
  });

  it('is edited, and shown in the state of a match', () => {
    const [
      {
        id,
        position_m: [x, , z],
      },
    ] = trees().filter((tree) => tree.id.includes('~'));
    const has = () => trees().some((tree) => tree.id === id);
    const dirty = world.removeInstance(id);
    assert.ok(!has() && dirty[0] <= x && x <= dirty[2]);
    world.restoreInstance(id);
    assert.ok(has());
    const [state, copy] = [new core.State(), new core.State()];
    copy.receive(state.patch({ instances: { [id]: 'removed' } }));
    assert.deepEqual([copy.save(), copy.info().instance_count], [state.save(), 1]);
    world.setState(copy);
    assert.ok(!has());
    world.setState();
    world.patchObjects({ bare: { circle: { center: [x, z], radius: 2 } } });
    assert.ok(!has());
  });

  it('refuses with a cause, and is then as it was', () => {
    const refusals = [
      [() => new core.World(pack.subarray(0, 99)), 'data', /cut off/],
      [() => new core.World(new Uint8Array()), 'data', /cut off/],
      [() => world.paint({ layer: 'none', fill: {} }), 'argument', /none/],
      [() => world.read('nothing'), 'argument', /no file 'nothing'/],
      [() => world.heights(rect, 1, 2), 'argument', /'columns' is 1/],
      [() => world.heights([0, 0, NaN, 1], 2, 2), 'argument', /least x and z/],
      [() => world.groundColors(0, 0, 64, 1025), 'argument', /'side' is 1025/],
      [() => world.setCamera({ type: 'perspective' }), 'argument', /camera/],
    ];
    for (const [call, code, message] of refusals) {
      assert.throws(call, { name: 'CoreError', code, message });
    }
    assert.ok(trees().length > 0);
    world.destroy();
    assert.throws(() => world.info(), /was given NULL/);
  });
});
