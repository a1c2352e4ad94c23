// One line a kind of workload.
export { serverKind } from './server/index.ts';
