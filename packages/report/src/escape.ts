import { printable } from '@plugproof/core';

/**
 * Keeps a CI runner from taking output for a command. GitHub obeys `::` after a line's leading blanks and `##[`
 * anywhere in it; Azure Pipelines obeys `##vso[`.
 */
export const defuseCommands = (text: string): string =>
  text.includes('::') || text.includes('##')
    ? text.replace(/^((?:[^\S\n]|\xad|\u200c|\u200d)*)::/gm, '$1\\::').replace(/##(vso)?\[/gi, '##$1\\[')
    : text;

/** Indented JSON. What a terminal or a runner would act on is written as `\u` escapes, so the value is unchanged. */
export const toJson = (value: unknown): string =>
  `${JSON.stringify(value, null, 2).replace(
    /[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]|#(?=#(?:vso)?\[)/gi,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )}\n`;

/** One line for the text or an attribute of HTML or XML. */
export const escapeMarkup = (text: string): string =>
  printable(text)
    .replace(/[\ud800-\udfff\ufffe\uffff]/gu, '\ufffd')
    .replace(/[&<>"'[]|^:|(?<=:):/g, (char) => `&#${char.charCodeAt(0)};`);

/** One line of Markdown that renders as this very text, also in a table cell. */
export function escapeMarkdown(text: string): string {
  // GitHub links addresses, mentions, references and emoji after it has resolved escapes. Only code is left alone.
  return printable(text)
    .trim()
    .split(/(\S+)/)
    .map((word) =>
      /:\/\/|www\.|@\w|#\d|:[\w+-]+:/i.test(word)
        ? markdownCode(word)
        : word.replace(/[\\`*[\]<>&|~$#]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&'),
    )
    .join('')
    .replace(/^[-+=:]|(?<=^\d+)[.)](?=\s|$)/, '\\$&');
}

/** A Markdown code span that nothing in the text can end. */
export function markdownCode(text: string): string {
  const line = defuseCommands(printable(text));
  // A bar ends a table cell even inside a span, and its escape would show outside a table.
  if (line.includes('|')) return `<code>${line.replace(/[^\w ]|_/gu, (char) => `&#${char.codePointAt(0)};`)}</code>`;
  const fence = '`'.repeat(longestTicks(line) + 1);
  return /^[` ]|[` ]$|^$/.test(line) ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}

/** A fenced Markdown block that nothing in the lines can end. */
export function markdownBlock(lines: readonly string[]): string {
  const text = defuseCommands(lines.map(printable).join('\n'));
  const fence = '`'.repeat(Math.max(3, longestTicks(text) + 1));
  return `${fence}text\n${text}\n${fence}`;
}

const longestTicks = (text: string): number =>
  (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
