// What the rules need in order to judge hooks and skills without running them.
export { HOOK_VOCABULARY, type HookVocabulary } from './hosts/hook-vocabulary.ts';
export { componentText } from './inline-shell.ts';
export { inlineScripts, instructedScripts, type ScriptRun } from './scripts-run.ts';
