import { basename, posix } from 'node:path';
import { type Finding, HOST_NAMES, type NotChecked } from '@plugproof/core';
import { readTarget, type Target } from '@plugproof/manifest-schema';
import { hasAgentFiles } from '@plugproof/manifest-schema/internal';
import { applyRules, type Scope, staticRules } from '@plugproof/rules';
import type { PackageTarget } from './resolve/load.ts';

interface Added {
  readonly findings: readonly Finding[];
  readonly notChecked: readonly NotChecked[];
}

/** What a target's report gains from the files around it. `isFirst`: it is the first target of its source. */
export async function inspectAround(
  found: PackageTarget,
  target: Target,
  scope: Scope,
  reported: readonly Finding[],
  isFirst: boolean,
): Promise<Added> {
  const { findings, notChecked } = isFirst ? await inspectSetUp(found, target, scope, reported) : NOTHING;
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
      what: `${key ? `"${key}" in ` : ''}${posix.join(folder, path)}`,
      reason: `${host ? HOST_NAMES[host] : 'another host'} loads it, and plugproof does not judge it`,
    }));

/**
 * The agent files at the root of a repository of packages, to be reported with one of those. They set up contributors and
 * reach no user, so their errors are warnings, their lesser findings are left out, and their hooks are not run.
 */
async function inspectSetUp(
  { source }: PackageTarget,
  { origin, formats, onlyHosts }: Target,
  scope: Scope,
  reported: readonly Finding[],
): Promise<Added> {
  const { tree, root, label } = source;
  if (origin !== 'folder' || formats.includes('project') || !hasAgentFiles(tree)) return NOTHING;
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
  const place = ({ rule, file }: Finding) => `${rule} ${file}`;
  const known = new Set(reported.map(place));
  const findings = applyRules(staticRules, { target }, { ...scope, folder: label })
    .filter((finding) => finding.severity === 'error' && !known.has(place(finding)))
    .map(({ hosts: _, effect: __, ...finding }): Finding => ({ ...finding, severity: 'warning' }));
  return { findings, notChecked: unjudgedGaps(target, label) };
}
