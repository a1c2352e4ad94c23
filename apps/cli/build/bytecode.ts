import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/** Frontmatter that needs the YAML library, which the examples never load. */
const SKILL = '---\nname: sample\ndescription: >+\n  Text.\nmetadata: { tags: "a" }\nlist:\n  - [1, 2]\n---\n';

/** V8 stores the bytecode of the functions that have run, so the CLI is run. Where there is no sandbox, less is stored. */
export function storeBytecode(cli: string): void {
  const run = (command: string, ...args: string[]) =>
    spawnSync(process.execPath, [cli, command, '--no-config', ...args], {
      env: { PATH: process.env.PATH, PLUGPROOF_STORE_BYTECODE: '1' },
      timeout: 60_000,
    });
  const examples = resolve('../../examples');
  const sample = mkdtempSync(join(tmpdir(), 'plugproof-sample-'));
  writeFileSync(join(sample, 'SKILL.md'), SKILL);
  run('check', examples);
  run('gate', sample, '--no-run');
  // Named, so that a build never falls through to a container engine and pulls an image.
  for (const backend of ['unshare', 'bubblewrap']) run('gate', examples, '--sandbox', backend);
  run('gate', '--sandbox', 'bubblewrap', '--', 'node', join(examples, 'notes/server/main.mjs'));
  rmSync(sample, { recursive: true });
}
