import { defineRule } from '../rule.ts';
import { listOf, permitsPath } from './activity.ts';

/** Logs, caches and temporary files are not the state that the hint speaks of. */
const INCIDENTAL = /(?:^|[/._-])(?:logs?|caches?|telemetry)(?:[/._-]|$)/i;

export const readOnlyToolWrote = defineRule({
  id: 'behaviour/read-only-tool-wrote',
  severity: 'warning',
  needs: ['server', 'probe', 'behaviour'],
  summary: 'A tool that is marked read-only changed files',
  why: 'Hosts run read-only tools without asking the user. Logs, caches, and files that the call also removes are not counted.',
  fix: 'Set readOnlyHint to false, or declare the path under permissions.writes.',
  *check({ server, probe, behaviour, permissions }) {
    for (const { name } of probe.tools.filter(({ annotations }) => annotations?.readOnlyHint === true)) {
      const writes = behaviour.writes.filter(
        ({ phase, path }) =>
          phase === `tool:${name}` && !INCIDENTAL.test(path) && !permitsPath(permissions?.writes, path),
      );
      const has = (path: string, outcome: string) =>
        writes.some((write) => write.path === path && write.outcome === outcome);
      const lasting = [...new Set(writes.map(({ path }) => path))].filter(
        (path) => has(path, 'written') !== has(path, 'deleted'),
      );
      if (lasting.length > 0)
        yield { at: server.at, key: name, message: `${name} is marked read-only, but changed ${listOf(lasting)}` };
    }
  },
});
