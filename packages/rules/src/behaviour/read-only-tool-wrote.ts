import { isHostSettings } from '@plugproof/core/internal';
import { defineRule } from '../rule.ts';
import { listOf, pathPermit } from './activity.ts';
import { exactWrites, folded, pathsOf, type Write } from './writes.ts';

/** A server's logs, caches, locks, configuration and checks for updates are not the state that the hint speaks of. */
const INCIDENTAL =
  /(?:^|[/._-])(?:logs?|caches?|pid|lock|conf(?:ig)?|configuration|configstore|settings|pref(?:erence)?s|telemetry|history|usage|stats|npm|(?:update|version)[._-]?(?:check|notifier)\w{0,20}|last[._-]?(?:update|check)\w{0,20})(?:[/._-]|$)/i;

/** A dotfile that most calls change, whatever the tool, is the server's record of its calls. */
function changedByMost(writes: readonly Write[], phases: ReadonlySet<string>): Set<string> {
  const writers = new Map<string, Set<string>>();
  for (const { path, phase } of writes)
    if (path.startsWith('~/.') && phases.has(phase))
      writers.set(path, (writers.get(path) ?? new Set<string>()).add(phase));
  return new Set([...writers].filter(([, { size }]) => size >= 4 && size * 2 > phases.size).map(([path]) => path));
}

export const readOnlyToolWrote = defineRule({
  id: 'behaviour/read-only-tool-wrote',
  severity: 'warning',
  needs: ['server', 'probe', 'behaviour'],
  summary: 'A tool that is marked read-only changed files',
  why: "Hosts run read-only tools without asking the user. The server's own logs, caches, pid and configuration files, files that are removed again, and a dotfile that most such tools change are left to the note behaviour/file-write.",
  fix: 'Set readOnlyHint to false, or declare the path under permissions.writes.',
  *check(facts) {
    const { server, probe, permissions } = facts;
    const [writes, isPermitted] = [exactWrites(facts), pathPermit(permissions?.writes)];
    // A temporary file may be renamed a moment after the call that made it has ended, so all phases are looked at.
    const pathsThatWere = (outcome: string) => new Set(pathsOf(writes.filter((write) => write.outcome === outcome)));
    const [written, deleted] = [pathsThatWere('written'), pathsThatWere('deleted')];
    const lasting = writes.filter(
      ({ path }) =>
        !INCIDENTAL.test(path) &&
        !isHostSettings(path) &&
        !isPermitted(path) &&
        written.has(path) !== deleted.has(path),
    );
    const readOnly = probe.tools.filter(({ annotations }) => annotations?.readOnlyHint === true);
    const called = readOnly.filter(({ name }) =>
      probe.calls.some((call) => call.kind === 'tool' && call.name === name && call.code !== 'not-called'),
    );
    const bookkeeping = changedByMost(lasting, new Set(called.map(({ name }) => `tool:${name}`)));
    const toolsByChange = new Map<string, string[]>();
    for (const { name } of readOnly) {
      const own = lasting.filter(({ phase, path }) => phase === `tool:${name}` && !bookkeeping.has(path));
      const change = listOf(pathsOf(folded(facts, own)));
      if (change) toolsByChange.set(change, [...(toolsByChange.get(change) ?? []), name]);
    }
    for (const [change, tools] of toolsByChange) {
      const message = `${listOf(tools)} ${tools.length > 1 ? 'are' : 'is'} marked read-only, but the server changed ${change} during ${tools.length > 1 ? 'their calls' : 'its call'}`;
      yield { at: server.at, key: tools[0], message };
    }
  },
});
