import { PlugproofError } from '@plugproof/core';
import { type ChecksOptions, type DependencyComparison, runChecks } from '@plugproof/engine/internal';
import type { Check, Statement } from '@plugproof/evidence-signing';
import { type CommonOptions, withContext } from './context.ts';

export interface VerifyOptions extends Omit<CommonOptions, 'audit' | 'auditPayloads'>, ChecksOptions {
  /** A bundle that `gate` wrote, or one for each of its shards. It needs `key` and `targets`. */
  readonly evidence?: string | readonly string[];
}

export interface Verification {
  readonly formatVersion: 1;
  /** `incomplete` is a log that is intact but cut off. */
  readonly verdict: 'pass' | 'fail' | 'incomplete';
  readonly checks: readonly Check[];
  /** Whether each install resolves today as it was tested. It bears on the verdict only with `requireDependencies`. */
  readonly dependencies?: readonly DependencyComparison[];
  /** Present only when the signature holds. Of several files, the first whose signature holds. */
  readonly statement?: Statement;
}

/** Checks evidence, an audit log, or both. What does not verify is a result, never a throw. */
export const verify = (options: VerifyOptions): Promise<Verification> =>
  withContext('verify', { ...options, audit: undefined }, async (context) => {
    const evidence = [options.evidence ?? []].flat();
    checkArguments(evidence, options);
    const { checks, statements, dependencies } = await runChecks(evidence, options, context);
    const has = (status: Check['status']) => checks.some((check) => check.status === status);
    const verdict = has('fail') ? 'fail' : has('incomplete') || has('not-checked') ? 'incomplete' : 'pass';
    return {
      formatVersion: 1,
      verdict,
      checks,
      ...(dependencies.length > 0 && { dependencies }),
      statement: statements[0],
    };
  });

function checkArguments(evidence: readonly string[], { audit, key, targets = [], ...flags }: ChecksOptions): void {
  const refuse = (message: string) => new PlugproofError('usage', message);
  if (evidence.length > 0) {
    if (key === undefined) throw refuse("verify needs --key PUB, the signer's public key");
    if (targets.length === 0) throw refuse('verify needs --target TARGET, the thing that the evidence should be about');
  } else if (audit === undefined) throw refuse('verify needs an EVIDENCE file, or --audit FILE');
  else if (flags.online || flags.requireDependencies)
    throw refuse('--online and --require-dependencies need an EVIDENCE file');
  else if (
    key ||
    targets.length > 0 ||
    flags.allowPartial ||
    flags.requireSandbox ||
    flags.requireRuntime ||
    flags.maxAge
  ) {
    throw refuse(
      '--key, --target, --allow-partial, --require-sandbox, --require-runtime and --max-age need an EVIDENCE file',
    );
  }
}
