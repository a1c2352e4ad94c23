import { printable, type SyncedFile } from '@plugproof/api';

/** Colours a line of a diff by its ANSI code, and keeps its text harmless. */
export const painter = (color: boolean) => (code: number, line: string) => {
  const safe = line.split('\t').map(printable).join('\t');
  return color ? `\x1b[${code}m${safe}\x1b[0m` : safe;
};

/** One file's part of a unified diff. */
export function lineDiff({ file, lines }: SyncedFile, color: boolean): string[] {
  const paint = painter(color);
  return [
    paint(1, `--- a/${file}`),
    paint(1, `+++ b/${file}`),
    ...lines.flatMap(({ line, before, after }) => [
      paint(36, `@@ -${line} +${line} @@`),
      paint(31, `-${before}`),
      paint(32, `+${after}`),
    ]),
  ];
}
