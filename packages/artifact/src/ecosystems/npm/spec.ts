import { isPackageName } from './manifest.ts';

export type SpecifierKind = 'registry' | 'git' | 'url' | 'path' | 'workspace';

/** Where npm would go for a dependency. What it would not understand counts as `workspace`: a protocol of another tool. */
export function kindOf(specifier: string): SpecifierKind {
  const text = specifier.trim();
  if (/^npm:/i.test(text)) return 'registry';
  if (/^(?:git(?:\+\w+)?|github|gitlab|bitbucket|gist|sourcehut|ssh):|^[^@/:]+@[^/:]+:/i.test(text)) return 'git';
  if (/^https?:/i.test(text)) return 'url';
  if (/^(?:file:|\.|~\/|[/\\]|[a-z]:[/\\])/i.test(text)) return 'path';
  if (/^[a-z+-]+:/i.test(text)) return 'workspace';
  if (/^[^/\s]+\/[^/\s#]+(?:#.*)?$/.test(text)) return 'git';
  return /[/\\]|\.(?:tgz|tar\.gz|tar)$/i.test(text) ? 'path' : 'registry';
}

/** Splits `NAME[@VERSION]`, or gives undefined for all else that npm takes: git, URLs, paths and aliases. */
export function parseRegistrySpec(spec: string): { readonly name: string; readonly range: string } | undefined {
  const at = spec.indexOf('@', 1);
  const [name, range] = at < 0 ? [spec, ''] : [spec.slice(0, at), spec.slice(at + 1)];
  const plain = isPackageName(name) && kindOf(name.replace(/^@.*\//, '')) === 'registry';
  return plain && /^[\w .+^~<>=|*-]*$/.test(range) && kindOf(range) === 'registry' ? { name, range } : undefined;
}
