// What the benchmarks share. They talk to the daemon plainly, without the tests' checks.
import { readdirSync, readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';

import { Daemon } from '../api/lib/daemon.js';

export const referenceBiome = JSON.parse(
  readFileSync(new URL('reference-biome.json', import.meta.url)),
);

const agent = new Agent({ keepAlive: true });

/** Gives the reply's `bytes` as they were sent, and its `headers`. */
export async function fetched(daemon, method, path, body, options = {}) {
  const response = await new Promise((resolve, reject) => {
    request(`${daemon.url}/v1/${path}`, { method, agent, ...options }, resolve)
      .on('error', reject)
      .end(body instanceof Uint8Array ? body : JSON.stringify(body));
  });
  const pieces = [];
  for await (const piece of response) pieces.push(piece);
  const bytes = Buffer.concat(pieces);
  if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${bytes}`);
  return { bytes, headers: response.headers };
}

/** Gives the reply's JSON, and the milliseconds that it took as `ms`. */
export async function timed(daemon, method, path, body) {
  const started = performance.now();
  const { bytes } = await fetched(daemon, method, path, body);
  const ms = performance.now() - started;
  return { ...JSON.parse(bytes), ms };
}

/** A daemon that has calibrated the biome `bench`, and grown nothing. */
export async function startDaemon(args = [], biome = referenceBiome) {
  const daemon = await Daemon.start({ fast: true, args: args.map(String) });
  await timed(daemon, 'PUT', 'biomes/bench', biome);
  await timed(daemon, 'PUT', 'scenes/warm-up', { biome: 'bench' });
  return daemon;
}

let scenesMade = 0;

export const sideOf = (km2) => Math.round(1000 * Math.sqrt(km2));

/** The path of a new square scene, at density 1. Its seed is new, so none of its bins is cached. */
export async function paintedScene(daemon, km2, pattern) {
  const [seed, side] = [++scenesMade, sideOf(km2)];
  const scene = `scenes/seed-${seed}`;
  await timed(daemon, 'PUT', scene, { biome: 'bench', rect: [0, 0, side, side], seed });
  await timed(daemon, 'POST', `${scene}/paint`, { layer: 'vegetation', fill: {}, pattern });
  return scene;
}

/** Runs each trial once a round, starting one further on each time. Gives each one's results. */
export async function interleave(rounds, trials) {
  const results = trials.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < trials.length; turn++) {
      const i = (round + turn) % trials.length;
      results[i].push(await trials[i]());
    }
  }
  return results;
}

export function percentile(values, share) {
  return [...values].sort((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}

export const median = (values) => percentile(values, 0.5);
export const medianOf = (results, field) => median(results.map((result) => result[field]));
export const sum = (values) => values.reduce((a, b) => a + b, 0);

/** Of all the threads of a process, in user space and in the kernel. */
export function cpuMs({ pid }) {
  const ns = (task) => parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8'));
  return sum(readdirSync(`/proc/${pid}/task`).map(ns)) / 1e6;
}

/** `field` is VmRSS for what is resident now, or VmHWM for the most that has been. */
export function memoryBytes({ pid }, field) {
  return 1024 * parseInt(readFileSync(`/proc/${pid}/status`, 'utf8').split(`${field}:`)[1]);
}
