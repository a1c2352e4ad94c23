import { problemRule } from './problem-rule.ts';

export const unstamped = problemRule({
  id: 'manifest/unstamped',
  severity: 'note',
  summary: 'A version or digest is still a placeholder',
  why: 'In a repository, a release job may fill it in. In a file that is named as the target, or in a bundle, nothing is left to do so.',
  fix: 'Have the release job fill it in, and check the result before publishing.',
});
