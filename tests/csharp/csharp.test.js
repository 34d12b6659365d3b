// The C# binding beside its header and the daemon, under .NET and under Mono, which Unity has.
import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, it } from 'node:test';
import { promisify } from 'node:util';

import { fetchRecords } from '../api/lib/buffer.js';
import { assertClose } from '../api/lib/checks.js';
import { User } from '../api/lib/cli.js';
import { root } from '../api/lib/daemon.js';
import { scrub } from '../api/lib/fixtures.js';
import { signpost } from '../api/lib/glb.js';
import { fastBuild, plainEnv, seenBy } from '../api/lib/probe.js';
import { instancesOf, paintedScene, sharedServer } from '../api/lib/scenes.js';
import { constants, functions, structs } from './header.js';

const skip = spawnSync('dotnet').error && 'It needs the .NET SDK, or micromamba to install that.';
const server = sharedServer({ fast: true });
const camera = { position: [0, 20, 40], target: [0, 0, 0], fov_y: 50 };

async function run(program, ...args) {
  const env = { ...plainEnv, LD_LIBRARY_PATH: join(fastBuild, 'clients/c'), LC_ALL: 'C.UTF-8' };
  const options = { cwd: root, env, maxBuffer: 2 ** 26, timeout: 600000 };
  const result = await promisify(execFile)(program, args, options).catch((error) => {
    throw new Error(error.message + error.stdout.slice(-1000));
  });
  return result.stdout.trim().split('\n');
}

const built = (project, name = project) =>
  join(root, `build/csharp/bin/${project}/release/${name}.dll`);

const mono = process.env.SPINIFEX_MONO;

/** The same probe, for Mono's class library, around the binding as it is shipped. */
async function probeUnderMono(folder) {
  const libraries = ['mscorlib', 'System.Core', 'Facades/netstandard'];
  const [program, binding] = [join(folder, 'Probe.exe'), join(folder, 'Spinifex.Net.dll')];
  const command = join(mono, 'bin/mono');
  copyFileSync(built('Spinifex', 'Spinifex.Net'), binding);
  await run(
    ...[command, join(mono, 'lib/mono/4.5/csc.exe'), '-langversion:9', '-unsafe', '-nullable'],
    ...libraries.map((name) => `-r:${mono}/lib/mono/4.5/${name}.dll`),
    ...[`-r:${binding}`, `-out:${program}`, 'tests/csharp/*.cs'],
  );
  return [command, program];
}

const plain = (name) => name.replace(/^spx_|_t$|_|(?<=species)key$/gi, '').toLowerCase();

/** The header's names that the binding changes by more than their case, or leaves out. */
const STRUCTS = {
  ...{ spx_camera_t: 'CameraDef', spx_event_t: 'SceneEvent', spx_level_t: 'LevelChoice' },
  spx_collider_t: 'NativeCollider',
};
const LEFT_OUT =
  /allocator|bundle|get_request|view_(set|apply)|eye|list_(level|def)|_range|GRASS_END|(ID|REQUEST)_SIZE/i;
const PREFIXES = {
  ...{ Result: ['', 'ERROR'], CameraKind: ['CAMERA'], SceneEventType: ['EVENT'], BinSet: [''] },
  ...{
    WindEventType: ['WIND'],
    ShapeType: ['SHAPE'],
    RayTargets: ['RAY'],
    InstanceBuffer: [''],
    Wind: [''],
  },
};
const CONSTANTS = {
  ...{ 'Trample.Slots': 'PUSHERS', 'Trample.UniformFloats': 'PUSHER_FLOATS' },
  ...{ 'Trample.TextureSide': 'TRAIL_SIDE', 'Look.MaxLevels': 'LOOK_LEVELS' },
};

function checkDeclarations(said) {
  const declared = new Map(said('struct').map(([name, ...layout]) => [plain(name), layout]));
  const simplify = ([size, fields]) => [
    size,
    fields.map(([name, ...rest]) => [plain(name), ...rest]),
  ];
  for (const [name, layout] of structs) {
    if (LEFT_OUT.test(name)) continue;
    const theirs = declared.get(plain(STRUCTS[name] ?? name));
    assert.deepEqual(theirs && simplify(theirs), simplify(layout), name);
  }
  assert.deepEqual(
    new Map(said('function').map(([name, ...kinds]) => [name, kinds])),
    new Map([...functions].filter(([name]) => !LEFT_OUT.test(name))),
  );
  const values = new Map(
    said('constant').flatMap(([name, value]) => {
      const [type, member] = name.split('.');
      const names = PREFIXES[type]?.map((prefix) => prefix + member) ?? [CONSTANTS[name] ?? ''];
      return names.map((one) => [plain(one), value]);
    }),
  );
  for (const [name, value] of constants) {
    if (!LEFT_OUT.test(name)) assert.equal(values.get(plain(name)), value, name);
  }
}

describe('C#', { skip }, () => {
  let scene, user;

  before(async () => {
    const post = { id: 'post', stratum: 'shrub', per_hectare: 60, models: ['post'], solid: true };
    await server.daemon.put(
      '/v1/models/post',
      signpost({
        nodes: [{ mesh: 0 }, { mesh: 0, name: 'UCX_post' }],
        scenes: [{ nodes: [0, 1] }],
      }),
    );
    await server.daemon.put('/v1/biomes/posts', { ...scrub, species: [...scrub.species, post] });
    scene = await paintedScene(server.daemon, { biome: 'posts', bin_size: 16 });
    user = new User(server.daemon.url, { fast: true });
    await user.ok(`pack ${scene.name} lëvel.spx`);
    await user.ok(`bake ${scene.name} bäke`);
    await run(
      'dotnet',
      'build',
      'tests/csharp',
      '-c',
      'Release',
      '-m:1',
      '--disable-build-servers',
    );
  });

  const runtimes = {
    '.NET': () => ['dotnet', built('Probe')],
    Mono: () => probeUnderMono(user.folder),
  };
  for (const [runtime, probe] of Object.entries(runtimes)) {
    const skip = runtime === 'Mono' && !mono && 'It is part of `scripts/test long csharp`.';
    describe(`under ${runtime}`, { skip }, () => {
      let lines;
      const said = (topic) =>
        lines.filter((line) => line[0] === topic).map((line) => line.slice(1));
      const first = (topic) => said(topic)[0];

      before(async () => {
        const args = [join(user.folder, 'lëvel.spx'), server.daemon.url, scene.name];
        lines = (await run(...(await probe()), ...args)).map((line) => JSON.parse(line));
      });

      it("has the header's structs, functions and constants", () => checkDeclarations(said));

      it("gets the server's bins from a world and from a client", async () => {
        const { bins } = await seenBy(scene, { camera });
        const wanted = bins.map(
          ({ x, z, set, data }) => `${x},${z},${set},${data.toString('base64')}`,
        );
        assert.ok(wanted.length > 20);
        for (const source of ['world', 'client']) {
          const got = said(source).map(
            ([x, z, set, data]) => `${x},${z},${set.toLowerCase()},${data}`,
          );
          assert.deepEqual(got.sort(), wanted.sort());
        }
        assert.deepEqual(first('reply').slice(0, 2), [true, 404]);
        assert.equal(JSON.parse(first('reply')[2]).code, 'not_found');
        assertClose(first('time'), [Date.now() / 1000], 3600, 'the time');
      });

      it("reads the pack's size, wind and models, and paints it", async () => {
        const { version } = await server.daemon.get('/v1/health');
        assert.deepEqual(first('info'), [version, 16, [-32, -32, 32, 32]]);
        const [x, , z, mean] = first('air');
        assertClose(mean, [5, 0], 1e-6, 'the mean wind');
        assert.deepEqual(first('storm'), ['DustStorm', 0, 9]);
        const [heights, darkest, clearings] = first('ground');
        assert.deepEqual([heights, darkest > 0, clearings], [[0, 0, 0, 0, 0, 0, 1], true, '[]']);
        assert.ok(x > Math.abs(z));
        const model = await scene.get('species/vegetation/tree/0.glb');
        assert.equal(first('model')[0], model.toString('base64'));
        const { layers } = await scene.get('explain?at=4,5');
        assert.deepEqual(JSON.parse(first('explain')[0]).layers, layers);
        assert.deepEqual([...first('dirty'), ...first('left')], [[-48, -48, 48, 48], 0]);
      });

      it("answers queries as the server does, and follows a match's state", async () => {
        const zs = Array.from({ length: 40 }, (_, i) => i - 20);
        const { rays, overlaps, cover } = await scene.post('query', {
          rays: zs.map((z) => ({ from: [-30, 0.5, z], to: [30, -0.25, z] })),
          overlaps: [{ sphere: { center: [0, 0, 0], radius: 20 } }],
          cover: [{ position: [4, 5], height: 1.5 }],
        });
        const hits = rays.map(({ hit, visibility }) => [hit.id ?? null, hit.distance, visibility]);
        assert.deepEqual(first('hits'), [hits]);
        assert.deepEqual(first('kept'), [true, hits.map(([id]) => id)]);
        assert.deepEqual(first('cover'), [cover[0].hidden, cover[0].canopy, cover[0].grass_height]);
        assert.deepEqual(
          first('overlaps')[0].sort(),
          overlaps[0].instances.map(({ id }) => id).sort(),
        );
        const shapes = [...new Set(first('shapes')[0])].sort();
        assert.match(shapes.join(), /^vegetation\/post Hull 3,vegetation\/tree Cylinder 0$/);
        const instances = await instancesOf(scene, 'rect=0,0,16,16&set=plants');
        const solids = instances.map(({ id }) => [id, /tree|post/.test(id)]);
        assert.deepEqual(first('instances')[0].sort(), solids.sort());

        assert.deepEqual(['received', 'revisions', 'felled', 'restored'].map(first), [
          [true, false, true],
          [1, 2],
          [true, '["vegetation~tree~1~1"]'],
          [true],
        ]);
      });

      it('turns mistakes into exceptions', () => {
        const wanted = [
          /^System,Cannot read nö such.spx/,
          /^Argument,.*gräss/,
          /^ArgumentException,It holds 1, and needs 40/,
          /^Data,/,
          /^ArgumentException,It holds 31, and needs 32/,
          /^ObjectDisposedException/,
        ];
        wanted.forEach((pattern, i) => assert.match(said('mistake')[i].join(), pattern));
      });

      it('makes no garbage in a walk through the level', () => {
        const [bytes, ...work] = first('garbage');
        assert.equal(bytes, 0);
        assert.ok(
          work.every((count) => count > 0),
          String(work),
        );
      });
    });
  }

  it("the example gives the server's plants and wind", async () => {
    const read = (folder) => run('dotnet', built('Reader'), join(user.folder, folder));
    const plants = (await read('bäke')).map((line) => {
      const [, id, position, wind] = /^(\S+) at (.*) wind (.*)$/.exec(line);
      return { id, position: JSON.parse(position), wind: JSON.parse(wind) };
    });
    const request = { camera: { ...camera, position: [0, 30, 60], far: 300 }, sets: ['plants'] };
    const { instances } = await scene.post('visible', request);
    assert.equal(new Set(plants.map(({ id }) => id)).size, instances);

    const records = new Map((await fetchRecords(scene, '?set=plants')).map((r) => [r.id, r]));
    const points = plants.map(({ position: [x, , z] }) => [x, 2, z]);
    const time = (await scene.get('wind')).valid_from;
    const { samples } = await scene.post('wind/sample', { time, points });
    plants.forEach(({ id, position, wind }, i) => {
      assertClose(position, records.get(id).position, 1e-4, id);
      assertClose(wind, samples[i].velocity, 1e-3, id);
    });
    await assert.rejects(read('absent'), /bake.json: No such file/);
  });
});
