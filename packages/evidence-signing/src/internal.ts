// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.

export * from './installs.ts';
export { createKeyFiles } from './key-files.ts';
export type { Match } from './subject.ts';
export { checkBundle, checkTogether } from './verify.ts';
