// What was acknowledged is there after kill -9 or a power cut, and nothing is there by halves.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { assertSameItems } from './lib/checks.js';
import { Daemon, daemonFor, temporaryFolder } from './lib/daemon.js';
import { VolatileDisk, callsIn, preloading } from './lib/disk.js';
import { isLong, scrub, seededRandom } from './lib/fixtures.js';
import { addHills, idsOf, paintedScene } from './lib/scenes.js';
import { NumberedEditors, cycleOf, kinds } from './lib/numbered-editors.js';

/** Starts it, and kills it while it recovers the library and then the scenes. */
async function killWhileStarting({ program, data }, delayMs) {
  const args = ['--listen', '127.0.0.1:0', '--data', data];
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'ignore'] });
  const closed = once(child, 'close');
  child.stdout.once('data', (line) => {
    const url = /http\S+/.exec(line)[0];
    for (const name of child.killed ? [] : ['Level', 'sourced']) {
      get(`${url}/v1/scenes/${name}`, { agent: false }).on('error', () => {});
    }
  });
  await sleep(delayMs);
  child.kill('SIGKILL');
  assert.deepEqual(await closed, [null, 'SIGKILL']);
}

test('concurrent changes of every kind survive kill -9 at any moment', async (t) => {
  const random = seededRandom(9);
  const daemon = await daemonFor(t, { fast: true });
  const team = await NumberedEditors.setUp(daemon);
  const rounds = isLong ? 1000 : 50;
  let [cutShort, landed] = [0, 0];

  for (let round = 0; round < rounds; round++) {
    let isEnding = false;
    const keepChanging = async (kind) => {
      try {
        while (!isEnding) {
          const { status, json } = await team.attempt(daemon, kind);
          assert.ok(status < 300 || (isEnding && status === 503), `${kind}: ${json?.detail}`);
        }
      } catch (error) {
        if (!isEnding || error instanceof assert.AssertionError) throw error;
      }
    };
    const endSoon = async () => {
      await sleep(random.between(0, isLong ? 200 : 60));
      isEnding = true;
      if (round % 4 === 0) {
        daemon.child.kill('SIGTERM'); // so that the kill may find it moving its logs into its files
        await sleep(random.between(0, 15));
      }
      await daemon.kill();
    };
    await Promise.all([endSoon(), ...kinds.map(keepChanging)]);
    if (round % 3 === 0) await killWhileStarting(daemon, random.between(0, 30));
    await daemon.launch();
    cutShort += team.unsure.size;
    landed += await team.check(daemon);
  }
  const acknowledged = Object.values(team.done).reduce((sum, n) => sum + n + 1, 0);
  t.diagnostic(
    `${rounds} rounds, ${acknowledged} changes; ${landed} of ${cutShort} cut short landed`,
  );
  assert.ok(cutShort > 0, 'no kill met a change');
});

test('a power cut at any sync loses nothing that was acknowledged', async (t) => {
  const root = realpathSync(temporaryFolder());
  const tracePath = join(temporaryFolder(), 'trace');
  const env = preloading({ SPINIFEX_DISK_TRACE: tracePath });
  const daemon = await daemonFor(t, { fast: true, env, data: join(root, 'data') });

  // What the team knew as the trace grew.
  const team = await NumberedEditors.setUp(daemon);
  const moments = [];
  const mark = (known) => moments.push({ offset: statSync(tracePath).size, team: known });
  const changeOnce = async (kind) => {
    const waiting = team.copy();
    waiting.unsure.add(kind);
    mark(waiting);
    await team.change(daemon, kind);
    mark(team.copy());
  };
  mark(team.copy());
  for (let run = 0; run < (isLong ? 2 : 1); run++) {
    for (const kind of kinds) {
      for (let i = 0; i < cycleOf(kind); i++) await changeOnce(kind);
    }
    // Enough for the log to be moved into the file, and begun again, while the scene is in use.
    for (let i = 0; i < (isLong ? 50 : 0); i++) await changeOnce('import');
    await daemon.stop();
    await daemon.launch();
    await changeOnce('paint');
  }

  const random = seededRandom(4);
  const losses = {
    all: () => false,
    most: () => random.below(5) === 0,
    half: () => random.below(2) === 0,
    few: () => random.below(20) > 0,
    none: () => true,
  };
  const disk = new VolatileDisk(root);
  let cuts = 0;
  const cutPower = async (known, loss, when) => {
    const folder = temporaryFolder();
    disk.cutPower(folder, losses[loss]);
    const survivor = await Daemon.start({ fast: true, data: join(folder, 'data') });
    try {
      await (known?.copy() ?? (await NumberedEditors.setUp(survivor))).check(survivor);
    } catch (error) {
      throw new Error(`Losing ${loss} of what was not synced, ${when}`, { cause: error });
    } finally {
      await survivor.kill();
      rmSync(folder, { recursive: true });
    }
    cuts++;
  };

  let syncs = 0;
  for (const call of callsIn(readFileSync(tracePath))) {
    const known = moments.findLast(({ offset }) => offset < call.end)?.team;
    if (call.what === 'sync' && (++syncs % 8 === 0 || known || isLong)) {
      const names = Object.keys(losses);
      for (const loss of isLong ? names : [names[1 + (syncs % 4)]]) {
        await cutPower(known, loss, `before sync ${syncs}, of ${call.path}`);
      }
    }
    disk.take(call);
    const answered = moments.find(({ offset }) => offset === call.end)?.team;
    if (answered?.unsure.size === 0) await cutPower(answered, 'all', `after sync ${syncs}`);
  }
  t.diagnostic(`${cuts} power cuts, among ${syncs} syncs`);
  assert.ok(syncs > kinds.length, 'the syncs were not traced');
});

test('terrain, removals, new scenes and deletions survive kill -9', async (t) => {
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
