// The Godot add-on in one Godot, under Xvfb: walking through a forest, and showing a dab.
import { readFileSync } from 'node:fs';

import { resultIn, startScript } from '../godot/lib/game.js';
import { listClasses, makeProject } from '../godot/lib/godot.js';
import { fetched, median, percentile, sideOf, startDaemon, timed } from './measure.js';
import { atLeast, atMost, comparison, figure } from './table.js';

const FRAME_MS = 1000 / 60;
const read = (path) => readFileSync(new URL(path, import.meta.url));

export async function godot({ rounds, shrink }) {
  const [daemon, km2] = [await startDaemon(), 4 / shrink];
  const rect = [-1, -1, 1, 1].map((sign) => (sign * sideOf(km2)) / 2);
  await timed(daemon, 'PUT', 'scenes/forest', { biome: 'jarrah', rect, seed: 1 });
  await timed(daemon, 'POST', 'scenes/forest/paint', { layer: 'vegetation', fill: {} });
  const files = {
    'level.spx': (await fetched(daemon, 'GET', 'scenes/forest/pack')).bytes,
    'play.gd': read('../godot/game/play.gd'),
    'forest.gd': read('godot/forest.gd'),
    'scatter.gd': read('godot/scatter.gd'),
  };
  const given = { url: daemon.url, rounds, seconds: shrink > 1 ? 10 : 40 };
  const options = { given, renderer: 'gl_compatibility' };
  const run = startScript(listClasses(makeProject({ files })), 'forest', 'measure', options);
  const { frames, drawn, dabs, scatters, scattered } = resultIn(await run.done);
  await daemon.stop();
  const [ours, theirs] = [median(dabs), median(scatters)];
  return [
    comparison({
      work:
        `Godot's main thread in \`jarrah\`, with ${figure(drawn.instances)} instances in ` +
        `${drawn.multimeshes} MultiMeshes: 99th percentile (median ${figure(median(frames))} ms)`,
      ours: percentile(frames, 0.99),
      beside: 'A 60 Hz frame',
      theirs: FRAME_MS,
      unit: 'ms',
      goal: atMost(0.1),
    }),
    comparison({
      work: `A dab on ${figure(km2)} km², until Godot's MultiMeshes have it`,
      ours,
      beside: `A GDScript scatter of ${figure(scattered)} instances`,
      theirs,
      unit: 'ms',
      ratio: theirs / ours,
      goal: atLeast(50),
    }),
  ];
}
