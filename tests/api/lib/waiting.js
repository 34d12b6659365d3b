// Waiting for a condition, and never for a time.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

/** It is there only so that a failure has a name. */
const PATIENCE_MS = 180000;

/** Asks until the answer is truthy, and gives that. `what` is the hoped-for state, in words. */
export async function eventually(what, ask) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(10)) {
    const answer = await ask();
    if (answer) return answer;
    assert.ok(Date.now() < deadline, `It never came about that ${what}.`);
  }
}

/** The same, for a question whose code speaks for itself. */
export const until = (ask) => eventually(ask, ask);
