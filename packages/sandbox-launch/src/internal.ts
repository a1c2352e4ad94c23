// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.
export { type CommandPlatform, commandPlatform } from './platform.ts';
