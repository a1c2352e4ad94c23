export { type MemoryFile, memorySnapshot } from './snapshot/memory.ts';
export { openSource } from './source.ts';
export type * from './types.ts';
