// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.

export { BACKEND_NAMES } from './config/backends.ts';
export type { Installs } from './hosts/host.ts';
export { HOST_LIST, HOSTS } from './hosts/index.ts';
export type { ToolHandling, ToolLimits } from './hosts/tool-limits.ts';
export { declaringServers } from './servers.ts';
export { jsonSpans } from './spans.ts';
export { readText } from './text-file.ts';
export * from './traits.ts';
