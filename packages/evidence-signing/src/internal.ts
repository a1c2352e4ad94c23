// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.
export { checkBundle, checkTogether } from './verify.ts';
