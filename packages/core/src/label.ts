import { posix } from 'node:path';

/** Joins a target's name in a report and a path below it. The name may be a git URL, whose slashes must stay. */
export const joinLabel = (label: string, path: string): string =>
  posix.join(label, path).replace(/^git\+(\w+):\//, (start, scheme) => start + (scheme === 'file' ? '//' : '/'));
