import type { Ecosystem } from '../ecosystems/ecosystem.ts';
import { ECOSYSTEMS } from '../ecosystems/index.ts';

export type TargetArgument =
  | { readonly kind: 'url'; readonly url: string }
  | { readonly kind: 'package'; readonly ecosystem: Ecosystem; readonly spec: string }
  | { readonly kind: 'path'; readonly path: string };

/** Tells what a TARGET argument names, by its text alone. */
export function parseTarget(argument: string): TargetArgument {
  if (/^https?:\/\//i.test(argument)) return { kind: 'url', url: argument };
  const ecosystem = ECOSYSTEMS.find(({ id }) => argument.startsWith(`${id}:`));
  return ecosystem
    ? { kind: 'package', ecosystem, spec: argument.slice(ecosystem.id.length + 1) }
    : { kind: 'path', path: argument };
}
