import { problemRule } from './problem-rule.ts';

export const unquotedRoot = problemRule({
  id: 'manifest/unquoted-root',
  severity: 'error',
  summary: "A hook does not quote the plugin's folder",
  why: "The shell splits the path at a space, as in many users' home folders. The hook then fails, and can block every tool call.",
  fix: 'Put the path in double quotes, in every hook of the file: "${CLAUDE_PLUGIN_ROOT}/script.sh".',
});
