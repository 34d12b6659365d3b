// The single file grows the golden scenes' bytes from their packs, however it is compiled.
// SPINIFEX_CORE_BUILDS names its builds; see scripts/lib/other-builds.sh.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { gzipSync } from 'node:zlib';

import { PNG } from 'pngjs';

import { Daemon, root, temporaryFolder } from '../api/lib/daemon.js';
import { makeShowcase, sha, SHOWCASES } from '../api/lib/showcase.js';
import { launchBrowser, loadModule, pageFor } from '../browser/lib/browser.js';
import { serveFolder } from '../browser/lib/file-server.js';
import { survey } from './lib/survey.js';
import { importCore, wasmPath } from './lib/wasm.js';

const golden = JSON.parse(readFileSync(join(root, 'tests/builds/golden.json')));
const folder = join(root, 'build/single-file');
const builds = process.env.SPINIFEX_CORE_BUILDS?.split(' ') ?? [];

/** A pack holds paint as cells, so this has each build work out brushes and patterns too. */
function paintAround([x, z]) {
  const points = [
    [x - 30, z + 3, 0.2],
    [x + 2, z - 11, 1],
    [x + 31, z + 9, 0.6],
  ];
  const box = { center: [x - 9, z + 17], size: [31, 13], yaw: 37 };
  return [
    { fill: {}, mode: 'erase', value: 0.4, pattern: { noise: { size: 11 } } },
    { fill: { box }, mode: 'add', soft_edge: 4, pattern: { slope: [3, 22] } },
    { stroke: { radius: 7, points }, value: 0.55, strength: 0.9 },
    { stroke: { radius: 9, points }, mode: 'smooth', blur: 3 },
  ].map((operation) => ({ layer: 'vegetation', ...operation }));
}

const digestOf = (lines) => sha([...lines].sort().join('\n'));

/** A survey's lines, in the form of golden.json. */
function printsOf(text) {
  const groups = {};
  for (const [label, value] of text
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split('\t'))) {
    (groups[label] ??= []).push(value);
  }
  const { species: keys, terrain, ...buffers } = groups;
  const prints = { species: {}, terrain: sha(Buffer.from(terrain[0], 'hex')) };
  keys.forEach((key) => (prints.species[key] = (prints.species[key] ?? 0) + 1));
  Object.entries(buffers).forEach(([label, lines]) => (prints[label] = digestOf(lines)));
  return prints;
}

async function makeLevel(daemon, name) {
  const scene = await makeShowcase(daemon, name);
  const [pack, paint] = [await scene.get('pack'), paintAround(SHOWCASES[name].center)];
  const { width, height } = PNG.sync.read(await scene.get('terrain?format=png'));
  await scene.post('paint', paint);
  const { bins } = await scene.get('bins');
  const frozen = ['species', 'terrain', 'buffers lod=0', 'buffers lod=1', 'buffers lod=3'];
  const expected = Object.fromEntries(frozen.map((key) => [key, golden[name][key]]));
  expected.painted = digestOf(bins.map(({ x, z, set, hash }) => [x, z, set, hash].join()));
  assert.notEqual(expected.painted, expected['buffers lod=0']);
  return { name, pack, paint, size: [width, height], expected };
}

describe('the golden digests', () => {
  const levels = [];
  const files = temporaryFolder();
  let server;

  before(async () => {
    const daemon = await Daemon.start({ fast: true });
    for (const name in SHOWCASES) {
      const level = await makeLevel(daemon, name);
      levels.push(level);
      mkdirSync(join(files, name));
      writeFileSync(join(files, name, 'level.spx'), level.pack);
      writeFileSync(join(files, name, 'paint.json'), JSON.stringify(level.paint));
    }
    [server] = await Promise.all([serveFolder(files), daemon.stop()]);
  });

  after(() => server.close());

  async function check(surveyOf) {
    for (const level of levels) {
      assert.deepEqual(printsOf(await surveyOf(level)), level.expected, level.name);
    }
  }

  function runBuild(build, { name, size }) {
    const cwd = join(files, name);
    const words = ['level.spx', 'paint.json', ...size.map(String)];
    const options = { cwd, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 26 };
    return execFileSync(join(folder, build, 'run'), words, options);
  }

  for (const build of builds) {
    if (build.endsWith('-fused')) {
      it(`are refused by ${build}`, () =>
        assert.throws(() => runBuild(build, levels[0]), /-ffp-contract=off/));
    } else {
      it(`come from ${build}`, () => check((level) => runBuild(build, level)));
    }
  }

  it('come from WebAssembly in Node', async () => {
    const core = await importCore();
    await check(({ pack, paint, size }) => survey(core, pack, paint, size));
  });

  it('come from WebAssembly in Chromium', async (t) => {
    const browser = await launchBrowser();
    const page = await pageFor(t, browser, server);
    t.after(() => browser.close());
    await loadModule(page, server, join(root, 'tests/builds/lib/survey-page.js'));
    await page.waitForFunction(() => globalThis.survey);
    await check(({ name, paint, size }) =>
      page.evaluate((given) => globalThis.survey(...given), [`/${name}/level.spx`, paint, size]),
    );
  });
});

it('spinifex.wasm is under 400 kB with gzip', () => {
  const { length } = gzipSync(readFileSync(wasmPath));
  assert.ok(length < 400_000, `${length} bytes`);
});

describe(
  'the single file',
  { skip: !builds.includes('gcc') && 'scripts/test builds makes it' },
  () => {
    const read = (name) => readFileSync(join(folder, name), 'utf8');

    /** With no header, so that only its own code shows. */
    function preprocess(...flags) {
      const input = (read('spinifex.h') + read('spinifex.c')).replace(
        /^#include (?!<float).*/gm,
        '',
      );
      const options = { input, encoding: 'utf8', maxBuffer: 1 << 26 };
      return spawnSync('gcc', ['-E', '-P', ...flags, '-x', 'c', '-'], options);
    }

    it('exports the functions of its header, and nothing else', () => {
      const declared = [...read('spinifex.h').matchAll(/^SPX_API[^(]*\b(spx_\w+)\(/gm)];
      const words = [
        '--extern-only',
        '--defined-only',
        '--just-symbols',
        join(folder, 'gcc/spinifex.o'),
      ];
      const exported = execFileSync('nm', words, { encoding: 'utf8' }).trim().split('\n');
      assert.deepEqual(exported.sort(), declared.map((match) => match[1]).sort());
    });

    it('has no GNU extension for a compiler that lacks them', () => {
      const extensions =
        /\b(__attribute__|__builtin_\w+|__extension__|__typeof__|__asm__|pragma GCC)\b|\[static /;
      assert.match(preprocess().stdout, extensions);
      const { status, stdout } = preprocess('-U__GNUC__');
      assert.equal(status, 0);
      assert.equal(extensions.exec(stdout)?.[0], undefined);
    });

    it('does not compile with flags that would change its bytes', () => {
      const x87 = process.arch === 'x64' ? ['-mfpmath=387'] : [];
      for (const flag of ['-ffast-math', '-Ofast', '-ffinite-math-only', ...x87]) {
        assert.match(preprocess(flag).stderr, /error: #error "Spinifex needs/, flag);
      }
    });
  },
);
