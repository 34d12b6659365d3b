// A file that is damaged, or from a later version, is named and left alone, and the rest is served.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';

import { Daemon, daemonFor, temporaryFolder } from './lib/daemon.js';
import { isLong, scrub, seededRandom } from './lib/fixtures.js';
import { signpost } from './lib/glb.js';
import { addHills, bareScene, paintedScene } from './lib/scenes.js';

const PAGE_BYTES = 4096;
const HURT = '/v1/scenes/hurt';

/** What each file holds, a change that would write to it, and how a problem names it. */
const files = {
  'scenes/scene-hurt.db': {
    reads: ['source', 'bins', 'history', 'objects'].map((path) => `${HURT}/${path}`),
    change: ['POST', `${HURT}/paint`, { layer: 'vegetation', fill: {} }],
    named: /file of the scene 'hurt'/,
  },
  'scenes/wind-hurt.db': {
    reads: [`${HURT}/wind`, `${HURT}/rooms`, `${HURT}/wind?room=match`],
    change: ['PUT', `${HURT}/wind`, { speed: 2 }],
    named: /wind of the scene 'hurt'/,
  },
  'library.db': {
    reads: ['/v1/biomes', '/v1/biomes/mulga', '/v1/models', '/v1/models/post'],
    change: ['PUT', '/v1/biomes/more', { species: [] }],
    named: /file of the library/,
  },
};

const sound = { replies: new Map() };

before(async () => {
  const daemon = await Daemon.start({ fast: true });
  await daemon.put('/v1/biomes/scrub', { species: scrub.species.slice(1, 2) });
  await daemon.put('/v1/biomes/mulga', { title: 'In place of the shipped one', species: [] });
  await daemon.put('/v1/models/post', signpost({ extras: { padding: 'x'.repeat(10000) } }));
  await bareScene(daemon, {}, 'other');
  const scene = await paintedScene(daemon, {}, 'hurt');
  await scene.post('paint', { layer: 'vegetation', fill: {}, pattern: { noise: { size: 9 } } });
  await addHills(scene);
  await scene.put('objects/rock', { circle: { center: [3, 4], radius: 5 } });
  await scene.put('wind', { speed: 17 });
  await scene.put('rooms/match', {});
  for (const path of [
    ...Object.values(files).flatMap(({ reads }) => reads),
    '/v1/scenes/other/source',
  ]) {
    sound.replies.set(path, await daemon.get(path));
  }
  await daemon.stop();
  sound.data = daemon.data;
});

function copyWith(file, harm) {
  const data = temporaryFolder();
  cpSync(sound.data, data, { recursive: true });
  const bytes = harm(readFileSync(join(data, file)));
  writeFileSync(join(data, file), bytes);
  return { data, assertUntouched: () => assert.ok(readFileSync(join(data, file)).equals(bytes)) };
}

/** Each read is refused with `code`, or is as it was. Gives whether any was refused. */
async function serveWith(file, harm, { code = 'damaged', fast = true } = {}) {
  const { reads, change, named } = files[file];
  const { data, assertUntouched } = copyWith(file, harm);
  const daemon = await Daemon.start({ data, fast });
  let isFound = false;
  try {
    for (const path of [...reads, '/v1/scenes/other/source']) {
      const { status, json, bytes } = await daemon.send('GET', path);
      if (status === 200 || !reads.includes(path)) {
        assert.deepEqual(json ?? bytes, sound.replies.get(path), path);
      } else {
        assert.equal(json.code, code, json.detail);
        assert.match(json.detail, named);
        isFound = true;
      }
    }
    if (isFound) await daemon.refuse(code, ...change);
    await daemon.post('/v1/scenes/other/paint', { layer: 'vegetation', fill: {} });
  } finally {
    await daemon.stop();
  }
  if (isFound) {
    assertUntouched();
    assert.match(daemon.log, named);
  }
  rmSync(data, { recursive: true });
  return isFound;
}

const wrecks = {
  'has no bytes': () => Buffer.alloc(0),
  'is rubbish': (bytes) => bytes.fill('rubbish'),
  'has only part of its header': (bytes) => bytes.subarray(0, 80),
  'has lost its second half': (bytes) => bytes.subarray(0, bytes.length / 2),
  'is zeroed after its first page': (bytes) => bytes.fill(0, PAGE_BYTES),
};

for (const file in files) {
  test(`${file}, wrecked, is reported`, async () => {
    for (const [how, harm] of Object.entries(wrecks)) {
      assert.ok(await serveWith(file, harm, { fast: !/rubbish|zeroed/.test(how) }), `It ${how}`);
    }
  });

  // Pages that no read needs, such as those of the undo log, are not looked at.
  test(`${file}, with a bit flipped or a page misplaced, never gives a wrong answer`, async (t) => {
    const random = seededRandom(file.length);
    const pages = statSync(join(sound.data, file)).size / PAGE_BYTES;
    const flip = (page) => (bytes) => {
      // Among a page's rows, and not in its empty middle.
      let at = page * PAGE_BYTES + random.below(PAGE_BYTES);
      while (bytes[at] === 0 && (at + 1) % PAGE_BYTES) at++;
      bytes[at] ^= 1 << random.below(8);
      return bytes;
    };
    const misplace = (page) => (bytes) => {
      const from = ((page + 1 + random.below(pages - 1)) % pages) * PAGE_BYTES;
      bytes.copy(bytes, page * PAGE_BYTES, from, from + PAGE_BYTES);
      return bytes;
    };
    let [tried, found] = [0, 0];
    for (let round = 0; round < (isLong ? 10 : 1); round++) {
      for (let page = 1; page < pages; page++, tried++) {
        found += await serveWith(file, ((page + round) % 5 ? flip : misplace)(page));
      }
    }
    t.diagnostic(`${found} of ${tried} were in pages that the reads needed`);
    assert.ok(found > 0);
  });
}

test('a value that is changed into another good one is noticed', async () => {
  const swap = (from, to) => (bytes) => {
    assert.ok(bytes.includes(from), from);
    return Buffer.from(bytes.toString('latin1').replaceAll(from, to), 'latin1');
  };
  assert.ok(await serveWith('scenes/scene-hurt.db', swap('"radius":5', '"radius":7')));
  assert.ok(await serveWith('scenes/wind-hurt.db', swap('"speed":17', '"speed":13')));
  assert.ok(await serveWith('library.db', swap('In place', 'In plaid')));
});

test('a file of a newer format is refused, and for the library so is the whole folder', async () => {
  const newer = (bytes) => bytes.fill(99, 63, 64); // SQLite's user_version
  for (const file of ['scenes/scene-hurt.db', 'scenes/wind-hurt.db']) {
    assert.ok(await serveWith(file, newer, { code: 'newer_format' }));
  }
  const { data, assertUntouched } = copyWith('library.db', newer);
  await assert.rejects(Daemon.start({ data }), /left with 1: .*library has format 99.*Upgrade/);
  assertUntouched();
});

test('the log of a damaged file is kept too, and the scene can be deleted', async (t) => {
  const daemon = await daemonFor(t, { data: copyWith('library.db', (bytes) => bytes).data });
  await daemon.send(...files['scenes/scene-hurt.db'].change);
  await daemon.kill();
  const path = join(daemon.data, 'scenes/scene-hurt.db');
  const [whole, log] = [readFileSync(path), readFileSync(`${path}-wal`)];
  for (const harmed of [Buffer.alloc(0), whole.fill(0, PAGE_BYTES)]) {
    writeFileSync(path, harmed);
    await daemon.launch();
    await daemon.refuse('damaged', 'GET', `${HURT}/source`);
    await daemon.stop();
    assert.ok(readFileSync(path).equals(harmed) && readFileSync(`${path}-wal`).equals(log));
  }
  await daemon.launch();
  await daemon.delete(HURT);
  await bareScene(daemon, {}, 'hurt');
});
