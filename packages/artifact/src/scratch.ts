import { chmodSync, lstatSync, mkdtempSync, readdirSync, readlinkSync, realpathSync, rmSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { PlugproofError, reasonOf, sha256 } from '@plugproof/core';
import { attempt, isRunning, throwIfOutOfDescriptors } from '@plugproof/core/internal';
import type { ArtifactContext } from './types.ts';

export interface TemporaryFolder {
  readonly path: string;
  remove(): void;
}

const NAME = /^plugproof-stage-([0-9a-f]{8})-(\d+)-\w{6}$/;
const DAY_MS = 24 * 60 * 60 * 1000;

export function throwIfAborted({ signal }: Pick<ArtifactContext, 'signal'>): void {
  if (signal?.aborted) throw new PlugproofError('aborted', 'Interrupted', { cause: signal.reason });
}

/** A temporary folder that goes away on abort. Its name holds our process id, so that a later run can remove it if we are killed. */
export function makeScratch(context: ArtifactContext): TemporaryFolder {
  throwIfAborted(context);
  const parent = resolve(context.cwd, context.env.TMPDIR || tmpdir());
  // A process id means something only on one machine and in one namespace, and containers can share a folder.
  const realm = sha256(hostname() + attempt(() => readlinkSync('/proc/self/ns/pid'))).slice(0, 8);
  sweep(parent, realm);
  const path = writing(parent, () =>
    mkdtempSync(join(realpathSync(parent), `plugproof-stage-${realm}-${process.pid}-`)),
  );
  // The sandbox may run the server as another user.
  chmodSync(path, 0o755);
  const remove = () => {
    context.signal?.removeEventListener('abort', remove);
    removeFolder(path);
  };
  context.signal?.addEventListener('abort', remove);
  return { path, remove };
}

/** Runs writes to a temporary folder, and turns their failure into a `not-written` error. */
export function writing<T>(label: string, write: () => T): T {
  try {
    return write();
  } catch (cause) {
    throwIfOutOfDescriptors(cause);
    if (cause instanceof PlugproofError) throw cause;
    throw new PlugproofError('not-written', `${label}: ${reasonOf(cause)}`, {
      cause,
      hint: 'Set TMPDIR to a writable folder that has room.',
    });
  }
}

export function removeFolder(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // What cannot be removed is left for the next sweep.
  }
}

function sweep(parent: string, ownRealm: string): void {
  for (const name of attempt(() => readdirSync(parent)) ?? []) {
    const [, realm, pid] = NAME.exec(name) ?? [];
    const stats = realm ? attempt(() => lstatSync(join(parent, name))) : undefined;
    if (!stats?.isDirectory() || stats.uid !== (process.getuid?.() ?? stats.uid)) continue;
    if (realm === ownRealm ? !isRunning(Number(pid)) : Date.now() - stats.mtimeMs > DAY_MS)
      removeFolder(join(parent, name));
  }
}
