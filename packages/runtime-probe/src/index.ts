export { openClient } from './client.ts';
export { type Fetched, type FetchOptions, guardedFetch } from './http/fetch.ts';
export { probe } from './probe.ts';
export type * from './types.ts';
