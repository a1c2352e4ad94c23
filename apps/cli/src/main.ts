import { setMaxListeners } from 'node:events';
import { type ErrorCode, PlugproofError, printable, VERSION } from '@plugproof/api';
import { reasonOf } from '@plugproof/api/internal';
import { COMMANDS } from './commands.ts';
import { didYouMean, parse, usageError } from './parse.ts';
import { asSystemError, requireDescriptors } from './system.ts';
import { createTerminal, StdoutError, type Terminal } from './terminal.ts';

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

const isHelp = (arg: string | undefined) => arg === '--help' || arg === '-h';

async function dispatch([first, ...rest]: readonly string[], terminal: Terminal): Promise<number> {
  if (first === '--version' || first === '-v' || first === '-V') {
    terminal.out(`${VERSION}\n`);
    return 0;
  }
  const helping = first === 'help' || isHelp(first);
  const name = helping ? rest[0] : first;
  if (name === undefined) {
    const text = (await import('./help.ts')).overview();
    if (helping) terminal.out(text);
    else terminal.err(text.trimEnd());
    return helping ? 0 : 2;
  }
  const entry = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!entry)
    throw usageError(
      `there is no command "${name}"`,
      didYouMean(name, Object.keys(COMMANDS)) ?? 'See plugproof --help',
    );
  requireDescriptors('files');
  const command = (await entry.load()).default;
  const ownArgs = rest.includes('--') ? rest.slice(0, rest.indexOf('--')) : rest;
  if (helping || ownArgs.some((arg, index) => isHelp(arg) && ownArgs[index - 1] !== '--arg')) {
    terminal.out((await import('./help.ts')).commandHelp(entry.summary, command));
    return 0;
  }
  const input = parse(name, command, rest);
  if ('sandbox' in command.options || name === 'doctor') requireDescriptors('servers');
  return command.run(input, terminal);
}

/** Prints why the command could not go on, and returns the exit code. */
function explainFailure(thrown: unknown, terminal: Terminal): number {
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

async function main(): Promise<void> {
  const interrupt = new AbortController();
  // Each temporary folder and process listens, and a monorepo has more of them than Node's warning allows.
  setMaxListeners(0, interrupt.signal);
  const terminal = createTerminal(interrupt.signal);
  // The first signal lets the command clean up; a second one of the same kind ends the process at once.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => interrupt.abort());
  process.on('uncaughtException', (error) => process.exit(explainFailure(error, terminal)));
  const code = await dispatch(process.argv.slice(2), terminal).catch((error) => explainFailure(error, terminal));
  process.exit(interrupt.signal.aborted ? 130 : code);
}

void main();
