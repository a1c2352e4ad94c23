import type { Place } from '@plugproof/core';
import { findInlineShell } from './inline-shell.ts';
import { SCRIPT_ENDING } from './interpreters.ts';
import { codeIn } from './markdown-code.ts';
import { inside, parentOf } from './paths.ts';
import { filesRun, isConditional, shellCommands } from './shell-words.ts';

/** A script that a skill or command runs by a fixed path. */
export interface ScriptRun {
  /** Its path as written, without quotes. */
  readonly written: string;
  readonly at: Place;
  /** Absent for one that is started directly. */
  readonly interpreter?: string;
  /** It is named from the plugin's or the skill's folder. */
  readonly rooted: boolean;
  /** For a rooted one, its path from the plugin's folder. Absent when that leads out. */
  readonly path?: string;
}

const ROOTED = /^\$\{?CLAUDE_(PLUGIN_ROOT|SKILL_DIR)\}?\/(.*)$/s;
/** A variable, a wildcard, a blank that the reader is to fill in, or a folder that is made after the install. */
const NOT_FIXED = /[$*?{<[]|\.\.\.|(?:^|\/)(?:node_modules|\.?venv)\//;
const SHELL_LANGUAGE = /^(?:(?:ba|z)?sh|shell|console|)$/;

/** The scripts in a text's inline shell, which the host runs as it stands. */
export const inlineScripts = (file: string, text: string): ScriptRun[] =>
  findInlineShell(file, text).flatMap(({ command, at, example }) =>
    example ? [] : scriptsIn(file, command, text.indexOf(command, at.offset)),
  );

/** The scripts that a text tells the model to run, in code spans and shell blocks. */
export const instructedScripts = (file: string, text: string): ScriptRun[] =>
  codeIn(text).flatMap(({ kind, language, start, end }) => {
    const code = text.slice(start, end);
    if (!SHELL_LANGUAGE.test(language) || !code.includes('/') || text[start - 2] === '!' || code.includes('!`'))
      return [];
    // Outside a shell block, a path by itself only mentions the file.
    const isRun = ({ interpreter }: ScriptRun) => interpreter !== undefined || (kind === 'block' && language !== '');
    return scriptsIn(file, code, start).filter((run) => isRun(run) && SCRIPT_ENDING.test(run.written));
  });

/** Code that looks for a file first, or has another to fall back on, is left out. `start` is its offset in the file. */
function scriptsIn(file: string, code: string, start: number): ScriptRun[] {
  const commands = shellCommands(code.replace(/^[ \t]*(?:#.*|\$ )/gm, ''));
  if (isConditional(commands) || code.includes('||')) return [];
  let from = 0;
  return commands.flatMap(filesRun).flatMap(({ word: { text: written }, interpreter }) => {
    const [, root, rest = written] = ROOTED.exec(written) ?? [];
    if (NOT_FIXED.test(rest.replace(/^\$\{?(?:HOME|CLAUDE_PROJECT_DIR)\}?/, ''))) return [];
    // Quotes inside the word keep it from being found. For it and those after it, all the code is marked.
    const found = code.indexOf(written, from);
    from = found < 0 ? code.length : found;
    const at = found < 0 ? { offset: start, length: code.length } : { offset: start + found, length: written.length };
    const path = root && inside(rest, root === 'SKILL_DIR' ? parentOf(file) : '');
    return [{ written, at: { file, ...at }, interpreter, rooted: root !== undefined, path }];
  });
}
