export { gitTags } from './git/tags.ts';
export { parseLauncher } from './launcher.ts';
export {
  changesSince,
  gitState,
  lookUpAdvisories,
  packTarball,
  stageCopy,
  stageInPlace,
  stageLauncher,
  stagePackage,
} from './lazy.ts';
export { type MemoryFile, memorySnapshot } from './snapshot/memory.ts';
export { openSource } from './source.ts';
export type * from './types.ts';
