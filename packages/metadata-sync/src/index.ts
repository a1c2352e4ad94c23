export { type ApplyOptions, applyEdits, type Edit } from './edits.ts';
export { addServer, type ServerFile } from './import/add-server.ts';
export { type Converted, type ConvertOptions, convertEntry } from './import/convert.ts';
export { type ClientEntry, inDialect } from './import/dialect.ts';
export { textEdit } from './text-edit.ts';
export { versionBefore } from './versions/before.ts';
export { registryNameOf } from './versions/ownership.ts';
export { planSync, type SyncPlan, type VersionChange } from './versions/plan.ts';
export { agrees, readVersions, type Versions } from './versions/read.ts';
export {
  type BrokenFile,
  compareReleases,
  isStamped,
  sameProduct,
  sameVersion,
  type VersionSite,
} from './versions/site.ts';
