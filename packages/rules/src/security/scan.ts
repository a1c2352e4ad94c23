import { reasonOf, type Snapshot } from '@plugproof/core';
import { PIECE_BYTES, throwIfOutOfDescriptors } from '@plugproof/core/internal';
import type { Target } from '@plugproof/manifest-schema';
import { foldersAbove } from '@plugproof/manifest-schema/internal';
import { commandLines } from './declared.ts';
import { emptyScan, type FileScan, type Role, roleByName, scanFile } from './scan-file.ts';
import { scanLargeFile } from './scan-large-file.ts';
import { clears } from './screen.ts';
import { isAside, projectSkills, shippedFiles } from './shipped.ts';

/** What one pass over the shipped files saw. */
export interface Scan extends FileScan {
  readonly unread: { readonly file: string; readonly reason: string }[];
  /** The snapshot that holds each file with a secret. */
  readonly holders: Map<string, Snapshot>;
}

const scans = new WeakMap<Target, Scan>();

/** A scan is synchronous and keeps no bytes, so all scans can read into one buffer. */
let shared: Buffer | undefined;

/** Reads each file once, for all the rules. `screened` gives what `screenFile` has already said of a file, or 0. */
export function scanOf(target: Target, screened?: (path: string) => number): Scan {
  const known = scans.get(target);
  if (known) return known;
  const scan: Scan = { ...emptyScan(), unread: [], holders: new Map() };
  const roleOf = rolesIn(target);
  shared ??= Buffer.allocUnsafeSlow(PIECE_BYTES);
  for (const { files, path, kind } of shippedFiles(target)) {
    const role = kind === 'file' && roleOf(path);
    if (!role || (screened && files === target.files && clears(screened(path), role))) continue;
    try {
      const bytes = files.read(path, { reuse: shared, start: 0 });
      if (bytes.length < PIECE_BYTES) scanFile(scan, path, bytes, role);
      else scanLargeFile(scan, path, files, role);
    } catch (error) {
      throwIfOutOfDescriptors(error);
      scan.unread.push({ file: path, reason: reasonOf(error) });
    }
    if (scan.secrets.at(-1)?.file === path) scan.holders.set(path, files);
  }
  scans.set(target, scan);
  return scan;
}

function rolesIn(target: Target): (path: string) => Role | undefined {
  const loaded = target.components.filter(({ kind }) => kind !== 'app');
  const ofProject = projectSkills(target);
  const files = [...loaded.map(({ file }) => file), ...ofProject.map((dir) => `${dir}SKILL.md`)];
  const components = new Set(files.map((file) => target.files.resolve(file) ?? file));
  const skills = new Set([
    ...loaded.filter(({ kind }) => kind === 'skill').map(({ file }) => file.replace(/[^/]*$/, '')),
    ...ofProject,
  ]);
  const started = new Set(
    commandLines(target).flatMap(({ text }) =>
      text.split(/[\s;&|]+/).map((word) => word.replace(/["']/g, '').replace(/^(?:\$\{?\w+\}?|\.)\//, '')),
    ),
  );
  return (path) => {
    if (components.has(path)) return 'component';
    if (started.has(path)) return 'started';
    // Claude Code keeps the user's own sign-in beside their servers, and that file is never shipped.
    if (isAside(path) || (path === '.claude.json' && target.file)) return undefined;
    const role = roleByName(path);
    return role === 'document' && isInAny(skills, path) ? 'reference' : role;
  };
}

/** `folders` end in a slash, but for the root. */
const isInAny = (folders: ReadonlySet<string>, path: string): boolean =>
  foldersAbove(path).some((dir) => folders.has(dir && `${dir}/`));
