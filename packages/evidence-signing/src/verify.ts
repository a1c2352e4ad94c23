import { PlugproofError } from '@plugproof/core';
import { envelopeOf, signedBytes } from './bundle.ts';
import { type Check, failed, passed } from './check.ts';
import type { Verifier } from './keys.ts';
import { checkAge, checkProbed, checkRuntime, checkSandbox, checkVerdict } from './requirements.ts';
import { type Statement, statementIn } from './statement.ts';
import { type Candidate, checkSubject } from './subject.ts';

export interface EvidenceRequirements {
  readonly verifier: Verifier;
  /** Each must be something that the evidence covers. */
  readonly candidates: readonly Candidate[];
  readonly requireSandbox?: boolean;
  /** Every server was run and probed; with a name, such as `gvisor`, it ran in that runtime. */
  readonly requireRuntime?: boolean | string;
  readonly maxAgeMs?: number;
  readonly now?: Date;
}

export interface EvidenceResult {
  /** Every check passed. */
  readonly ready: boolean;
  readonly checks: readonly Check[];
  /** Present only when the signature holds. */
  readonly statement?: Statement;
}

/** Checks a parsed bundle, offline. Evidence that does not verify is a result, never a throw. */
export async function verifyEvidence(bundle: unknown, wanted: EvidenceRequirements): Promise<EvidenceResult> {
  const { signature, statement } = checkSignature(bundle, wanted.verifier);
  if (!statement) {
    const unread = (['subject', 'verdict'] as const).map((name) => notChecked(name, 'the signature does not hold'));
    return { ready: false, checks: [signature, ...unread] };
  }
  const { artifacts, report, createdAt } = statement.predicate;
  const checks = [signature];
  for (const candidate of wanted.candidates) checks.push(await checkSubject(artifacts, candidate, report));
  if (wanted.candidates.length === 0) checks.push(notChecked('subject', 'no target was given'));
  checks.push(checkVerdict(report));
  if (wanted.requireSandbox) checks.push(checkSandbox(report));
  const runtime = wanted.requireRuntime ?? false;
  if (runtime !== false) checks.push(runtime === true ? checkProbed(report) : checkRuntime(report, runtime));
  if (wanted.maxAgeMs !== undefined) checks.push(checkAge(createdAt, wanted.maxAgeMs, wanted.now ?? new Date()));
  return { ready: checks.every((check) => check.status === 'pass'), checks, statement };
}

function checkSignature(bundle: unknown, verifier: Verifier): { signature: Check; statement?: Statement } {
  try {
    const envelope = envelopeOf(bundle, 'the evidence');
    if (verifier.verify(signedBytes(envelope.payloadType, envelope.payload), envelope.signature)) {
      const statement = statementIn(envelope, 'the evidence');
      return { signature: passed('signature', `made with key ${verifier.fingerprint}`), statement };
    }
    return {
      signature:
        typeof envelope.hint === 'string' && envelope.hint !== verifier.fingerprint
          ? failed('signature', 'other-key', `signed with another key, not with ${verifier.fingerprint}`)
          : failed('signature', 'bad-signature', 'does not match the payload: the evidence was edited after signing'),
    };
  } catch (error) {
    if (!(error instanceof PlugproofError)) throw error;
    return { signature: failed('signature', 'malformed', error.message) };
  }
}

const notChecked = (name: Check['name'], message: string): Check => ({ name, status: 'not-checked', message });
