import { problemRule } from './problem-rule.ts';

export const noManifest = problemRule({
  id: 'manifest/no-manifest',
  severity: 'error',
  summary: 'A host finds nothing to load',
  why: 'The package is meant for this host, by --host or by a marketplace entry, but has no manifest or part that the host reads.',
  fix: "Add the host's manifest, or leave the host out.",
});
