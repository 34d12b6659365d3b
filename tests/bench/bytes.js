// How many bytes a viewer fetches. These are counts, so they need no rounds.
import { raster, rawImage } from '../api/lib/scenes.js';
import { fetched, paintedScene, sideOf, startDaemon, sum, timed } from './measure.js';
import { comparison, printTable } from './table.js';

const MATRIX_BYTES = 64;
const VIEW_M = 40;
const SPEED_M_S = 6;
const LOOKS_A_SECOND = 4;
const CODINGS = ['identity', 'gzip', 'zstd'];

function isometric(x, z) {
  return { position: [x + 100, 100, z + 100], target: [x, 0, z], ortho_height: VIEW_M, far: 400 };
}

/** The bodies of each manifest, and of a bundle of what is new in it, without a content coding. */
export async function camera({ shrink }) {
  const [daemon, km2, held] = [await startDaemon(), 1 / shrink, new Set()];
  const scene = await paintedScene(daemon, km2);
  const [start, seconds] = [0.25 * sideOf(km2), Math.floor((0.5 * sideOf(km2)) / SPEED_M_S)];
  const look = async (time) => {
    const camera = isometric(start + 0.8 * SPEED_M_S * time, start + 0.6 * SPEED_M_S * time);
    const manifest = (await fetched(daemon, 'POST', `${scene}/visible`, { camera })).bytes;
    const bins = JSON.parse(manifest).bins.filter(({ hash }) => !held.has(hash));
    bins.forEach(({ hash }) => held.add(hash));
    const bundle = bins.length && (await fetched(daemon, 'POST', `${scene}/buffers`, { bins }));
    return manifest.length + (bundle ? bundle.bytes.length : 0);
  };
  const looks = [];
  for (let i = 0; i <= seconds * LOOKS_A_SECOND; i++) looks.push(await look(i / LOOKS_A_SECOND));
  const { instances } = await timed(daemon, 'POST', `${scene}/regenerate`, {});
  await daemon.stop();
  const row = (work, bytes) =>
    comparison({
      work,
      ours: bytes / 1e6,
      beside: `64-byte matrices for all ${km2} km²`,
      theirs: (instances * MATRIX_BYTES) / 1e6,
      unit: 'MB',
    });
  return [
    row(`The first view of an isometric camera, ${VIEW_M} m high`, looks[0]),
    row(`Each second after, at ${SPEED_M_S} m/s`, sum(looks.slice(1)) / seconds),
  ];
}

async function bytesAnInstance(daemon, scene, query, coding) {
  const { bins, instances } = await timed(daemon, 'GET', `${scene}/bins?${query}`);
  const options = { headers: { 'accept-encoding': coding } };
  let bytes = 0;
  for (const { url } of bins) {
    bytes += (await fetched(daemon, 'GET', `${scene}/${url}`, undefined, options)).bytes.length;
  }
  return (bytes / instances).toFixed(1);
}

/** On flat ground every height and lean is the same, so hills are the harder case. */
export async function codings() {
  const daemon = await startDaemon();
  const scenes = {
    flat: await paintedScene(daemon, 0.04),
    hills: await paintedScene(daemon, 0.04),
  };
  const heights = raster(65, 65, (x, z) => 8 * Math.sin(x / 9) * Math.cos(z / 13));
  await timed(
    daemon,
    'PUT',
    `${scenes.hills}/terrain?format=r32&width=65`,
    rawImage(heights, 'FloatLE'),
  );
  const rows = [];
  for (const format of ['packed', 'mat3x4']) {
    for (const set of ['plants', 'grass']) {
      for (const [ground, scene] of Object.entries(scenes)) {
        const row = [`\`${format}\``, set, ground];
        for (const coding of CODINGS) {
          row.push(await bytesAnInstance(daemon, scene, `set=${set}&format=${format}`, coding));
        }
        rows.push(row);
      }
    }
  }
  await daemon.stop();
  printTable('Bytes an instance', [['Format', 'Set', 'Ground', ...CODINGS], ...rows]);
}
