import { posix } from 'node:path';
import type { Target } from '@plugproof/manifest-schema';
import { defineRule } from '../rule.ts';
import { type Dependency, fetchedDependencies, shippedManifest } from './npm-package.ts';

export const localSpecifier = defineRule({
  id: 'packaging/local-specifier',
  severity: 'error',
  summary: 'A dependency means something only inside this repository',
  why: 'npm refuses to install a package that has a workspace:, catalog: or link: dependency, and a path leads nowhere on another machine. In a pnpm, Yarn or Bun workspace, package.json is judged as that tool would publish it.',
  fix: 'Give a version range, or publish with the package manager that replaces it.',
  needs: ['target'],
  *check({ target }) {
    const [first, ...others] = shippedManifest(target).private === true ? [] : localDependencies(target);
    if (!first) return;
    yield {
      message: `${first.name} is published as "${first.specifier}", which users cannot install`,
      at: first.at,
      detail: others.map(({ name, specifier }) => `${name}: ${specifier}`),
    };
  },
});

function localDependencies(target: Target): Dependency[] {
  const { packed } = target;
  if (!packed) return [];
  return fetchedDependencies(target).filter(({ specifier, field }) => {
    if (/^(?:workspace|catalog|link|portal|patch|exec):/.test(specifier)) return true;
    if (field === 'optionalDependencies' || !/^(?:file:|\.\.?(?:[/\\]|$)|~\/|\/)/.test(specifier)) return false;
    return packed.resolve(posix.normalize(specifier.replace(/^file:/, ''))) === undefined;
  });
}
