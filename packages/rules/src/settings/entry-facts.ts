import type { Place } from '@plugproof/core';

export interface DeniedEntry {
  readonly at?: Place;
  /** Absent when the whole package is denied. */
  readonly server?: string;
  readonly disabled?: boolean;
  /** The entry of `policy.deny`, and the name that it matched. */
  readonly glob: string;
  readonly name: string;
}

export interface UnlockedEntry {
  readonly at: Place;
  readonly server: string;
  readonly disabled?: boolean;
  /** The lock that it should be served from, as the user knows it. */
  readonly lock: string;
  /** The command that would lock it and write its entry. Unless it `isWhole`, the server's settings must be added. */
  readonly approve: { readonly command: string; readonly isWhole: boolean };
  readonly cause:
    | { readonly code: 'not-served'; readonly ofPlugin: boolean }
    | { readonly code: 'other-lock'; readonly named: string }
    /** Its lock is a relative path, or holds a variable. */
    | { readonly code: 'unknown-lock'; readonly named?: string }
    | { readonly code: 'no-such-name'; readonly name: string; readonly names: readonly string[] }
    | { readonly code: 'subverted'; readonly key: string; readonly effect: string };
}
