import type { Place, Snapshot } from '@plugproof/core';
import { parsedMarkdown } from './formats/skills/markdown.ts';
import { type Code, codeIn } from './markdown-code.ts';
import type { Component, Target } from './model.ts';
import { lastAtOrBefore } from './spans.ts';
import { textOf } from './text-file.ts';

/** A command that Claude Code runs when a skill or command is invoked, before the model sees its text. */
export interface InlineShell {
  /** As written. The host first replaces `${CLAUDE_PLUGIN_ROOT}`, `${CLAUDE_SKILL_DIR}` and `$ARGUMENTS` as text. */
  readonly command: string;
  readonly at: Place & { readonly offset: number; readonly length: number };
  /** It plainly only shows the syntax. The host runs it all the same. */
  readonly example: boolean;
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
  const matches = [...body.matchAll(BLOCK), ...withoutSpans.matchAll(INLINE)].sort((a, b) => a.index - b.index);
  const samples = matches.length > 0 ? samplesIn(body) : [];
  const starts = samples.map((code) => code.start);
  return matches
    .map(({ 0: written, 1: command = '', index }) => ({
      command: command.trim(),
      at: { file, offset: start + index, length: written.length },
      example: index < (samples[lastAtOrBefore(starts, index)]?.end ?? 0),
    }))
    .filter(({ command }) => command !== '');
}

/**
 * Authors put a fence around a command on purpose, to get its output as a block, and fill in templates that way. So a
 * block is a sample only when it shows a whole file with frontmatter, or a fence of its own. Where one such sample has
 * inline shell, the text teaches the syntax, and its other Markdown blocks are samples too.
 */
function samplesIn(body: string): Code[] {
  const showing = codeIn(body).filter(
    ({ language, start, end }) => !language.startsWith('!') && /!`|```!/.test(body.slice(start, end)),
  );
  const isPlain = ({ kind, start, end }: Code) =>
    kind === 'span' || /^[ \t]*(?:---[ \t]*\r?\n[ \t]*[\w-]+:|```!)/m.test(body.slice(start, end));
  const teaches = showing.some(isPlain);
  return showing.filter((code) => isPlain(code) || (teaches && /^(?:markdown|md|yaml)$/.test(code.language)));
}

/** A component's text, which a reader has usually read already. */
export const componentText = (files: Snapshot, file: string): string =>
  parsedMarkdown(files, file)?.text ?? textOf(files, file) ?? '';

/** Whether a host runs the inline shell of this component. */
export const runsInlineShell = ({ kind, hosts }: Component): boolean =>
  (kind === 'skill' || kind === 'command') && hosts.includes('claude-code');

/** All the inline shell of a target, each with the skill or command that holds it. */
export const inlineShellOf = ({ components, files }: Target): (InlineShell & { readonly component: Component })[] =>
  components
    .filter(runsInlineShell)
    .flatMap((component) =>
      findInlineShell(component.file, componentText(files, component.file)).map((found) => ({ ...found, component })),
    );
