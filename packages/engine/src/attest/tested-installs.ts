import type { Staged } from '@plugproof/artifact';
import { thisPlatform } from '@plugproof/artifact/internal';
import { compareText, PLACES } from '@plugproof/core';
import { type TestedInstall, versionsOf } from '@plugproof/evidence-signing/internal';
import type { Install, Workload } from '@plugproof/policy/internal';
import { locateLocalCode } from '../install/local-code.ts';
import { sandboxPlatform } from '../install/platform.ts';
import type { ResolvedTarget } from '../resolve/resolve.ts';
import type { RunContext } from '../run/context.ts';
import { ecosystemOf } from '../workloads/install-script/build.ts';
import type { ReleaseToSign } from './release.ts';

type Resolving = Extract<Install, { ecosystem: string }>;

export interface Planned {
  readonly workloads: readonly Workload[];
  readonly targets: readonly ResolvedTarget[];
}

/** The installs of a gate whose packages depend on the day. An image and a plugin's own lockfile choose nothing anew. */
export async function testedInstalls(
  { workloads, targets }: Planned,
  { sources }: ReleaseToSign,
  context: RunContext,
): Promise<TestedInstall[]> {
  const tested = new Map<string, TestedInstall>();
  let platform: TestedInstall['platform'] | undefined;
  for (const { target, installs } of workloads) {
    for (const install of installs.filter((each) => 'ecosystem' in each)) {
      const build = await context.builds.get(JSON.stringify(install))?.catch(() => undefined);
      const releases = build && !build.failure && (await ecosystemOf(install)?.releases?.(build.staged));
      if (!releases) continue;
      const path = install.kind === 'package' ? install.target : target;
      const found = targets.find((each) => each.path === path);
      const place = found?.kind === 'package' && {
        artifact: sources.findIndex(({ source }) => source === found.source),
        dir: found.candidate.dir,
      };
      platform ??= (await sandboxPlatform(context.launch, context)) ?? (await thisPlatform());
      const request = requestOf(install);
      const packages = versionsOf(dependenciesAmong(releases, request));
      const key = JSON.stringify([path, request]);
      const usedBy = [...new Set([...(tested.get(key)?.usedBy ?? []), target])];
      tested.set(key, { target: path, usedBy, ...place, ...request, platform, ...resultOf(packages, build.staged) });
    }
  }
  return [...tested].sort(([a], [b]) => compareText(a, b)).map(([, record]) => record);
}

/** The target's own code is what is signed. The package that a launcher fetches is as free to move as any other. */
export const dependenciesAmong = <Release extends { readonly own: boolean }>(
  releases: readonly Release[],
  { kind, local }: Pick<TestedInstall, 'kind' | 'local'>,
): Release[] => releases.filter(({ own }) => !own || (kind === 'registry' && !local));

function requestOf(install: Resolving): Pick<TestedInstall, 'ecosystem' | 'kind' | 'specs' | 'askedRuntime' | 'local'> {
  const { ecosystem, kind, runtime: askedRuntime } = install;
  if (install.kind === 'package') return { ecosystem, kind, specs: install.beside ?? [], askedRuntime };
  const request = { ecosystem, kind, specs: install.specs, askedRuntime };
  if (!install.local) return request;
  const { base } = install.local;
  if (base.kind !== 'copy') return { ...request, local: { base: 'in-place', extras: [] } };
  const { mounts: _, ...paths } = locateLocalCode(install.local, { root: PLACES.package, mounts: [] });
  return { ...request, local: { base: base.bundle ? 'bundle' : 'plugin', ...paths } };
}

function resultOf(packages: TestedInstall['packages'], { resolved }: Staged) {
  const known = versionsOf(resolved?.releases ?? []);
  const revealed = Object.keys(packages).filter((name) => resolved && known[name]?.join() !== packages[name]?.join());
  return { runtime: resolved?.runtime, packages, revealed: revealed.length > 0 ? revealed : undefined };
}
