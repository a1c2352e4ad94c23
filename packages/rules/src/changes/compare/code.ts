import type { ListChanges } from '@plugproof/core';
import { isHousekeeping } from '../../metadata/version-not-bumped.ts';

/** What a run leaves in the folder: reports, logs, keys and archives. */
const LEFT_OVER = /^[^/]+\.(?:html|pdf|sarif|xml|txt|log|jsonl|har|pub|key|tgz|mcpb)$/;

/** The changed files that users would notice. A README or a test is none, and neither is a wheel's own record. */
export const changedCode = ({ added, removed, changed }: ListChanges): string[] =>
  [...changed, ...[...added, ...removed].filter((path) => !LEFT_OVER.test(path))].filter(
    (path) => !isHousekeeping(path) && !/\.dist-info\//.test(path),
  );
