import { defineRule } from '../rule.ts';
import { listOf, pathPermit } from './activity.ts';
import { exactWrites, folded, pathsOf } from './writes.ts';

/** Logs, caches, temporary files and checks for updates are not the state that the hint speaks of. */
const INCIDENTAL =
  /(?:^|[/._-])(?:logs?|caches?|telemetry|npm|(?:update|version)[._-]?(?:check|notifier)\w{0,20}|last[._-]?(?:update|check)\w{0,20})(?:[/._-]|$)/i;

export const readOnlyToolWrote = defineRule({
  id: 'behaviour/read-only-tool-wrote',
  severity: 'warning',
  needs: ['server', 'probe', 'behaviour'],
  summary: 'A tool that is marked read-only changed files',
  why: 'Hosts run read-only tools without asking the user. Logs, caches, and files that are removed again are not counted.',
  fix: 'Set readOnlyHint to false, or declare the path under permissions.writes.',
  *check(facts) {
    const { server, probe, permissions } = facts;
    const [writes, isPermitted] = [exactWrites(facts), pathPermit(permissions?.writes)];
    // A temporary file may be renamed a moment after the call that made it has ended, so all phases are looked at.
    const pathsThatWere = (outcome: string) => new Set(pathsOf(writes.filter((write) => write.outcome === outcome)));
    const [written, deleted] = [pathsThatWere('written'), pathsThatWere('deleted')];
    const lasting = writes.filter(
      ({ path }) => !INCIDENTAL.test(path) && !isPermitted(path) && written.has(path) !== deleted.has(path),
    );
    const toolsByChange = new Map<string, string[]>();
    for (const { name } of probe.tools.filter(({ annotations }) => annotations?.readOnlyHint === true)) {
      const own = lasting.filter(({ phase }) => phase === `tool:${name}`);
      const change = listOf(pathsOf(folded(facts, own)));
      if (change) toolsByChange.set(change, [...(toolsByChange.get(change) ?? []), name]);
    }
    for (const [change, tools] of toolsByChange) {
      const message = `${listOf(tools)} ${tools.length > 1 ? 'are' : 'is'} marked read-only, but changed ${change}`;
      yield { at: server.at, key: tools[0], message };
    }
  },
});
