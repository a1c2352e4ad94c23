import { type SyncResult, sync } from '@plugproof/api';
import { plural } from '@plugproof/api/internal';
import { defineCommand } from '../command.ts';
import { lineDiff, painter } from '../line-diff.ts';
import { AUDIT_OPTIONS, auditOptions, CONFIG_OPTIONS, configOptions } from '../options.ts';

export default defineCommand({
  usage: 'sync [DIR] [--to VERSION] [--write]',
  positionals: [0, 1],
  options: {
    to: { value: 'VERSION', help: "Move the package to this version (default: its package file's)" },
    stamp: { help: 'With --to, also fill in blanks such as 0.0.0-development' },
    write: { help: 'Make the edits, in all files or none' },
    format: { value: 'NAME', choices: ['text', 'json'], help: 'How to print the result' },
    ...CONFIG_OPTIONS,
    audit: AUDIT_OPTIONS.audit,
  },
  examples: ['sync', 'sync --write', 'sync plugins/notes --to 1.3.0 --write'],
  async run({ flags, positionals: [dir] }, terminal) {
    const { to, stamp, write } = flags;
    const result = await sync({
      ...terminal.common,
      ...auditOptions(flags),
      ...configOptions(flags),
      dir,
      to,
      stamp,
      write,
    });
    const text = flags.format === 'json' ? JSON.stringify(result, null, 2) : describe(result, terminal.color);
    terminal.out(`${text}\n`);
    return !flags.write && result.files.length + result.manual.length > 0 ? 1 : 0;
  },
});

function describe({ files, manual, written, packages }: SyncResult, color: boolean): string {
  const paint = painter(color);
  const diff = files.flatMap((file) => lineDiff(file, color));
  const left = manual.map(({ file, from, to, action }) => paint(33, `${file} is at ${from}, not ${to}: ${action}.`));
  const count = plural(files.length, 'file');
  let last = packages > 0 ? `Versions agree in ${plural(packages, 'package')}.` : 'No file states a version.';
  if (files.length > 0) last = written ? `Changed ${count}.` : `${count} would change. Add --write to change them.`;
  else if (manual.length > 0) last = 'Nothing else differs.';
  return [...diff, ...(diff.length > 0 ? [''] : []), ...left, last].join('\n');
}
