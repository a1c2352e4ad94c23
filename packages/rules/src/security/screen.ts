import { emptyScan, type Role, roleByName, scanFile } from './scan-file.ts';

/** Each is a mark of `screenFile`, by its index, with the roles for which it stands in. */
const CLEARED: readonly (readonly Role[])[] = [
  [],
  ['component', 'reference', 'document'],
  ['reference', 'document'],
  ['shell'],
  ['other'],
];

/**
 * Runs the detectors on a file before its package has been read, under the role that its path suggests. It gives a small
 * number that marks the file as clean in that role, or 0. A wrong guess only means that the file is scanned again.
 */
export function screenFile(path: string, bytes: Uint8Array): number {
  const named = roleByName(path);
  const loaded = /(?:^|\/)(?:SKILL|(?:commands|agents)\/[^/]+)\.md$/.test(path);
  const role = named === 'document' ? (loaded ? 'component' : 'reference') : named;
  const scan = emptyScan();
  scanFile(scan, path, bytes, role);
  return Object.values(scan).some((found) => found.length > 0) ? 0 : CLEARED.findIndex(([first]) => first === role);
}

export const clears = (mark: number, role: Role): boolean => CLEARED[mark]?.includes(role) ?? false;
