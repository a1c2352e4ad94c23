// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.

export { bridgeHttp } from './bridge/bridge-http.ts';
export type { Bridge, BridgeOptions } from './bridge/types.ts';
export { CODES, META, MODERN, NEWEST_LEGACY } from './revisions.ts';
export { parseJson } from './values.ts';
export { LineSplitter } from './wire/lines.ts';
