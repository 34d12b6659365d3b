// Reads that name a recent revision.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { everyChange, furnishedScene, smallScene, startWithBiomes, stroke } from './lib/editing.js';

test('every read of a scene gives the same under later edits', async (t) => {
  const daemon = await startWithBiomes({ args: ['--cache-mb', '0', '--undo-depth', '1'] });
  t.after(() => daemon.stop());
  const scene = await furnishedScene(daemon);
  const { bins, revision } = await scene.get('bins');
  const camera = { position: [0, 20, 0], target: [16, 0, 16], fov_y: 50 };
  const paths = [
    '',
    'objects',
    'objects/rock',
    'instances',
    'bins',
    'bins/0/0/plants',
    bins[0].url,
    'terrain',
    'layers/creek/density',
    'source',
    'explain?at=1,1',
    'export.csv',
    'preview.png?width=64',
    'species/creek/tree/0.glb',
  ];
  const reads = [
    ...paths.map((path) => ['GET', path]),
    ['POST', 'visible', { camera }],
    ['POST', 'buffers', { bins }],
  ];
  const readAll = (query) =>
    Promise.all(
      reads.map(async ([method, path, body]) => {
        const reply = await scene.send(
          method,
          `${path}${path.includes('?') ? '&' : '?'}${query}`,
          body,
        );
        assert.equal(reply.status, 200, path);
        return reply.json ?? reply.bytes;
      }),
    );
  const before = await readAll('');
  for (const change of everyChange) await change.make(scene, '');
  assert.deepEqual(await readAll(`revision=${revision}`), before);
});

test('past recent_revisions, only one that a read has named is kept', async (t) => {
  const daemon = await startWithBiomes({ args: ['--limit', 'recent_revisions=2'] });
  t.after(() => daemon.stop());
  const scene = await daemon.createScene(smallScene);
  await scene.get('?revision=1');
  for (const x of [0, 1, 2, 3]) await scene.post('paint', stroke([[x, 0]], 3));
  for (const revision of [1, 3, 4, 5]) {
    assert.equal((await scene.get(`?revision=${revision}`)).revision, revision);
  }
  await scene.refuse('revision_expired', 'GET', '?revision=2');
  await scene.refuse('revision_mismatch', 'GET', '?revision=6');
});
