import type { LockChange } from '@plugproof/api';
import { painter } from './line-diff.ts';
import type { Terminal } from './terminal.ts';

const [RED, GREEN, YELLOW, BOLD] = [31, 32, 33, 1];

export function printChanges(title: string, changes: readonly LockChange[], terminal: Terminal): void {
  const paint = painter(terminal.color);
  terminal.out(
    `${[paint(BOLD, title), ...grouped(changes).flatMap((change) => changeLines(change, paint))].join('\n')}\n\n`,
  );
}

/** A new release of an SDK changes one field of every tool, which is worth one line. */
function grouped(changes: readonly LockChange[]): LockChange[] {
  const groups = new Map<unknown, LockChange>();
  for (const change of changes) {
    const { what, field, before, after } = change;
    const key = field && what.startsWith('tool ') ? JSON.stringify([field, before, after]) : change;
    const earlier = groups.get(key)?.what.replace(/^tool /, 'tools ');
    groups.set(key, earlier ? { ...change, what: `${earlier}, ${what.slice('tool '.length)}` } : change);
  }
  return [...groups.values()];
}

function changeLines({ what, field, before, after }: LockChange, paint: ReturnType<typeof painter>): string[] {
  const subject = field ? `${field} of ${what}` : what;
  const isShort = [before, after].every((text = '') => text.length < 40 && !text.includes('\n'));
  const [mark, code] = before === undefined ? ['+', GREEN] : after === undefined ? ['-', RED] : ['~', YELLOW];
  const values = [before, after].filter(Boolean).join(' → ');
  if (isShort) return [paint(code, `  ${mark} ${subject}${values && `: ${values}`}`)];
  const [old, next] = [before, after].map((text) => (text ? text.split('\n') : []));
  const only = (lines: readonly string[] = [], others: readonly string[] = []) =>
    lines.filter((line) => !others.includes(line));
  return [
    paint(code, `  ${mark} ${subject}`),
    ...only(old, next).map((line) => paint(RED, `      - ${line}`)),
    ...only(next, old).map((line) => paint(GREEN, `      + ${line}`)),
  ];
}
