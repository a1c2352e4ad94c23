import { type Change, type Changes, truncate } from '@plugproof/core';
import type { Hit } from '../rule.ts';
import { identityOf } from './identity.ts';

/** A finding about one change. */
export function hitOf(change: Change, ending = ''): Hit {
  const { subject, name, kind, detail, server } = change;
  if (subject === 'request')
    return {
      message: `during ${truncate(name, 120)}, ${truncate(detail ?? '', 400)}`,
      server,
      key: identityOf(change),
    };
  const what =
    subject === 'instructions' ? 'the instructions' : `the ${subject.replace('-', ' ')} ${truncate(name, 120)}`;
  const fate = {
    added: 'is new',
    removed: 'was removed',
    wording: subject === 'instructions' ? 'were reworded' : 'was reworded',
  };
  const verb = kind === 'added' || kind === 'removed' || kind === 'wording' ? fate[kind] : 'changed';
  return {
    message: `${what} ${verb}${detail ? ` (${truncate(detail, 240)})` : ''}${ending}`,
    server,
    key: identityOf(change),
  };
}

/** How to get the version that the changes need. */
export function releaseAs({ changeset, needsVersion = '' }: Changes): string {
  const bump = needsVersion.endsWith('.0.0') ? 'major' : needsVersion.endsWith('.0') ? 'minor' : 'patch';
  return changeset ? `ask for a ${bump} bump in ${changeset}` : `release this as ${needsVersion}`;
}
