import { check } from '@plugproof/api';
import { defineCommand } from '../command.ts';
import { describeFixes } from '../fixes.ts';
import { AUDIT_OPTIONS, CHECK_OPTIONS, checkOptions, LAUNCH_OPTIONS } from '../options.ts';
import { emitReport, OUTPUT_OPTIONS } from '../output.ts';

export default defineCommand({
  usage: 'check [TARGET…] [OPTIONS]',
  positionals: [0, Number.POSITIVE_INFINITY],
  options: {
    ...CHECK_OPTIONS,
    bin: LAUNCH_OPTIONS.bin,
    locked: { help: "Fail each server of a host's file or a plugin that is not served from the lock" },
    lock: { value: 'FILE', help: 'With --locked: the lock (default plugproof.lock)' },
    fix: { help: 'Make the fixes that are certain, in all files or none, and then check' },
    'dry-run': { help: 'With --fix: show the changes, and make none' },
    ...OUTPUT_OPTIONS,
    ...AUDIT_OPTIONS,
  },
  examples: [
    'plugproof check',
    'plugproof check plugins/notes --host codex --fail-on warning',
    'plugproof check --since v1.2.0 --output plugproof.sarif',
    'plugproof check --fix --dry-run',
    'plugproof check --installed',
    'plugproof check --installed --locked',
  ],
  run: ({ flags, positionals: targets }, terminal) =>
    emitReport('check', flags, terminal, async (common) => {
      const { bin, fix, locked, lock, 'dry-run': dryRun, format = 'text' } = flags;
      const report = await check({ ...common, ...checkOptions(flags), bin, targets, fix, dryRun, locked, lock });
      const changes = report.fixes && describeFixes(report.fixes, terminal.color && format === 'text');
      // In any other format, standard output is for a program to read.
      if (changes && format === 'text') terminal.out(changes);
      else if (changes && format !== 'json') terminal.err(changes.trimEnd());
      return report;
    }),
});
