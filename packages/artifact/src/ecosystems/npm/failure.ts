import { PlugproofError } from '@plugproof/core';
import { broken } from '../../stage/staging.ts';
import type { StagingFailure } from '../../types.ts';
import { notFetched, outsidePath } from './lockfile.ts';
import { type NpmFailure, tooNew } from './run.ts';

/** npm's codes for the faults that the package's users would meet too. */
const OWN_FAULTS: Readonly<Record<string, StagingFailure['code']>> = {
  ETARGET: 'no-such-release',
  ENOVERSIONS: 'no-such-release',
  EUNSUPPORTEDPROTOCOL: 'local-dependency',
  EMISSINGTARGET: 'local-dependency',
  ENOLOCAL: 'local-dependency',
  EINVALIDTAGNAME: 'bad-manifest',
  EINVALIDPACKAGENAME: 'bad-manifest',
  EJSONPARSE: 'bad-manifest',
  EOVERRIDE: 'bad-manifest',
  ERESOLVE: 'peer-conflict',
};

/** Tells a package's own fault from what cannot be installed here. */
export function stagingFailure({ code, summary, detail }: NpmFailure): StagingFailure {
  if (code === 'ENOSPC' || code === 'EDQUOT')
    throw new PlugproofError('not-written', 'npm could not install: the disk is full');
  if (code === 'ETOONEW') return { status: 'unsupported', reason: tooNew(summary) };
  if (code === 'EALLOWGIT') return notFetched('a dependency comes', 'git');
  if (code === 'EALLOWREMOTE') return notFetched('a dependency comes', 'url');
  if (code === 'EALLOWFILE') return outsidePath([]);
  if (code === 'E404') {
    const specs = /'([^']+)'/.exec(detail.join(' '))?.slice(1);
    return { ...broken('no-such-release', `the registry does not have ${specs?.[0] ?? 'a dependency'}`), specs };
  }
  if (code === 'EUSAGE') {
    const mismatches = detail.filter((line) => /^(?:Missing|Invalid):/.test(line));
    return broken('bad-lockfile', 'package.json and its lockfile disagree', mismatches);
  }
  if (OWN_FAULTS[code]) {
    const reason = summary.replace(/\.$/, '');
    return { ...broken(OWN_FAULTS[code], reason, detail), specs: /found for (.+)/.exec(reason)?.slice(1) };
  }
  return { status: 'unsupported', reason: `npm could not install it here: ${summary}` };
}
