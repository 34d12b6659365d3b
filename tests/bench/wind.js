// What it costs a server to tell many subscribers of one change. Ours includes the commit to disk.
import { once } from 'node:events';
import { connect } from 'node:net';

import { cpuMs, interleave, medianOf, memoryBytes, startDaemon, timed } from './measure.js';
import { startRedis } from './peers.js';
import { atMost, comparison, figure } from './table.js';

const CHANGES_A_ROUND = 4;
const JOINING_AT_ONCE = 100;
const SCENE = 'scenes/warm-up';

const HANDSHAKES = {
  SSE: '',
  WebSocket:
    'Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n' +
    `Sec-WebSocket-Key: ${Buffer.alloc(16).toString('base64')}\r\n`,
};

/** Sockets that have each sent `greeting`, and been answered with something that holds `welcome`. */
class Audience {
  sockets = [];
  #hear = () => {};

  static async gather(server, count, greeting, welcome) {
    const audience = new Audience();
    const join = async () => {
      const socket = connect(new URL(server.url).port, '127.0.0.1').setEncoding('latin1');
      socket.write(greeting);
      await new Promise((resolve) => {
        socket.on('data', (text) => (text.includes(welcome) && resolve(), audience.#hear(text)));
      });
      audience.sockets.push(socket);
    };
    while (audience.sockets.length < count) {
      const length = Math.min(JOINING_AT_ONCE, count - audience.sockets.length);
      await Promise.all(Array.from({ length }, join));
    }
    return audience;
  }

  /** Resolves to a message's size once every socket has had one that holds `mark`. */
  hears(mark) {
    let left = this.sockets.length;
    return new Promise((resolve) => {
      this.#hear = (text) => text.includes(mark) && --left === 0 && resolve(text.length);
    });
  }

  leave() {
    this.sockets.forEach((socket) => socket.resetAndDestroy());
  }
}

async function broadcast(server, audience, mark, change) {
  const before = cpuMs(server.child);
  let bytes = 0;
  for (let i = 0; i < CHANGES_A_ROUND; i++) {
    bytes += (await Promise.all([audience.hears(mark), change(i)]))[0];
  }
  return { ms: (cpuMs(server.child) - before) / CHANGES_A_ROUND, bytes: bytes / CHANGES_A_ROUND };
}

async function redisSide(count) {
  const redis = await startRedis();
  const audience = await Audience.gather(redis, count, 'SUBSCRIBE wind\r\n', 'subscribe');
  const publisher = connect(redis.port, '127.0.0.1');
  const publish = () => {
    publisher.write(`PUBLISH wind ${'x'.repeat(300)}\r\n`);
    return once(publisher, 'data');
  };
  return {
    trial: () => broadcast(redis, audience, 'message', publish),
    stop: () => (audience.leave(), publisher.destroy(), redis.stop()),
  };
}

/** Heartbeats are other messages, so they are put off. */
async function ourSide(count, handshake) {
  const daemon = await startDaemon(['--heartbeat', 3600]);
  const change = (i) => timed(daemon, 'PUT', `${SCENE}/wind`, { speed: 10 + i });
  await change(-1);
  const greeting = `GET /v1/${SCENE}/stream?topics=wind HTTP/1.1\r\nHost: localhost\r\n${handshake}\r\n`;
  const before = memoryBytes(daemon.child, 'VmRSS');
  const audience = await Audience.gather(daemon, count, greeting, '"wind"');
  return {
    trial: () => broadcast(daemon, audience, '"wind"', change),
    kibEach: () => (memoryBytes(daemon.child, 'VmRSS') - before) / count / 1024,
    stop: () => (audience.leave(), daemon.stop()),
  };
}

export async function wind({ rounds, shrink }) {
  const [count, rows] = [Math.round(5000 / Math.sqrt(shrink)), []];
  const redis = await redisSide(count);
  for (const [transport, handshake] of Object.entries(HANDSHAKES)) {
    const side = await ourSide(count, handshake);
    const [ours, theirs] = await interleave(2 * rounds + 1, [side.trial, redis.trial]);
    const bytes = figure(medianOf(ours, 'bytes'));
    rows.push(
      comparison({
        work: `One wind change of ${bytes} bytes to ${figure(count)} by ${transport}, CPU time`,
        ours: medianOf(ours, 'ms'),
        beside: 'Redis pub/sub, 300 bytes',
        theirs: medianOf(theirs, 'ms'),
        unit: 'ms',
        goal: atMost(1.2),
      }),
      comparison({
        work: `Resident memory for each ${transport} connection`,
        ours: side.kibEach(),
        beside: 'The allowance',
        theirs: 16,
        unit: 'KiB',
        goal: atMost(1),
      }),
    );
    await side.stop();
  }
  await redis.stop();
  return rows;
}
