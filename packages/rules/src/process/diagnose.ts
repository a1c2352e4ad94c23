import type { Facts } from '../facts.ts';
import { lackOfImage, lackOfMounts } from '../images/lacks.ts';
import { isPrompt, wantsSetup } from './complaints.ts';
import type { Lack } from './lack-of-setup.ts';
import { type RunFacts, whatSandboxLacks } from './lacks.ts';
import { failedProcess, partingWords, plainLines, stderrText } from './last-words.ts';

/** Why the probe ended early. Each cause has one rule, so one failure is one finding. */
export type Diagnosis =
  /** The confinement is to blame, not the server. */
  | ({ readonly cause: 'blocked' } & Lack)
  | { readonly cause: 'read-only'; readonly path?: string }
  | { readonly cause: 'limit' | 'timeout' | 'start' | 'crash' | 'unreachable' };

export function diagnose(facts: RunFacts): Diagnosis | undefined {
  const { failure, connected } = facts.probe;
  if (!failure) return undefined;
  if (failure.kind === 'unauthorized') {
    const reason = `${failure.message}; ${credentialsWanted(facts.circumstances)}`;
    return { cause: 'blocked', code: 'needs-configuration', reason };
  }
  if (failure.kind === 'rate-limited')
    return {
      cause: 'blocked',
      code: 'checks-not-made',
      reason: `${failure.message}; try again later, or raise --timeout`,
    };
  const process = failedProcess(facts);
  if (failure.kind === 'protocol') {
    // A prompt on stdout, or a handshake that is refused for want of a key, is no fault of protocol.
    const lack = process && !connected ? whatSandboxLacks(facts, process) : undefined;
    return lack && isRefusal(facts) ? { cause: 'blocked', ...lack } : undefined;
  }
  if (!process)
    return connected
      ? { cause: failure.kind === 'timeout' ? 'timeout' : 'unreachable' }
      : { cause: 'blocked', code: 'server-not-started', reason: failure.message };
  if (process.limitsHit.length > 0) return { cause: 'limit' };
  const stderr = stderrText(process.stderr);
  const words = partingWords(facts).join('\n');
  const inImage = lackOfImage(facts, process, words);
  if (inImage) return { cause: 'blocked', ...inImage };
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
    return { cause: 'blocked', code: 'server-not-started', reason };
  }
  const lack = whatSandboxLacks(facts, process) ?? lackOfMounts(facts);
  if (lack) return { cause: 'blocked', ...lack };
  if (failure.kind === 'timeout' || (failure.kind === 'unreachable' && process.endedBy !== 'itself'))
    return { cause: 'timeout' };
  return { cause: connected ? 'crash' : 'start' };
}

const isRefusal = ({ probe: { failure }, circumstances: { printed = '' } }: RunFacts): boolean =>
  wantsSetup(failure?.message ?? '') || plainLines(printed.split('{')[0] ?? '').some(isPrompt);

/** Why a server that works for its users could not be checked here, if that is the case. */
export function blockedStart(facts: RunFacts): string | undefined {
  const diagnosis = diagnose(facts);
  return diagnosis?.cause === 'blocked' ? diagnosis.reason : undefined;
}

function credentialsWanted({ madeUp, credentialsSent }: Facts['circumstances']): string {
  if (madeUp.length > 0) return `its headers need ${madeUp.map((name) => `--env ${name}`).join(' ')}`;
  return credentialsSent ? 'it did not accept the credentials' : 'give credentials with --header';
}
