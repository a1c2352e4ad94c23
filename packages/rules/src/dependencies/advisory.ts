import { fetchedDependencies, inManifest } from '../packaging/npm-package.ts';
import { defineRule } from '../rule.ts';

const SEVERITY = { critical: 'error', high: 'error', moderate: 'warning', low: 'note', info: 'note' } as const;

export const advisory = defineRule({
  id: 'dependencies/advisory',
  severity: 'error',
  summary: 'A package that users install has a known vulnerability',
  why: 'With --online, your npm registry is asked about the package and its production dependencies. High and critical advisories are errors, moderate ones warnings, and the rest notes.',
  fix: 'Move to a version that has the fix, or waive this finding with the reason that it cannot be reached.',
  needs: ['target', 'advisories'],
  *check({ target, advisories }) {
    const direct = fetchedDependencies(target);
    for (const { name, version, severity, id, title, url } of advisories) {
      const own = name === target.packageJson?.name;
      yield {
        message: `${name} ${version} has a ${severity} advisory: ${title} (${id})`,
        at: direct.find((dependency) => dependency.name === name)?.at ?? inManifest(own ? 'version' : 'dependencies'),
        severity: SEVERITY[severity],
        detail: url ? [url] : [],
        key: `${name} ${id}`,
      };
    }
  },
});
