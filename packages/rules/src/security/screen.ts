import { emptyScan, type Role, roleByName, scanFile } from './scan-file.ts';

/**
 * `screenFile` returns an index into this list, because its result has to fit one byte of shared memory. A file that is
 * clean in the first role of an entry is also clean in the entry's other roles, which are scanned less strictly.
 */
const CLEARED: readonly (readonly Role[])[] = [
  [],
  ['component', 'reference', 'document'],
  ['reference', 'document'],
  ['shell'],
  ['other'],
];

/**
 * Scans a file before its package has been read, guessing its role from its path. It returns 0 if the file has to be
 * scanned again, and otherwise a mark for `clears`. A wrong guess costs only a second scan.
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
