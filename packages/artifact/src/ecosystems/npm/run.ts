import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isObject, redact, truncate } from '@plugproof/core';
import { runProgram } from '../../program.ts';
import { makeScratch, writing } from '../../scratch.ts';
import type { ArtifactContext } from '../../types.ts';
import { GUARD } from './guard.ts';
import { parseObject } from './manifest.ts';

export interface NpmFailure {
  /** npm's own, such as `E404`. */
  readonly code: string;
  readonly summary: string;
  readonly detail: readonly string[];
}

/** These override the user's npm configuration. Its registry, credentials, proxies and cache are still used. */
const FLAGS = [
  '--json',
  '--ignore-scripts',
  '--no-audit',
  '--no-fund',
  '--no-update-notifier',
  '--no-color',
  '--no-dry-run',
  '--no-force',
  '--no-global',
  '--no-engine-strict',
  '--workspaces=false',
  '--loglevel=error',
  '--logs-max=0',
  // The default waits more than a minute before it gives up on a registry that is not there.
  '--fetch-retry-mintimeout=500',
  '--fetch-retry-maxtimeout=4000',
];

/** The variables that a surrounding `npm run` or `npx` sets for its own project. They must not reach our npm. */
const INHERITED = /^npm_(?:package_|lifecycle_|config_(?:local_prefix|workspace|location|include|omit|call|package$))/i;

/** Makes a folder of ours a project for npm to run in. */
export const writeProject = (folder: string, manifest: string, lockfile?: string): void =>
  writing(folder, () => {
    writeFileSync(join(folder, 'package.json'), manifest);
    if (lockfile) writeFileSync(join(folder, 'package-lock.json'), lockfile);
  });

/** Runs npm in a folder of ours, which holds a package.json and no .npmrc. */
export async function runNpm(
  [command = '', ...args]: readonly string[],
  cwd: string,
  context: ArtifactContext,
): Promise<{ readonly output: string; readonly failure?: NpmFailure }> {
  const scratch = makeScratch(context);
  try {
    const guard = join(scratch.path, 'guard.cjs');
    writing(guard, () => writeFileSync(guard, GUARD, { mode: 0o600 }));
    const env = {
      ...Object.fromEntries(Object.entries(context.env).filter(([name]) => !INHERITED.test(name))),
      NODE_OPTIONS: `${context.env.NODE_OPTIONS ?? ''} --require ${JSON.stringify(guard)}`,
      NODE_DISABLE_COMPILE_CACHE: '1',
      TMPDIR: scratch.path,
      // As a variable, because an npm that does not know it would take it for a mistake on its command line.
      npm_config_allow_git: 'none',
      // The guard refuses URLs. Left at its default, npm 12 refuses to resolve a registry package with bundled dependencies.
      npm_config_allow_remote: 'all',
    };
    const result = await runProgram('npm', [command, ...FLAGS, ...args], { ...context, cwd, env });
    const output = result.stdout.toString();
    if (result.ok) return { output };
    const clean = (text: string) => redact(text.replaceAll(cwd, '.').replace(/\/\/[^/\s@]+@/g, '//'));
    return { output, failure: describe(output, result.stderr, clean) };
  } finally {
    scratch.remove();
  }
}

/**
 * For fetching what has just been resolved. npm caches a second, shorter document on each package for that, which may
 * be too old to know the version.
 */
export async function runNpmFromCache(
  [command = '', ...args]: readonly string[],
  cwd: string,
  context: ArtifactContext,
) {
  const result = await runNpm([command, '--prefer-offline', ...args], cwd, context);
  if (result.failure?.code !== 'ETARGET') return result;
  return runNpm([command, '--no-prefer-offline', '--prefer-online', ...args], cwd, context);
}

/** Logs a request to the registry. `reason` says why it failed. */
export const recordFetch = ({ audit }: ArtifactContext, subject: object, reason: string | undefined): void =>
  audit?.record('fetch', { ...subject, outcome: reason === undefined ? 'ok' : 'failed', reason });

function describe(output: string, stderr: string, clean: (text: string) => string): NpmFailure {
  const printed = parseObject(output);
  const error = isObject(printed?.error) ? printed.error : {};
  const said = [error.summary, error.detail, printed?.message].filter((text) => typeof text === 'string').join('\n');
  const [summary = 'npm failed', ...detail] = clean(said.trim() || stderr)
    .split('\n')
    .map((line) => truncate(line.replace(/^npm (?:error|ERR!)/, '').trim(), 300))
    .filter((line) => line !== '' && !/^code \w+$|log of this run|^Log files/.test(line));
  const code = typeof error.code === 'string' ? error.code : (/ code (E\w+)/.exec(stderr)?.[1] ?? '');
  return { code, summary, detail: detail.slice(0, 12) };
}
