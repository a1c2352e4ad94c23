export type Bump = 'none' | 'patch' | 'minor' | 'major';

export interface Change {
  readonly subject: 'tool' | 'prompt' | 'resource' | 'host' | 'write' | 'program' | 'credential' | 'install-script';
  readonly name: string;
  readonly kind: 'added' | 'removed' | 'breaking' | 'compatible' | 'annotation' | 'wording';
  readonly server?: string;
  readonly detail?: string;
}

/** What changed in one target between two releases. */
export interface Changes {
  readonly from?: string;
  readonly to?: string;
  readonly needs: Bump;
  readonly items: readonly Change[];
}
