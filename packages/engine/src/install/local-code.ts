import { normalize } from 'node:path';
import type { Staged } from '@plugproof/artifact';
import type { LocalCode, Word } from '@plugproof/core/internal';

/** Where a launcher's own files are, now that they are in place. A path in a folder that is empty at launch names nothing. */
export function locateLocalCode(local: LocalCode<Word>, { root, mounts }: Pick<Staged, 'root' | 'mounts'>) {
  const pathOf = (word: Word) =>
    normalize(
      word
        .map((part) =>
          typeof part === 'string' ? part : 'folder' in part && part.folder === 'package' ? root : NOWHERE,
        )
        .join(''),
    );
  return {
    extras: local.extras,
    dev: local.dev,
    package: local.package && pathOf(local.package),
    script: local.script && pathOf(local.script),
    requirements: local.requirements && pathOf(local.requirements),
    projectFrom: local.projectFrom?.map(pathOf),
    mounts,
  };
}

const NOWHERE = '/dev/null';
