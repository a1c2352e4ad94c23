// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.

export * from './combine-behaviour.ts';
export * from './launcher.ts';
export * from './word.ts';
