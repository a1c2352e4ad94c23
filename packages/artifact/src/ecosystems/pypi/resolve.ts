import { PlugproofError } from '@plugproof/core';
import { normalName, type PythonRequirement } from '@plugproof/core/internal';
import { isFailure } from '../../stage/staging.ts';
import type { ArtifactContext, StagingFailure } from '../../types.ts';
import { lacksWheel, pythonsWanted, stagingFailure } from './failure.ts';
import { type Distribution, NEVER, requirementLines } from './requirements.ts';
import { findInterpreter, type Interpreter, runUv, type UvResult } from './uv.ts';
import { isPreRelease } from './versions.ts';

/** A release of the index, with the digest of each of its files. It has no address, so any mirror can supply it. */
export interface LockedPackage {
  readonly name: string;
  readonly version: string;
  readonly sha256: readonly string[];
}

export interface Wanted {
  /** Requirements, as their author wrote them. */
  readonly requires: readonly string[];
  /** Packages that do not come from the index as wheels. Their requirements are resolved, and they are left out. */
  readonly local: readonly Distribution[];
  /** A version or range of Python, or the very one. By default, what the first of `local` asks for. */
  readonly python?: string | Interpreter;
  /** `NAME==VERSION`, taken wherever the requirements allow. */
  readonly preferred?: readonly string[];
}

export interface Resolution {
  readonly interpreter: Interpreter;
  readonly packages: readonly LockedPackage[];
}

/** `unbuilt` is a package that has no wheel, if that is the obstacle. */
export type ResolutionFailure = StagingFailure & { readonly unbuilt?: ReturnType<typeof lacksWheel> };

/** Chooses an interpreter and the wheels for it. It installs nothing, and builds nothing. */
export async function resolve(wanted: Wanted, context: ArtifactContext): Promise<Resolution | ResolutionFailure> {
  const lines: string[] = [];
  for (const distribution of [{ name: '', requires: wanted.requires }, ...wanted.local]) {
    const own = requirementLines(distribution);
    if (isFailure(own)) return own;
    lines.push(...own);
  }
  const python = wanted.python ?? wanted.local[0]?.requiresPython;
  const without = wanted.local.map(({ name }) => name);
  const flags = ['--generate-hashes', '--no-annotate', '--output-file=preferred.txt'];
  const { ok, stdout, stderr, interpreter } = await compile({ ...wanted, lines, python, without }, flags, context);
  context.audit?.record('fetch', { what: 'metadata', spec: without[0] ?? lines[0], outcome: ok ? 'ok' : 'failed' });
  if (!ok) return { ...stagingFailure(stderr), unbuilt: lacksWheel(stderr) };
  const packages = stdout.split(/\n(?=\S)/).flatMap((entry) => {
    const [, name, version] = /^([\w.-]+)==([^\s;]+)/.exec(entry) ?? [];
    const sha256 = Array.from(entry.matchAll(/--hash=sha256:(\w+)/g), ([, digest = '']) => digest);
    return name && version ? { name: normalName(name), version, sha256 } : [];
  });
  return { interpreter, packages };
}

/**
 * With builds off, uv passes over a release that has no wheel, and users get that one. This gives the ranges in which
 * uv finds such a release above `version`, which is the one that it chose.
 */
export async function newerWithoutWheel(
  { name, specifier }: Pick<PythonRequirement, 'name' | 'specifier'>,
  version: string,
  python: Interpreter,
  context: ArtifactContext,
): Promise<ReturnType<typeof lacksWheel>> {
  if (/^==[^*]*$/.test(specifier)) return undefined;
  const above = [`>=${version.split('+')[0]}`, `!=${version}`, specifier].filter(Boolean).join();
  const { ok, stderr } = await compile({ lines: [name + above], python }, ['--no-deps'], context);
  const found = ok ? undefined : lacksWheel(stderr);
  // uv turns to pre-releases here only because nothing else is left.
  const mayBeEarly = isPreRelease(version);
  const ranges = found?.specifiers.filter((range) => mayBeEarly || !/^==/.test(range) || !isPreRelease(range)) ?? [];
  return ranges.length > 0 ? { name, specifiers: ranges.map((range) => `${above},${range}`) } : undefined;
}

interface Input extends Pick<Wanted, 'python' | 'preferred'> {
  readonly lines: readonly string[];
  readonly without?: readonly string[];
}

/** As uvx does, it takes the first Python that fits, and another if a package turns out to need one. */
export async function compile(
  { lines, without = [], preferred = [], python = '' }: Input,
  flags: readonly string[],
  context: ArtifactContext,
): Promise<UvResult & { readonly interpreter: Interpreter }> {
  const files = {
    'wanted.txt': lines.join('\n'),
    'preferred.txt': preferred.join('\n'),
    'overrides.txt': without.map((name) => `${name} ; ${NEVER}`).join('\n'),
  };
  const compileFor = async (interpreter: Interpreter) => {
    const args = [
      'pip',
      'compile',
      'wanted.txt',
      '--override=overrides.txt',
      '--no-build',
      '--no-sources',
      '--no-header',
    ];
    return { ...(await runUv([...args, `--python=${interpreter.path}`, ...flags], context, files)), interpreter };
  };
  if (typeof python !== 'string') return compileFor(python);
  const range = python.replaceAll(' ', '') || '>=3.8';
  const interpreter = await findInterpreter(range, context);
  if (!interpreter) {
    const hint = 'Put one on PATH, or get one with uv python install';
    throw new PlugproofError('unavailable', `it needs Python ${range}, which this machine does not have`, { hint });
  }
  const first = await compileFor(interpreter);
  for (const narrower of first.ok ? [] : pythonsWanted(first.stderr)) {
    const other = await findInterpreter(`${range},${narrower}`, context);
    if (other) return compileFor(other);
  }
  return first;
}
