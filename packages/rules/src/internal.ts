// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.

export { contentsOf } from './changes/record/contents.ts';
export * from './hooks/live/load.ts';
export { unbuiltFiles } from './packaging/unbuilt.ts';
export { blockedStart } from './process/diagnose.ts';
export * from './process/for-engine.ts';
export { lastWords } from './process/last-words.ts';
export { hookGaps, otherHookGaps } from './report/hook-gaps.ts';
export { hostMatrix, hostSupport } from './report/host-matrix.ts';
export { inventoryOf } from './report/inventory.ts';
export { missingFactGaps } from './report/missing-facts.ts';
export { commandOf, describeLaunch, distinctServers, unstartedEntry } from './report/server-entry.ts';
export { observationGaps, probeGaps, trafficGaps } from './report/server-gaps.ts';
export { unrunGaps } from './report/unrun-gaps.ts';
export { scanOf as scanFiles } from './security/scan.ts';
export { screenFile } from './security/screen.ts';
export type { DeniedEntry, UnlockedEntry } from './settings/entry-facts.ts';
export { failureOf } from './stops-server.ts';
