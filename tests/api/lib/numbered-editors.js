// One editor for each kind of change that is stored. Each makes numbered changes, one at a time, to
// something of its own, so what a server holds tells which change was the last, and whether whole.
import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';

import { seededRandom } from './fixtures.js';
import { signpost } from './glb.js';
import { raster, rawImage } from './scenes.js';

const LEVEL = '/v1/scenes/Level';
const LAYERS = ['left', 'right', 'imported', 'undone'];

/** Eight cells, in two tiles. */
const STRIP = [60, 0, 68, 1];
const shade = (n) => (n < 0 ? 0 : 1 + (n % 250));
const stripFill = (layer, n) => ({ layer, fill: { rect: STRIP }, value: shade(n) / 255 });
const strip = (n) => Buffer.alloc(8, shade(n));
const readStrip = (server, layer) =>
  server.get(`${LEVEL}/layers/${layer}/density?format=r8&rect=${STRIP}`);

function noise(n) {
  const random = seededRandom(n);
  return Buffer.from(raster(128, 16, () => random.below(256)));
}

const heights = (n) =>
  rawImage(
    raster(3, 3, (x, z) => (n % 1000) + x + 3 * z),
    'FloatLE',
  );
const circle = (n) => ({ center: [n % 100, Math.floor(n / 100) % 100], radius: 1 });
const speed = (n) => 1 + (n % 1000) / 64;
const model = (n) => signpost({ extras: { n } });

/** What a path holds, or null. */
async function readIfThere(server, path) {
  const { status, json, bytes } = await server.send('GET', path);
  assert.ok(status === 200 || status === 404, `GET ${path}: ${status} ${bytes}`);
  return status === 200 ? (json ?? bytes) : null;
}

let firstSource;
const source = (n) =>
  firstSource
    .replace('"seed","value":0', `"seed","value":${n}`)
    .replace(/"speed":[\d.]+/, `"speed":${speed(n)}`);

// `change(n)` is a request, after which `read` gives `state(n)`.
const levelEditors = {
  paint: {
    change: (n) => ['POST', `${LEVEL}/paint`, [stripFill('left', n), stripFill('right', n)]],
    read: (server) => Promise.all([readStrip(server, 'left'), readStrip(server, 'right')]),
    state: (n) => [strip(n), strip(n)],
  },
  import: {
    change: (n) => ['PUT', `${LEVEL}/layers/imported/density?format=r8&width=128`, noise(n)],
    read: (server) => server.get(`${LEVEL}/layers/imported/density?format=r8`),
    state: noise,
  },
  terrain: {
    change: (n) => ['PUT', `${LEVEL}/terrain?format=r32&width=3`, heights(n)],
    read: (server) => server.get(`${LEVEL}/terrain?format=r32&width=3&height=3`),
    state: heights,
  },
  objects: {
    change: (n) => [
      'PATCH',
      `${LEVEL}/objects`,
      { a: { circle: circle(n) }, b: { circle: circle(n) } },
    ],
    read: async (server) => (await server.get(`${LEVEL}/objects`)).objects.map((one) => one.circle),
    state: (n) => [circle(n), circle(n)],
  },
  undo: {
    change: (n) => [
      'POST',
      `${LEVEL}/${['paint', 'undo', 'redo'][n % 3]}?author=undoer`,
      n % 3 ? {} : stripFill('undone', n),
    ],
    read: (server) => readStrip(server, 'undone'),
    state: (n) => strip(n - [0, 4, 2][n % 3]),
  },
  seed: {
    change: (n) => ['POST', `${LEVEL}/regenerate`, { seed: n + 1 }],
    read: async (server) => (await server.get(LEVEL)).seed,
    state: (n) => n + 1,
  },
  layers: {
    change: (n) =>
      n % 2
        ? ['DELETE', `${LEVEL}/layers/n${n - 1}`]
        : ['PUT', `${LEVEL}/layers/n${n}`, { biome: 'bare' }],
    read: async (server) =>
      Object.keys((await server.get(LEVEL)).layers).filter((name) => name[0] === 'n'),
    state: (n) => (n % 2 ? [] : [`n${n}`]),
  },
};

/** Puts something at a path, and deletes it again. */
const comingAndGoing = (path, body, mark) => ({
  change: (n) => (n % 2 ? ['DELETE', path] : ['PUT', path, body(n)]),
  read: async (server) => mark(await readIfThere(server, path)),
  state: (n) => mark(n % 2 ? null : body(n)),
});

/** A server that is stopping may refuse these reads, which is no fault of its own. */
async function trashedUid(server) {
  const read = async (path) => {
    const { status, json } = await server.send('GET', path);
    if (status === 503) throw new Error(json.detail);
    assert.equal(status, 200, json.detail);
    return json;
  };
  const { scenes } = await read('/v1/trash');
  return (scenes.find(({ name }) => name === 'trashed') ?? (await read('/v1/scenes/trashed'))).uid;
}

const editors = {
  ...levelEditors,
  wind: {
    change: (n) => ['PUT', `${LEVEL}/wind`, { speed: speed(n) }],
    read: (server) => server.get(`${LEVEL}/wind`).then((wind) => [wind.speed, wind.revision]),
    state: (n) => [speed(n), n + 2],
  },
  rooms: {
    change: (n) =>
      n % 2 ? ['DELETE', `${LEVEL}/rooms/r${n - 1}`] : ['PUT', `${LEVEL}/rooms/r${n}`, {}],
    read: async (server) => (await server.get(`${LEVEL}/rooms`)).rooms.map(({ name }) => name),
    state: (n) => (n % 2 ? [] : [`r${n}`]),
  },
  biomes: comingAndGoing(
    '/v1/biomes/brief',
    (n) => ({ title: `${n}`, species: [] }),
    (biome) => biome?.title,
  ),
  models: comingAndGoing('/v1/models/brief', model, (bytes) => bytes),
  // Made from a source file, so that its wind is known; or by a PUT of its own.
  scenes: {
    change: (n) =>
      [
        ['PUT', '/v1/scenes/brief/source', source(n)],
        ['DELETE', '/v1/scenes/brief'],
        ['PUT', '/v1/scenes/brief', { biome: 'bare', seed: n }],
        ['DELETE', '/v1/scenes/brief'],
      ][n % 4],
    async read(server) {
      const text = (await readIfThere(server, '/v1/scenes/brief/source'))?.toString();
      const seed = text && Number(/"seed","value":(\d+)/.exec(text)[1]);
      return seed % 4 === 0 ? text : seed;
    },
    state: (n) => [source(n), undefined, n, undefined][n % 4],
  },
  // It goes to the trash and comes back, with its wind.
  trash: {
    change: (n) =>
      n === 0
        ? ['PUT', '/v1/scenes/trashed/source', source(0)]
        : n % 2
          ? ['DELETE', '/v1/scenes/trashed']
          : ['POST', async (server) => `/v1/trash/${await trashedUid(server)}/restore`],
    read: async (server) => (await readIfThere(server, '/v1/scenes/trashed/source'))?.toString(),
    state: (n) => (n % 2 ? undefined : source(0)),
  },
  // It changes both the scene and its wind.
  source: {
    change: (n) => ['PUT', '/v1/scenes/sourced/source', source(n)],
    read: async (server) => (await server.get('/v1/scenes/sourced/source')).toString(),
    state: source,
  },
};

export const kinds = Object.keys(editors);

/** How many changes an editor makes before it repeats itself. */
export const cycleOf = (kind) =>
  ({ undo: 3, layers: 2, rooms: 2, biomes: 2, models: 2, scenes: 4, trash: 2 })[kind] ?? 1;

const show = (value) => JSON.stringify(value)?.slice(0, 300);

export class NumberedEditors {
  /** Each editor's last change that was acknowledged. */
  done = Object.fromEntries(kinds.map((kind) => [kind, -1]));

  /** The editors whose next change has been sent, but not acknowledged. */
  unsure = new Set();

  /** Makes what the editors work on, and each one's change 0. It can be begun again. */
  static async setUp(server) {
    await server.put('/v1/biomes/bare', { species: [] });
    const settings = { biome: 'bare', rect: [0, 0, 128, 16], cell: 1, seed: 0 };
    await server.put(LEVEL, settings);
    firstSource ??= (await server.get(`${LEVEL}/source`)).toString();
    for (const layer of LAYERS) await server.put(`${LEVEL}/layers/${layer}`, { biome: 'bare' });
    const team = new NumberedEditors();
    for (const kind of kinds) await team.change(server, kind);
    return team;
  }

  copy() {
    return Object.assign(new NumberedEditors(), {
      done: { ...this.done },
      unsure: new Set(this.unsure),
    });
  }

  /** Sends an editor's next change, or the last again if that is unsure, and gives the reply. */
  async attempt(server, kind) {
    const n = this.done[kind] + 1;
    const [method, where, body] = editors[kind].change(n);
    const path = typeof where === 'string' ? where : await where(server);
    this.unsure.add(kind);
    const reply = await server.send(method, path, body, { 'idempotency-key': `${kind} ${n}` });
    if (reply.status < 300) {
      this.unsure.delete(kind);
      this.done[kind] = n;
    }
    return reply;
  }

  async change(server, kind) {
    const reply = await this.attempt(server, kind);
    assert.ok(reply.status < 300, `${kind} ${this.done[kind] + 1}: ${reply.status} ${reply.bytes}`);
    return reply;
  }

  /** Which of an editor's changes, from its last acknowledged up to `latest`, the server holds. */
  async find(server, kind, latest = this.done[kind]) {
    const held = await editors[kind].read(server);
    for (let n = this.done[kind]; n <= latest; n++) {
      if (isDeepStrictEqual(held, editors[kind].state(n))) return n;
    }
    assert.fail(`${kind} is at no change from ${this.done[kind]} to ${latest}: ${show(held)}`);
  }

  /**
   * Fails unless the server holds every change that was acknowledged, and each unsure one whole or
   * not at all. Then it retries those, which must apply once. Gives how many of them had landed.
   */
  async check(server) {
    const unsure = [...this.unsure];
    const landings = await Promise.all(
      kinds.map(async (kind) => {
        const done = this.done[kind];
        return (await this.find(server, kind, done + this.unsure.has(kind))) > done;
      }),
    );
    for (const kind of unsure) {
      const { headers } = await this.change(server, kind);
      const hasLanded = landings[kinds.indexOf(kind)];
      if (kind !== 'seed') {
        // A regeneration that was cut short has its report to build, and so is no replay.
        assert.equal('idempotent-replayed' in headers, hasLanded, `the key of ${kind}`);
      }
      await this.find(server, kind);
    }
    const edits = Object.keys(levelEditors).reduce((sum, kind) => sum + this.done[kind] + 1, 0);
    assert.equal((await server.get(LEVEL)).revision, 1 + LAYERS.length + edits);
    return landings.filter(Boolean).length;
  }
}
