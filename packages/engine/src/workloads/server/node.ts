import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join, parse, sep } from 'node:path';
import { promisify } from 'node:util';
import { isObject, LIMITS, readBounded } from '@plugproof/core';
import { parseDocument } from '@plugproof/manifest-schema';
import type { Circumstances } from '@plugproof/rules';
import type { Installed } from '../../install/installer.ts';
import { realPath } from '../../paths.ts';
import type { RunContext } from '../../run/context.ts';

export interface NodeChoice {
  /** In this context, the sandbox finds the chosen Node first. */
  readonly context: RunContext;
  /** Its version, when it is not the first Node on PATH. */
  readonly chosen?: string;
  readonly unmetNode?: Circumstances['unmetNode'];
}

/** The first Node on PATH that the `engines` of the installed package accept. An image brings its own. */
export async function chooseNode({ parts }: Installed, context: RunContext): Promise<NodeChoice> {
  const { backend, image } = context.launch.sandbox;
  const wanted = enginesOf(parts.at(-1)?.root);
  if (!wanted || image || backend.value === 'docker' || backend.value === 'podman') return { context };
  const { default: semver } = await import('semver');
  if (!semver.validRange(wanted)) return { context };
  const path = context.env.PATH ?? '';
  let running: string | undefined;
  for (const folder of new Set(path.split(delimiter))) {
    const version = isOwnNode(folder, context.cwd) ? await versionOf(join(folder, 'node'), context) : undefined;
    if (version === undefined) continue;
    if (!semver.satisfies(version, wanted, { includePrerelease: true })) running ??= version;
    else if (running === undefined) return { context };
    else return { chosen: version, context: { ...context, env: { ...context.env, PATH: folder + delimiter + path } } };
  }
  return { context, unmetNode: running === undefined ? undefined : { wanted, running } };
}

function enginesOf(root: string | undefined): string | undefined {
  if (root === undefined) return undefined;
  try {
    const { value } = parseDocument(
      'package.json',
      readBounded(join(root, 'package.json'), LIMITS.documentBytes, 'package.json'),
    );
    const node = isObject(value) && isObject(value.engines) ? value.engines.node : undefined;
    return typeof node === 'string' ? node : undefined;
  } catch {
    // Code without a readable package.json asks for no Node in particular.
    return undefined;
  }
}

/** It is asked for its version outside the sandbox, so it must not be one that a package or a project brought. */
function isOwnNode(folder: string, cwd: string): boolean {
  const file = join(folder, 'node');
  if (!isAbsolute(folder) || !existsSync(file)) return false;
  if (realPath(file) === process.execPath) return true;
  const isProjects = existsSync(join(cwd, 'package.json')) && realPath(file).startsWith(realPath(cwd) + sep);
  return !isProjects && !folder.split(sep).includes('node_modules');
}

async function versionOf(file: string, { env: { PATH, HOME }, signal }: RunContext): Promise<string | undefined> {
  if (realPath(file) === process.execPath) return process.versions.node;
  // A version manager's shim would obey the files of the working folder.
  const options = { cwd: parse(file).root, env: { PATH, HOME }, timeout: 10_000, signal };
  const printed = await promisify(execFile)(file, ['--version'], options).catch(() => undefined);
  return /^v(\d+\.\d+\.\d+)/.exec(printed?.stdout ?? '')?.[1];
}
