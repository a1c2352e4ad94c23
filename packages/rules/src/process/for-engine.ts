// The engine reads a failed start as the rules do, to decide what to try next.
export {
  hasStackTrace,
  isBug,
  isLoadError,
  isPrompt,
  isUsage,
  lacksNetwork,
  quotesMadeUpValue,
  wantsSetup,
} from './complaints.ts';
export { countCalled } from './count-called.ts';
export { type Diagnosis, diagnose } from './diagnose.ts';
export { plainLines, stderrText } from './last-words.ts';
export type { Mishaps } from './start-facts.ts';
export { isKeyOrAddress, isSetting, wantedVariables } from './wanted-variables.ts';
