import type { ListChanges } from '@plugproof/core';
import { isHousekeeping } from '../../metadata/version-not-bumped.ts';

/** The changed files that users would notice. A README or a test is none, and neither is a wheel's own record. */
export const changedCode = ({ added, removed, changed }: ListChanges): string[] =>
  [...changed, ...added, ...removed].filter((path) => !isHousekeeping(path) && !/\.dist-info\//.test(path));
