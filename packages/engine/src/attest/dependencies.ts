import type { Source } from '@plugproof/artifact';
import { thisPlatform } from '@plugproof/artifact/internal';
import type { TargetReport } from '@plugproof/core';
import { plural, readLauncher } from '@plugproof/core/internal';
import type { Check, Statement } from '@plugproof/evidence-signing';
import {
  compareVersions,
  type DependencyChanges,
  installsIn,
  type Match,
  type TestedInstall,
  type Versions,
  versionsOf,
} from '@plugproof/evidence-signing/internal';
import type { Context } from '../context.ts';
import { resolveAgain } from './resolve-again.ts';
import { dependenciesAmong } from './tested-installs.ts';

/** How what one install resolves to today compares with what was tested. */
export interface DependencyComparison extends DependencyChanges {
  /** The package that was tested, or the one that its launcher fetches. */
  readonly name: string;
  readonly status: 'same' | 'differs' | 'not-checked';
  /** Why it was not checked. Match on this, never on the wording. */
  readonly code?: 'offline' | 'not-recorded' | 'not-resolved' | 'needs-build';
  readonly message: string;
  readonly detail: readonly string[];
}

/** A target that is what some evidence is about. */
export interface Subject {
  readonly source: Source;
  readonly statement: Statement;
  readonly match: Match;
}

const NO_CHANGES = { added: [], removed: [], moved: [] };

const notChecked = (name: string, code: DependencyComparison['code'], reason: string): DependencyComparison => ({
  name,
  status: 'not-checked',
  code,
  message: `${name}: ${reason}`,
  detail: [],
  ...NO_CHANGES,
});

/** One for each install of the subject. A package that was fetched from a registry has used the network already. */
export async function compareDependencies(subject: Subject, online: boolean, context: Context) {
  const { source, statement, match } = subject;
  const { report, artifacts } = statement.predicate;
  const recorded = installsIn(statement.predicate);
  const artifact = artifacts[match.artifact];
  const builtFrom = artifact && 'builtFrom' in artifact ? artifact.builtFrom : undefined;
  const isPart = builtFrom !== undefined || match.dir !== undefined;
  const installs = (recorded ?? []).filter(({ artifact: index, dir, target, kind, ecosystem }) => {
    if (builtFrom !== undefined) return target === builtFrom && kind === 'package' && ecosystem === 'pypi';
    if (!isPart) return (index ?? match.artifact) === match.artifact;
    return index === match.artifact && dir === match.dir && (kind !== 'package' || ecosystem === 'npm');
  });

  const mayResolve = online || ['npm', 'pypi'].includes(source.ecosystem ?? '');
  const results: DependencyComparison[] = [];
  for (const install of installs) {
    const owner = report.targets.find(({ path }) => path === install.target)?.name ?? install.target;
    const name = (install.kind === 'registry' && !install.local && install.specs[0]) || owner;
    results.push(
      mayResolve
        ? await compareInstall(name, install, { source, dir: isPart ? '' : (install.dir ?? '') }, context)
        : notChecked(name, 'offline', 'the look-up needs --online'),
    );
  }
  if (isPart && installs.length > 0) return results;
  const reason = recorded ? 'the gate made no clean install of it' : 'this evidence does not record what was installed';
  const isUntested = (target: TargetReport) =>
    hasDependencies(target) && (isPart || !recorded?.some(({ usedBy }) => usedBy.includes(target.path)));
  const untested = report.targets.filter(isUntested).map(({ name }) => name);
  const names = isPart ? untested.slice(0, 1).map(() => source.label) : untested;
  return [...results, ...names.map((name) => notChecked(name, 'not-recorded', reason))];
}

const hasDependencies = ({ formats = [], servers }: TargetReport): boolean =>
  servers.some(({ command: [program, ...args] = [] }) => {
    if (program === undefined) return false;
    const isPackage = formats.includes('npm') || formats.includes('python');
    return isPackage || ['npm', 'pypi'].includes(readLauncher(program, args)?.ecosystem ?? '');
  });

async function compareInstall(
  name: string,
  install: TestedInstall,
  files: Parameters<typeof resolveAgain>[1],
  context: Context,
): Promise<DependencyComparison> {
  const today = await resolveAgain(install, files, context);
  if ('status' in today) return notChecked(name, 'not-resolved', today.reason);
  // A build is the package's own code, which verify does not run.
  const hidden = today.needsBuild ? (install.revealed ?? []) : [];
  const visible = (versions: Versions) =>
    Object.fromEntries(Object.entries(versions).filter(([each]) => !hidden.includes(each)));
  const changes = compareVersions(
    visible(install.packages),
    visible(versionsOf(dependenciesAmong(today.releases, install))),
  );
  const counts = (['added', 'removed', 'moved'] as const).flatMap((kind) =>
    changes[kind].length > 0 ? `${changes[kind].length} ${kind}` : [],
  );
  const unseen =
    hidden.length > 0 ? [`only a build reveals ${hidden.join(', ')}; verify a wheel to compare that too`] : [];
  if (counts.length > 0) {
    const message = `${name} resolves differently today: ${counts.join(', ')}`;
    const detail = [...describe(changes), ...unseen, ...(await otherSurroundings(install, today.runtime))];
    return { name, status: 'differs', message, detail, ...changes };
  }
  if (unseen[0]) return notChecked(name, 'needs-build', unseen[0]);
  const count = Object.keys(install.packages).length;
  const message =
    count > 0 ? `${name} resolves today as it was tested (${plural(count, 'package')})` : `${name} has none`;
  return { name, status: 'same', message, detail: [], ...changes };
}

const describe = ({ added, removed, moved }: DependencyChanges): string[] => [
  ...added.map(({ name, today }) => `added    ${name} ${today.join(' and ')}`),
  ...removed.map(({ name, tested }) => `removed  ${name} ${tested.join(' and ')}`),
  ...moved.map(({ name, tested, today }) => `moved    ${name} ${tested.join(' and ')} → ${today.join(' and ')}`),
];

/** Python packages are chosen for an interpreter of this machine, and a requirement may hold for only some. */
async function otherSurroundings({ runtime, platform }: TestedInstall, used: string | undefined): Promise<string[]> {
  const here = await thisPlatform();
  const [then, now] = [`${runtime} on ${platform.os} ${platform.cpu}`, `${used} on ${here.os} ${here.cpu}`];
  return runtime && then !== now ? [`tested with Python ${then}, and resolved for ${now}, which may be the cause`] : [];
}

/** For `--require-dependencies`, of targets that are all what was signed. */
export function asChecks(comparisons: readonly DependencyComparison[]): Check[] {
  if (comparisons.length === 0)
    return [{ name: 'dependencies', status: 'pass', message: 'nothing here is resolved anew when it is installed' }];
  return comparisons.map(({ status, message, detail }) => ({
    name: 'dependencies',
    status: status === 'same' ? 'pass' : status === 'differs' ? 'fail' : status,
    ...(status === 'differs' && { code: 'other-dependencies', detail }),
    message,
  }));
}
