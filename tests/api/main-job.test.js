// The first things that a user types, run with the real curl.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { promisify } from 'node:util';

import { decodeBuffer } from './lib/buffer.js';
import { daemonFor, root } from './lib/daemon.js';
import { checkMessage } from './lib/openapi.js';

const lines = readFileSync(join(root, 'README.md'), 'utf8').match(/^curl .*\$S.*/gm);

const environment = (more) => ({ env: { ...process.env, no_proxy: '*', ...more } });

async function jsonFrom(line, variables) {
  const { stdout } = await promisify(execFile)('sh', ['-c', line], environment(variables));
  assert.ok(stdout.endsWith('}\n'), stdout);
  return JSON.parse(stdout);
}

test("the README's six curl lines paint a scene, build it, view it and stream its wind", async (t) => {
  const daemon = await daemonFor(t);
  const S = `${daemon.url}/v1/scenes/first`;
  const replies = [];
  for (const line of lines.slice(0, 5)) replies.push(await jsonFrom(line, { S }));
  const [scene, , , report, visible] = replies;

  assert.deepEqual(
    replies.map((reply) => reply.revision),
    [1, 2, 3, 3, 3],
  );
  assert.deepEqual(Object.keys(scene.layers).sort(), ['grass', 'vegetation']);
  assert.ok(report.species['vegetation/mulga'] > 100);
  assert.deepEqual(report.warnings, []);
  assert.deepEqual(new Set(visible.bins.map((bin) => bin.set)), new Set(['plants', 'grass']));
  const nearest = decodeBuffer(await daemon.scene('first').get(visible.bins[0].url));
  assert.equal(nearest.count, visible.bins[0].count);
  assert.ok(nearest.batches.every((batch) => batch.key in scene.species));

  const curl = spawn('sh', ['-c', `exec ${lines[5]}`], environment({ S }));
  t.after(() => curl.kill());
  const output = createInterface(curl.stdout)[Symbol.asyncIterator]();
  assert.equal((await output.next()).value, 'event: wind');
  checkMessage(JSON.parse((await output.next()).value.replace('data: ', '')));
});

test('--demo makes a painted scene, and what it says to try works', async (t) => {
  const daemon = await daemonFor(t, { args: ['--demo'], fast: true });
  while (!daemon.output.includes('Ctrl+C')) await once(daemon.child.stdout, 'data');
  const demo = daemon.scene('demo');
  const before = await demo.post('regenerate', {});
  assert.ok(before.instances > 10000);
  assert.deepEqual(before.warnings, []);

  const opened = await daemon.send('GET', new URL(/Open +(\S+)/.exec(daemon.output)[1]).pathname);
  assert.equal(opened.status, 200);
  const painted = await jsonFrom(/Try +(curl .*)/.exec(daemon.output)[1]);
  assert.equal(painted.revision, before.revision + 1);
  assert.notEqual(await demo.digest(), before.digest);

  await daemon.stop();
  await daemon.launch();
  assert.equal((await demo.get('')).revision, painted.revision, 'a restart keeps the paint');
});
