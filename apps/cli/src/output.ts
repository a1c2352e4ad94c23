import {
  type CommonOptions,
  deliver,
  EXIT_CODES,
  FORMATS,
  type OutputFailure,
  printable,
  type Report,
} from '@plugproof/api';
import type { Flags, Options } from './command.ts';
import { type AUDIT_OPTIONS, auditOptions } from './options.ts';
import { usageError } from './parse.ts';
import type { Terminal } from './terminal.ts';

export const OUTPUT_OPTIONS = {
  format: { value: 'NAME', choices: FORMATS, help: 'The format of the report (default text)' },
  output: {
    value: 'FILE',
    short: 'o',
    multiple: true,
    help: 'Write the report here; the extension selects the format',
  },
  verbose: { help: 'Show every note, repeat and protocol check' },
} as const satisfies Options;

/** Runs a command that gives a Report, prints and writes it as the flags ask, and gives the exit code. */
export async function emitReport(
  command: string,
  flags: Flags<typeof OUTPUT_OPTIONS & typeof AUDIT_OPTIONS>,
  terminal: Terminal,
  produce: (common: CommonOptions) => Promise<Report>,
): Promise<number> {
  const { format, output, verbose } = flags;
  const { color, width, interactive, common } = terminal;
  if (format === 'pdf' && !output && interactive)
    throw usageError('a PDF cannot go to a terminal', 'Pass --output report.pdf');
  const options = {
    ...common,
    ...auditOptions(flags),
    format,
    output,
    verbose,
    color,
    width: interactive ? width : undefined,
  };
  const { report, stdout, failures } = await deliver(command, options, produce);
  try {
    terminal.out(stdout);
  } finally {
    printFailures(failures, terminal);
  }
  return failures.length > 0 ? 1 : EXIT_CODES[report.verdict];
}

export function printFailures(failures: readonly OutputFailure[], terminal: Terminal): void {
  for (const { reason } of failures) terminal.err(`report: NOT WRITTEN — ${printable(reason)}`);
}
