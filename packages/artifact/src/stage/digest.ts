import type { Hash } from 'node:crypto';
import { fstatSync, readlinkSync, readSync, statSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { LIMITS, PlugproofError } from '@plugproof/core';
import { attempt, withOpenFile } from '@plugproof/core/internal';
import { wayTo } from '../paths.ts';
import { throwIfAborted } from '../scratch.ts';
import { type DiskEntry, type DiskPath, listFolder } from '../snapshot/names.ts';
import type { ArtifactContext } from '../types.ts';

export interface DigestOptions {
  /** Whether to leave out a file, given its first bytes. */
  skips?(path: string, start: Buffer): boolean;
  /** A folder whose path the launch scripts of pnpm and of Python's environments spell out. */
  readonly installedAt?: string;
}

/** node:crypto takes several milliseconds to load, and `check` digests nothing. */
const createHash = (algorithm: string) => process.getBuiltinModule('node:crypto').createHash(algorithm);

/** Package managers note dates, registries and paths here. None of it is code. */
const INSTALL_RECORD =
  /node_modules[/\\]\.(?:package-lock\.json|modules\.yaml|pnpm-workspace-state[\w-]*\.json|yarn-state\.yml|yarn-integrity)$/;

/** Covers every name, byte, execute bit and link below the roots, and neither where they are nor when they were made. */
export async function digestFolders(
  roots: readonly string[],
  context: ArtifactContext,
  options: DigestOptions = {},
): Promise<string> {
  const buffer = Buffer.allocUnsafe(2 ** 20);
  let count = 0;
  const visit = async (entry: DiskEntry, into: Hash, depth: number): Promise<void> => {
    const { name, type: kind } = entry;
    const path = String(entry.path);
    if (++count > LIMITS.fileCount || depth > LIMITS.nesting) {
      const limit = depth > LIMITS.nesting ? `${LIMITS.nesting} nested folders` : `${LIMITS.fileCount} files`;
      throw new PlugproofError('limit', `The code to approve is past the limit of ${limit}`);
    }
    if (count % 512 === 0) await setImmediate().then(() => throwIfAborted(context));
    if (kind.isDirectory()) {
      const entries = attempt(() => listFolder(entry.path)) ?? [];
      for (const child of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
        if (child.name !== '.git') await visit({ ...child, name: `${name}/${child.name}` }, into, depth + 1);
      }
    } else if (kind.isSymbolicLink()) {
      const text = attempt(() => readlinkSync(entry.path)) ?? '';
      const movable = isAbsolute(text) && options.installedAt !== undefined && text.startsWith(options.installedAt);
      into.update(`${name}\0link ${movable ? wayTo(dirname(path), text) : text}\0`);
    } else if (kind.isFile() && !INSTALL_RECORD.test(path)) {
      const content = attempt(() => digestFile(entry.path, buffer, options)) ?? 'unreadable';
      if (content !== '') into.update(`${name}\0${content}\0`);
    }
  };
  const digests: string[] = [];
  for (const root of roots) {
    const hash = createHash('sha256');
    await visit({ name: '', path: root, type: statSync(root) }, hash, 0);
    digests.push(hash.digest('hex'));
  }
  return `sha256:${createHash('sha256').update(digests.sort().join()).digest('hex')}`;
}

/** Empty for a file that is left out. */
function digestFile(file: DiskPath, buffer: Buffer, { skips, installedAt }: DigestOptions): string {
  const path = String(file);
  return withOpenFile(file, path, (fd) => {
    const next = () => buffer.subarray(0, readSync(fd, buffer));
    const start = next();
    if (skips?.(path, start)) return '';
    const hash = createHash('sha256');
    const isLaunchScript = installedAt && start.toString('latin1', 0, 2) === '#!' && /[/\\]\.?bin$/.test(dirname(path));
    if (isLaunchScript) hash.update(JSON.stringify(start.toString('latin1').split(installedAt)));
    else hash.update(start);
    for (let piece = next(); piece.length > 0; piece = next()) hash.update(piece);
    return `${fstatSync(fd).mode & 0o100 ? 'program' : 'file'} ${hash.digest('hex')}`;
  });
}
