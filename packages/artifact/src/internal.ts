// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.
export type { BinLink, Ecosystem, InstallScript, Platform } from './ecosystems/ecosystem.ts';
export { ECOSYSTEMS } from './ecosystems/index.ts';
export { objectAt } from './ecosystems/npm/manifest.ts';
export { findWorkspace } from './ecosystems/npm/workspace.ts';
export { recordInGit } from './git/record.ts';
export { ancestors, findRepository } from './git/repository.ts';
export { wayTo } from './paths.ts';
export { readOptional } from './snapshot/disk.ts';
export { type PendingFile, previewSource } from './snapshot/preview.ts';
export { bundleAt } from './sources/folder/bundle-root.ts';
export { isLoadedByHosts } from './sources/folder/git-files.ts';
export { hiddenHostFiles, leftOutPaths, selfHiddenPaths } from './sources/folder/left-out.ts';
export { parseGitAddress } from './sources/git/address.ts';
export { type Checkout, exportCommit } from './sources/git/checkout.ts';
export { openFolder, originOf } from './sources/open.ts';
export { labelOf, parseTarget, type TargetArgument } from './sources/target.ts';
export { mountsInPlace, projectWithin, stageMounts } from './stage/in-place.ts';
export { storeFolder } from './store/store.ts';
