/** A fenced block or a code span. `start` and `end` bound what stands between its marks. */
export interface Code {
  readonly kind: 'block' | 'span';
  /** The first word after a block's opening marks, in lower case. */
  readonly language: string;
  readonly start: number;
  readonly end: number;
}

const FENCE_OR_SPAN = /^[ \t>]{0,40}(`{3,}(?=[^`\n]*$)|~{3,})(.*)$|(?<!`)(?:``(?!`)(.{1,500}?)``|`([^`\n]+)`)(?!`)/gm;

/** The code in a Markdown text, in order. A block that is never closed runs to the end. */
export function codeIn(text: string): Code[] {
  const found: Code[] = [];
  let open: { marks: string; language: string; start: number } | undefined;
  for (const { 0: written, 1: marks, 2: info = '', 3: double, index } of text.matchAll(FENCE_OR_SPAN)) {
    const end = index + written.length;
    if (open) {
      if (!marks?.startsWith(open.marks) || info.trim()) continue;
      found.push({ kind: 'block', language: open.language, start: open.start, end: index });
      open = undefined;
    } else if (marks) {
      open = { marks, language: info.trim().split(' ')[0]?.toLowerCase() ?? '', start: end };
    } else {
      const width = double ? 2 : 1;
      found.push({ kind: 'span', language: '', start: index + width, end: end - width });
    }
  }
  return open ? [...found, { kind: 'block', language: open.language, start: open.start, end: text.length }] : found;
}
