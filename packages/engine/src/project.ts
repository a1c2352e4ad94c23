import { basename, posix } from 'node:path';
import { type Finding, HOST_NAMES, type NotChecked } from '@plugproof/core';
import { joinLabel, plural } from '@plugproof/core/internal';
import { readTarget, type Target } from '@plugproof/manifest-schema';
import { hasAgentFiles } from '@plugproof/manifest-schema/internal';
import { applyRules, type Scope, staticRules } from '@plugproof/rules';
import type { PackageTarget } from './resolve/load.ts';

interface Added {
  readonly findings: readonly Finding[];
  readonly notChecked: readonly NotChecked[];
}

/** What a target's report gains from the files around it. */
export async function inspectAround(
  found: PackageTarget,
  target: Target,
  scope: Scope,
  reported: readonly Finding[],
): Promise<Added> {
  const { findings, notChecked } =
    found.carriesSetUp && !found.followed ? await inspectSetUp(found, target, scope, reported) : NOTHING;
  const gaps = [...unjudgedGaps(target, found.folder), ...notChecked];
  return { findings, notChecked: gaps.map((gap) => ({ ...gap, target: found.path })) };
}

const NOTHING: Added = { findings: [], notChecked: [] };

/** The files of a target that a host loads and no reader judges. `folder` is what they are relative to. */
const unjudgedGaps = ({ readings }: Target, folder: string): NotChecked[] =>
  readings
    .flatMap(({ unjudged = [] }) => unjudged)
    .map(({ path, key, hosts: [host] }) => ({
      code: 'unjudged-files',
      what: `${key ? `"${key}" in ` : ''}${joinLabel(folder, path)}`,
      reason: `${host ? HOST_NAMES[host] : 'another host'} loads it, and plugproof does not judge it`,
    }));

/** A secret or hidden text is a fault whoever the file is meant for. A subfolder may be a copy, so only the root's count. */
const harmsAnyClone = ({ rule, file = '' }: Finding, root: string): boolean =>
  (rule === 'security/secret' || rule === 'security/hidden-text') && /^\.|^[^/]+$/.test(posix.relative(root, file));

/**
 * The agent files at the root of a repository of packages, to be reported with one of those. They set up contributors and
 * reach no user, so most of their errors are warnings, their lesser findings are left out, and their hooks are not run.
 */
async function inspectSetUp(
  { source }: PackageTarget,
  { origin, formats, onlyHosts }: Target,
  scope: Scope,
  reported: readonly Finding[],
): Promise<Added> {
  const { tree, root, label } = source;
  if (origin !== 'folder' || formats.includes('project')) return NOTHING;
  const target = await readTarget({
    dir: '',
    formats: ['project'],
    listings: [],
    tree,
    files: tree,
    folderName: basename(root),
    origin,
    onlyHosts,
  });
  const gaps = unjudgedGaps(target, label);
  if (!hasAgentFiles(tree)) return { findings: [], notChecked: gaps };
  const place = ({ rule, file }: Finding) => `${rule} ${file}`;
  const known = new Set(reported.map(place));
  const findings = applyRules(staticRules, { target }, { ...scope, folder: label })
    .filter((finding) => finding.severity === 'error' && !known.has(place(finding)))
    .map(
      ({ hosts: _, effect: __, ...finding }): Finding => ({
        ...finding,
        severity: harmsAnyClone(finding, label) ? 'error' : 'warning',
      }),
    );
  if (target.hooks.length > 0) {
    const what = `${plural(target.hooks.length, 'hook')} of the project`;
    gaps.push({ code: 'not-run', what, reason: 'what sets up contributors reaches no user, and is never run' });
  }
  return { findings, notChecked: gaps };
}
