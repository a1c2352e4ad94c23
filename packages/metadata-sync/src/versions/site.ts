import type { Place } from '@plugproof/core';

/** One place that states the package's version. */
export interface VersionSite {
  /** `source` is program text, and `record` is a release tool's own note of the version. */
  readonly kind:
    | 'package'
    | 'manifest'
    | 'listing'
    | 'lockfile'
    | 'registry'
    | 'registry-package'
    | 'launcher'
    | 'changelog'
    | 'source'
    | 'record';
  readonly version: string;
  /** A JSON string that is or ends in the version, or the version's own span. */
  readonly at: Place;
  /** Why `sync` leaves it to a person: what they have to do. */
  readonly manual?: string;
}

/** A file that should state the version and cannot be read. */
export interface BrokenFile {
  readonly at: Place;
  readonly message: string;
}

export interface FoundSites {
  readonly sites: readonly VersionSite[];
  readonly broken?: readonly BrokenFile[];
}

/** The source of a regular expression for one exact version. */
export const VERSION = '\\d+\\.\\d+\\.\\d+(?:[-+.]?[A-Za-z][0-9A-Za-z]*|[-+.]\\d[0-9A-Za-z]*)?(?:[-+.][0-9A-Za-z]+)*';

/** The same for a template that stands for the version inside longer text: `${VERSION}`, `$PKG_VERSION`, `{{ version }}`. */
export const TEMPLATE =
  '\\$?\\{\\{ *\\w*(?:VERSION|[Vv]ersion) *\\}\\}|\\$\\{\\w*VERSION\\}|\\$\\w*VERSION\\b|<(?:VERSION|version)>|%VERSION%|__VERSION__|@VERSION@';

/** A blank that a release job fills in: `0.0.0`, `0.0.0-development`, `${VERSION}`, `{{VERSION}}`. */
export const isStamped = (version: string): boolean => /^v?0\.0\.0(?:$|[-+.])|[${<%@]|^\D*$/.test(version);

/** Equal but for a leading `v`, build metadata, or Python's spelling of a pre-release (`1.0.0rc1`). */
export const sameVersion = (a: string, b: string): boolean => a === b || canonical(a) === canonical(b);

const canonical = (version: string): string =>
  version
    .replace(/^v|\+.*$/g, '')
    .replace(/^\d+\.\d+$/, '$&.0')
    .replace(/(?<=\d)[-.]?(?:(a)(?:lpha)?|(b)(?:eta)?|(rc|dev))[-.]?(?=\d+$)/, '-$1$2$3.');

/** Orders by major, minor and patch alone. */
export const compareReleases = (a: string, b: string): number =>
  (/\d+(?:\.\d+)*/.exec(a)?.[0] ?? '').split('.').reduce((order, part, index) => {
    const other = /\d+(?:\.\d+)*/.exec(b)?.[0].split('.')[index];
    return order || Number(part) - Number(other ?? 0);
  }, 0);

/** Whether `a` comes after `b`. A release comes after its pre-releases, and before Python's post-releases. */
export function isAhead(a: string, b: string): boolean {
  const [one = '', other = ''] = [a, b].map((version) => canonical(version).replace(/^[\d.]*/, ''));
  const stage = (suffix: string) => (suffix === '' ? 0 : suffix.startsWith('post') ? 1 : -1);
  return (compareReleases(a, b) || stage(one) - stage(other) || one.localeCompare(other, 'en', { numeric: true })) > 0;
}

/** Whether two names are one product's, as `@acme/notes-mcp` and `notes` are. */
export function sameProduct(a: string, b: string): boolean {
  const stems = new Set(stemsOf(a));
  return a === b || stemsOf(b).some((stem) => stems.has(stem));
}

function stemsOf(name: string): string[] {
  const parts = name.toLowerCase().split('/');
  const stem = (text: string) =>
    text
      .split(/[^a-z0-9]+/)
      .filter((word) => !/^(?:mcp|server|plugin|extension|bundle|codex|claude|cursor|gemini)$/.test(word))
      .join('');
  // `@playwright/mcp` is known by its scope.
  return [stem(parts.at(-1) ?? '') || stem(parts.at(-2)?.split('.').at(-1) ?? ''), stem(name.toLowerCase())].filter(
    Boolean,
  );
}

/** Names in Python are equal whatever their letter case and separators. */
export const pythonName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');
