import { problemRule } from './problem-rule.ts';

export const relativePath = problemRule({
  id: 'manifest/relative-path',
  severity: 'error',
  summary: "A bundled file is named relative to the user's project",
  why: "Hosts start servers and hooks in the user's project, so the path works only when the plugin's own folder is open.",
  fix: "Anchor the path to the package with the host's placeholder or working folder.",
});
