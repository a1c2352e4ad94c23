export { lookUpAdvisories, parseLauncher, stageLauncher, stagePackage } from './ecosystems/npm/aliases.ts';
export { packTarball } from './ecosystems/npm/pack.ts';
export { changesSince, gitState } from './git/state.ts';
export { gitTags } from './git/tags.ts';
export { type MemoryFile, memorySnapshot } from './snapshot/memory.ts';
export { openSource } from './sources/open.ts';
export { stageCopy } from './stage/copy.ts';
export { stageInPlace } from './stage/in-place.ts';
export type * from './types.ts';
