import type { Finding, NotChecked, Verdict } from '@plugproof/core';

export interface Grounds {
  readonly findings: readonly Pick<Finding, 'severity'>[];
  readonly notChecked: readonly NotChecked[];
  readonly failOn: 'error' | 'warning';
  /** Something that was run failed, and no waiver covers that failure. */
  readonly failed?: boolean;
  readonly refused?: boolean;
  /** Verdicts that were reached elsewhere, such as a scenario's. */
  readonly others?: readonly (Verdict | undefined)[];
}

/** The one place where a verdict is reached, for every command, format and signature. */
export function decide({ findings, notChecked, failOn, failed, refused, others = [] }: Grounds): Verdict {
  const fails = findings.some(({ severity }) => severity === 'error' || severity === failOn);
  if (fails || failed || others.includes('fail')) return 'fail';
  if (refused || others.includes('refused')) return 'refused';
  if (notChecked.some(({ required }) => required) || others.includes('incomplete')) return 'incomplete';
  return 'pass';
}

export const EXIT_CODES = { pass: 0, fail: 1, refused: 3, incomplete: 4 } as const satisfies Record<Verdict, number>;
