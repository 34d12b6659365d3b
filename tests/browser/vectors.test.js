// The renderer over spinifex.wasm, and both reference shaders on the GPU, against proto/vectors.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';

import { PNG } from 'pngjs';

import { Daemon, root, temporaryFolder } from '../api/lib/daemon.js';
import { launchBrowser, loadModule, newPage } from './lib/browser.js';

const read = (path) => readFileSync(join(root, 'proto', path), 'utf8');
const bytesOf = (name) => [...Buffer.from(read(`vectors/${name}`).replace(/\s/g, ''), 'hex')];
const [bin, far, levels, wind, trample] = ['bin', 'far', 'levels', 'wind', 'trample'].map((name) =>
  JSON.parse(read(`vectors/${name}.json`)),
);

function assertClose(found, expected, within, what) {
  assert.equal(found.length, expected.length, what);
  const isClose = found.every((value, i) => Math.abs(value - expected[i]) <= within);
  assert.ok(isClose, `${what}: ${found} is not within ${within} of ${expected}`);
}

// Each takes a place, its height and a phase or y; an offset; and a wind colour.
const MAINS = {
  wind: `
    SpxAir here = spxWindAt(SPX_WIND_ARGS plant.xy, plant.z);
    air = vec4(here.velocity, here.dust);
    SpxAir over = spxWindAtPlant(SPX_WIND_ARGS plant.xy, plant.z);
    bent = vec4(spxBend(offset.xyz, color.rgb, plant.z, plant.w, over), here.ripple);`,
  trample: `
    vec2 push = spxPushAt(SPX_TRAMPLE_ARGS plant.xwy, plant.z);
    air = vec4(push, 0.0, 0.0);
    bent = vec4(spxTrample(offset.xyz, offset.xyz, color.rgb, push), 0.0);`,
};

const shaders = (language) =>
  read(`shaders/wind.${language}`) + read(`shaders/trample.${language}`);

const glsl = (main) => `#version 300 es
  precision highp float;
  ${shaders('glsl')}
  layout(location = 0) in vec4 plant;
  layout(location = 1) in vec4 offset;
  layout(location = 2) in vec4 color;
  out vec4 air, bent;
  void main() {
    ${main.replace(/SPX_\w+_ARGS/g, '')}
    gl_Position = vec4(0.0);
  }`;

/** As GLSL. The code goes in a function with these `inputs`, which are given these `values`. */
function hlsl(main, { head = '', inputs = '', values = '' } = {}) {
  const folder = temporaryFolder();
  const [source, binary] = ['wind.hlsl', 'wind.spv'].map((name) => join(folder, name));
  writeFileSync(
    source,
    `${head}
    ${shaders('hlsl')}
    void run(${inputs} float4 plant, float4 offset, float4 color, out float4 air, out float4 bent) {
      ${main.replace(/\bvec(\d)/g, 'float$1')}
    }
    float4 main(float4 plant : A, float4 offset : B, float4 color : C,
                out float4 air : D, out float4 bent : E) : SV_Position {
      run(${values} plant, offset, color, air, bent);
      return float4(0.0, 0.0, 0.0, 0.0);
    }`,
  );
  execFileSync('glslangValidator', [...'-D -V -S vert -e main -o'.split(' '), binary, source]);
  const names = ['air', 'bent'].flatMap((name, i) => [
    '--rename-interface-variable',
    'out',
    i,
    name,
  ]);
  const flags = ['--es', '--version', '300', '--flatten-ubo', ...names].map(String);
  return execFileSync('spirv-cross', [binary, ...flags], { encoding: 'utf8' });
}

/** A Custom node of an Unreal material is a function, with a sampler after each texture input. */
function hlslInUnreal(main) {
  const textures = ['spxWind', 'spxGusts', 'spxPushers', 'spxTrail'];
  const each = (text) => textures.map(text).join('');
  return hlsl(main, {
    head: `#define SPX_WIND_TEXTURE_INPUTS 1
      #define SPX_TRAMPLE_TEXTURE_INPUTS 1
      ${each((name) => `Texture2D Material_${name}; SamplerState Material_${name}Sampler;`)}`,
    inputs: each((name) => `Texture2D ${name}, SamplerState ${name}Sampler,`),
    values: each((name) => `Material_${name}, Material_${name}Sampler,`),
  });
}

describe('test vectors', () => {
  let daemon, browser, page;

  before(async () => {
    [daemon, browser] = await Promise.all([Daemon.start({ fast: true }), launchBrowser()]);
    page = await newPage(browser, daemon);
    await loadModule(page, daemon, join(root, 'tests/browser/lib/vectors-page.js'));
    await page.waitForFunction(() => window.vectorsPage);
  });

  after(async () => {
    await Promise.all([browser.close(), daemon.stop()]);
    assert.deepEqual(page.faults, []);
  });

  it('reads a buffer', async () => {
    const found = await page.evaluate((bytes) => {
      const { instancesIn, withBuffer } = window.vectorsPage;
      const info = withBuffer(Uint8Array.from(bytes), 0, (buffer) => buffer.info);
      return { ...info, bounds: info.bounds_m, instances: instancesIn(bytes) };
    }, bytesOf('bin.hex'));
    for (const field of ['set', 'lod', 'x', 'z', 'count', 'bounds']) {
      assert.deepEqual(found[field], bin[field], field);
    }
    const batchOf = (i) => bin.batches.findLast(({ first }) => first <= i);
    assert.equal(found.instances.length, bin.records.length);
    bin.records.forEach(({ id, mat3x4 }, i) => {
      const { matrix, vigour, phase, scale, ...instance } = found.instances[i];
      const corner = [bin.x * bin.bin_size, 0, bin.z * bin.bin_size];
      const rows = corner.flatMap((shift, row) =>
        [0, 4, 8, 12].map((column) => matrix.elements[column + row] - (column === 12 ? shift : 0)),
      );
      assert.deepEqual([instance.id, instance.variant], [id, batchOf(i).variant]);
      assertClose([...rows, vigour, phase, scale, 0], mat3x4, 1e-5, id);
    });
  });

  it('reads a far bin', async () => {
    const found = await page.evaluate((bytes) => {
      const instances = window.vectorsPage.instancesIn(bytes);
      return instances.map(({ id, variant, position }) => ({
        id,
        variant,
        position: [...position],
      }));
    }, bytesOf('far.hex'));
    assert.deepEqual(found, far.records);
  });

  it('lists each level that an instance needs, and gives it its share of pixels', async () => {
    const found = await page.evaluate(async ({ looks, viewpoints, cases }) => {
      const { LEVEL_GLSL, levelRange, levelUniform, runShader } = window.vectorsPage;
      const runs = cases.flatMap(({ look, viewpoint, position, scale }, at) => {
        const { eye, orthographic, magnification, shadows } = viewpoints[viewpoint];
        const away = orthographic ? 1 : Math.hypot(...position.map((v, i) => v - eye[i]));
        const m = (magnification * scale) / Math.max(away, 0.01);
        const { bounds: bounds_m, screen_sizes } = looks[look];
        const own = { bounds_m, screen_sizes, level_count: screen_sizes.length };
        return screen_sizes.map((_, level) => {
          const range = levelRange(own, level, shadows);
          const isListed = m > Math.max(range.own[0], range.shown[0]) && m < range.finer[1];
          return { at, level, isListed, rows: levelUniform(range), inputs: [[m, 0, 0, 0]] };
        });
      });
      const shader = `#version 300 es
        ${LEVEL_GLSL}
        layout(location = 0) in vec4 given;
        out vec4 air, bent;
        void main() { air = bent = spxLevelShare(given.x).xyxy; }`;
      const shares = await runShader(shader, runs);
      return runs.map(({ at, level, isListed }, i) => ({ at, level, isListed, share: shares[i] }));
    }, levels);
    assert.equal(new Set(found.map(({ at }) => at)).size, levels.cases.length);
    for (const { at, level, isListed, share } of found) {
      const { level: first, split, shown } = levels.cases[at];
      const [from, to] = { [first]: [0, split], [first + 1]: [split, shown] }[level] ?? [0, 0];
      const what = `level ${level} of case ${at}`;
      assert.equal(isListed, to > from, what);
      assertClose([share[1] - share[0], isListed ? share[0] : from], [to - from, from], 1e-5, what);
    }
  });

  it('reads a bundle, and refuses either file when it is cut short or newer', async () => {
    const found = await page.evaluate(
      ([buffer, bundle]) => {
        const { splitBundle, withBuffer } = window.vectorsPage;
        const decodeBuffer = (bytes) => withBuffer(bytes, 0, ({ info }) => info);
        const outcome = (decode, bytes) => {
          try {
            return decode(Uint8Array.from(bytes)) && 'accepted';
          } catch (error) {
            return `${error.code}: ${error.message}`;
          }
        };
        const cuts = (decode, bytes) => bytes.map((_, end) => outcome(decode, bytes.slice(0, end)));
        return {
          parts: splitBundle(Uint8Array.from(bundle)).map((bytes) => [
            decodeBuffer(bytes).hash,
            [...bytes],
          ]),
          cuts: [...new Set([...cuts(decodeBuffer, buffer), ...cuts(splitBundle, bundle)])],
          newer: outcome(decodeBuffer, Object.assign([...buffer], { 4: 2 })),
        };
      },
      [bytesOf('bin.hex'), bytesOf('bundle.hex')],
    );
    assert.deepEqual(found.parts[0], [bin.hash, bytesOf('bin.hex')]);
    assert.equal(found.parts[1][1].length, 64);
    found.cuts.forEach((outcome) =>
      assert.match(outcome, /^data: The (buffer|bundle) was refused/),
    );
    assert.match(found.newer, /version 2/);
  });

  it('evaluates the wind', async () => {
    const found = await page.evaluate(({ document, times, bases, samples, uniforms }) => {
      const at = (time) => window.vectorsPage.windAt(document, time);
      const timeAt = (serverTime) => {
        const own = at(0);
        own.setServerTime(serverTime);
        return own.info().time_s;
      };
      return {
        times: times.map((each) => [timeAt(each.server_time)]),
        bases: bases
          .map(({ time }) => at(time).info())
          .map((info) => [...info.mean_mps, ...info.offset_m, info.gustiness]),
        samples: samples.map(({ time, point }) => [...at(time).evaluate(point)]),
        uniforms: uniforms.map(({ time, origin, rows }) => [
          ...at(time)
            .uniforms(...origin)
            .subarray(0, 4 * rows.length),
        ]),
      };
    }, wind);
    const numbers = {
      times: ({ time }) => [time],
      bases: ({ mean, offset, gustiness }) => [...mean, ...offset, gustiness],
      samples: ({ velocity, dust }) => [...velocity, dust],
      uniforms: ({ rows }) => rows.flat(),
    };
    for (const [list, of] of Object.entries(numbers)) {
      assert.ok(wind[list].length > 0);
      wind[list].forEach((each, i) => assertClose(found[list][i], of(each), 1e-5, list + i));
    }
  });

  it("computes the server's gust texture", async () => {
    const { data } = PNG.sync.read(await daemon.get('/v1/wind/texture.png'));
    const found = await page.evaluate(() => new window.vectorsPage.Wind().texels().join());
    assert.ok(found === data.filter((_, i) => i % 4 < 3).join());
  });

  it('trusts the quickest round trip', async () => {
    const found = await page.evaluate(() => {
      const clock = new window.vectorsPage.Clock();
      clock.addSample(1, 1001.01, 1.02);
      clock.addSample(2, 1002.9, 3);
      return clock.read(4);
    });
    assertClose([found], [1004], 1e-9, 'the clock');
  });

  it('keeps a trail map', async () => {
    const found = await page.evaluate(({ frames, origin }) => {
      const kept = window.vectorsPage.trampleAfter(frames, origin);
      return { rows: kept.rows, texels: kept.texels.join() };
    }, trample);
    assertClose(found.rows.slice(0, 4 * trample.rows.length), trample.rows.flat(), 1e-5, 'rows');
    const texels = found.texels.split(',').map(Number);
    for (const { at, bytes } of trample.texels) {
      const first = 2 * (256 * at[1] + at[0]);
      assertClose(texels.slice(first, first + 2), bytes, 1, `texel ${at}`);
    }
  });

  it('prefixes each parameter and local of the shaders', () => {
    for (const language of ['glsl', 'hlsl']) {
      const code = shaders(language).replace(/\/\/.*|struct SpxAir \{[^}]*/g, '');
      const names = [...code.matchAll(/\b(?:(?:float|int|vec|bool)\d?|SpxAir) (\w+)/g)];
      assert.ok(names.length > 100);
      assert.deepEqual(
        names.map((match) => match[1]).filter((name) => !name.startsWith('spx')),
        [],
      );
    }
  });

  it('names each sampler after its texture for Unity', () => {
    const head = '#define UNITY_VERSION 202230';
    assert.match(hlsl(MAINS.wind, { head }), /spxGustssamplerspxGusts\b/);
    assert.match(hlsl(MAINS.trample, { head }), /spxTrailsamplerspxTrail\b/);
  });

  const languages = { GLSL: glsl, HLSL: hlsl, 'HLSL with texture inputs': hlslInUnreal };
  for (const [name, source] of Object.entries(languages)) {
    it(`tramples with the ${name} on the GPU`, async () => {
      const found = await page.evaluate(
        ([shader, { frames, origin, rows, plants }]) => {
          const cases = plants.map(({ root: [x, y, z], height, offset, color }) => ({
            rows: rows.flat(),
            inputs: [
              [x - origin[0], z - origin[1], height, y],
              [...offset, 0],
              [...color, 0],
            ],
          }));
          const { runShader, trampleAfter } = window.vectorsPage;
          return runShader(shader, cases, trampleAfter(frames, origin).texels);
        },
        [source(MAINS.trample), trample],
      );
      assert.ok(trample.plants.length > 0);
      trample.plants.forEach(({ what, push, moved }, i) => {
        assertClose(
          [...found[i].slice(0, 2), ...found[i].slice(4, 7)],
          [...push, ...moved],
          0.02,
          what,
        );
      });
    });

    it(`gets the wind and the bend from the ${name} on the GPU`, async () => {
      const cases = [
        ...wind.samples.map(({ time, point: [x, height, z] }) => ({ time, root: [x, z], height })),
        ...wind.bends,
      ];
      const found = await page.evaluate(
        ([document, shader, all]) => {
          const inputsOf = ({
            time,
            root,
            height,
            phase = 0,
            offset = [0, 1, 0],
            color = offset,
          }) => {
            const origin = root.map((metres) => 256 * Math.round(metres / 256));
            const plant = [root[0] - origin[0], root[1] - origin[1], height, phase];
            const rows = window.vectorsPage.windAt(document, time).uniforms(...origin);
            return { rows, inputs: [plant, [...offset, 0], [...color, 0]] };
          };
          return window.vectorsPage.runShader(shader, all.map(inputsOf));
        },
        [wind.document, source(MAINS.wind), cases],
      );
      wind.samples.forEach(({ velocity, dust, ripple }, i) => {
        assertClose(found[i].slice(0, 3), velocity, 0.1, `velocity ${i}`);
        assertClose([found[i][3], found[i][7]], [dust, ripple], 0.02, `dust and ripple ${i}`);
      });
      assert.ok(wind.bends.length > 0);
      wind.bends.forEach(({ bent }, i) => {
        assertClose(found[wind.samples.length + i].slice(4, 7), bent, 0.01, `bend ${i}`);
      });
    });
  }
});
