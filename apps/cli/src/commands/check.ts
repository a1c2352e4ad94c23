import { check } from '@plugproof/api';
import { defineCommand } from '../command.ts';
import { AUDIT_OPTIONS, CHECK_OPTIONS, checkOptions, LAUNCH_OPTIONS } from '../options.ts';
import { emitReport, OUTPUT_OPTIONS } from '../output.ts';

export default defineCommand({
  usage: 'check [TARGET…] [OPTIONS]',
  positionals: [0, Number.POSITIVE_INFINITY],
  options: { ...CHECK_OPTIONS, bin: LAUNCH_OPTIONS.bin, ...OUTPUT_OPTIONS, ...AUDIT_OPTIONS },
  examples: [
    'plugproof check',
    'plugproof check plugins/notes --host codex --fail-on warning',
    'plugproof check --since v1.2.0 --output plugproof.sarif',
    'plugproof check --installed',
  ],
  run: ({ flags, positionals: targets }, terminal) =>
    emitReport('check', flags, terminal, (common) =>
      check({ ...common, ...checkOptions(flags), bin: flags.bin, targets }),
    ),
});
