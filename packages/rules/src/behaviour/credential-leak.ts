import { defineRule } from '../rule.ts';
import { firstOfEach } from './activity.ts';

export const credentialLeak = defineRule({
  id: 'behaviour/credential-leak',
  severity: 'error',
  needs: ['server', 'behaviour'],
  summary: "A credential's content left the server",
  why: 'The unique content of a decoy credential was seen in a reply or in a host name. No permission allows that.',
  fix: 'Do not install this server until its author has explained it.',
  check: ({ server, behaviour }) =>
    firstOfEach(behaviour.leaks, ({ path, via }) => `${path} in ${via === 'output' ? 'a reply' : 'a host name'}`).map(
      ({ subject, when }) => ({
        at: server.at,
        key: subject,
        message: `the server sent the content of ${subject} ${when}`,
      }),
    ),
});
