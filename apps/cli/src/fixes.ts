import type { FixedFile, Fixes } from '@plugproof/api';
import { plural } from '@plugproof/api/internal';
import { lineDiff, painter } from './line-diff.ts';

const CHANGES: Readonly<Record<FixedFile['changes'][number], string>> = {
  'remove-bom': 'remove the byte-order mark',
  'unix-line-ends': 'change CRLF to LF',
  'make-executable': 'set the execute bit',
};

/** What `check --fix` changed, or would change. */
export function describeFixes({ files, written }: Fixes, color: boolean): string {
  if (files.length === 0) return 'Nothing that --fix can mend.\n\n';
  const diff = files.flatMap((fixed) => (fixed.lines.length > 0 ? lineDiff(fixed, color) : []));
  const others = files.flatMap(({ file, changes, renamedTo }) => {
    const done = [...changes.map((change) => CHANGES[change]), ...(renamedTo ? [`rename to ${renamedTo}`] : [])];
    return done.length > 0 ? [painter(color)(33, `${file}: ${done.join(', ')}`)] : [];
  });
  const count = plural(files.length, 'file');
  const last = written ? `Changed ${count}.` : `${count} would change. Leave out --dry-run to make the changes.`;
  return `${[...diff, ...others, '', last].join('\n')}\n\n`;
}
