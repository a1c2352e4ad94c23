// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.

export { accountOf } from './image/account.ts';
export { ImageTree } from './image/tree.ts';
export { handOver } from './machine/hand-over.ts';
export { checkMount } from './machine/mount-checks.ts';
export { encodedForms } from './observe/leaks.ts';
export { type CommandPlatform, commandPlatform } from './platform.ts';
export { quote as shellQuote } from './shell.ts';
