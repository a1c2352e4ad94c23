import type { FileEntry, Snapshot } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import { FOLDER_MANIFESTS, shipsFolder } from '@plugproof/manifest-schema/internal';
import { onceEach } from '../once-each.ts';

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
  const whole = target.file === undefined && (formats.some(shipsFolder) || (origin === 'archive' && !packed));
  const manifests = new Set(readings.flatMap(({ manifest }) => manifest?.file ?? []));
  const entries = whole ? files.files : [...manifests].flatMap((file) => files.entry(file) ?? []);
  const nested = whole && origin === 'folder' ? nestedPlugins(entries) : [];
  const bundled = formats.every((format) => format === 'mcpb' || !shipsFolder(format)) ? target.bundled : undefined;
  if (!packed && !bundled && nested.length === 0) return heldBy(files, entries);
  const own = entries.filter(({ path }) => {
    if (bundled && !bundled.entry(path) && !manifests.has(path)) return false;
    return !packed?.entry(path) && !nested.some((dir) => path.startsWith(dir));
  });
  return [...(packed ? heldBy(packed, packed.files) : []), ...heldBy(files, own)];
}

const NESTED_MANIFESTS = FOLDER_MANIFESTS.map((file) => `/${file}`);

/** The folders of plugins inside this one. They are targets of their own, so their findings would come twice. */
const nestedPlugins = (entries: readonly FileEntry[]): string[] =>
  entries.flatMap(({ path }) => {
    const manifest = NESTED_MANIFESTS.find((ending) => path.endsWith(ending));
    return manifest && !isAside(path) ? path.slice(0, 1 - manifest.length) : [];
  });
