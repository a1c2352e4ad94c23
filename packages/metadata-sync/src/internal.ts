// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.
export { editedContent } from './file-edits.ts';
export { planClient, planEdits, writeEdits } from './import/files.ts';
export { selectServer } from './import/select.ts';
export { changedLines } from './versions/changed-lines.ts';
export { onlyPackage, requireReadable } from './versions/choose.ts';
