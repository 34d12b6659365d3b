// What the benchmarks share. They talk to the daemon plainly, without the tests' checks.
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';

export const referenceBiome = JSON.parse(
  readFileSync(new URL('reference-biome.json', import.meta.url)),
);

const agent = new Agent({ keepAlive: true });

/** Gives the reply's JSON, and the milliseconds that it took as `ms`. */
export async function timed(daemon, method, path, body) {
  const started = performance.now();
  const response = await new Promise((resolve, reject) => {
    request(`${daemon.url}/v1/${path}`, { method, agent }, resolve)
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
  let text = '';
  for await (const piece of response) text += piece;
  const ms = performance.now() - started;
  if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${text}`);
  return { ...JSON.parse(text), ms };
}

export function median(values) {
  return [...values].sort((a, b) => a - b)[values.length >> 1];
}

export function printTable(title, rows) {
  const widths = rows[0].map((_, i) => Math.max(...rows.map((row) => String(row[i]).length)));
  const pad = (cell, i) => (i ? String(cell).padStart(widths[i]) : cell.padEnd(widths[i]));
  console.log(`\n${title}\n${rows.map((row) => `  ${row.map(pad).join('   ')}`).join('\n')}`);
}
