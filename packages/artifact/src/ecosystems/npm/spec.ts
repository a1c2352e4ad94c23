import { attempt } from '@plugproof/core/internal';
import npa from 'npm-package-arg';
import { isPackageName } from './manifest.ts';

const KINDS = {
  version: 'registry',
  range: 'registry',
  tag: 'registry',
  alias: 'registry',
  git: 'git',
  remote: 'url',
  file: 'path',
  directory: 'path',
} as const;

/** Where npm would go for a dependency. Undefined for a specifier that npm refuses, such as `workspace:*`. */
export function kindOf(specifier: string): (typeof KINDS)[keyof typeof KINDS] | undefined {
  const type = attempt(() => npa.resolve('dependency', specifier, '/'))?.type;
  return type && KINDS[type];
}

/**
 * Splits `NAME[@VERSION]`, or gives undefined for all else that npm takes: git, URLs, paths and aliases.
 * A bare name has the range `*`, for which npm and npx take the latest release whose `engines` fit.
 */
export function parseRegistrySpec(spec: string): { readonly name: string; readonly range: string } | undefined {
  const { name, registry, type, rawSpec = '' } = attempt(() => npa(spec, '/')) ?? {};
  if (!name || !registry || type === 'alias' || !isPackageName(name)) return undefined;
  return { name, range: rawSpec };
}
