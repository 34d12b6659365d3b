// Assertions that node:assert lacks.
import assert from 'node:assert/strict';

/** Takes two numbers, or two arrays of them. */
export function assertClose(actual, expected, tolerance, what = '') {
  const [got, wanted] = [[actual].flat(), [expected].flat()];
  if (got.length !== wanted.length || !got.every((n, i) => Math.abs(n - wanted[i]) <= tolerance)) {
    assert.fail(`${what} ${got} is not within ${tolerance} of ${wanted}`);
  }
}

/** Compares long lists of strings in any order, and names only a few that differ. */
export function assertSameItems(actual, expected, what = '') {
  const [got, wanted] = [new Set(actual), new Set(expected)];
  const extra = actual.filter((item) => !wanted.has(item)).slice(0, 3);
  const missing = expected.filter((item) => !got.has(item)).slice(0, 3);
  assert.deepEqual(
    { what, extra, missing, count: actual.length },
    { what, extra: [], missing: [], count: expected.length },
  );
}
