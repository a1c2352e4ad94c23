import { reasonOf, type Snapshot } from '@plugproof/core';
import { defineRule } from '../rule.ts';
import { isAside, shippedFiles } from '../security/shipped.ts';

export const specialFile = defineRule({
  id: 'packaging/special-file',
  severity: 'warning',
  summary: 'Something in the package is neither a file nor a readable folder',
  why: 'A FIFO, socket, device or hard link does not reach users, and a folder that cannot be read was not checked.',
  fix: 'Delete it, or make it readable.',
  needs: ['target'],
  *check({ target }) {
    for (const [files, { path, kind }] of shippedFiles(target)) {
      if (kind !== 'other' || isAside(path) || target.problems.some(({ at }) => at.file === path)) continue;
      yield { message: `left out: ${obstacle(files, path)}`, at: { file: path } };
    }
  },
});

function obstacle(files: Snapshot, path: string): string {
  try {
    files.read(path);
    return path;
  } catch (error) {
    return reasonOf(error);
  }
}
