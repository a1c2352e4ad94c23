import { truncate } from '@plugproof/core';
import type { InstalledRelease } from '../facts.ts';
import { inManifest, some } from '../packaging/npm-package.ts';
import { defineRule } from '../rule.ts';

export const releaseName = ({ name, version }: InstalledRelease): string => (version ? `${name}@${version}` : name);

export const deprecated = defineRule({
  id: 'dependencies/deprecated',
  severity: 'warning',
  summary: 'The release is deprecated',
  why: 'Its publisher has told the registry that it should no longer be used, so it is unlikely to get fixes. Deprecated dependencies are one note.',
  fix: 'Move to the release or the package that the notice names.',
  needs: ['installed'],
  *check({ installed, server }) {
    const all = installed.filter((release) => release.deprecated);
    const own = all.find((release) => release.own);
    if (own) {
      const notice = truncate(own.deprecated?.replace(/\s+/g, ' ') ?? '', 300);
      yield {
        at: server?.at ?? inManifest('version'),
        key: 'own',
        message: `${releaseName(own)} is deprecated: ${notice}`,
      };
    }
    // Nobody will mend the dependencies of a deprecated release, nor those of a package that a manifest only starts.
    const names = own || server ? [] : [...new Set(all.map(releaseName))].sort();
    if (names.length === 0) return;
    yield {
      at: inManifest('dependencies'),
      severity: 'note',
      message: `it installs ${names.length > 1 ? 'deprecated packages' : 'a deprecated package'}: ${some(names)}`,
      fix: 'Update the dependencies that bring them; `npm explain NAME` shows which.',
    };
  },
});
