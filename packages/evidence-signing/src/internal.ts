// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.

export { createKeyFiles } from './key-files.ts';
export { checkBundle, checkTogether } from './verify.ts';
