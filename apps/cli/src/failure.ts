import { type ErrorCode, PlugproofError, printable } from '@plugproof/api';
import { reasonOf } from '@plugproof/api/internal';
import { asSystemError } from './system.ts';
import { StdoutError, type Terminal } from './terminal.ts';

const ERROR_EXIT_CODES: Readonly<Record<ErrorCode, number>> = {
  usage: 2,
  config: 2,
  'no-target': 2,
  unreadable: 2,
  malformed: 2,
  limit: 2,
  'not-written': 1,
  'not-verified': 1,
  refused: 3,
  unavailable: 4,
  aborted: 130,
};

/** Prints why the command could not go on, and returns the exit code. */
export function explainFailure(thrown: unknown, terminal: Terminal): number {
  const error = asSystemError(thrown) ?? thrown;
  if (error instanceof PlugproofError) {
    const lost = error instanceof StdoutError ? 'report' : 'plugproof';
    const lead = error.code === 'not-written' ? `${lost}: NOT WRITTEN —` : 'plugproof:';
    terminal.err(`${lead} ${error.message.split('\n').map(printable).join('\n  ')}`);
    for (const line of error.hint ? error.hint.split('\n') : []) terminal.err(`  ${printable(line)}`);
    return ERROR_EXIT_CODES[error.code];
  }
  terminal.err(`plugproof: internal error: ${printable(reasonOf(error))}`);
  const stack = error instanceof Error && process.env.PLUGPROOF_DEBUG ? error.stack : undefined;
  terminal.err(stack ?? '  This is a bug in plugproof. PLUGPROOF_DEBUG=1 shows where.');
  return 70;
}
