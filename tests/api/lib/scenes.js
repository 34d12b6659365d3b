// Scenes and images that several files of tests start from.
import { after, before } from 'node:test';

import { Daemon } from './daemon.js';
import { scrub } from './fixtures.js';

/** So thick that a little paint makes a great deal of work. */
export const lawn = { species: [{ id: 'turf', stratum: 'grass', per_hectare: 2000000 }] };

/** One daemon for a whole file, with `biomes`. It is `.daemon` once the tests run. */
export function sharedServer({ biomes = { scrub }, ...options } = {}) {
  const server = {};
  before(async () => {
    server.daemon = await Daemon.start(options);
    for (const name in biomes) await server.daemon.put(`/v1/biomes/${name}`, biomes[name]);
  });
  after(() => server.daemon?.stop());
  return server;
}

/** A scene where nothing grows, which is quick to make and to open. */
export async function bareScene(daemon, settings = {}, name = undefined) {
  await daemon.put('/v1/biomes/bare', { species: [] });
  return daemon.createScene({ biome: 'bare', ...settings }, name);
}

/** A scene of `scrub`, painted all over. */
export async function paintedScene(daemon, settings = {}, name = undefined) {
  const body = { biome: 'scrub', rect: [-32, -32, 32, 32], seed: 3, ...settings };
  const scene = await daemon.createScene(body, name);
  await scene.post('paint', { layer: 'vegetation', fill: {} });
  return scene;
}

/** `scrub`, with these fields changed in the species that the keys name. */
export function scrubWith(changes) {
  return { ...scrub, species: scrub.species.map((one) => ({ ...one, ...changes[one.id] })) };
}

/** Rows of `sample(column, row)`, as one array. */
export function raster(width, height, sample) {
  return Array.from({ length: width * height }, (_, i) => sample(i % width, Math.floor(i / width)));
}

/** A raw image. `type` is what follows "write" in a method of Buffer, such as FloatLE. */
export function rawImage(samples, type) {
  const size = { UInt8: 1, UInt16: 2, Int16: 2, Float: 4 }[type.replace(/[LB]E$/, '')];
  const bytes = Buffer.alloc(samples.length * size);
  samples.forEach((sample, i) => bytes[`write${type}`](sample, i * size));
  return bytes;
}

/** Lays steep hills, from -25 m to 25 m, over the whole scene. */
export function addHills(scene) {
  const heights = raster(33, 33, (x, z) => 25 * Math.sin(x / 2.5) * Math.cos(z / 3.5));
  return scene.put('terrain?format=r32&width=33', rawImage(heights, 'FloatLE'));
}

export async function instancesOf(scene, query = '') {
  return scene.all(`instances?limit=100000&${query}`, 'instances');
}

export async function idsOf(scene, query) {
  return (await instancesOf(scene, query)).map((instance) => instance.id);
}
