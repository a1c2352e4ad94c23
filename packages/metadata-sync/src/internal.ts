// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.
export { editedContent } from './file-edits.ts';
export { planClient, planEdits, readIfThere, writeEdits } from './import/files.ts';
export { selectServer } from './import/select.ts';
export { type EntryPlace, planServeEntry, type ServeEdit, valuesInHosts } from './import/serve-entry.ts';
export { hasBlankVersion, releasable, releaseToolsIn, toolFolderOf } from './release-tools/all.ts';
export type { ReleaseTool, ToolFolder } from './release-tools/tool.ts';
export { textEdit } from './text-edit.ts';
export { changedLines } from './versions/changed-lines.ts';
export { exactVersion, liesIn, packagesToMove, requireReadable } from './versions/choose.ts';
export { pinsLeftBehind } from './versions/linked.ts';
export { withVersion } from './versions/move.ts';
export type { VersionFile } from './versions/named-files.ts';
export type { SyncPlanOptions } from './versions/plan.ts';
export { isAhead } from './versions/site.ts';
