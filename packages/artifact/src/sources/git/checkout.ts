import { mkdirSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { basename, join } from 'node:path';
import { PlugproofError, redact } from '@plugproof/core';
import { fields, openGit } from '../../git/client.ts';
import { findRepository, usesSha256 } from '../../git/repository.ts';
import { commitOf, locate } from '../../git/state.ts';
import { wayTo } from '../../paths.ts';
import { runProgram } from '../../program.ts';
import { makeScratch } from '../../scratch.ts';
import type { ArtifactContext } from '../../types.ts';
import { Entries } from '../archive/entries.ts';
import { type GitAddress, TRANSPORTS } from './address.ts';

/** One commit's files, as a fresh clone has them, in a temporary repository. */
export interface Checkout {
  readonly root: string;
  readonly commit: string;
  remove(): void;
}

/** Fetches one commit, with the user's own credentials, proxies and URL rewrites. Throws `unavailable`. */
export function fetchCommit({ url, ref, label, name }: GitAddress, context: ArtifactContext): Promise<Checkout> {
  return checkOut({ label, name }, context, async (root) => {
    const settings = [`core.hooksPath=${devNull}`, 'core.fsmonitor=false', 'gc.auto=0', 'maintenance.auto=false'];
    // A tag that is asked for is kept, as in a clone, so that it can be held to the version.
    const options = [
      '--quiet',
      '--depth=1',
      '--no-tags',
      '--refmap=refs/tags/*:refs/tags/*',
      '--no-recurse-submodules',
    ];
    const env = {
      ...without(REPOSITORY_VARIABLES, context.env),
      GIT_ALLOW_PROTOCOL: TRANSPORTS.join(':'),
      // A local repository that lacks an object would otherwise fetch it, by a command that its configuration names.
      GIT_NO_LAZY_FETCH: '1',
      GIT_TERMINAL_PROMPT: '0',
      LC_ALL: 'C',
    };
    const args = [...settings.flatMap((each) => ['-c', each]), 'fetch', ...options, '--', url, ref ?? 'HEAD'];
    const { ok, stderr } = await runProgram('git', args, { ...context, cwd: root, env });
    const reason = ok ? undefined : complaint(stderr, url);
    context.audit?.record('fetch', { outcome: ok ? 'ok' : 'failed', url: label, reason });
    if (ok) return 'FETCH_HEAD';
    const hint = /^[\da-f]{7,39}$/.test(ref ?? '') ? 'A commit can be fetched only by its whole id.' : undefined;
    throw new PlugproofError('unavailable', `${label}: could not be fetched: ${reason}`, { hint });
  });
}

/**
 * A commit of the repository that holds `dir`, or undefined if there is no such repository or commit. `folder` is
 * where `dir` lies in the checkout, whether or not that commit has it.
 */
export async function exportCommit(
  dir: string,
  ref: string,
  context: ArtifactContext,
): Promise<(Checkout & { readonly folder: string }) | undefined> {
  const place = locate(dir, context);
  const repository = findRepository(place);
  if (!repository) return undefined;
  const git = await openGit(repository, context);
  const commit = await commitOf(git, ref);
  if (!commit) return undefined;
  const about = { label: ref, name: basename(repository.root), sha256: usesSha256(repository) };
  const checkout = await checkOut(about, context, async (root) => {
    // The objects are borrowed, so nothing is copied and the repository's own configuration is not read.
    writeFileSync(join(root, '.git/objects/info/alternates'), `${join(repository.commonDir, 'objects')}\n`);
    return commit;
  });
  return { ...checkout, folder: join(checkout.root, wayTo(repository.root, place)) };
}

/** `bring` puts the objects into an empty repository, and names the commit. */
async function checkOut(
  { label, name, sha256 }: { readonly label: string; readonly name: string; readonly sha256?: boolean },
  context: ArtifactContext,
  bring: (root: string) => Promise<string>,
): Promise<Checkout> {
  const { path, remove } = makeScratch(context);
  const root = join(path, name);
  // With no configuration and no template there is no hook, and no filter that a .gitattributes could name.
  const env = { ...without(/^GIT_(?!EXEC_PATH$)/i, context.env), ...UNCONFIGURED };
  const git = async (...args: string[]) => {
    const { ok, stdout, stderr } = await runProgram('git', args, { ...context, cwd: root, env });
    if (!ok) throw new PlugproofError('unavailable', `${label}: could not be checked out: ${complaint(stderr)}`);
    return stdout;
  };
  try {
    mkdirSync(root);
    await git('init', '--quiet', '--template=', ...(sha256 ? ['--object-format=sha256'] : []));
    const commit = String(await git('rev-parse', '--verify', `${await bring(root)}^{commit}`)).trim();
    refuseIfTooLarge(fields(await git('ls-tree', '-r', '-l', '-z', commit)), label);
    await git('update-ref', '--no-deref', 'HEAD', commit);
    await git('-c', `core.attributesFile=${devNull}`, 'read-tree', '--reset', '-u', commit);
    return { root, commit, remove };
  } catch (error) {
    remove();
    throw error;
  }
}

const UNCONFIGURED = { GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: devNull, GIT_ATTR_NOSYSTEM: '1', LC_ALL: 'C' };

/** Inside a hook, these describe the repository in which the commit is being made. */
const REPOSITORY_VARIABLES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|\w*OBJECT_DIRECTOR\w+|NAMESPACE|PREFIX)$/i;

const without = (names: RegExp, env: ArtifactContext['env']) =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !names.test(name)));

/** A few objects can name each other so often that their files would fill the disk. */
function refuseIfTooLarge(listing: readonly string[], label: string): void {
  const entries = new Entries(label);
  for (const line of listing) {
    const tab = line.indexOf('\t');
    // Git checks the names itself, and allows some that an archive may not have.
    entries.admit(line.slice(tab + 1).replace(/[\\:]/g, '_'), Number(/\d+$/.exec(line.slice(0, tab))?.[0] ?? 0));
  }
}

/** Git's first line names the cause. */
function complaint(stderr: string, url?: string): string {
  const { username = '', password = '' } = url?.startsWith('http') ? new URL(url) : {};
  const [first = ''] = stderr.split('\n').filter((line) => line.trim() && !/^warning:/i.test(line));
  return redact(first.trim().replace(/^(?:fatal|error): /, ''), [username, password].filter(Boolean));
}
