import { scriptIndex } from './interpreters.ts';

export interface ShellWord {
  /** Without its quotes. */
  readonly text: string;
  /** The part that stood outside any quotes, where a space in a substituted value would split the word. */
  readonly bare: string;
}

const TOKEN = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|(\$\{[^}]{0,200}\}|[^\s'"\\;&|()<>`$]+|\$)|([;&|()\n`])|([<>])|./gs;
/** Linux passes no longer argument to a shell. */
const LONGEST_LINE = 128 * 1024;
/** Words that come before the program, and leave the rest of the command as it is. */
const PREFIX = /^(?:\w+=|(?:exec|env|then|else|do|nohup|time|\{|!)$)/;

/** The simple commands of a shell line, each from its program on. Enough to find the files that it runs, and no more. */
export function shellCommands(line: string): ShellWord[][] {
  if (line.length > LONGEST_LINE) return [];
  const commands: ShellWord[][] = [[]];
  let word: ShellWord | undefined;
  let redirected = false;
  const endWord = () => {
    const command = commands.at(-1) ?? [];
    if (word && !redirected && !(command.length === 0 && PREFIX.test(word.text))) command.push(word);
    if (word) redirected = false;
    word = undefined;
  };
  for (const [, single, double, escaped, bare, separator, redirection] of line.matchAll(TOKEN)) {
    const piece = single ?? double ?? escaped ?? bare;
    if (piece !== undefined) word = { text: (word?.text ?? '') + piece, bare: (word?.bare ?? '') + (bare ?? '') };
    else endWord();
    if (separator) commands.push([]);
    if (redirection) redirected = true;
  }
  endWord();
  return commands.filter((command) => command.length > 0);
}

/** A line that tests for its files, or moves elsewhere first, cannot be judged by its paths alone. */
export const isConditional = (commands: readonly ShellWord[][]): boolean =>
  commands.some(([program]) => /^(?:\[\[?|test|if|for|command|cd|pushd)$/.test(program?.text ?? ''));

/** The words of a simple command that name a file to run. `interpreter` is absent for one that is started directly. */
export function filesRun([program, ...words]: readonly ShellWord[]): { word: ShellWord; interpreter?: string }[] {
  if (!program) return [];
  const texts = words.map((word) => word.text);
  const script = words[scriptIndex(program.text, texts) ?? -1];
  return [
    ...(program.text.includes('/') ? [{ word: program }] : []),
    ...(script ? [{ word: script, interpreter: program.text }] : []),
  ];
}
