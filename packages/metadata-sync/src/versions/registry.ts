import { isObject, type JsonObject, toPointer } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import type { OwnPackage } from './packages.ts';
import { pythonName, sameProduct, TEMPLATE, VERSION, type VersionSite } from './site.ts';

/** The entries of a server.json's `packages`, with the keys of every dated schema read alike. */
export function entriesOf(document: JsonObject | undefined) {
  const packages = document?.packages;
  return (Array.isArray(packages) ? packages : []).flatMap((entry: unknown, index) => {
    if (!isObject(entry)) return [];
    const type = entry.registryType ?? entry.registry_type ?? entry.registry_name;
    const identifier = entry.identifier ?? entry.name;
    return typeof identifier === 'string' ? [{ entry, index, type, identifier }] : [];
  });
}

type Entry = ReturnType<typeof entriesOf>[number];

export const publishes = (
  { type, identifier }: Entry,
  { registry, name }: Pick<OwnPackage, 'registry' | 'name'>,
): boolean =>
  type === registry && (registry === 'pypi' ? pythonName(identifier) === pythonName(name) : identifier === name);

/** The versions in a server.json that speak of this package. An entry for another product is left out. */
export function registrySites(target: Target, own: readonly OwnPackage[], names: readonly string[]): VersionSite[] {
  const reading = target.readings.find(({ format }) => format === 'server-json');
  if (!reading?.manifest) return [];
  const { file } = reading.manifest;
  const entries = entriesOf(reading.manifest.value);
  const ours = ownEntries(entries, own, names);
  const claimed = reading.name !== undefined && reading.name.value === target.packageJson?.mcpName;
  const related = ours.length > 0 || claimed || (entries.length === 0 && isAmong(names, reading.name?.value));
  // One release job fills in all the file's templates, whichever product they are of.
  const isTemplate = (version = '') => new RegExp(TEMPLATE).test(version);
  const root = (related || isTemplate(reading.version?.value)) && reading.version;
  return [
    ...(root ? [{ kind: 'registry' as const, version: root.value, at: root.at }] : []),
    ...entries.flatMap((entry) =>
      entrySites(entry, file).filter((site) => ours.includes(entry) || isTemplate(site.version)),
    ),
  ];
}

const isAmong = (names: readonly string[], name = ''): boolean => names.some((known) => sameProduct(known, name));

/** The entries for these packages, and those of another kind, such as an image, that have one of their names. */
export const ownEntries = (entries: readonly Entry[], own: readonly OwnPackage[], names: readonly string[]): Entry[] =>
  entries.filter((entry) =>
    own.some(({ registry }) => registry === entry.type)
      ? own.some((candidate) => publishes(entry, candidate))
      : isAmong(names, productOf(entry)),
  );

/** An image without its tag, or the repository that a bundle is released from. */
const productOf = ({ type, identifier }: Entry): string =>
  type === 'mcpb'
    ? (identifier.split('/')[4] ?? '')
    : type === 'oci'
      ? identifier.replace(/@sha256:.*/, '').replace(/:[^/:]*$/, '')
      : identifier;

export function entrySites({ entry, index, type, identifier }: Entry, file: string): VersionSite[] {
  const site = (key: keyof JsonObject, version: unknown, manual?: string): VersionSite[] =>
    typeof version === 'string'
      ? [{ kind: 'registry-package', version, at: { file, pointer: toPointer('packages', index, key) }, manual }]
      : [];
  const template = new RegExp(TEMPLATE).exec(identifier)?.[0];
  if (template) return [...site('identifier', template), ...site('version', entry.version)];
  if (type === 'mcpb') {
    const released = new RegExp(`/download/(?:.{0,200}[@/-])?v?(?<![\\d.])(${VERSION})/[^/]*$`).exec(identifier)?.[1];
    const manual = 'point it at the new bundle, with its fileSha256';
    return released ? site('identifier', released, manual) : site('version', entry.version, manual);
  }
  const [, tag, digest] =
    (type === 'oci' && /:v?(\d+\.\d+\.\d+(?:-(?:alpha|beta|rc|pre)[\w.]*)?)(@sha256:\w+)?$/.exec(identifier)) || [];
  return [
    ...site('identifier', tag, digest && 'point it at the new image, with its digest'),
    ...site('version', entry.version),
  ];
}
