import type { FileEntry, Snapshot } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import {
  FOLDER_MANIFESTS,
  isFixture,
  isProjectSkill,
  isTemplate,
  shipsFolder,
  wheelFilesOf,
} from '@plugproof/manifest-schema/internal';
import { onceEach } from '../once-each.ts';
import { isPrivate } from '../packaging/npm-package.ts';

/** Test input, and code that belongs to others. A skill or plugin may itself be called `test`. */
export const isAside = (path: string): boolean =>
  /(?:^|\/)(?:node_modules|\.venv|site-packages)\//.test(path) ||
  /(?:^|(?<!(?:^|\/)skills)\/)(?:tests?|__tests__|spec|e2e|evals?|(?:tests?[-_])?fixtures?|__fixtures__|test[-_]?data|__mocks__|__snapshots__)\/|[._](?:test|spec)\.\w+$|(?:^|\/)test_[^/]*$/.test(
    path,
  );

interface Shipped extends Pick<FileEntry, 'path' | 'kind' | 'linkTarget'> {
  /** The snapshot that holds it. */
  readonly files: Snapshot;
}

/** Each entry that reaches users, once. */
export const shippedFiles = onceEach(list);

const heldBy = (files: Snapshot, entries: readonly FileEntry[]): Shipped[] =>
  entries.map(({ path, kind, linkTarget }) => ({ files, path, kind, linkTarget }));

function list(target: Target): readonly Shipped[] {
  const { files, packed, formats, readings, origin } = target;
  if (origin === 'command' || origin === 'remote') return [];
  // A marketplace, a registry entry or a client's configuration is its one file, not the repository around it.
  const isOnlyPython = formats.every((format) => format === 'python' || !shipsFolder(format));
  const inWheel = isOnlyPython ? wheelFilesOf(target) : undefined;
  const whole =
    !inWheel && target.file === undefined && (formats.some(shipsFolder) || (origin === 'archive' && !packed));
  const manifests = new Set([
    ...readings.flatMap(({ manifest, scanned = [] }) => (manifest ? [manifest.file, ...scanned] : scanned)),
    ...(inWheel ?? []),
  ]);
  const entries = whole
    ? files.files
    : [...[...manifests].flatMap((file) => files.entry(file) ?? []), ...projectSkillFiles(target)];
  const nested = whole && origin === 'folder' ? nestedPlugins(target) : [];
  const bundled = formats.every((format) => format === 'mcpb' || !shipsFolder(format)) ? target.bundled : undefined;
  if (!packed && !bundled && nested.length === 0) return heldBy(files, entries);
  const own = entries.filter(({ path }) => {
    if (bundled && !bundled.entry(path) && !manifests.has(path) && !isProjectSkill(path)) return false;
    return !packed?.entry(path) && !nested.some((dir) => path.startsWith(dir));
  });
  // What npm would pack of a private package reaches nobody, unless git has it too.
  const published = packed?.files.filter(({ path }) => !isPrivate(target) || files.entry(path)) ?? [];
  return [...(packed ? heldBy(packed, published) : []), ...heldBy(files, own), ...addedByNpm12(target, own)];
}

/** What only npm 12 packs reaches users too, once the publisher's npm is updated. */
function addedByNpm12(target: Target, listed: readonly FileEntry[]): Shipped[] {
  const { packed, packedByNpm12: files } = target;
  if (!files || isPrivate(target)) return [];
  const known = new Set(listed.map(({ path }) => path));
  const added = files.files.filter(({ path }) => !packed?.entry(path) && !known.has(path));
  return heldBy(files, added);
}

const NESTED_MANIFESTS = FOLDER_MANIFESTS.map((file) => `/${file}`);

/** The folders of plugins inside this one that are targets of their own, so that their findings would come twice. */
function nestedPlugins({ files, unlisted }: Target): string[] {
  const noTargets = new Set(unlisted);
  return files.files.flatMap(({ path }) => {
    const manifest = NESTED_MANIFESTS.find((ending) => path.endsWith(ending));
    const dir = manifest && path.slice(0, -manifest.length);
    if (!dir || isAside(path) || noTargets.has(dir) || isFixture(dir) || isTemplate(files, dir, path)) return [];
    return `${dir}/`;
  });
}

/** The skills of the project's contributors, as folders. They are no targets, but a host loads them, so they are scanned. */
export const projectSkills = ({ unlisted = [] }: Target): string[] =>
  unlisted.filter(isProjectSkill).map((dir) => `${dir}/`);

function projectSkillFiles(target: Target): FileEntry[] {
  const folders = projectSkills(target);
  if (folders.length === 0) return [];
  return target.files.files.filter(({ path }) => isProjectSkill(path) && folders.some((dir) => path.startsWith(dir)));
}
