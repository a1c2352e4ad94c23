import type { Area, ComingRelease, Finding, HostSupport, NotChecked } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import type { Scope } from '@plugproof/rules';
import type { ResolvedTarget } from '../resolve/resolve.ts';

/** A target with all that its files say about it. */
export interface Inspected {
  readonly found: ResolvedTarget;
  readonly target: Target;
  readonly scope: Scope;
  /** Before any waiver. */
  readonly findings: readonly Finding[];
  /** The fingerprints of those that are about the contributors' set-up, and so say nothing of the target's trust. */
  readonly ofSetUp?: ReadonlySet<string>;
  /** What `policy.deny` names, for `check`. Nothing sets these aside. A gate refuses the launch instead. */
  readonly denials?: readonly Finding[];
  readonly notChecked: readonly NotChecked[];
  /** The areas whose rules were applied. */
  readonly areas: readonly Area[];
  /** What hosts that it was not made for would do with it. That goes in the host matrix, and never in the verdict. */
  readonly foreign: readonly HostSupport[];
  /** The command that was typed for this package. Its server is among the target's. */
  readonly command?: Inspected;
  readonly coming?: ComingRelease;
  /** The files in which `--as-version` filled in the version. */
  readonly stamped?: readonly string[];
}
