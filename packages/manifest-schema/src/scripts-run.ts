import type { Place } from '@plugproof/core';
import { findInlineShell } from './inline-shell.ts';
import { SCRIPT_ENDING } from './interpreters.ts';
import { codeIn } from './markdown-code.ts';
import { filesRun, isConditional, shellCommands } from './shell-words.ts';

/** A script that a skill or command runs. */
export interface ScriptRun {
  /** Its path as written, without quotes. */
  readonly written: string;
  readonly at: Place & { readonly offset: number };
  /** Absent for one that is started directly. */
  readonly interpreter?: string;
  /** It is in inline shell, which the host runs as it stands. Any other is only something that the model is told to run. */
  readonly inline: boolean;
}

const SHELL_LANGUAGE = /^(?:(?:ba|z)?sh|shell|console|)$/;
const NAMES_SCRIPT = /\/[\w.-]{1,200}\.(?:[cm]?[jt]s|py|sh|bash|rb|php|pl|ps1)\b/;

/** The scripts that a text is sure to run. Code that looks for a file first, or has another to fall back on, is left out. */
export function scriptsRun(file: string, text: string): ScriptRun[] {
  const inline = findInlineShell(file, text);
  const told = NAMES_SCRIPT.test(text) ? codeIn(text).filter(({ language }) => SHELL_LANGUAGE.test(language)) : [];
  const inCode = (code: string, start: number, end: number, isInline: boolean): ScriptRun[] => {
    const commands = shellCommands(code.replace(/^[ \t]*(?:#.*|\$ )/gm, ''));
    if (isConditional(commands) || code.includes('||')) return [];
    const source = text.slice(start, end);
    let from = 0;
    return commands.flatMap(filesRun).map(({ word: { text: written }, interpreter }) => {
      const found = source.indexOf(written, from);
      from = Math.max(from, found);
      const at = found < 0 ? { offset: start, length: end - start } : { offset: start + found, length: written.length };
      return { written, at: { file, ...at }, interpreter, inline: isInline };
    });
  };
  return [
    ...inline.flatMap(({ command, at, example }) =>
      example ? [] : inCode(command, at.offset, at.offset + at.length, true),
    ),
    ...told.flatMap(({ kind, language, start, end }) => {
      const code = text.slice(start, end);
      if (!NAMES_SCRIPT.test(code) || text[start - 2] === '!' || code.includes('!`')) return [];
      // Outside a shell block, a path by itself only mentions the file.
      const isRun = ({ interpreter }: ScriptRun) => interpreter !== undefined || (kind === 'block' && language !== '');
      return inCode(code, start, end, false).filter((run) => isRun(run) && SCRIPT_ENDING.test(run.written));
    }),
  ];
}
