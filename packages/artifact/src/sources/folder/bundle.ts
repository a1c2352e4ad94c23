import { join } from 'node:path';
import type { Snapshot } from '@plugproof/core';
import { readOptional } from '../../snapshot/disk.ts';
import { IgnoreRules } from './ignore-rules.ts';
import { walk } from './walk.ts';

/** What `mcpb pack` leaves out, less the settings of editors and linters, which make no difference to a server. */
const OMITTED =
  '.DS_Store Thumbs.db .gitignore .mcpbignore *.log .env* .npm .npmrc .yarnrc .yarn .pnp.* node_modules/.cache ' +
  'node_modules/.bin *.map *.d.ts *.tsbuildinfo tsconfig.json package-lock.json yarn.lock *.mcpb';

export function bundleSnapshot(root: string, label: string): Snapshot {
  const rules = new IgnoreRules(
    () => `${OMITTED.replaceAll(' ', '\n')}\n${readOptional(join(root, '.mcpbignore')) ?? ''}`,
    '',
  );
  return walk<string>(root, label, {
    start: '',
    folder: (prefix, name) => (rules.ignores(prefix, `${name}/`) ? undefined : `${prefix}${name}/`),
    file: (prefix, name) => !rules.ignores(prefix, name),
  });
}
