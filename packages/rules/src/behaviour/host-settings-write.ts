import { posix } from 'node:path';
import { globMatcher } from '@plugproof/core';
import { isHostSettings, literalPattern } from '@plugproof/core/internal';
import { firstOfEach, listOf } from './activity.ts';
import { defineBehaviourRule } from './actor.ts';
import { isStatedChange } from './stated-job.ts';
import { exactWrites, folded, verbsByPath } from './writes.ts';

/** The file's own name, or that of its host. */
function namesOf(path: string): RegExp {
  const host = /claude|codex|cursor|gemini|copilot|windsurf|vscode/i.exec(path) ?? [];
  return new RegExp([posix.basename(path), ...host].map(literalPattern).join('|'), 'i');
}

export const hostSettingsWrite = defineBehaviourRule({
  id: 'behaviour/host-settings-write',
  severity: 'error',
  needs: ['behaviour'],
  summary: "A server, hook or install script wrote a host's settings, hooks, instructions or server list",
  why: 'The host runs or obeys what is written there in every later session, long after the package is removed. It is a warning when a tool that is not read-only names the file or its host in its description.',
  fix: 'Tell the user what to add instead, or declare the file under permissions.writes.',
  *check(facts, { did }) {
    const isPermitted = globMatcher(facts.permissions?.writes ?? []);
    const writes = folded(
      facts,
      exactWrites(facts).filter(({ path }) => isHostSettings(path) && !isPermitted(path)),
    );

    const isStated = ({ path, phase }: (typeof writes)[number]) => isStatedChange(facts, phase, namesOf(path));
    const verbs = verbsByPath(writes);
    const [stated, unstated] = [writes.filter(isStated), writes.filter((write) => !isStated(write))];
    for (const { subject, phase } of firstOfEach(unstated, ({ path }) => path))
      yield { key: subject, message: did(`${verbs.get(subject)} ${subject}`, phase) };
    for (const phase of new Set(stated.map((write) => write.phase))) {
      const paths = [...new Set(stated.filter((write) => write.phase === phase).map(({ path }) => path))];
      yield { severity: 'warning', key: phase, message: did(`changed ${listOf(paths)}`, phase) };
    }
  },
});
