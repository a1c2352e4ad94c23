import { problemRule } from './problem-rule.ts';

export const wrongType = problemRule({
  id: 'manifest/wrong-type',
  severity: 'error',
  summary: 'A field has the wrong type',
  why: 'Hosts parse manifests into fixed types. A string where a list belongs makes one refuse the package and another ignore the field.',
  fix: 'Give the field the type that the message names.',
});
