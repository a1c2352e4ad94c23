import { diff } from '@plugproof/api';
import { defineCommand } from '../command.ts';
import {
  AUDIT_OPTIONS,
  CHECK_OPTIONS,
  CONFIG_OPTIONS,
  configOptions,
  HOST_OPTION,
  LAUNCH_OPTIONS,
  launchOptions,
} from '../options.ts';
import { emitReport, OUTPUT_OPTIONS } from '../output.ts';

export default defineCommand({
  usage: 'diff OLD NEW',
  positionals: [2, 2],
  options: {
    ...OUTPUT_OPTIONS,
    'fail-on': CHECK_OPTIONS['fail-on'],
    ...HOST_OPTION,
    ...LAUNCH_OPTIONS,
    ...CONFIG_OPTIONS,
    ...AUDIT_OPTIONS,
  },
  examples: [
    'plugproof diff npm:notes-mcp@1.0.0 npm:notes-mcp@1.1.0',
    'plugproof diff approved.sigstore.json npm:notes-mcp --output changes.html',
    'plugproof diff old.json new.json',
  ],
  run: ({ flags, positionals: [old = '', next = ''] }, terminal) =>
    emitReport('diff', flags, terminal, (common) =>
      diff({
        ...common,
        ...configOptions(flags),
        ...launchOptions(flags),
        hosts: flags.host,
        failOn: flags['fail-on'],
        old,
        new: next,
      }),
    ),
});
