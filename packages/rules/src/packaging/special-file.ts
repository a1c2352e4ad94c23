import { reasonOf, type Snapshot } from '@plugproof/core';
import { throwIfOutOfDescriptors } from '@plugproof/core/internal';
import { reportedElsewhere } from '../reported.ts';
import { defineRule } from '../rule.ts';
import { isAside, shippedFiles } from '../security/shipped.ts';

export const specialFile = defineRule({
  id: 'packaging/special-file',
  severity: 'warning',
  summary: 'Something in the package is neither a file nor a readable folder',
  why: 'A FIFO, socket, device or hard link does not reach users, and a folder that cannot be read was not checked. It is an error where it stops `npm pack`.',
  fix: 'Delete it, or make it readable.',
  needs: ['target'],
  *check({ target }) {
    for (const { files, path, kind } of shippedFiles(target)) {
      if (kind !== 'other' || reportedElsewhere(target, path)) continue;
      const at = { file: path };
      if (files === target.packed && target.origin === 'folder')
        yield { message: `npm cannot pack ${obstacle(files, path)}`, at, severity: 'error' };
      else if (!isAside(path)) yield { message: `left out: ${obstacle(files, path)}`, at };
    }
  },
});

function obstacle(files: Snapshot, path: string): string {
  try {
    files.read(path);
    return path;
  } catch (error) {
    throwIfOutOfDescriptors(error);
    return reasonOf(error);
  }
}
