import type { Place } from '@plugproof/core';
import type { Component, Target } from './model.ts';
import { textOf } from './text-file.ts';

/** A command that Claude Code runs when a skill or command is invoked, before the model sees its text. */
export interface InlineShell {
  /** As written. The host first replaces `${CLAUDE_PLUGIN_ROOT}`, `${CLAUDE_SKILL_DIR}` and `$ARGUMENTS` as text. */
  readonly command: string;
  readonly at: Place & { readonly offset: number; readonly length: number };
}

const BLOCK = /```!(.*?)```/gs;
const INLINE = /(?<=^|\s)!`([^`]+)`/g;
const CODE_SPAN = /`[^`\n]+`/g;

/** Where the text after the frontmatter starts. */
export const bodyStart = (text: string): number => /^---[ \t]*\r?\n(?:.*?\n)??---/s.exec(text)?.[0].length ?? 0;

/**
 * The commands in a skill's or command's text, as Claude Code 2.1.358 finds them. It does not parse Markdown: a fence, a
 * comment or a span in double backticks hides nothing. Only a span in single backticks does.
 */
export function findInlineShell(file: string, text: string): InlineShell[] {
  if (!text.includes('!`') && !text.includes('```!')) return [];
  const start = bodyStart(text);
  const body = text.slice(start);
  const withoutSpans = body.replace(CODE_SPAN, (span, index: number) =>
    /[!`]/.test(body[index - 1] ?? '') ? span : `\`${' '.repeat(span.length - 2)}\``,
  );
  return [...body.matchAll(BLOCK), ...withoutSpans.matchAll(INLINE)]
    .sort((one, other) => one.index - other.index)
    .map(({ 0: written, 1: command = '', index }) => ({
      command: command.trim(),
      at: { file, offset: start + index, length: written.length },
    }))
    .filter(({ command }) => command !== '');
}

/** Whether a host runs the inline shell of this component. */
export const runsInlineShell = ({ kind, hosts }: Component): boolean =>
  (kind === 'skill' || kind === 'command') && hosts.includes('claude-code');

/** All the inline shell of a target, each with the skill or command that holds it. */
export const inlineShellOf = ({ components, files }: Target): (InlineShell & { readonly component: Component })[] =>
  components
    .filter(runsInlineShell)
    .flatMap((component) =>
      findInlineShell(component.file, textOf(files, component.file) ?? '').map((found) => ({ ...found, component })),
    );
