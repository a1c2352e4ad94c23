import { globMatcher } from '@plugproof/core';
import { isStartupFolder } from '@plugproof/core/internal';
import { firstOfEach } from './activity.ts';
import { defineBehaviourRule } from './actor.ts';
import { affectsStartup, exactWrites, folded, verbsByPath } from './writes.ts';

export const startupFileWrite = defineBehaviourRule({
  id: 'behaviour/startup-file-write',
  severity: 'error',
  needs: ['behaviour'],
  summary: 'A server, hook or install script wrote a shell start-up file',
  why: 'What is written there runs in every later shell or login, long after the package is removed. Changing its permissions, or putting a link in the place of its folder, counts too.',
  fix: 'Tell the user what to add instead, or declare the file under permissions.writes.',
  *check(facts, { did }) {
    const isPermitted = globMatcher(facts.permissions?.writes ?? []);
    const writes = folded(
      facts,
      exactWrites(facts).filter((write) => affectsStartup(write) && !isPermitted(write.path)),
    );
    const verbs = verbsByPath(writes);
    for (const { subject, phase } of firstOfEach(writes, ({ path }) => path)) {
      const replaced = verbs.get(subject) === 'wrote' && isStartupFolder(subject);
      const verb = replaced ? 'replaced the folder' : verbs.get(subject);
      yield { key: subject, message: did(`${verb} ${subject}`, phase) };
    }
  },
});
