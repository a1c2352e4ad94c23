// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.
export { looksSaved, parseReport } from './saved/parse.ts';
