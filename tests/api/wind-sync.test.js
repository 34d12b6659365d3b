// Clients across a slow network agree on the wind, and one that does not read hurts nobody.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { assertClose } from './lib/checks.js';
import { Client } from './lib/client.js';
import { Daemon } from './lib/daemon.js';
import { subscribe } from './lib/events.js';
import { bareScene } from './lib/scenes.js';
import { subscribeBySocket } from './lib/socket.js';
import { ServerClock, startProxy } from './lib/clock-sync.js';
import { airAt, windTime } from './lib/wind.js';

const DELAY_MS = 100;
const daemon = await Daemon.start({ args: ['--timeout', '3600'], fast: true });
after(() => daemon.stop());

const steady = () => performance.now() / 1000;

/** Each gives how to ask the time, and how to wait for a revision of the wind. */
const transports = {
  async http(scene) {
    return {
      ask: async () => (await scene.get('time')).time,
      next: (revision) => scene.get(`wind?after=${revision}`),
    };
  },
  async websocket(scene) {
    const stream = await subscribeBySocket(scene, '?topics=wind');
    const winds = [];
    const take = async (type) => {
      for (;;) {
        const message = await stream.next();
        if (message.type === 'wind') winds.push(message);
        if (message.type === type) return message;
      }
    };
    return {
      async ask() {
        stream.send({ type: 'ping' });
        return (await take('pong')).time;
      },
      async next() {
        if (!winds.length) await take('wind');
        return winds.shift();
      },
    };
  },
};

/** A player behind a proxy of its own, whose clock reads `skew` seconds more than ours. */
async function join(t, name, transport, skew) {
  const proxy = await startProxy(daemon.url, { delayMs: DELAY_MS, jitterMs: 40, seed: skew });
  t.after(() => proxy.close());
  const client = Object.assign(new Client(), { url: proxy.url });
  const { ask, next } = await transports[transport](client.scene(name));
  const clock = new ServerClock(() => steady() + skew);
  let wind = await next(0);

  // A loaded machine spoils round trips, so go on until one is good. A real client never stops.
  const isGood = () => clock.best.trip < (2 * DELAY_MS + 16) / 1000 && clock.isSettled;
  for (let trips = 0; trips < 4 || !isGood(); trips++) await clock.measure(ask);
  return {
    async follow(revision) {
      while (wind.revision < revision) wind = await next(wind.revision);
    },
    timeAt: (ours) => windTime(wind, clock.time(ours + skew)),
    dustAt: (time) => airAt(wind, time, [0, 2, 0]).dust,
  };
}

test('players with clocks minutes apart, and late ones, agree within 20 ms', async (t) => {
  const scene = await bareScene(daemon);
  const joinAll = (...skews) =>
    Promise.all(skews.map((skew, n) => join(t, scene.name, n % 2 ? 'http' : 'websocket', skew)));
  const early = await joinAll(-431, 187, 290, -1200);

  await scene.put('wind', { clock: { rate: 0.5 } });
  const storm = await scene.post('wind/events', { type: 'dust_storm', duration: 3600 });
  const stormy = { ...(await scene.get('wind')), clock: { server: 0, local: 0, rate: 1 } };
  const { revision } = await scene.put('wind', { ...stormy, time: storm.start + 1800 });
  const players = [...early, ...(await joinAll(3600, -77))];
  await Promise.all(players.map((player) => player.follow(revision)));

  const [before, { wind_time: truth }, now] = [steady(), await scene.get('time'), steady()];
  const times = players.map((player) => player.timeAt(now));
  const spread = Math.max(...times) - Math.min(...times);
  t.diagnostic(`They are within ${(1000 * spread).toFixed(1)} ms.`);
  assert.ok(spread < 0.02, `${times}`);
  const { samples } = await scene.post('wind/sample', { time: truth, points: [[0, 2, 0]] });
  assert.ok(samples[0].dust > 0.5);
  for (const player of players) {
    assert.ok(player.timeAt(before) < truth + 0.01 && player.timeAt(now) > truth - 0.01);
    assertClose(player.dustAt(truth), samples[0].dust, 1e-6);
  }
});

test('subscribers that never read delay nobody, and skip to the newest wind', async () => {
  const scene = await bareScene(daemon);
  for (let n = 0; n < 64; n++) await scene.post('wind/events', { type: 'gust', duration: 3600 });
  const reader = await subscribeBySocket(scene, '?topics=wind');
  await reader.next('wind');

  // The system's socket buffers must fill first, and their size is its own affair.
  for (let changes = 600, hasSkipped = false; !hasSkipped; changes *= 2) {
    assert.ok(changes < 10000, 'The server queues without bound.');
    const stalled = [await subscribe(scene), await subscribeBySocket(scene)];
    stalled[1].socket.pause();
    let wind;
    for (let n = 1; n <= changes; n++) {
      wind = await scene.put('wind', { speed: n / 128 });
      assert.equal((await reader.next('wind')).revision, wind.revision);
    }
    stalled[1].socket.resume();
    hasSkipped = true;
    for (const stream of stalled) {
      let heard = 0;
      while ((await stream.next('wind')).revision < wind.revision) heard++;
      hasSkipped &&= heard < changes;
      stream.close();
    }
  }
  reader.close();
});
