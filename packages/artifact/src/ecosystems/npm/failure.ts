import { PlugproofError } from '@plugproof/core';
import { broken } from '../../stage/staging.ts';
import type { ArtifactContext, StagingFailure } from '../../types.ts';
import { notFetched, outsidePath } from './lockfile.ts';
import { type NpmFailure, runNpm } from './run.ts';
import { parseRegistrySpec } from './spec.ts';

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
export async function stagingFailure(
  failure: NpmFailure,
  project: string,
  context: ArtifactContext,
): Promise<StagingFailure> {
  const { code, summary, detail } = failure;
  const hidden = await whyHidden(failure, project, context);
  if (hidden) return { status: 'unsupported', reason: hidden };
  if (code === 'ENOSPC' || code === 'EDQUOT')
    throw new PlugproofError('not-written', 'npm could not install: the disk is full');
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
    const reason = summary.replace(/ with a date before .*|\.$/, '');
    return { ...broken(OWN_FAULTS[code], reason, detail), specs: /found for (.+)/.exec(reason)?.slice(1) };
  }
  return { status: 'unsupported', reason: `npm could not install it here: ${summary}` };
}

/**
 * npm says the same of a version that is absent and of one that is newer than its configuration allows. `npm view`
 * ignores that setting. Gives the reason if the version does exist. `spec` is needed where npm names only the package.
 */
export async function whyHidden(
  { code, summary }: NpmFailure,
  project: string,
  context: ArtifactContext,
  spec = /(?:found|available) for (.+?)(?: with a date before |$)/.exec(summary)?.[1],
): Promise<string | undefined> {
  const mayBeHidden = code === 'ENOVERSIONS' || (code === 'ETARGET' && summary.includes(' with a date before '));
  if (!mayBeHidden || !spec || !parseRegistrySpec(spec)) return undefined;
  const { output, failure } = await runNpm(['view', '--', spec, 'version'], project, context);
  if (failure || !/\d/.test(output)) return undefined;
  return `${spec} exists, but is newer than min-release-age or before in your npm configuration allows`;
}
