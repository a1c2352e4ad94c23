import { setMaxListeners } from 'node:events';
import { VERSION } from '@plugproof/api';
import { COMMANDS } from './commands.ts';
import { explainFailure } from './failure.ts';
import { didYouMean, parse, usageError } from './parse.ts';
import { requireDescriptors } from './system.ts';
import { createTerminal, type Terminal } from './terminal.ts';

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
