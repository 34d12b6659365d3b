// A client's estimate of the server's clock, as docs/wind.md describes it, and a slow network.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

import { seededRandom } from './fixtures.js';

const SAMPLES_KEPT = 16;
const SLEW_RATE = 0.05;
const STEP_OVER_S = 1;

export class ServerClock {
  #samples = [];
  #from;

  /** `local` gives the seconds of a steady clock. */
  constructor(local) {
    this.local = local;
  }

  /** The sample with the shortest round trip. Its offset is wrong by at most half of that. */
  get best() {
    return this.#samples.reduce((a, b) => (b.trip < a.trip ? b : a));
  }

  /** `ask` gives the server's time. */
  async measure(ask) {
    const sent = this.local();
    const time = await ask();
    const at = this.local();
    const offset = this.#from && this.#offset(at);
    this.#samples.push({ trip: at - sent, offset: time - (sent + at) / 2 });
    this.#samples = this.#samples.slice(-SAMPLES_KEPT);
    const slews = Math.abs(this.best.offset - offset) < STEP_OVER_S;
    this.#from = { at, offset: slews ? offset : this.best.offset };
  }

  #offset(now) {
    const most = SLEW_RATE * (now - this.#from.at);
    const gap = this.best.offset - this.#from.offset;
    return this.#from.offset + Math.max(-most, Math.min(most, gap));
  }

  get isSettled() {
    return Math.abs(this.#offset(this.local()) - this.best.offset) < 1e-4;
  }

  /** Server time at a reading of the local clock. */
  time(now = this.local()) {
    return now + this.#offset(now);
  }
}

/** Passes TCP on to `url`, in order, with `delayMs` and up to `jitterMs` more in each direction. */
export async function startProxy(url, { delayMs, jitterMs, seed }) {
  const random = seededRandom(seed);
  const jitter = () => jitterMs * random.between(0, 1) ** 3; // mostly little, as on a real line
  const { hostname, port } = new URL(url);
  const sockets = [];
  const relay = (from, to) => {
    let turn = Promise.resolve();
    const later = (action) => {
      const due = new Promise((resolve) => setTimeout(resolve, delayMs + jitter()));
      turn = turn.then(() => due).then(action);
    };
    sockets.push(from.setNoDelay());
    from.on('data', (bytes) => later(() => to.write(bytes)));
    from.on('close', () => later(() => to.destroy()));
    from.on('error', () => {}); // a close follows
  };
  const server = createServer((client) => {
    const upstream = connect(port, hostname);
    relay(client, upstream);
    relay(upstream, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      sockets.forEach((socket) => socket.destroy());
    },
  };
}
