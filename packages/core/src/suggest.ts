/** The known word that `word` is most likely a misspelling of, if any is close. */
export function suggest(word: string, known: Iterable<string>): string | undefined {
  const typed = fold(word);
  let best: string | undefined;
  let least = typed.length > 7 ? 3 : typed.length > 3 ? 2 : 1;
  for (const candidate of known) {
    const folded = fold(candidate);
    if (candidate === word || Math.abs(folded.length - typed.length) >= least) continue;
    const edits = distance(typed, folded, least);
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best;
}

const fold = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, '');

/** Edit distance, with a swap of two neighbours as one edit. It gives up at `enough`. */
function distance(a: string, b: string, enough: number): number {
  let [before, above] = [[] as number[], Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? (before[j - 2] ?? i) + 1 : Infinity;
      const change = (above[j - 1] ?? 0) + Number(a[i - 1] !== b[j - 1]);
      row.push(Math.min((above[j] ?? 0) + 1, (row[j - 1] ?? 0) + 1, change, swap));
    }
    if (Math.min(...row) >= enough) return enough;
    [before, above] = [above, row];
  }
  return above[b.length] ?? 0;
}
