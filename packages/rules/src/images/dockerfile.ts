import { OWNERSHIP_LABEL } from '@plugproof/core/internal';

export interface Claim {
  readonly value: string;
  /** Of the instruction. */
  readonly offset: number;
}

/** An instruction goes on after a backslash, past any comment or empty line. */
const INSTRUCTION = /^[ \t]*(\w+)[ \t]((?:.*\\[ \t]*\r?\n(?:[ \t]*(?:#.*)?\r?\n)*)*.*)/gm;

/** For each stage of a Dockerfile, in order, the ownership label that it ends up with. */
export function claimsIn(text: string): { readonly claim?: Claim; readonly offset: number }[] {
  const stages: { name?: string; claim?: Claim; offset: number }[] = [];
  for (const { 1: word = '', 2: written = '', index: offset } of text.matchAll(INSTRUCTION)) {
    const rest = written.replace(/\\[ \t]*\r?\n(?:[ \t]*(?:#.*)?\r?\n)*/g, '').trim();
    // In a here-document, `from x import y` is Python's.
    const from = word.toUpperCase() === 'FROM' && /^(?:--\S+\s+)*(\S+)(?:\s+as\s+(\S+))?$/.exec(rest.toLowerCase());
    if (from) stages.push({ name: from[2], claim: stages.find(({ name }) => name === from[1])?.claim, offset });
    const value = word.toUpperCase() === 'LABEL' ? labelIn(rest) : undefined;
    const stage = stages.at(-1);
    if (stage && value !== undefined) stage.claim = { value, offset };
  }
  return stages;
}

function labelIn(text: string): string | undefined {
  const words = (text.match(/(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^\s"'])+/g) ?? []).map((word) => word.replace(/["']/g, ''));
  // The older form is `LABEL NAME VALUE`.
  if (words[0] === OWNERSHIP_LABEL) return words.slice(1).join(' ');
  return words.findLast((word) => word.startsWith(`${OWNERSHIP_LABEL}=`))?.slice(OWNERSHIP_LABEL.length + 1);
}
