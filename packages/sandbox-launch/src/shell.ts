export const quote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;
export const quoteAll = (words: readonly string[]): string => words.map(quote).join(' ');
