import { variableResolver } from '../../../run/words.ts';
import { serverOf } from '../servers.ts';
import type { Guess } from './guess.ts';
import { type Hints, NO_HINTS, readHints } from './hints.ts';
import type { Subject } from './try.ts';

/** What may be guessed for one server. */
export interface Room {
  readonly hints: Hints;
  /** Its bin. Without one, a manifest or the user gave the command, and it keeps its arguments. */
  readonly bin?: string;
  /** The variables that have a real value. */
  readonly given: readonly string[];
  /** The variables that a manifest requires, which have a made-up value from the start. */
  readonly madeUp: readonly string[];
  readonly hasArguments: boolean;
}

/** A bin for which nothing declares a launch. A manifest, a server.json and `--` all say how a server is started. */
function undeclaredBin({ runnable, inspected }: Subject): string | undefined {
  const { launch } = runnable.permit.workload;
  return launch.kind === 'bin' && !launch.serves && !inspected.target.files.entry('server.json')
    ? launch.bin
    : undefined;
}

export function roomFor(subject: Subject): Room {
  const { runnable, inspected } = subject;
  const { workload } = runnable.permit;
  const { launch, values, command } = workload;
  const { placeholders } = variableResolver(workload, {});
  const hints =
    inspected.found.kind === 'package' ? readHints(inspected.target, serverOf(workload, inspected)) : NO_HINTS;
  const declared = launch.kind === 'remote' ? {} : launch.env;
  const isLeftToUser = (name: string) =>
    declared[name]?.every((part) => typeof part === 'object' && 'variable' in part);
  return {
    // Code that runs in place has no links to other bins.
    hints: command && 'bin' in command.program ? hints : { ...hints, bins: [] },
    bin: undeclaredBin(subject),
    given: [...Object.keys(values), ...Object.keys(declared).filter((name) => !isLeftToUser(name))],
    madeUp: placeholders,
    hasArguments: launch.kind !== 'remote' && launch.args.length > 0,
  };
}

/** Where a bin that turns out to listen is likely to serve MCP. This assumes nothing, so it is tried with --no-guess too. */
export const httpGuesses = (guess: Guess, ports: readonly number[], subject: Subject): Guess[] =>
  (undeclaredBin(subject) === undefined ? [] : ports.slice(0, 2)).flatMap((port) =>
    ['mcp', 'sse', ''].map((path) => ({
      ...guess,
      serves: { url: [`http://localhost:${port}/${path}`], transport: path === 'sse' ? 'sse' : 'streamable-http' },
    })),
  );
