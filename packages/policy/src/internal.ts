// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.
export { admitWorkloads, awaitsDigest, type Permit, type RefusedWorkload } from './admit.ts';
export * from './derive.ts';
export { mergeReports } from './merge-reports.ts';
export { strictest } from './plan.ts';
export { sealWorkload, withSealedWorkloads } from './seal.ts';
export * from './settle.ts';
export * from './waivers.ts';
export * from './workload.ts';
