import type { Snapshot } from '@plugproof/core';
import { namesIn } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import { textOf } from '../../text-file.ts';
import type { RegistryEntry } from './entry.ts';

const MANIFESTS: Readonly<Record<string, string>> = { pypi: 'pyproject.toml', cargo: 'Cargo.toml' };

/** These registries show ownership by a line in the published README, which only a new release can add. */
export function checkOwnership(log: Problems, files: Snapshot, { name, packages }: RegistryEntry): void {
  const fold = (text: string) => text.toLowerCase().replace(/[_.]/g, '-');
  for (const { registryType = '', identifier, field } of packages) {
    const manifest = Object.hasOwn(MANIFESTS, registryType) ? textOf(files, MANIFESTS[registryType] ?? '') : undefined;
    const own = /^name\s*=\s*["']([^"']+)/m.exec(manifest ?? '')?.[1];
    if (!name || !identifier || !own || fold(own) !== fold(identifier)) continue;
    const declared = /^readme\s*=\s*(?:\{.*file\s*=\s*)?["'](?:\.\/)?([^"']+)/m.exec(manifest ?? '')?.[1];
    const file = declared ?? namesIn(files, '').find((entry) => /^readme(?:\.\w+)?$/i.test(entry));
    const readme = file === undefined ? undefined : textOf(files, file);
    if (readme === undefined) continue;
    if ([...readme.matchAll(/mcp-name: ?([\w./-]+?)(?:-->|(?![\w./-]))/g)].some(([, claimed]) => claimed === name))
      continue;
    const message = `${file} has no line "mcp-name: ${name}", so the registry will not list the ${registryType} package`;
    const fix = `Add <!-- mcp-name: ${name} --> to ${file} before the package is published.`;
    log.add('reject', 'registry-rule', field.get('identifier').at, message, fix);
    return;
  }
}
