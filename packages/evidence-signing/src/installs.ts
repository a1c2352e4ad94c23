import { compareText, isObject } from '@plugproof/core';
import type { LocalCode } from '@plugproof/core/internal';

/** The versions of each package. */
export type Versions = Readonly<Record<string, readonly string[]>>;

/** One install of a gate: what was asked for, so that it can be asked again, and what that gave. */
export interface TestedInstall {
  /** The `path` of its target in the report. */
  readonly target: string;
  /** The targets whose servers ran from it. A plugin's launcher may start another package of its repository. */
  readonly usedBy: readonly string[];
  /** The index of the artifact that holds the target, and the target's folder in it. Absent for a typed command. */
  readonly artifact?: number;
  readonly dir?: string;
  readonly ecosystem: string;
  /** `package` is the target's own; `registry` is what a launcher such as `npx` fetches. */
  readonly kind: 'package' | 'registry';
  readonly specs: readonly string[];
  /**
   * The files from which a launcher such as `uv run` takes requirements. A path starts with `<package>`, which is the
   * plugin's or the bundle's folder. `in-place` is a folder of the signer's machine, so that install cannot be repeated.
   */
  readonly local?: LocalCode<string> & { readonly base: 'plugin' | 'bundle' | 'in-place' };
  /** The interpreter that a launcher asked for, and the version that was used. */
  readonly askedRuntime?: string;
  readonly runtime?: string;
  readonly platform: { readonly os: string; readonly cpu: string; readonly libc?: string };
  /** Without the target's own package. */
  readonly packages: Versions;
  /** Those of `packages` that only a build revealed. */
  readonly revealed?: readonly string[];
}

export interface DependencyChanges {
  readonly added: readonly { readonly name: string; readonly today: readonly string[] }[];
  readonly removed: readonly { readonly name: string; readonly tested: readonly string[] }[];
  readonly moved: readonly {
    readonly name: string;
    readonly tested: readonly string[];
    readonly today: readonly string[];
  }[];
}

export function versionsOf(releases: readonly { readonly name: string; readonly version?: string }[]): Versions {
  const versions = new Map<string, Set<string>>();
  for (const { name, version = '' } of releases) versions.set(name, (versions.get(name) ?? new Set()).add(version));
  const sorted = [...versions].sort(([a], [b]) => compareText(a, b));
  return Object.fromEntries(sorted.map(([name, all]) => [name, [...all].sort()]));
}

export function compareVersions(before: Versions, after: Versions): DependencyChanges {
  const [tested, today] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return {
    added: [...today].flatMap(([name, now]) => (tested.has(name) ? [] : { name, today: now })),
    removed: [...tested].flatMap(([name, then]) => (today.has(name) ? [] : { name, tested: then })),
    moved: [...tested].flatMap(([name, then]) => {
      const now = today.get(name);
      return now && now.join() !== then.join() ? { name, tested: then, today: now } : [];
    }),
  };
}

const areTexts = (value: unknown) => Array.isArray(value) && value.every((item) => typeof item === 'string');

const isInstall = (value: unknown) =>
  isObject(value) &&
  areTexts([value.target, value.ecosystem, value.dir ?? '', value.runtime ?? '', value.askedRuntime ?? '']) &&
  (value.kind === 'package' || value.kind === 'registry') &&
  areTexts(value.usedBy) &&
  areTexts(value.specs) &&
  areTexts(value.revealed ?? []) &&
  isObject(value.platform) &&
  areTexts([value.platform.os, value.platform.cpu, value.platform.libc ?? '']) &&
  (value.local === undefined || isLocal(value.local)) &&
  isObject(value.packages) &&
  Object.values(value.packages).every(areTexts);

const isLocal = (value: unknown) =>
  isObject(value) &&
  areTexts([value.package ?? '', value.script ?? '', value.requirements ?? '']) &&
  areTexts(value.projectFrom ?? []) &&
  areTexts(value.extras);

/** Undefined for evidence that has no such record, or one that another program wrote in another shape. */
export const installsIn = ({ installs }: { readonly installs?: readonly TestedInstall[] }) =>
  Array.isArray(installs) && installs.every(isInstall) ? (installs as readonly TestedInstall[]) : undefined;
