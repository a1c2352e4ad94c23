import { EXIT_CODES, printable, RUN_FORMATS, type RunResult, renderRun } from '@plugproof/api';
import type { CliInput, Flags, Options } from './command.ts';
import {
  AUDIT_OPTIONS,
  auditOptions,
  CONFIG_OPTIONS,
  configOptions,
  HOST_OPTION,
  LAUNCH_OPTIONS,
  launchOptions,
} from './options.ts';
import { OUTPUT_OPTIONS, printFailures } from './output.ts';
import type { Terminal } from './terminal.ts';

/** What `run` and `ask` share. */
export const CALL_OPTIONS = {
  ...LAUNCH_OPTIONS,
  call: { ...LAUNCH_OPTIONS.call, help: 'The tools that may be called, or all' },
  ...HOST_OPTION,
  ...CONFIG_OPTIONS,
  format: { ...OUTPUT_OPTIONS.format, choices: RUN_FORMATS },
  output: OUTPUT_OPTIONS.output,
  verbose: { help: 'Show each result whole, with its source' },
  ...AUDIT_OPTIONS,
} as const satisfies Options;

/** The first positional is the command's own. */
export const callOptions = (
  { flags, positionals: [, ...targets], command }: CliInput<typeof CALL_OPTIONS>,
  terminal: Terminal,
) => ({
  ...terminal.common,
  ...auditOptions(flags),
  ...configOptions(flags),
  ...launchOptions(flags),
  hosts: flags.host,
  targets,
  command,
  format: flags.format,
  output: flags.output,
});

export async function emitRun(
  result: RunResult,
  { verbose }: Flags<typeof CALL_OPTIONS>,
  terminal: Terminal,
): Promise<number> {
  const { report, written, notWritten } = result;
  const { color, interactive, width } = terminal;
  try {
    terminal.out(await renderRun(report, result.format, { color, verbose, width: interactive ? width : undefined }));
  } finally {
    for (const file of written) terminal.err(`report: ${printable(file)}`);
    printFailures(notWritten, terminal);
  }
  return notWritten.length > 0 ? 1 : EXIT_CODES[report.verdict];
}
