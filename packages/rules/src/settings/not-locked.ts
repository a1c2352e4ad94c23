import { suggest } from '@plugproof/core';
import { defineRule, type Hit } from '../rule.ts';
import type { UnlockedEntry } from './entry-facts.ts';

export const notLocked = defineRule({
  id: 'security/not-locked',
  severity: 'error',
  needs: ['unlocked'],
  summary: 'A server is not served from the lock',
  why: "With --locked, each server of a host's file or a plugin must be a `plugproof serve` command for a name in the lock. Any other runs what nobody approved, with all of the user's rights. An entry that is switched off is a warning.",
  fix: 'Run plugproof approve TARGET --name NAME --client HOST, or remove the entry.',
  check: ({ unlocked }) =>
    unlocked.map((entry): Hit => {
      const { at, server, disabled, cause } = entry;
      const { message, fix } = describe(entry);
      return {
        at,
        server,
        // A waiver for one cause must not excuse another.
        key: cause.code === 'subverted' ? `subverted ${cause.key}` : cause.code,
        severity: disabled ? 'warning' : 'error',
        message: `server ${server} ${disabled ? 'is switched off, and ' : ''}${message}`,
        fix,
      };
    }),
});

function describe({ cause, lock, approve: { command: approve, isWhole } }: UnlockedEntry): {
  message: string;
  fix: string;
} {
  switch (cause.code) {
    case 'not-served':
      return {
        message: `is not served from ${lock}`,
        fix: cause.ofPlugin
          ? `Its host starts a plugin's server unconfined. Uninstall the plugin or waive this; to keep the server, run: ${approve}`
          : isWhole
            ? `Remove the entry, or run this with any --mount and --allow-host that it needs: ${approve}`
            : `Remove the entry first. To keep the server, run this with any --arg, --env, --mount and --allow-host that it needs: ${approve}`,
      };
    case 'other-lock':
      return {
        message: `is served from another lock, ${cause.named}, and not from ${lock}`,
        fix: `If that is the right lock, name it with check --lock. If not, run: ${approve}`,
      };
    case 'unknown-lock':
      return {
        message: `is served from whichever ${cause.named ?? 'plugproof.lock'} its host finds, which need not be ${lock}`,
        fix: `Give its --lock an absolute path, or run: ${approve}`,
      };
    case 'no-such-name': {
      const meant = suggest(cause.name, cause.names);
      return {
        message: `serves "${cause.name}", which ${lock} does not have`,
        fix: meant ? `Write "${meant}", or run: ${approve}` : `Run: ${approve}`,
      };
    }
    case 'subverted':
      return {
        message: `is served with ${cause.key} set, which ${cause.effect}`,
        fix: `Do not set ${cause.key} for this entry.`,
      };
  }
}
