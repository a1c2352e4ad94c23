import type { HostEffect, HostId, Place, RuleInfo, Severity } from '@plugproof/core';
import type { Facts } from './facts.ts';

/** A finding before it has a target, a line and a fingerprint. */
export interface Hit {
  readonly message: string;
  readonly at?: Place;
  /** The other places that this one finding stands for, which `--fix` mends too. */
  readonly also?: readonly Place[];
  /** When it differs from the rule's. */
  readonly severity?: Severity;
  /** When there is something more exact to say than the rule's. */
  readonly fix?: string;
  readonly detail?: readonly string[];
  readonly server?: string;
  readonly hosts?: readonly HostId[];
  readonly effect?: HostEffect;
  /** Tells hits in one file apart in the fingerprint. Never a line number or a secret. Default: the pointer. */
  readonly key?: string;
  /** Leave the source line out, because it holds a secret. */
  readonly secret?: boolean;
}

export interface Rule<Need extends keyof Facts = keyof Facts> extends RuleInfo {
  readonly needs: readonly Need[];
  check(facts: Pick<Facts, Need> & Partial<Facts>): Iterable<Hit>;
}

/** A rule as it is written. It is applied only when all that it needs is there, also a fact that `Facts` has as optional. */
export interface RuleDefinition<Need extends keyof Facts> extends Rule<Need> {
  check(facts: Required<Pick<Facts, Need>> & Partial<Facts>): Iterable<Hit>;
}

export const defineRule = <Need extends keyof Facts>(rule: RuleDefinition<Need>): Rule => rule as Rule<Need>;
