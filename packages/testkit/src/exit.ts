import assert from 'node:assert/strict';

/** Asserts how a run of the CLI ended, and shows all that it printed if it did not. */
export function assertExit({ code, stdout, stderr }, expected, output) {
  assert.equal(code, expected, stdout + stderr);
  if (output) assert.match(stdout + stderr, output);
}
