import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { PlugproofError } from '@plugproof/core';
import { stringify } from 'smol-toml';
import { findProgram, trustedPath } from '../../find-program.ts';
import { runProgram } from '../../program.ts';
import { makeScratch, writing } from '../../scratch.ts';
import type { ArtifactContext } from '../../types.ts';
import { userSettings } from './user-settings.ts';

export interface UvResult {
  readonly ok: boolean;
  readonly stdout: string;
  /** Each URL in it is cut to its host, since its login, path or query may be a secret. */
  readonly stderr: string;
}

/**
 * Runs uv in a folder that holds only `files`, with the user's index settings and no others. Throws `unavailable`
 * without uv. Never point it at an environment that has packages: starting its Python runs their `.pth` files.
 */
export async function runUv(
  args: readonly string[],
  context: ArtifactContext,
  files: Readonly<Record<string, string>> = {},
): Promise<UvResult> {
  const folders = trustedPath(context.env);
  const uv = findProgram('uv', folders);
  if (!uv) {
    const hint = 'Install it, for one with pipx install uv or brew install uv';
    throw new PlugproofError('unavailable', 'Python packages are installed with uv, which is not on PATH', { hint });
  }
  const { config, env } = userSettings(context.env, context.cwd);
  // uv starts each Python on PATH to ask for its version, and an activated environment may be the target's own.
  const PATH = folders.filter((folder) => !existsSync(join(folder, '../pyvenv.cfg'))).join(delimiter);
  const scratch = makeScratch(context);
  try {
    for (const [name, text] of Object.entries({ ...files, 'uv.toml': stringify(config) }))
      writing(scratch.path, () => writeFileSync(join(scratch.path, name), text, { mode: 0o600 }));
    const { ok, stdout, stderr } = await runProgram(uv, [...args, '--config-file=uv.toml'], {
      ...context,
      cwd: scratch.path,
      env: { ...env, PATH, UV_PYTHON_DOWNLOADS: 'never', UV_NO_WRAP: '1', NO_COLOR: '1' },
    });
    return {
      ok,
      stdout: stdout.toString(),
      stderr: stderr.replace(/(https?:\/\/)(?:[^\s/]*@)?([^\s/`)]*)[^\s`)]*/g, '$1$2'),
    };
  } finally {
    scratch.remove();
  }
}

export interface Interpreter {
  readonly path: string;
  /** Such as `3.13`. */
  readonly version: string;
}

/** The first Python of this machine that fits a version or a range, in uv's order. None is ever downloaded. */
export async function findInterpreter(wanted: string, context: ArtifactContext): Promise<Interpreter | undefined> {
  // Anything else, uv would take for the path of a program to start.
  if (!/^(?:\d[\d.]*|(?:[<>=!~]=?\d[\w.*]*,?)+)$/.test(wanted)) return undefined;
  const find = (...args: string[]) => runUv(['python', 'find', '--system', '--no-project', ...args], context);
  const found = await find(wanted);
  if (!found.ok && /No interpreter found/.test(found.stderr)) return undefined;
  const path = found.stdout.trim();
  const asked = found.ok ? await find('--show-version', path) : found;
  const version = /^\d+\.\d+/.exec(asked.stdout)?.[0];
  if (version) return { path, version };
  throw new PlugproofError('unavailable', `uv could not look for a Python: ${asked.stderr.split('\n')[0]}`);
}
