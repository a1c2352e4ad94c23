import { report } from '@plugproof/api';
import { defineCommand } from '../command.ts';
import { AUDIT_OPTIONS } from '../options.ts';
import { emitReport, OUTPUT_OPTIONS } from '../output.ts';

export default defineCommand({
  usage: 'report REPORT.json…',
  positionals: [1, Infinity],
  options: { ...OUTPUT_OPTIONS, audit: AUDIT_OPTIONS.audit },
  examples: [
    'plugproof report report.json --output report.html --output report.pdf',
    'plugproof report shard-*.json --format markdown',
    'plugproof report release.sigstore.json --verbose',
  ],
  run: ({ flags, positionals }, terminal) =>
    emitReport('report', flags, terminal, (common) => report({ ...common, files: positionals })),
});
