// After any undo or redo, a scene is what it would be had the undone steps never been made. Seeded
// histories of every kind of edit are held to a second scene, which gets only the steps in force.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { seededRandom } from './lib/fixtures.js';
import { fill, smallScene, startWithBiomes, stroke } from './lib/editing.js';

const [SEEDS, TURNS] = process.env.SPINIFEX_LONG ? [150, 120] : [8, 90];

const [deep, shallow, reference] = await Promise.all([
  startWithBiomes(),
  startWithBiomes({ args: ['--undo-depth', '12'] }),
  startWithBiomes({ fast: true }),
]);
after(() => Promise.all([deep, shallow, reference].map((daemon) => daemon.stop())));

const linesOf = async (scene) =>
  `${await scene.get('source')}`
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** A step that exports the scene, changes the file's lines, and imports it. */
const byFile = (change) => async (scene, query) => {
  const lines = await linesOf(scene);
  const end = lines.pop();
  const text = [...change(lines), end].map((line) => JSON.stringify(line)).join('\n');
  return scene.send('PUT', `source?${query}`, text);
};

function request(method, path, body) {
  const send = (scene, query) =>
    scene.send(method, `${path}${path.includes('?') ? '&' : '?'}${query}`, body);
  return Object.assign(send, {
    text: `${path} ${ArrayBuffer.isView(body) ? '' : JSON.stringify(body)}`,
  });
}

/** Each gives a step: a function that sends it to a scene. They crowd onto few names and tiles. */
function editsOf(random) {
  const { pick, below } = random;
  const point = () => [below(57) - 28, below(57) - 28];
  const layer = () => pick(['vegetation', 'vegetation', 'grass', 'grass', 'creek', 'lawn']);
  const image = () => Uint8Array.from({ length: 16 }, () => below(256));
  const where = () => pick(['-32,-32,32,32', '-10,-20,20,5', '0,0,12,12', '-24,-24,24,24']);
  const object = () => `objects/o${below(3)}`;
  const shape = () =>
    pick([
      { circle: { center: point(), radius: 1 + below(4) } },
      { path: { points: [point(), point()], width: 1 + below(4) } },
    ]);
  const brush = (mode) => ({
    layer: layer(),
    mode,
    value: pick([0.3, 1]),
    strength: pick([0.5, 1]),
  });
  const paint = (mode) =>
    request('POST', 'paint', stroke([point(), point()], 4 + below(14), brush(mode)));
  const changeLayer = (name, change) => async (scene, query) => {
    const old = (await scene.get('')).layers[name];
    return old && request('PUT', `layers/${name}`, change(old))(scene, query);
  };
  /** An instance is where it was found, whatever grows there later; so it is replayed as lines. */
  const onInstance = (method, suffix) => {
    let added;
    return async (scene, query) => {
      if (added) return byFile((lines) => [...lines, ...added])(scene, query);
      const { instances } = await scene.get('instances?species=vegetation/bush');
      const id = pick(instances.filter((instance) => !instance.object))?.id;
      if (!id) return undefined;
      const reply = await request(method, `instances/${id}${suffix}`)(scene, query);
      const pinned = reply.json.object?.id;
      added = (await linesOf(scene)).filter(
        (line) => line.removal === id || (pinned && line.object === pinned),
      );
      return reply;
    };
  };
  return {
    set: () => paint('set'),
    add: () => paint('add'),
    erase: () => paint(pick(['erase', 'erase', 'reset'])),
    smooth: () => paint('smooth'),
    smoothAgain: () => paint('smooth'),
    fill: () =>
      request(
        'POST',
        'paint',
        fill(pick([{}, shape()]), {
          ...brush(pick(['set', 'erase', 'smooth'])),
          pattern: pick([undefined, { noise: { size: 9 } }]),
        }),
      ),
    density: () =>
      request('PUT', `layers/${layer()}/density?format=r8&width=4&rect=${where()}`, image()),
    terrain: () => request('PUT', `terrain?format=r8&width=4&max=4&rect=${where()}`, image()),
    flatten: () => request('DELETE', 'terrain'),
    place() {
      const [path, body] = [
        object(),
        pick([shape(), shape(), { species: 'vegetation/tree', position: point() }]),
      ];
      return async (scene, query) => {
        const isNew = !query || (await scene.send('GET', path)).status === 404;
        return isNew ? request('PUT', path, body)(scene, query) : undefined;
      };
    },
    change: () =>
      request(
        'PATCH',
        object(),
        pick([
          { margin: below(9) },
          { roots: below(9) },
          { circle: { radius: 1 + below(9) } },
          { path: { width: 1 + below(9) } },
          { path: { points: [point(), point()] } },
          { position: point() },
          { yaw: below(360) },
        ]),
      ),
    remove: () => request('DELETE', object()),
    fell: () => onInstance('DELETE', ''),
    pin: () => onInstance('POST', '/pin'),
    layer() {
      const [name, body] = pick([
        ['creek', { biome: pick(['heath', 'scrub']) }],
        ['lawn', { link: 'vegetation' }],
      ]);
      return (scene, query) =>
        scene.send('PUT', `layers/${name}?${query}`, body, { 'if-none-match': '*' });
    },
    thin() {
      const [other, isOn] = [pick(['vegetation', 'grass', 'lawn']), below(3) > 0];
      return changeLayer('creek', ({ replaces }) => ({
        replaces: isOn ? [...replaces, other] : replaces.filter((name) => name !== other),
      }));
    },
    link() {
      const body = pick([{ link: 'vegetation' }, { link: 'creek' }, { biome: 'turf' }]);
      return changeLayer(pick(['grass', 'lawn']), () => body);
    },
    unmake: () => request('DELETE', `layers/${pick(['creek', 'lawn'])}`),
    seed: () => request('POST', 'regenerate', { seed: below(4), sets: ['plants'] }),
    swap: () =>
      request('POST', 'regenerate', {
        biomes: { [pick(['vegetation', 'creek'])]: pick(['heath', 'scrub']) },
        sets: ['plants'],
      }),
    resize: () =>
      request(
        'PATCH',
        '',
        pick([{ bin_size: pick([8, 16, 32]) }, { rect: [-32, -32, 32, pick([24, 32, 40])] }]),
      ),
    source() {
      const [field, value] = pick([
        ['speed', below(20)],
        ['gustiness', below(9) / 10],
      ]);
      return byFile((lines) =>
        lines.map((line) =>
          line.wind ? { ...line, value: { ...line.value, [field]: value } } : line,
        ),
      );
    },
  };
}

/** The source file's lines, but for the numbers of heightmaps, which come from revisions. */
async function contentOf(scene) {
  const lines = (await linesOf(scene)).filter((line) => !line.anchor);
  const numbers = lines.filter((line) => line.sheet).map((line) => line.sheet);
  return lines.map((line) => {
    const kind = ['sheet', 'terrain'].find((key) => line[key]);
    return JSON.stringify(kind ? { ...line, [kind]: numbers.indexOf(line[kind]) } : line);
  });
}

async function newScene(daemon) {
  const scene = await daemon.createScene(smallScene);
  await scene.put('wind', { seed: 1 });
  await scene.put('layers/creek', { biome: 'heath' });
  await scene.post('paint', [fill({}, { value: 0.6 }), stroke([[9, 9]], 20, { layer: 'creek' })]);
  return scene;
}

async function assertIsReplay(scene, steps, story) {
  const other = await newScene(reference);
  for (const step of steps.filter(({ isUndone }) => !isUndone)) await step.send(other, '');
  const [actual, expected] = [await contentOf(scene), await contentOf(other)];
  const only = (lines, others) =>
    lines.filter((line) => !others.includes(line)).map((line) => line.slice(0, 200));
  const differences = { extra: only(actual, expected), missing: only(expected, actual) };
  assert.ok(
    differences.extra.length + differences.missing.length === 0,
    [JSON.stringify(differences, null, 1), ...story].join('\n'),
  );
  await other.delete('?forever=true');
}

const turf = { species: [{ id: 'blade', stratum: 'grass', per_hectare: 500 }] };
for (const daemon of [deep, shallow, reference]) await daemon.put('/v1/biomes/turf', turf);

const tally = { undos: 0, redos: 0, refusals: 0, kinds: new Set() };

for (let seed = 1; seed <= SEEDS; seed++) {
  test(`history ${seed}`, async () => {
    const random = seededRandom(seed);
    const edits = editsOf(random);
    const scene = await newScene(seed % 4 ? deep : shallow);
    const [steps, story] = [[], []];
    for (let turn = 0; turn < TURNS; turn++) {
      if (random.below(5) || steps.length < 2) {
        const kind = random.pick(Object.keys(edits));
        const send = edits[kind]();
        const reply = await send(scene, `author=${random.pick(['a', 'b'])}`);
        assert.ok(!reply || reply.status < 500, `${reply?.bytes}`);
        if (reply?.json.changed) {
          steps.push({ kind, send, revision: reply.json.revision });
          story.push(`${reply.json.revision}: ${kind} ${send.text ?? ''}`);
        }
        continue;
      }
      const undone = steps.filter(({ isUndone }) => isUndone);
      const recent = steps.slice(-14);
      const novel = recent.filter(({ kind }) => !tally.kinds.has(kind));
      const toUndo = novel.length && random.below(2) ? novel : recent;
      const step = random.pick(undone.length && !random.below(3) ? undone : toUndo);
      const verb = step.isUndone ? 'redo' : 'undo';
      const { status, json } = await scene.send('POST', verb, { revision: step.revision });
      story.push(`${verb} ${step.revision}: ${json.detail ?? 'done'}`);
      if (status === 200) {
        step.isUndone = !step.isUndone;
        tally[`${verb}s`]++;
        tally.kinds.add(step.kind);
        await assertIsReplay(scene, steps, story);
      } else {
        assert.equal(status, 409, json.detail);
        tally.refusals += json.code === 'conflict';
      }
    }
    await assertIsReplay(scene, steps, story);
  });
}

test('the histories switched every kind of edit, and were seldom refused', (t) => {
  t.diagnostic(JSON.stringify({ ...tally, kinds: tally.kinds.size }));
  const missed = Object.keys(editsOf(seededRandom(1))).filter((kind) => !tally.kinds.has(kind));
  assert.deepEqual(missed, []);
  assert.ok(tally.redos > 0 && tally.refusals > 0);
  assert.ok(tally.refusals < (tally.undos + tally.redos) / 4);
});
