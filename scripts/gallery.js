// The scenes of the gallery. scripts/gallery runs this with the server's path and a folder.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const { sin, cos, exp, hypot, min, max, abs } = Math;

const HALF_M = 256;
const SAMPLES = 257;

const clamp = (value) => min(max(value, 0), 1);
const square = (value) => value * value;

/** From about -1 to 1, with humps some `size` metres across. */
function swell(x, z, size) {
  const [u, v] = [x / size, z / size];
  return (sin(2.1 * u + 1.4 * sin(1.3 * v)) + sin(1.7 * v + 1.2 * cos(1.9 * u + 2))) / 2;
}

/** Points right across the scene. */
const line = (zAt) => Array.from({ length: 131 }, (_, i) => [4 * i - 260, zAt(4 * i - 260)]);

const creekZ = (x) => 34 * sin(x / 52) + 9 * sin(x / 21 + 1) - 0.22 * x;
const creekLine = line(creekZ);
const duneRise = (x, z) => square(square(cos((z + 0.3 * x + 9 * swell(x, z, 70)) / 34)));
const fromShore = (x, z) => hypot(x + 150, 1.25 * (z + 70)) - 135 + 20 * swell(x, z, 55);
const domeRise = (x, z) => exp(-square(square(hypot(x / 105, z / 72) + 0.13 * swell(x, z, 45))));
const track = line((x) => 0.3 * x + 16 * sin(x / 60));

const fill = { layer: 'vegetation', fill: {} };
const alongCreek = (layer, radius, more) => ({
  layer,
  stroke: { points: creekLine, radius },
  ...more,
});

// `height` and `density` are functions of a place. With neither `density` nor `paint`, the scene is
// painted evenly. The wide picture is `wide` metres across, and the close one is at [x, z, across].
const scenes = {
  wandoo: { height: (x, z) => 5 * swell(x, z, 130), wide: 240, close: [0, 0, 44] },
  'salmon-gum': { wide: 240, close: [0, 0, 44] },
  mallee: { height: (x, z) => 2 * swell(x, z, 90), wide: 200, close: [0, 0, 28] },
  mulga: {
    height: (x, z) => -0.03 * hypot(x + 130, z + 210) + 0.5 * swell(x, z, 170),
    wide: 480,
    close: [-132, -4, 36],
  },
  spinifex: {
    height: (x, z) => 4 * duneRise(x, z),
    density: (x, z) => 1 - 0.9 * square(duneRise(x, z)),
    wide: 200,
    close: [0, 50, 22],
  },
  'salt-lake': {
    height: (x, z) => 3 * clamp(fromShore(x, z) / 120),
    density: (x, z) => 0.1 + max(fromShore(x, z) / 130, 0),
    wide: 240,
    close: [-12, -4, 50],
  },
  kwongan: { height: (x, z) => 2 * swell(x, z, 80), wide: 160, close: [0, 0, 20] },
  jarrah: { height: (x, z) => 9 * swell(x, z, 140), wide: 240, close: [0, 0, 40] },
  creek: {
    biome: 'mulga',
    layers: { creek: { kind: 'vegetation', biome: 'creek', replaces: ['vegetation'] } },
    grassOn: 'creek',
    height: (x, z) => 0.02 * abs(z - creekZ(x)) - 1.5 * exp(-square((z - creekZ(x)) / 9)),
    paint: [
      fill,
      alongCreek('creek', 34, { soft_edge: 16 }),
      alongCreek('creek', 9, { value: 0.12, soft_edge: 4 }),
      alongCreek('vegetation', 20, { mode: 'erase' }),
    ],
    wide: 300,
    close: [0, 8, 50],
  },
  granite: {
    height: (x, z) => 16 * domeRise(x, z),
    density: (x, z) => 1 - 0.9 * square(domeRise(x, z)),
    wide: 280,
    close: [118, -74, 36],
  },
};

const homestead = {
  biome: 'mallee',
  height: (x, z) => 3 * swell(x, z, 70),
  paint: [
    {
      layer: 'vegetation',
      stroke: {
        points: [
          [-60, 20],
          [0, -15],
          [70, 0],
        ],
        radius: 62,
      },
      soft_edge: 30,
    },
  ],
  objects: {
    track: { path: { points: track, width: 5 }, margin: { canopy: 4 } },
    house: { box: { center: [8, -20], size: [20, 12], yaw: -25 }, margin: { canopy: 6 } },
    tank: { circle: { center: [28, -16], radius: 3 } },
    shade: { species: 'vegetation/red-mallee', position: [-12, -27], scale: 1.8 },
  },
};

async function request(method, url, body) {
  const isJson = body !== undefined && !(body instanceof Float32Array);
  const reply = await fetch(url, { method, body: isJson ? JSON.stringify(body) : body });
  if (!reply.ok) {
    throw new Error(`${method} ${url}: ${await reply.text()}`);
  }
  return Buffer.from(await reply.arrayBuffer());
}

function putImage(url, valueAt) {
  const place = (index) => ((2 * index) / (SAMPLES - 1) - 1) * HALF_M;
  const samples = Float32Array.from({ length: SAMPLES * SAMPLES }, (_, i) =>
    valueAt(place(i % SAMPLES), place(Math.floor(i / SAMPLES))),
  );
  return request('PUT', `${url}?format=r32&width=${SAMPLES}&height=${SAMPLES}`, samples);
}

async function build(url, { biome, layers = {}, grassOn, height, density, paint, objects }) {
  await request('PUT', url, { biome, rect: [-HALF_M, -HALF_M, HALF_M, HALF_M], seed: 7 });
  for (const [name, layer] of Object.entries(layers)) {
    await request('PUT', `${url}/layers/${name}`, layer);
  }
  if (grassOn) {
    await request('PUT', `${url}/layers/${grassOn}-grass`, { kind: 'grass', link: grassOn });
  }
  if (height) {
    await putImage(`${url}/terrain`, height);
  }
  if (density) {
    await putImage(`${url}/layers/vegetation/density`, (x, z) => clamp(density(x, z)));
  } else {
    await request('POST', `${url}/paint`, paint ?? fill);
  }
  if (objects) {
    await request('PATCH', `${url}/objects`, objects);
  }
}

/** Cut to 256 colours, which leaves a third of the bytes. */
async function save(url, file) {
  const png = await request('GET', url);
  await writeFile(file, execFileSync('pngquant', ['--nofs', '--speed=1', '-'], { input: png }));
  console.log(file);
}

function photograph(url, [x, z, across], query, file) {
  const rect = [x - across / 2, z - (across * 3) / 8, x + across / 2, z + (across * 3) / 8];
  return save(`${url}/preview.png?rect=${rect}&${query}`, file);
}

async function makeGallery(origin, folder) {
  await mkdir(folder, { recursive: true });
  for (const [name, scene] of Object.entries(scenes)) {
    const url = `${origin}/v1/scenes/${name}`;
    await build(url, { biome: name, ...scene });
    await photograph(url, [0, 0, scene.wide], 'width=640', join(folder, `${name}.png`));
    await photograph(url, scene.close, 'width=640', join(folder, `${name}-close.png`));
  }
  const url = `${origin}/v1/scenes/homestead`;
  await build(url, homestead);
  for (const view of ['plants', 'density', 'roots', 'soil']) {
    await photograph(url, [0, 0, 160], `width=480&view=${view}`, join(folder, `view-${view}.png`));
  }
  const banner = 'rect=-190,-100,190,30&width=1200';
  await save(`${origin}/v1/scenes/demo/preview.png?${banner}`, join(folder, 'demo.png'));
}

async function originOf(server) {
  for await (const line of createInterface({ input: server.stdout })) {
    if (line.startsWith('listening on ')) {
      return line.slice('listening on '.length);
    }
  }
  throw new Error('The server ended before it was ready.');
}

const [program, folder] = process.argv.slice(2);
const data = await mkdtemp(join(tmpdir(), 'spinifex-gallery-'));
const server = spawn(program, ['--listen', '127.0.0.1:0', '--data', data, '--demo'], {
  stdio: ['ignore', 'pipe', 'pipe'],
});
let log = '';
server.stderr.on('data', (text) => (log += text));
const ended = once(server, 'exit');
try {
  await makeGallery(await originOf(server), folder);
} catch (error) {
  console.error(log);
  throw error;
} finally {
  server.kill();
  await ended;
  await rm(data, { recursive: true });
}
