export { type ApplyOptions, applyEdits, type Edit } from './edits.ts';
export { textEdit } from './text-edit.ts';
