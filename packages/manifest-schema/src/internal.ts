// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.

export { declaringServers } from './servers.ts';
export * from './traits.ts';
