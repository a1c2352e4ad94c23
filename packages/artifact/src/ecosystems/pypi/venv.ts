import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { LIMITS, readBounded } from '@plugproof/core';
import { attempt, iniSection, normalName } from '@plugproof/core/internal';
import { listFolder } from '../../snapshot/names.ts';
import { broken, makeReadable } from '../../stage/staging.ts';
import type { ArtifactContext, StagingFailure } from '../../types.ts';
import { stagingFailure } from './failure.ts';
import type { Wheel } from './project.ts';
import type { Resolution } from './resolve.ts';
import { runUv } from './uv.ts';

/**
 * Makes an environment that has exactly these releases and wheels, and checks each against its digest. It is filled by
 * one command, because a second would start a Python that runs the `.pth` files of the first.
 */
export async function installLocked(
  venv: string,
  { interpreter, packages }: Resolution,
  wheels: readonly Pick<Wheel, 'name' | 'path' | 'sha256'>[],
  context: ArtifactContext,
): Promise<StagingFailure | undefined> {
  const hashes = (digests: readonly string[]) => digests.map((digest) => ` --hash=sha256:${digest}`).join('');
  const lines = [
    ...packages.map(({ name, version, sha256 }) => `${name}==${version}${hashes(sha256)}`),
    ...wheels.map(({ name, path, sha256 }) => `${name} @ ${pathToFileURL(path)}${hashes([sha256])}`),
  ];
  const made = await runUv(['venv', '--no-project', `--python=${interpreter.path}`, venv], context);
  // Copies, so that nothing that is done to these files reaches uv's cache.
  const flags = ['--require-hashes', '--no-deps', '--no-build', '--no-sources', '--link-mode=copy', '--quiet'];
  const args = ['pip', 'install', '--requirement=locked.txt', `--python=${venv}`, ...flags];
  const { ok, stderr } =
    made.ok && lines.length > 0 ? await runUv(args, context, { 'locked.txt': lines.join('\n') }) : made;
  context.audit?.record('fetch', { what: 'dependencies', packages: packages.length, outcome: ok ? 'ok' : 'failed' });
  if (ok) return void makeReadable(venv);
  const invalid = /The wheel is invalid: (.*)/.exec(stderr)?.[1];
  return invalid ? broken('bad-manifest', `a wheel is invalid: ${invalid}`) : stagingFailure(stderr);
}

export const sitePackages = (venv: string, { interpreter }: Resolution): string =>
  join(venv, `lib/python${interpreter.version}/site-packages`);

/** A program of the environment. With no name, the one that pipx would choose for the package `main`. */
export function programIn(venv: string, site: string, main: string, name?: string): string | undefined {
  const chosen = name ?? defaultScript(site, main);
  const path = chosen && !/[/\\]|^\.+$/.test(chosen) && join(venv, 'bin', chosen);
  return path && existsSync(path) ? path : undefined;
}

function defaultScript(site: string, main: string): string | undefined {
  const isOwn = (name: string) => name.endsWith('.dist-info') && normalName(name.split('-')[0] ?? '') === main;
  const info = attempt(() => listFolder(site))?.find(({ name }) => isOwn(name));
  const text = info && attempt(() => readBounded(join(site, info.name, 'entry_points.txt'), LIMITS.documentBytes));
  const names = [...iniSection(String(text ?? ''), 'console_scripts').keys()];
  return names.length === 1 ? names[0] : names.find((name) => normalName(name) === main);
}
