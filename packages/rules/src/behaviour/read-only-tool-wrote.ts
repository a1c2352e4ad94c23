import { defineRule } from '../rule.ts';
import { distinctPaths, listOf, permitsPath } from './activity.ts';

/** Logs, caches and temporary files are not the state that the hint speaks of. */
const INCIDENTAL = /(?:^|[/._-])(?:logs?|caches?|telemetry)(?:[/._-]|$)/i;

export const readOnlyToolWrote = defineRule({
  id: 'behaviour/read-only-tool-wrote',
  severity: 'warning',
  needs: ['server', 'probe', 'behaviour'],
  summary: 'A tool that is marked read-only changed files',
  why: 'Hosts run read-only tools without asking the user. Logs, caches, and files that are removed again are not counted.',
  fix: 'Set readOnlyHint to false, or declare the path under permissions.writes.',
  *check({ server, probe, behaviour: { writes }, permissions }) {
    // A temporary file may be renamed a moment after the call that made it has ended.
    const has = (path: string, outcome: string) =>
      writes.some((write) => write.path === path && write.outcome === outcome);
    const counts = (path: string) =>
      !INCIDENTAL.test(path) &&
      !permitsPath(permissions?.writes, path) &&
      has(path, 'written') !== has(path, 'deleted');
    const toolsByChange = new Map<string, string[]>();
    for (const { name } of probe.tools.filter(({ annotations }) => annotations?.readOnlyHint === true)) {
      const paths = writes
        .filter(({ phase, path }) => phase === `tool:${name}` && counts(path))
        .map(({ path }) => path);
      const change = listOf(distinctPaths(paths));
      if (change) toolsByChange.set(change, [...(toolsByChange.get(change) ?? []), name]);
    }
    for (const [change, tools] of toolsByChange) {
      const message = `${listOf(tools)} ${tools.length > 1 ? 'are' : 'is'} marked read-only, but changed ${change}`;
      yield { at: server.at, key: tools[0], message };
    }
  },
});
