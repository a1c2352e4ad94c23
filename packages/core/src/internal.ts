// What plugproof's packages share among themselves. Nothing here is covered by the promise of compatibility.

export * from './allowed-hosts.ts';
export * from './argument-marker.ts';
export * from './attempt.ts';
export * from './combine-behaviour.ts';
export * from './container-run.ts';
export * from './count-servers.ts';
export { readInto, tooLarge } from './files.ts';
export * from './image-reference.ts';
export * from './label.ts';
export * from './launcher.ts';
export type * from './locked-code.ts';
export * from './open-file.ts';
export * from './pieces.ts';
export * from './python.ts';
export * from './scripts.ts';
export { partsOf } from './secret-parts.ts';
export { looksSecret } from './secret-values.ts';
export * from './serve-command.ts';
export * from './sign-in.ts';
export * from './telemetry.ts';
export * from './temporary-files.ts';
export { literalPattern, plural, shellWord } from './text.ts';
export * from './upgrade-report.ts';
export * from './usage.ts';
export * from './word.ts';
export * from './writes.ts';
