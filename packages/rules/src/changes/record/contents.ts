import { compareText, type Inventory, type Snapshot } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import { shipsFolder } from '@plugproof/manifest-schema/internal';
import { versionsOf } from '../../metadata/versions.ts';
import { inventoryOf } from '../../report/inventory.ts';
import { shippedFiles } from '../../security/shipped.ts';
import { digestsOf } from './files.ts';
import { scriptFilesOf } from './scripts.ts';

interface Known {
  /** It was fetched from a registry. */
  readonly published: boolean;
  readonly installed: readonly { readonly name: string; readonly version?: string }[] | undefined;
  readonly secrets: readonly string[];
}

/** What a gate adds to the inventory, so that a later release can be compared with this one's report. */
export function contentsOf(target: Target, { published, installed, secrets }: Known): Partial<Inventory> {
  const { origin, files, packed, formats, file } = target;
  const isFolder = origin === 'folder';
  // An image's files are not read. Its digest is in the record of its sandbox.
  const archive = formats.includes('oci') ? undefined : origin === 'archive' ? files : (packed ?? target.bundled);
  // A marketplace, a registry entry or a client's configuration is its one file, not the repository around it.
  const isCopied = formats.some((format) => format !== 'mcpb' && shipsFolder(format));
  const copied = isCopied
    ? files.files
    : formats.includes('python') && shippedFiles(target).flatMap(({ path }) => files.entry(path) ?? []);
  const { source } = versionsOf(target);
  const scripts = scriptFilesOf(target, secrets);
  return {
    origin: published ? 'registry' : origin === 'archive' ? 'archive' : 'folder',
    packageVersion: source?.kind === 'package' && source.version !== target.version ? source.version : undefined,
    files: archive && digestsOf(archive),
    folderFiles: isFolder && file === undefined && copied ? digestsOf(files, copied) : undefined,
    scripts: Object.keys(scripts).length > 0 ? scripts : undefined,
    checkoutOnly: isFolder && packed ? checkoutOnly(target, packed) : undefined,
    installed: installed && versionsByName(installed),
  };
}

function checkoutOnly(target: Target, packed: Snapshot): Inventory['checkoutOnly'] {
  const declaring = [
    ...target.readings.flatMap(({ manifest }) => manifest ?? []),
    ...[...target.servers, ...target.hooks].map(({ at }) => at),
    ...target.components,
  ];
  const files = [...new Set(declaring.map(({ file }) => file))].filter((file) => !packed.entry(file)).sort();
  if (files.length === 0) return undefined;
  const isPacked = ({ at }: { readonly at: { readonly file: string } }) => packed.entry(at.file) !== undefined;
  const all = inventoryOf(target);
  const shipped = inventoryOf({
    ...target,
    hooks: target.hooks.filter(isPacked),
    components: target.components.filter((at) => isPacked({ at })),
  });
  const packedServers = target.servers.filter(isPacked).map(({ name }) => name);
  const without = (names: readonly string[], kept: readonly string[]) =>
    [...new Set(names)].filter((name) => !kept.includes(name));
  return {
    files,
    servers: without(
      target.servers.map(({ name }) => name),
      packedServers,
    ),
    skills: without(all.skills, shipped.skills),
    hooks: without(all.hooks, shipped.hooks),
  };
}

function versionsByName(installed: NonNullable<Known['installed']>): Inventory['installed'] {
  const versions = new Map<string, Set<string>>();
  for (const { name, version = '' } of installed) versions.set(name, (versions.get(name) ?? new Set()).add(version));
  return Object.fromEntries(
    [...versions].sort(([a], [b]) => compareText(a, b)).map(([name, all]) => [name, [...all].sort()]),
  );
}
