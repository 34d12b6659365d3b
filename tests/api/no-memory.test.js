// Whichever allocation fails, ours or a library's, the daemon answers rightly or says that it is
// out of memory. No edit is half made, nothing wrong is cached, and nothing hangs or leaks.
import assert from 'node:assert/strict';
import { mkdirSync, rmSync } from 'node:fs';
import { test } from 'node:test';

import { subscribe } from './lib/events.js';
import { isLong } from './lib/fixtures.js';
import { FROM_THEN_ON, Heap, ONCE } from './lib/heap.js';
import { document, operationOf } from './lib/openapi.js';
import { subscribeBySocket } from './lib/socket.js';
import {
  requestAction,
  isHangUp,
  REFUSED,
  AllocationFailer,
  stateOf,
  FEW_FAILURES,
} from './lib/allocation-failures.js';
import { emptyCache, makeRouteFixture, SCENE_PATH } from './lib/route-fixture.js';

const fixture = await makeRouteFixture();

// The reads that use tiles, bins or anything else in the cache, and the edits that are costly.
const CACHED =
  /bins|buffers|density|explain|export|instances|png|query|regenerate|sample|source|species|state|terrain|visible/;
const COSTLY = /source|pack|scenes\/new/;

/** The next message that is no heartbeat, or undefined if the daemon has hung up. */
async function hear(stream) {
  const message = await stream.next().catch((error) => assert.ok(isHangUp(error), error));
  if (!message && stream.closed) assert.match(`${(await stream.closed)[0]}`, /^(1006|1011)$/);
  return message?.type === 'heartbeat' ? hear(stream) : message;
}

/** An act that subscribes from the past, and hears the wind, the models, two changes and its pong. */
const catchingUp = (open) => async (daemon) => {
  let stream;
  try {
    stream = await open(
      daemon.scene('plain'),
      `?topics=wind,changes,models&after=${fixture.revision - 2}`,
    );
  } catch (error) {
    assert.ok(isHangUp(error) || /\b503\b/.test(error.message), error);
    return REFUSED;
  }
  try {
    stream.socket?.ping('there?');
    stream.send?.({ type: 'ping', id: 1 });
    const heard = [];
    while (heard.length < (stream.send ? 5 : 4)) {
      const message = await hear(stream);
      if (!message) return REFUSED;
      heard.push({ ...message, time: 0 });
    }
    return heard;
  } finally {
    stream.close();
  }
};

/** A subscriber hears of a change that lands, or is hung up on, and so knows to connect again. */
async function sweepNews(failer, open) {
  const scene = failer.daemon.scene('plain');
  let stream, revision;
  const listen = async () => {
    stream?.close();
    stream = await open(scene, '?topics=wind');
    revision = (await stream.next('wind')).revision;
  };
  const turnWind = (daemon) =>
    requestAction(['PUT', `${SCENE_PATH}/wind`, { speed: revision % 50 }])(daemon);
  await listen();
  await failer.eachFault(turnWind, async () => {
    if ((await scene.get('wind')).revision === revision) return;
    const message = await hear(stream);
    if (message) assert.equal(message.revision, ++revision);
    else await listen();
  });
  stream.close();
  await failer.restoreScene();
}

function sweepChangedFile(failer) {
  const rewrite = async () => {
    fixture.writeHeath('Old heath');
    await failer.daemon.get('/v1/biomes/heath');
    fixture.writeHeath();
  };
  return failer.sweepRead(requestAction(['GET', '/v1/biomes/heath']), rewrite);
}

/** A biome that has been calibrated is remembered, so each success makes way for another. */
function sweepCalibration(failer) {
  const bush = { id: 'bush', stratum: 'shrub', per_hectare: 20, spacing: 1 };
  const calibrate = async (daemon) => {
    const answer = await requestAction([
      'PUT',
      '/v1/biomes/spare?dry_run=true',
      { species: [bush] },
    ])(daemon);
    return answer === REFUSED ? answer : { status: answer.status, warnings: answer.body.warnings };
  };
  return failer.sweepRead(calibrate, () => (bush.per_hectare += 0.001), FEW_FAILURES);
}

/** It starts with all of its library, or leaves with 1 and says why. Its data is none the worse. */
async function sweepStart(failer, layData) {
  const { daemon } = failer;
  const start = () =>
    daemon.launch().catch((error) => {
      assert.match(
        error.message,
        /^spinifexd left with 1: (.*\n)*spinifexd: .*(memory|thread).*\n$/,
      );
      return REFUSED;
    });
  const lookAndStop = async () => {
    const state = await stateOf(daemon, ['/v1/biomes', '/v1/models', '/v1/scenes']);
    await daemon.stop();
    layData();
    return state;
  };
  await failer.stop();
  layData();
  await daemon.launch();
  const expected = await lookAndStop();
  const check = async (answer) => {
    if (answer !== REFUSED) assert.deepEqual(await lookAndStop(), expected);
  };
  await failer.eachFault(start, check, FEW_FAILURES);
}

function emptyData({ data }) {
  rmSync(data, { recursive: true });
  mkdirSync(data);
}

const nameOf = ([method, path]) => `${method} ${path}`;

// Rows of [name, sweep, whether it is costly].
// prettier-ignore
const sweeps = [
  ...fixture.reads.map((row) => [
    nameOf(row),
    (s) => s.sweepRead(requestAction(row), () => CACHED.test(row[1]) && emptyCache(s.daemon)),
  ]),
  ...fixture.edits.map((row) => COSTLY.test(row[1])
    ? [nameOf(row), (s) => s.sweepEdit(row, FEW_FAILURES), true]
    : [nameOf(row), (s) => s.sweepEdit(row)]),
  ['subscribing to events', (s) => s.sweepRead(catchingUp(subscribe))],
  ['subscribing by WebSocket', (s) => s.sweepRead(catchingUp(subscribeBySocket))],
  ['sending news as events', (s) => sweepNews(s, subscribe)],
  ['sending news by WebSocket', (s) => sweepNews(s, subscribeBySocket)],
  ['reading a changed biome file', sweepChangedFile],
  ['calibrating a biome', sweepCalibration, true],
  ['opening a scene', (s) => s.sweepRead(requestAction(['GET', `${SCENE_PATH}/source`]), () => s.restoreScene(), FEW_FAILURES)],
  ['starting a thread', (s) => s.sweepRead(requestAction(['GET', '/v1/scenes']), () => s.restart()), true],
  ['starting', (s) => sweepStart(s, () => s.restoreData()), true],
  ['starting for the first time', (s) => sweepStart(s, () => emptyData(s.daemon)), true],
];

test('every route has a request', () => {
  const rows = [...fixture.reads, ...fixture.edits, ['GET', `${SCENE_PATH}/stream`]];
  const tried = new Set(rows.map(([method, path]) => operationOf({ method, path })));
  for (const [template, item] of Object.entries(document.paths)) {
    for (const [method, operation] of Object.entries(item)) {
      assert.ok(!operation.responses || tried.has(operation), `${method} ${template}`);
    }
  }
});

for (const [words, mode] of Object.entries({ once: ONCE, 'from then on': FROM_THEN_ON })) {
  test(`each allocation fails ${words}`, async (t) => {
    const failer = new AllocationFailer(fixture, new Heap(mode));
    t.after(() => failer.stop());
    for (const [name, sweep, isCostly] of sweeps) {
      if (isCostly && mode !== ONCE && !isLong) continue;
      await t.test(name, async () => {
        if (isLong) failer.heap.forget(); // a short run skips what an earlier sweep has failed
        await failer.ready();
        await sweep(failer);
        await failer.ready();
      });
    }
    t.diagnostic(`${failer.faults} faults`);
    assert.ok(failer.faults > 0);
  });
}
