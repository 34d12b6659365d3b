// The page's words for each problem that the server can give. It needs no browser.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { daemonFor, root } from '../api/lib/daemon.js';
import { bundle } from '../builds/lib/wasm.js';
import { bareScene, PROTOCOL } from './lib/editor.js';

const code = await bundle(join(root, 'clients/web/src/editor/ui/wording.ts'));
const { problemInPageWords } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
const { schemas } = JSON.parse(readFileSync(join(root, 'proto/openapi.json'))).components;

const WIDTH = { label: 'Width', takes: 'number' };
const wordsFor = (problem, field) =>
  problemInPageWords({ message: problem.detail, problem }, field);

test('every code has a sentence of its own, which names nothing of the protocol', () => {
  const details = [
    'GET history lists the edits, and {"revision": n} names one.',
    'Send "Authorization: Bearer TOKEN".',
    "'width' must be a number, but is null. PUT /v1/scenes/a, or add ?force=true.",
  ];
  const unknown = wordsFor({ type: 'problem', code: 'new', detail: details[0] });
  for (const code of schemas.ErrorCode.enum) {
    for (const [detail, field] of details.flatMap((one) => [[one], [one, WIDTH]])) {
      const words = wordsFor({ type: 'problem', code, detail }, field);
      assert.match(words, /^[A-Z].*\.$/, code);
      assert.doesNotMatch(words, PROTOCOL, code);
      assert.notEqual(words, unknown, code);
    }
  }
});

test("the server's own refusals keep their cause, and the user's own words", async (t) => {
  const daemon = await daemonFor(t, { fast: true });
  const scene = await bareScene(daemon, 'paddock');
  const road = (width) => ({
    path: {
      points: [
        [0, 0],
        [9, 0],
      ],
      width,
    },
  });
  for (const [wanted, field, ...request] of [
    [/^Type a number for Width\.$/, WIDTH, 'wrong_type', 'PUT', 'objects/way', road(null)],
    [/^Width must be above 0/, WIDTH, 'invalid_value', 'PUT', 'objects/way', road(-3)],
    [/^There is nothing to undo/, undefined, 'no_step', 'POST', 'undo?author=nobody', {}],
    [/'null'/, undefined, 'unknown_layer', 'POST', 'paint', { layer: 'null', fill: {} }],
    [/'GET'/, undefined, 'unknown_biome', 'PUT', 'layers/a', { biome: 'GET' }],
  ]) {
    assert.match(wordsFor(await scene.refuse(...request), field), wanted);
  }
});
