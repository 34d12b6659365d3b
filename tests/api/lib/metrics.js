// Reads GET /metrics.
import assert from 'node:assert/strict';

import { eventually } from './waiting.js';

const SAMPLE = /^([a-z_]+)(?:\{((?:[a-z]+="[^"]*",?)+)\})? (\d[\d.e+-]*)$/;

/**
 * Gives `read(name, labels)`: the sum of the samples that have those labels. The name may leave out
 * "spinifex_", and must be of a family that is there. `read.text` is the whole.
 */
export async function scrape(daemon) {
  const text = (await daemon.get('/metrics')).toString();
  const samples = text.match(/^[^#].*/gm).map((line) => {
    const [, name, labels = '', value] = SAMPLE.exec(line) ?? assert.fail(line);
    return { name, labels: labels.split(','), value: Number(value) };
  });
  const read = (short, labels = {}) => {
    const name = short.startsWith('process_') ? short : `spinifex_${short}`;
    assert.ok(text.includes(`# TYPE ${name.replace(/_(bucket|sum|count)$/, '')} `), name);
    const wanted = Object.entries(labels).map(([key, value]) => `${key}="${value}"`);
    return samples
      .filter((one) => one.name === name && wanted.every((label) => one.labels.includes(label)))
      .reduce((sum, one) => sum + one.value, 0);
  };
  return Object.assign(read, { text });
}

/** Runs `action`, and gives a reader of how far each figure moved meanwhile. */
export async function movement(daemon, action) {
  const before = await scrape(daemon);
  await action();
  const after = await scrape(daemon);
  return (name, labels) => after(name, labels) - before(name, labels);
}

/** Waits until the figure has this value, and gives that scrape. */
export function untilReading(daemon, value, name, labels) {
  return eventually(`${name} was ${value}`, async () => {
    const read = await scrape(daemon);
    return read(name, labels) === value && read;
  });
}
