import type { Facts } from '../facts.ts';
import { failedProcess, partingWords, stderrText } from './last-words.ts';

export type RunFacts = Pick<Facts, 'probe' | 'processes' | 'circumstances'> &
  Partial<Pick<Facts, 'behaviour' | 'target'>>;

/** Why the probe ended early. Each cause has one rule, so one failure is one finding. */
export type Diagnosis =
  /** The confinement is to blame, not the server. */
  | { readonly cause: 'blocked'; readonly reason: string }
  | { readonly cause: 'read-only'; readonly path?: string }
  | { readonly cause: 'limit' | 'timeout' | 'start' | 'crash' | 'unreachable' };

const NO_NETWORK =
  /\b(?:ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED)\b|Name or service not known|getaddrinfo|fetch failed|name resolution|Network is unreachable|Connection refused|no such host/i;
const NOT_BUILT =
  /\.node\b|bindings|native (?:module|addon|binding)|prebuil[dt]|node-gyp|postinstall|install script|ignore-scripts|not (?:been )?installed correctly|failed to install|binary/i;
const NO_PROGRAM =
  /\benv: ['‘]?([\w.+-]+)['’]?: No such file|: (?:line )?\d+: (?:exec: )?([\w.+-]+): (?:command )?not found|\bspawn(?:Sync)? ([\w.+-]+) ENOENT/;
/** Programs that come from npm, which no user can be expected to have. */
const BUILD_TOOLS = /^(?:tsx|tsc|ts-node(?:-esm)?|vite-node|esno|nodemon)$/;
const ABSENT = /ENOENT|Cannot find module|not found|No such file/i;

export function diagnose(facts: RunFacts): Diagnosis | undefined {
  const { failure, connected } = facts.probe;
  if (!failure || failure.kind === 'protocol') return undefined;
  if (failure.kind === 'unauthorized')
    return { cause: 'blocked', reason: `${failure.message}; ${credentialsWanted(facts.circumstances)}` };
  const process = failedProcess(facts);
  if (!process)
    return connected
      ? { cause: failure.kind === 'timeout' ? 'timeout' : 'unreachable' }
      : { cause: 'blocked', reason: failure.message };
  if (process.limitsHit.length > 0) return { cause: 'limit' };
  const stderr = stderrText(process.stderr);
  const words = partingWords(facts).join('\n');
  if (/EROFS|Read-only file system/i.test(words)) {
    return {
      cause: 'read-only',
      path:
        (process.behaviour ?? facts.behaviour)?.writes.findLast(({ outcome }) => outcome === 'refused')?.path ??
        /(?:EROFS|Read-only file system)[^'\n]*'([^'\n]+)'/i.exec(stderr)?.[1],
    };
  }
  // Seatbelt refuses with EPERM what a namespace would let a server do in private, such as listening on a port.
  const refusal = process.backend === 'seatbelt' && /^.*(?:\bEPERM\b|Operation not permitted).*$/im.exec(words)?.[0];
  if (refusal) {
    const reason = `the Seatbelt sandbox refused it something (it said: ${refusal.trim()}); try --sandbox docker`;
    return { cause: 'blocked', reason };
  }
  const reason = connected ? undefined : whatSandboxLacks(facts, stderr, words);
  if (reason) return { cause: 'blocked', reason };
  if (failure.kind === 'timeout' || (failure.kind === 'unreachable' && process.endedBy !== 'itself'))
    return { cause: 'timeout' };
  return { cause: connected ? 'crash' : 'start' };
}

/** Why a server that works for its users could not be checked here, if that is the case. */
export function blockedStart(facts: RunFacts): string | undefined {
  const diagnosis = diagnose(facts);
  return diagnosis?.cause === 'blocked' ? diagnosis.reason : undefined;
}

function credentialsWanted({ madeUp, credentialsSent }: Facts['circumstances']): string {
  if (madeUp.length > 0) return `its headers need ${madeUp.map((name) => `--env ${name}`).join(' ')}`;
  return credentialsSent ? 'it did not accept the credentials' : 'give credentials with --header';
}

function whatSandboxLacks(
  { circumstances, behaviour, target }: RunFacts,
  stderr: string,
  words: string,
): string | undefined {
  const { skippedScripts, madeUp, offline } = circumstances;
  const said = words ? ` (it said: ${words.split('\n')[0]?.trim()})` : '';
  const program = NO_PROGRAM.exec(words)?.slice(1).find(Boolean);
  // What this machine has installed is no part of a verdict.
  if (program && !BUILD_TOOLS.test(program) && !skippedScripts.includes(program))
    return `it needs the program ${program}, which the sandbox does not have; install it, or choose an --image that has it`;
  // A package that is simply not there is the server's own fault, whatever scripts were skipped.
  const undeclared = /Cannot find (?:package|module) '(?![./<])/.test(stderr) && !NOT_BUILT.test(words);
  const script = skippedScripts.find((name) =>
    name === target?.packageJson?.name
      ? ABSENT.test(words) || NOT_BUILT.test(words)
      : stderr.includes(`node_modules/${name}/`) || words.includes(name),
  );
  if (!undeclared && (script || (skippedScripts.length > 0 && NOT_BUILT.test(words)))) {
    return `it needs the install scripts of ${script ?? skippedScripts.join(', ')}, which plugproof never runs${said}; install it yourself, then gate its command after --`;
  }
  const refused = madeUp.filter((name) => words.includes(name) || /placeholder/.test(words));
  if (refused.length > 0)
    return `it refused the made-up value of ${refused.join(', ')}${said}; give a real one with --env`;
  const tried = behaviour?.network.find(({ allowed }) => !allowed);
  if (offline && NO_NETWORK.test(words)) {
    return `it needs the network to start${said}; --allow-host ${tried ? [tried.host, tried.port].filter(Boolean).join(':') : 'HOST'} lets it through`;
  }
  return undefined;
}
