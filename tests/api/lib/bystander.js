// A good client, who must be served whatever others do, and a look at the daemon's process.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

import { Client } from './client.js';
import { stroke } from './editing.js';
import { subscribe } from './events.js';
import { scrub } from './fixtures.js';

/**
 * Takes two connections. `work()` paints, hears of it, fetches what grew, and changes the wind. It
 * fails if any edit so far has been lost, or anybody else has changed the scene.
 */
export async function bystander(test, daemon, headers = {}) {
  const client = Object.assign(new Client(), { url: daemon.url, headers });
  await client.put('/v1/biomes/scrub', scrub);
  const scene = await client.createScene({ biome: 'scrub', rect: [0, 0, 8, 8] }, 'bystander');
  const stream = await subscribe(scene, '?topics=changes&after=1');
  const good = {
    client,
    scene,
    revision: 1,
    async work() {
      const dab = stroke([[4, 4]], 4, { value: 0.5 + (good.revision % 5) / 10 });
      assert.equal((await scene.post('paint', dab)).revision, ++good.revision);
      assert.equal((await stream.next('change')).revision, good.revision);
      await scene.get((await scene.get('bins')).bins[0].url);
      await scene.put('wind', { speed: good.revision % 20 });
    },
    /** Works until the promise has settled, and gives its result. */
    async workDuring(promise) {
      let isOver = false;
      const over = promise.catch(() => {}).then(() => (isOver = true));
      while (!isOver) await Promise.all([good.work(), Promise.race([over, sleep(250)])]);
      return promise;
    },
    leave() {
      stream.close();
      client.hangUp();
    },
  };
  test.after(good.leave);
  return good;
}

/** Asks until the answer is true. The cap is there only so that a failure has a name. */
export async function eventually(what, ask) {
  for (const deadline = Date.now() + 180000; !(await ask()); await sleep(20)) {
    assert.ok(Date.now() < deadline, `It never came about that ${what}.`);
  }
}

const proc = (daemon, file) => `/proc/${daemon.child.pid}/${file}`;

/** The numbers of its open file descriptors. */
export const descriptorsOf = (daemon) => readdirSync(proc(daemon, 'fd')).map(Number);

/** The most memory that it has held. */
export const peakMegabytesOf = (daemon) =>
  /VmHWM:\s+(\d+)/.exec(readFileSync(proc(daemon, 'status'), 'utf8'))[1] / 1024;

/** The CPU time of its first thread, which runs the loop. */
export function loopSecondsOf(daemon) {
  const stat = readFileSync(proc(daemon, `task/${daemon.child.pid}/stat`), 'utf8');
  const [user, system] = stat.split(') ')[1].split(' ').slice(11).map(Number);
  return (user + system) / 100;
}
