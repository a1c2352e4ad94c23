import { type Target, textOf } from '@plugproof/manifest-schema';
import { dynamicVersion } from './python-source.ts';
import type { VersionSite } from './site.ts';

/** The npm or Python package in the target's folder. */
export interface OwnPackage {
  readonly registry: 'npm' | 'pypi';
  readonly name: string;
  /** Nothing says that it is ever released. */
  readonly tooling: boolean;
  readonly site?: VersionSite;
}

export const packagesOf = (target: Target): OwnPackage[] => [...npmPackage(target), ...pythonPackage(target)];

function npmPackage({ packageJson }: Target): OwnPackage[] {
  if (!packageJson) return [];
  const { name, version } = packageJson;
  const at = { file: 'package.json', pointer: '/version' };
  return [
    {
      registry: 'npm',
      name: typeof name === 'string' ? name : '',
      tooling: packageJson.private === true || typeof name !== 'string',
      site: typeof version === 'string' ? { kind: 'package', version, at } : undefined,
    },
  ];
}

function pythonPackage({ files, formats }: Target): OwnPackage[] {
  const text = textOf(files, 'pyproject.toml');
  if (!text) return [];
  const { name, site } = readPyproject(text);
  if (name === undefined) return [];
  const tooling = !formats.includes('python');
  return [{ registry: 'pypi', name, tooling, site: site ?? dynamicVersion(files, text, name) }];
}

/** TOML parsers keep no positions, and an edit needs one, so the two keys are found in the text. */
export function readPyproject(text: string): { name?: string; site?: VersionSite } {
  const plain = text.replace(/"""[\s\S]*?"""|'''[\s\S]*?'''/g, (long) => ' '.repeat(long.length));
  const lines = /^[ \t]*(?:\[+([^\]\n]*)\]|["']?(name|version)["']?[ \t]*=[ \t]*["']([^"'\n]*)(?=["']))/gm;
  const found: { name?: string; site?: VersionSite } = {};
  let table = '';
  for (const match of plain.matchAll(lines)) {
    const [whole, header, key, value = ''] = match;
    if (header !== undefined) table = header.replace(/[\s"']/g, '');
    else if (table !== 'project' && table !== 'tool.poetry') continue;
    else if (key === 'name') found.name ??= value;
    else {
      const at = { file: 'pyproject.toml', offset: match.index + whole.length - value.length, length: value.length };
      found.site ??= { kind: 'package', version: value, at };
    }
  }
  return found;
}
