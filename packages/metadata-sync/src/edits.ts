import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { LIMITS, PlugproofError, readBounded, reasonOf } from '@plugproof/core';
import { keepBackup, removeLeftovers, temporaryName } from '@plugproof/core/internal';

/** One file's change, as a value that can be shown before it is made. */
export interface Edit {
  /** Absolute, or relative to the `cwd` of `applyEdits`. Messages name it as it is given. */
  readonly file: string;
  /** What the file must still hold. Absent when it must not exist. */
  readonly before?: Uint8Array;
  readonly after: Uint8Array;
  /** For a new file. An existing one keeps its own. */
  readonly mode?: number;
  /** Whoever may read the existing file may then run it too. */
  readonly executable?: boolean;
  /** A new name for the existing file, in the same folder. */
  readonly name?: string;
}

export interface ApplyOptions {
  readonly cwd?: string;
  /** Called before each write. What it throws counts as that write failing. */
  readonly beforeWrite?: (step: 'stage' | 'back-up' | 'replace', file: string) => void;
}

interface Change extends Edit {
  /** With links followed, so that a link keeps pointing at its file. */
  readonly path: string;
  readonly stats?: Stats;
  staged?: string;
  backup?: string;
  replaced?: boolean;
  renamed?: string;
}

/**
 * Makes all the edits or none. The new content and a backup are written beside each file first, so that finishing
 * and undoing need only renames, which a full disk does not stop.
 */
export function applyEdits(edits: readonly Edit[], { cwd = '.', beforeWrite }: ApplyOptions = {}): void {
  const changes: Change[] = [];
  const folders: string[] = [];
  let file = '';
  // This comes first, since it must see which files are missing, and it frees the space that the edits need.
  for (const edit of edits) removeLeftovers(resolve(cwd, edit.file));
  try {
    for (const edit of edits) {
      file = edit.file;
      const change = inspect(edit, cwd);
      const earlier = changes.find(({ path }) => path === change.path);
      if (earlier && !same(earlier.after, change.after)) throw new Error(`it is the same file as ${earlier.file}`);
      if (!earlier && (edit.executable || edit.name || !same(edit.before, edit.after))) changes.push(change);
    }
    for (const change of changes) {
      file = change.file;
      beforeWrite?.('stage', file);
      makeFolder(dirname(change.path), folders);
      change.staged = writeBeside(change, change.after, 'tmp', change.executable);
      if (!change.before) continue;
      beforeWrite?.('back-up', file);
      change.backup = writeBeside(change, change.before, 'old');
    }
    for (const change of changes) {
      file = change.file;
      beforeWrite?.('replace', file);
      requireUnchanged(change);
      if (change.staged) renameSync(change.staged, change.path);
      change.replaced = true;
      if (change.name) change.renamed = rename(change.path, change.name);
    }
  } catch (cause) {
    const notRestored = changes.flatMap(undo);
    for (const folder of folders.reverse()) attempt(() => rmdirSync(folder));
    const reason = cause instanceof PlugproofError ? cause.message : `${file}: ${reasonOf(cause)}`;
    throw new PlugproofError('not-written', `${reason}; ${notRestored.join('; ') || 'no file was changed'}`, { cause });
  }
  for (const { backup } of changes) if (backup) attempt(() => rmSync(backup));
}

const same = (a?: Uint8Array, b?: Uint8Array): boolean => (a && b ? Buffer.compare(a, b) === 0 : a === b);

function inspect(edit: Edit, cwd: string): Change {
  const given = resolve(cwd, edit.file);
  const stats = statSync(given, { throwIfNoEntry: false });
  if (!stats && lstatSync(given, { throwIfNoEntry: false })) throw new Error('it is a link to nothing');
  // A rename would replace a file that its owner made read-only.
  if (stats) accessSync(given, constants.W_OK);
  const change = { ...edit, path: stats ? realpathSync(given) : given, stats };
  requireUnchanged(change);
  return change;
}

function requireUnchanged({ path, file, before }: Change): void {
  const now = existsSync(path) ? readBounded(path, LIMITS.fileBytes, file) : undefined;
  if (!same(now, before)) throw new Error('it changed after it was read');
}

/** The folder is listed, because macOS and Windows would find the file itself under the new letter case. */
function rename(path: string, name: string): string {
  if (readdirSync(dirname(path)).includes(name)) throw new Error(`there is a ${name} already`);
  const renamed = join(dirname(path), name);
  renameSync(path, renamed);
  return renamed;
}

function makeFolder(folder: string, made: string[]): void {
  if (existsSync(folder) || folder === dirname(folder)) return;
  makeFolder(dirname(folder), made);
  mkdirSync(folder);
  made.push(folder);
}

function writeBeside(
  { path, stats, mode = 0o666 }: Change,
  data: Uint8Array,
  kind: 'tmp' | 'old',
  executable = false,
): string {
  const name = temporaryName(path, kind);
  const fd = openSync(name, 'wx', stats ? 0o600 : mode);
  try {
    if (stats) {
      // Only root may give a file away; for anyone else it is already theirs.
      attempt(() => fchownSync(fd, stats.uid, stats.gid));
      fchmodSync(fd, executable ? stats.mode | ((stats.mode & 0o444) >> 2) : stats.mode);
    }
    writeFileSync(fd, data);
    fsyncSync(fd);
  } catch (error) {
    attempt(() => rmSync(name));
    throw error;
  } finally {
    closeSync(fd);
  }
  return name;
}

/** Puts a file back. If that fails, it keeps the backup and returns a message. */
function undo({ file, path, staged, backup, replaced, renamed }: Change): string[] {
  if (renamed) attempt(() => renameSync(renamed, path));
  if (!replaced) {
    for (const name of [staged, backup]) if (name) attempt(() => rmSync(name));
    return [];
  }
  if (attempt(() => (backup ? renameSync(backup, path) : rmSync(path)))) return [];
  if (!backup) return [`${file} was created`];
  return [`${file} could not be put back, and its old content is in ${keepBackup(backup)}`];
}

function attempt(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
