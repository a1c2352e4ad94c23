// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.

export { BACKEND_NAMES } from './config/backends.ts';
export { isCopyFolder, isFixture, isProjectSkill, isTemplate } from './fixtures.ts';
export { isBundleManifest } from './formats/mcpb/detect.ts';
export { imagesListedBy, type ListedImages } from './formats/oci/listed.ts';
export * from './formats/python/modules.ts';
export * from './formats/python/package.ts';
export { parsePlainYaml } from './formats/skills/plain-yaml.ts';
export * from './hook-checks.ts';
export * from './hook-running.ts';
export type { Installs } from './hosts/host.ts';
export { HOST_LIST, HOSTS } from './hosts/index.ts';
export type { ToolHandling, ToolLimits } from './hosts/tool-limits.ts';
export { bodyStart, findInlineShell, type InlineShell, inlineShellOf, runsInlineShell } from './inline-shell.ts';
export { impliedEndings, SCRIPT_ENDING } from './interpreters.ts';
export { foldersAbove, inside, kindOf, leadsOut, parentOf, realSpelling } from './paths.ts';
export { type RemoteListing, remoteListings } from './remote-listings.ts';
export { declaringServers } from './servers.ts';
export { filesRun, isConditional, type ShellWord, shellCommands } from './shell-words.ts';
export { jsonSpans } from './spans.ts';
export { readText } from './text-file.ts';
export * from './traits.ts';
