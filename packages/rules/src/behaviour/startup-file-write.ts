import { globMatcher } from '@plugproof/core';
import { isStartupFolder } from '@plugproof/core/internal';
import { defineRule } from '../rule.ts';
import { firstOfEach } from './activity.ts';
import { affectsStartup, exactWrites, folded, verbsByPath } from './writes.ts';

export const startupFileWrite = defineRule({
  id: 'behaviour/startup-file-write',
  severity: 'error',
  needs: ['server', 'behaviour'],
  summary: 'The server wrote a shell start-up file',
  why: 'What is written there runs in every later shell or login, long after the server is removed. Changing its permissions, or putting a link in the place of its folder, counts too.',
  fix: 'Tell the user what to add instead, or declare the file under permissions.writes.',
  *check(facts) {
    const isPermitted = globMatcher(facts.permissions?.writes ?? []);
    const writes = folded(
      facts,
      exactWrites(facts).filter((write) => affectsStartup(write) && !isPermitted(write.path)),
    );
    const verbs = verbsByPath(writes);
    for (const { subject, when } of firstOfEach(writes, ({ path }) => path)) {
      const replaced = verbs.get(subject) === 'wrote' && isStartupFolder(subject);
      const verb = replaced ? 'replaced the folder' : verbs.get(subject);
      yield { at: facts.server.at, key: subject, message: `the server ${verb} ${subject} ${when}` };
    }
  },
});
