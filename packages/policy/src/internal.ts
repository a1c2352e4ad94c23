// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.
export { admitWorkloads, awaitsDigest, type Permit, type RefusedWorkload } from './admit.ts';
export * from './deny.ts';
export * from './derive.ts';
export * from './lock/compare.ts';
export * from './lock/grants.ts';
export * from './lock/names.ts';
export * from './lock/parse.ts';
export * from './lock/permit.ts';
export * from './lock/print.ts';
export type * from './lock/types.ts';
export * from './lock/words.ts';
export { mergeReports } from './merge-reports.ts';
export { strictest } from './plan.ts';
export { sealWorkload, withSealedWorkloads } from './seal.ts';
export * from './settle.ts';
export * from './waivers.ts';
export * from './workload.ts';
