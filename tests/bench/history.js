// Whether opening, painting and undoing cost more as a scene's history grows.
import { statSync } from 'node:fs';
import { join } from 'node:path';

import { Daemon } from '../api/lib/daemon.js';
import { seededRandom } from '../api/lib/fixtures.js';
import { median, referenceBiome, timed } from './measure.js';
import { printTable } from './table.js';

const HISTORIES = [1000, 20000, 100000];
const PAINTERS = 8;
const ROUNDS = 15;
const STROKES_A_ROUND = 20;
const SIDE_M = 512;

const random = seededRandom(1);

function stroke() {
  const [x, z] = [random.between(0, SIDE_M), random.between(0, SIDE_M)];
  const end = [x + random.between(-12, 12), z + random.between(-12, 12)];
  const value = random.between(0, 1);
  return { layer: 'vegetation', stroke: { points: [[x, z], end], radius: 6 }, value };
}

async function paintHistory(daemon, strokes) {
  const scene = `scenes/after-${strokes}`;
  await timed(daemon, 'PUT', scene, { biome: 'reference', rect: [0, 0, SIDE_M, SIDE_M] });
  let left = strokes;
  const painter = async (_, index) => {
    while (left-- > 0) await timed(daemon, 'POST', `${scene}/paint?author=p${index}`, stroke());
  };
  await Promise.all(Array.from({ length: PAINTERS }, painter));
  return { strokes, scene, open: [], paint: [], undo: [] };
}

/** On a daemon that has not opened the scene, but has calibrated its biome. */
async function sample(daemon, history) {
  history.open.push((await timed(daemon, 'GET', history.scene)).ms);
  for (let i = 0; i < STROKES_A_ROUND; i++) {
    history.paint.push(
      (await timed(daemon, 'POST', `${history.scene}/paint?author=a`, stroke())).ms,
    );
    history.undo.push((await timed(daemon, 'POST', `${history.scene}/undo?author=a`)).ms);
  }
}

export async function history({ shrink }) {
  const daemon = await Daemon.start({ fast: true });
  await timed(daemon, 'PUT', 'biomes/reference', referenceBiome);
  const histories = [];
  for (const strokes of HISTORIES)
    histories.push(await paintHistory(daemon, Math.round(strokes / shrink)));
  await daemon.stop();
  for (const one of histories) {
    one.bytes = statSync(join(daemon.data, `scenes/scene-after-${one.strokes}.db`)).size;
  }

  for (let round = 0; round < ROUNDS; round++) {
    await daemon.launch();
    await timed(daemon, 'PUT', 'scenes/warm-up?dry_run=true', { biome: 'reference' });
    for (let i = 0; i < histories.length; i++) {
      await sample(daemon, histories[(round + i) % histories.length]);
    }
    await daemon.stop();
  }

  const costs = (one) => [one.open, one.paint, one.undo].map(median);
  const [first, last] = [histories[0], histories.at(-1)];
  printTable('The cost of a long history', [
    ['Strokes', 'Open, ms', 'Paint, ms', 'Undo, ms', 'File, MB'],
    ...histories.map((one) => [
      one.strokes.toLocaleString('en'),
      ...costs(one).map((ms) => ms.toFixed(2)),
      (one.bytes / 1e6).toFixed(0),
    ]),
    ['Last / first', ...costs(last).map((ms, i) => (ms / costs(first)[i]).toFixed(2)), ''],
  ]);
}
