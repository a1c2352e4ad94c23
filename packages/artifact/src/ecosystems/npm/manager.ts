import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isObject, type JsonObject } from '@plugproof/core';
import { readOptional } from '../../snapshot/disk.ts';
import { objectAt, textOrEmpty } from './manifest.ts';

/** The package managers that take fields of package.json from `publishConfig`. npm, Yarn 1 and Bun take none. */
const OVERRIDDEN = {
  pnpm: 'bin main module exports imports browser type types typings typesVersions engines os cpu libc'.split(' '),
  yarn: 'bin main module exports imports browser type'.split(' '),
};

/** Which of those publishes the project in `root`, if one does. */
function managerOf(root: string): keyof typeof OVERRIDDEN | undefined {
  const declared = textOrEmpty(objectAt(join(root, 'package.json'))?.packageManager);
  if (declared.startsWith('pnpm@')) return 'pnpm';
  if (declared) return /^yarn@(?![01]\.)/.test(declared) ? 'yarn' : undefined;
  const has = (name: string) => existsSync(join(root, name));
  if (has('pnpm-workspace.yaml') || has('pnpm-lock.yaml')) return 'pnpm';
  return has('.yarnrc.yml') || readOptional(join(root, 'yarn.lock'))?.includes('\n__metadata:') ? 'yarn' : undefined;
}

export interface PublishConfig {
  /** The fields that replace those of package.json. */
  readonly overrides: JsonObject;
  /** The folder that is packed instead, with a package.json of its own. */
  readonly directory?: string;
}

/** What the package manager of the project in `root` makes of a manifest's `publishConfig`. */
export function publishConfigOf({ publishConfig }: JsonObject, root: string): PublishConfig {
  const settings = Object.entries(isObject(publishConfig) ? publishConfig : {});
  const matters = settings.some(([key]) => key === 'directory' || OVERRIDDEN.pnpm.includes(key));
  const manager = matters ? managerOf(root) : undefined;
  if (!manager || !isObject(publishConfig)) return { overrides: {} };
  return {
    overrides: Object.fromEntries(settings.filter(([key]) => OVERRIDDEN[manager].includes(key))),
    directory: (manager === 'pnpm' && textOrEmpty(publishConfig.directory)) || undefined,
  };
}
