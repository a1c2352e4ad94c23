import { PlugproofError } from '@plugproof/core';
import type { Check, Statement } from '@plugproof/evidence-signing';
import { type CommonOptions, withContext } from './context.ts';

export interface VerifyOptions extends Omit<CommonOptions, 'audit' | 'auditPayloads'> {
  /** A bundle that `gate` wrote. It needs `key` and `targets`. */
  readonly evidence?: string;
  /** The signer's public key file. */
  readonly key?: string;
  /** Each must be something that was tested. */
  readonly targets?: readonly string[];
  readonly requireSandbox?: boolean;
  /** Every server was run and probed; with a name, such as `gvisor`, it ran in that runtime. */
  readonly requireRuntime?: boolean | string;
  /** Such as `90m`, `12h` or `30d`. */
  readonly maxAge?: string;
  /** An audit log to check. It is only read. */
  readonly audit?: string;
}

export interface Verification {
  readonly formatVersion: 1;
  /** `incomplete` is a log that is intact but cut off. */
  readonly verdict: 'pass' | 'fail' | 'incomplete';
  readonly checks: readonly Check[];
  /** Present only when the signature holds. */
  readonly statement?: Statement;
}

/** Checks evidence, an audit log, or both. What does not verify is a result, never a throw. */
export const verify = (options: VerifyOptions): Promise<Verification> =>
  withContext('verify', { ...options, audit: undefined }, async (context) => {
    checkArguments(options);
    const { checks, statement } = await (await import('./evidence/checks.ts')).runChecks(options, context);
    const has = (status: Check['status']) => checks.some((check) => check.status === status);
    const verdict = has('fail') ? 'fail' : has('incomplete') || has('not-checked') ? 'incomplete' : 'pass';
    return { formatVersion: 1, verdict, checks, statement };
  });

function checkArguments({ evidence, audit, key, targets = [], ...demands }: VerifyOptions): void {
  const refuse = (message: string) => new PlugproofError('usage', message);
  if (evidence !== undefined) {
    if (key === undefined) throw refuse("verify needs --key PUB, the signer's public key");
    if (targets.length === 0) throw refuse('verify needs --target TARGET, the thing that the evidence should be about');
  } else if (audit === undefined) throw refuse('verify needs an EVIDENCE file, or --audit FILE');
  else if (key || targets.length > 0 || demands.requireSandbox || demands.requireRuntime || demands.maxAge) {
    throw refuse('--key, --target, --require-sandbox, --require-runtime and --max-age need an EVIDENCE file');
  }
}
