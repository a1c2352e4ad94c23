// One line a kind of workload.

export { hookKind } from './hook/index.ts';
export { serverKind } from './server/index.ts';
