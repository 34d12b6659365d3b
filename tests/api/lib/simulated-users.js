// The people on a busy scene. Each role makes a function that takes one turn, and throws if a
// request fails or an answer is wrong.
import assert from 'node:assert/strict';

import { decodeBundle } from './buffer.js';
import { stroke } from './editing.js';
import { subscribe } from './events.js';
import { subscribeBySocket } from './socket.js';

/** Half the side of the scene that they work in, in metres. */
export const HALF_SIDE = 256;

const somewhere = (random) => [0, 1].map(() => random.between(-HALF_SIDE, HALF_SIDE));

/** Drags strokes in pieces, takes some back, and moves a hundred rocks about. */
export function painter(scene, random, author) {
  let strokes = 0;
  const drag = async () => {
    const settings = {
      id: `${author}-${strokes++}`,
      layer: random.pick(['vegetation', 'vegetation', 'grass']),
      mode: random.pick(['set', 'add', 'erase', 'smooth']),
    };
    let from = somewhere(random);
    for (let piece = 0; piece < 3; piece++) {
      const to = from.map((metres) => metres + random.between(-8, 8));
      const headers = { 'idempotency-key': `${settings.id}-${piece}` };
      await scene.post(`paint?author=${author}`, stroke([from, to], 6, settings), headers);
      from = to;
    }
  };
  const dragAndUndo = async () => {
    await scene.post(`paint?author=${author}`, stroke([somewhere(random)], 12, { value: 0.3 }));
    await scene.post(`undo?author=${author}`);
    if (random.below(2)) await scene.post(`redo?author=${author}`);
  };
  const moveRock = () => {
    const rock = random.below(5) ? { circle: { center: somewhere(random), radius: 3 } } : null;
    return scene.patch(`objects?author=${author}`, { [`${author}-${random.below(100)}`]: rock });
  };
  const browse = () => scene.get(`history?author=${author}&limit=5`);
  return () => random.pick([drag, drag, dragAndUndo, moveRock, moveRock, browse])();
}

/** Flies a circle, and fetches the buffers that it lacks: one by its URL, and the rest together. */
export function camera(scene, random) {
  const radius = random.between(0.4, 0.9) * HALF_SIDE;
  const at = (angle, y) => [radius * Math.cos(angle), y, radius * Math.sin(angle)];
  let [angle, held] = [random.between(0, 2 * Math.PI), new Set()];
  return async () => {
    angle += 4 / radius;
    const lens = { position: at(angle, 20), target: at(angle + 0.2, 0), fov_y: 50, far: 100 };
    const { bins } = await scene.post('visible', { camera: lens, distance: { grass: 50 } });
    const [first, ...rest] = bins.filter(({ hash }) => !held.has(hash));
    held = new Set(bins.map(({ hash }) => hash));
    if (first) {
      // A painter may have got there first, and the protocol's answer to that is no failure.
      const { status, bytes, json } = await scene.send('GET', first.url);
      assert.ok(status === 200 ? bytes.length === first.bytes : json.code === 'stale_bin');
    }
    if (rest.length) {
      const bundle = await scene.post('buffers', { bins: rest });
      if (random.below(50) === 0) assert.equal(decodeBundle(bundle).length, rest.length);
    }
  };
}

/** Turns the wind, raises and cancels gusts, and runs short matches in rooms. */
export function weather(scene, random) {
  const turn = (query = '') => scene.put(`wind${query}`, { speed: random.between(0, 30) });
  const gust = async () => {
    const event = { type: 'gust', position: somewhere(random), duration: 600, fade_out: 0.1 };
    await scene.delete(`wind/events/${(await scene.post('wind/events', event)).id}`);
  };
  let matches = 0;
  const match = async () => {
    const room = `match-${matches++}`;
    const { revision } = await scene.put(`rooms/${room}`);
    await Promise.all([scene.get(`wind?room=${room}&after=${revision}`), turn(`?room=${room}`)]);
    await scene.delete(`rooms/${room}`);
  };
  const sample = () => scene.post('wind/sample', { points: [[0, 2, 0]] });
  return () => random.pick([turn, turn, gust, match, sample])();
}

/** Subscribes, hears the wind, and hangs up without a word. */
export function visitor(scene, random) {
  return async () => {
    const stream = await random.pick([subscribe, subscribeBySocket])(scene);
    assert.ok(await stream.next('wind'));
    stream.send?.({ type: 'ping' });
    assert.ok(await stream.next(stream.send ? 'pong' : 'resync'));
    stream.close();
  };
}

/** Listens until the scene is deleted. It must miss no change, and hear no older wind. */
export async function listen(stream, heard) {
  for (let message; (message = await stream.next()).type !== 'end'; heard.messages++) {
    if (message.type === 'wind') {
      assert.ok(message.revision > heard.wind);
      heard.wind = message.revision;
    } else if (message.type === 'change') {
      assert.equal(message.revision, ++heard.revision);
    } else {
      assert.equal(message.type, 'heartbeat');
    }
  }
}
