import type { Report } from '@plugproof/core';
import type { Block } from '../document/model.ts';
import { reportDocument } from '../document/report.ts';
import { escapeMarkdown, escapeMarkup, markdownBlock } from '../escape.ts';
import type { RenderOptions } from '../options.ts';
import { MARKS, type Phrase, VERDICT_TONES } from '../summary/tone.ts';

/** GitHub refuses a comment of more than 65,536 characters. */
const BUDGET = 60_000;
const CUT = '*Cut short to fit a pull request comment. `--verbose` gives the whole report.*';
const BADGES = { good: '✅', warn: '⚠️', bad: '❌', muted: '', plain: '' } as const;

export function renderMarkdown(report: Report, { verbose = false }: RenderOptions): string {
  const parts = reportDocument(report, verbose).blocks.map(toMarkdown).filter(Boolean);
  let length = 0;
  const end = parts.findIndex((part) => {
    length += part.length + 2;
    return length > BUDGET;
  });
  return `${(verbose || end < 0 ? parts : [...parts.slice(0, end), CUT]).join('\n\n')}\n`;
}

function toMarkdown(block: Block): string {
  switch (block.kind) {
    case 'verdict':
      return `${BADGES[VERDICT_TONES[block.verdict]]} **${block.verdict.toUpperCase()}** · ${escapeMarkdown(block.text)}`;
    case 'alert':
      return `> [!WARNING]\n> ${escapeMarkdown(block.text)}`;
    case 'heading':
      return `${'#'.repeat(block.level + 1)} ${escapeMarkdown(block.text)}`;
    case 'text':
      return escapeMarkdown(block.text);
    case 'code':
      return block.lines.length > 0 ? markdownBlock(block.lines) : '';
    case 'rows':
      return block.rows.map(({ label, lines }) => listItem(label, lines)).join('\n');
    case 'table': {
      const lines = [block.head, block.head.map(() => '---'), ...block.rows.map((row) => row.map(cell))];
      return block.rows.length > 0 ? lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n') : '';
    }
    case 'fold': {
      const inner = block.blocks.map(toMarkdown).filter(Boolean).join('\n\n');
      return `<details><summary>${escapeMarkup(block.title)}</summary>\n\n${inner}\n\n</details>`;
    }
  }
}

const cell = ({ text, tone }: Phrase): string =>
  tone === 'plain' || tone === 'muted' ? escapeMarkdown(text) : `${MARKS[tone]} ${escapeMarkdown(text)}`;

function listItem(label: string, lines: readonly Phrase[]): string {
  if (lines.length === 1) return `- **${label}:** ${escapeMarkdown(lines[0]?.text ?? '')}`;
  const items = lines.map(({ text }) => `${text.startsWith(' ') ? '    ' : '  '}- ${escapeMarkdown(text)}`);
  return [`- **${label}:**`, ...items].join('\n');
}
