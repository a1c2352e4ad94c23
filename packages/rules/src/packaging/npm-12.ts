import type { Snapshot } from '@plugproof/core';
import { defineRule } from '../rule.ts';
import { inManifest, some } from './npm-package.ts';

/** No user misses these. Before npm 12, "README.md" in `files` also took the one of each folder that npm looked into. */
const UNMISSED = /^bun\.lock$|\/(?:readme|licen[cs]e|changelog)(?:\.md|\.txt)?$/i;

const onlyIn = (files: Snapshot, other: Snapshot): string[] =>
  files.files.filter(({ path, kind }) => kind === 'file' && !other.entry(path)).map(({ path }) => path);

export const npm12 = defineRule({
  id: 'packaging/npm-12',
  severity: 'warning',
  summary: 'What is published depends on the version of npm',
  why: 'npm 12 reads each entry of "files" as a glob from the root of the package, and packs no shrinkwrap. npm 10 and 11 match an entry with no slash in any folder. So "!.env" no longer keeps dist/.env out. Secrets are looked for in both sets of files; all else is judged as npm 10 and 11 pack it.',
  fix: 'Write each entry of "files" from the root, as "!**/.env" or "dist/tools.js". In place of a shrinkwrap, pin or bundle the dependencies.',
  needs: ['target'],
  *check({ target: { packed, packedByNpm12, packageJson } }) {
    if (!packed || !packedByNpm12 || packageJson?.private === true) return;
    const added = onlyIn(packedByNpm12, packed);
    const dropped = onlyIn(packed, packedByNpm12).filter((path) => !UNMISSED.test(path));
    const changes = [
      ...(added.length > 0 ? [`also packs ${some(added)}`] : []),
      ...(dropped.length > 0 ? [`leaves out ${some(dropped)}`] : []),
    ];
    if (changes.length === 0) return;
    const at = packageJson?.files ? inManifest('files') : { file: 'package.json' };
    yield { message: `Unlike npm 10 and 11, npm 12 ${changes.join(', and ')}`, at };
  },
});
