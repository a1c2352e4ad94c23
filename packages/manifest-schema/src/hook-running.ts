// What the engine and the rules need in order to run hooks and judge them.
export { executedHooks } from './executed-hooks.ts';
export * from './hosts/hook-contract.ts';
export { PROJECT_FILES, SOURCE_FILE, SOURCE_TEXT, STARTED } from './hosts/hook-samples.ts';
export { peekJson } from './json-file.ts';
