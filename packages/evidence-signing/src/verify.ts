import { PlugproofError } from '@plugproof/core';
import { withCodes } from '@plugproof/core/internal';
import { envelopeOf, signedBytes } from './bundle.ts';
import { type Check, failed, passed } from './check.ts';
import { checkCoverage } from './coverage.ts';
import type { Verifier } from './keys.ts';
import { checkAge, checkProbed, checkRuntime, checkSandbox, checkVerdict } from './requirements.ts';
import { type Predicate, type Statement, statementIn } from './statement.ts';
import { type Candidate, checkSubject, type Match } from './subject.ts';

export interface EvidenceRequirements {
  readonly verifier: Verifier;
  /** Each must be something that the evidence covers. */
  readonly candidates: readonly Candidate[];
  /** Accept evidence of one shard, or of a gate with `--only`. */
  readonly allowPartial?: boolean;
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
export async function verifyEvidence(bundle: unknown, required: EvidenceRequirements): Promise<EvidenceResult> {
  const { checks, statement } = await checkBundle(bundle, required);
  if (statement) checks.push(...checkTogether([statement], required));
  return { ready: checks.every((check) => check.status === 'pass'), checks, statement };
}

/** What each bundle must meet by itself: its signature, its subjects and its verdict. `matches` follows `candidates`. */
export async function checkBundle(
  bundle: unknown,
  { verifier, candidates }: EvidenceRequirements,
): Promise<{ checks: Check[]; statement?: Statement; matches?: (Match | undefined)[] }> {
  const { signature, statement } = checkSignature(bundle, verifier);
  if (!statement) {
    const unread = (['subject', 'verdict'] as const).map((name) => notChecked(name, 'the signature does not hold'));
    return { checks: [signature, ...unread] };
  }
  const { artifacts, report } = upgraded(statement);
  const checks = [signature];
  const matches: (Match | undefined)[] = [];
  for (const candidate of candidates) {
    const { check, match } = await checkSubject(artifacts, candidate, report);
    checks.push(check);
    matches.push(check.status === 'pass' ? match : undefined);
  }
  if (candidates.length === 0) checks.push(notChecked('subject', 'no target was given'));
  return { checks: [...checks, checkVerdict(report)], statement, matches };
}

/** What the bundles of one gate, which has one for each shard, must meet as a whole. */
export function checkTogether(
  statements: readonly Statement[],
  required: Omit<EvidenceRequirements, 'verifier' | 'candidates'>,
): Check[] {
  const { allowPartial = false, requireSandbox, requireRuntime = false, maxAgeMs, now = new Date() } = required;
  const predicates = statements.map(upgraded);
  const all = {
    targets: predicates.flatMap(({ report }) => report.targets),
    notChecked: predicates.flatMap(({ report }) => report.notChecked),
  };
  const checks = checkCoverage(predicates, allowPartial);
  if (requireSandbox) checks.push(checkSandbox(all));
  if (requireRuntime !== false)
    checks.push(requireRuntime === true ? checkProbed(all) : checkRuntime(all, requireRuntime));
  if (maxAgeMs !== undefined) checks.push(...predicates.map(({ createdAt }) => checkAge(createdAt, maxAgeMs, now)));
  return checks;
}

/** The report gets the keys that plugproof 0.1 did not write. Another program that signs may also leave out empty lists. */
function upgraded({ predicate }: Statement): Predicate {
  const { notChecked = [], waived = [] } = predicate.report;
  return { ...predicate, report: withCodes({ ...predicate.report, notChecked, waived }) };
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
