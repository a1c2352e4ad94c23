import { defineRule } from '../rule.ts';

export const denied = defineRule({
  id: 'security/denied',
  severity: 'error',
  needs: ['denied'],
  summary: 'The policy denies a server or a package',
  why: '"policy.deny" in the configuration names what must never start. No waiver, baseline or severity lifts it. An entry that is switched off is a warning. `gate` reports the same cause as a refusal.',
  fix: 'Remove it, or have it taken off "policy.deny".',
  check: ({ denied }) =>
    denied.map(({ at, server, disabled, glob, name }) => {
      const subject = server === undefined ? 'the package' : `server ${server}`;
      const matched = name === glob ? '' : `, which matches ${name}`;
      return {
        at,
        server,
        severity: disabled ? 'warning' : 'error',
        message: `${subject} is ${disabled ? 'switched off, and ' : ''}denied: policy.deny has "${glob}"${matched}`,
      };
    }),
});
