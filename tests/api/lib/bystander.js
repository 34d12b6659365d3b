// A well-behaved client, which must be served whatever other clients do.
import assert from 'node:assert/strict';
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
