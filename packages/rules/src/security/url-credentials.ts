import { findSecrets, looksRandom } from '@plugproof/core';
import { defineRule } from '../rule.ts';
import { declaredValues, describe, isReported } from './declared.ts';
import { hostKind } from './detect/hosts.ts';

export const urlCredentials = defineRule({
  id: 'security/url-credentials',
  severity: 'error',
  summary: 'A URL carries a password or a key',
  why: 'It ships with the package, and URLs end up in logs, process lists and error messages. A plain password for a database on the same machine is a warning.',
  fix: 'Revoke it, and pass it in a header or a variable that is filled from the environment.',
  needs: ['target'],
  *check({ target }) {
    for (const declared of declaredValues(target)) {
      const { value, at, server, role } = declared;
      const whole = role === 'url' || /^\w+:\/\/\S+$/.test(value);
      const match = findSecrets(value).find(({ by, doubt, kind, offset }) => {
        if (by === 'shape') return whole && doubt !== 'placeholder' && (role === 'url' || kind !== 'a Slack webhook');
        // A server's own address is used as it stands, so even a feeble password in it is a real one.
        const feeble = role === 'url' && kind === 'a password' && /^[a-z0-9]+@/.test(value.slice(offset));
        return (by === 'url' || whole) && (!doubt || feeble || (doubt === 'made-up' && role === 'url'));
      });
      if (!match) continue;
      const end = match.offset + match.length;
      const host = /^@([\w.-]+|\[[\w:]+\])/.exec(value.slice(end))?.[1];
      const harmless = host !== undefined && hostKind(host) === 'local' && !looksRandom(value.slice(match.offset, end));
      if (match.doubt && isReported(target, at)) continue;
      const message =
        role === 'url' ? `the URL holds ${match.kind}` : `${describe(declared)} has a URL that holds ${match.kind}`;
      yield { message, at, server, severity: harmless ? 'warning' : 'error', secret: true };
    }
  },
});
