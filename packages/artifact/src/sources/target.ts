import type { Ecosystem } from '../ecosystems/ecosystem.ts';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { parseGitAddress } from './git/address.ts';

export type TargetArgument =
  | { readonly kind: 'url'; readonly url: string }
  | { readonly kind: 'package'; readonly ecosystem: Ecosystem; readonly spec: string }
  | { readonly kind: 'git' }
  | { readonly kind: 'path'; readonly path: string };

/** Tells what a TARGET argument names, by its text alone. */
export function parseTarget(argument: string): TargetArgument {
  if (/^https?:\/\//i.test(argument)) return { kind: 'url', url: argument };
  if (/^(?:git\+[^/]*:|github:)/.test(argument)) return { kind: 'git' };
  const ecosystem = ECOSYSTEMS.find(({ id }) => argument.startsWith(`${id}:`));
  return ecosystem
    ? { kind: 'package', ecosystem, spec: argument.slice(ecosystem.id.length + 1) }
    : { kind: 'path', path: argument };
}

/** An argument as it may be shown: a git URL can hold a credential. */
export const labelOf = (argument: string): string =>
  parseTarget(argument).kind === 'git' ? parseGitAddress(argument).label : argument;
