import type { Span } from './span.ts';

export interface Danger extends Span {
  readonly kind: 'download' | 'encoded';
}

const PATH = String.raw`(?:/[\w/]{1,30}/)?`;
const SHELL = `${PATH}(?:ba|z|da|k|fi)?sh`;
/** A program that runs its input. With a script, `-c`, `-e` or `-m` after it, the input is only data. */
const RUNS_INPUT = String.raw`\|\s{0,8}(?:sudo(?: -\w+){0,3} )?(?:${PATH}env )?(?:\w{1,40}=\S{0,80} ){0,4}(?:${SHELL}|${PATH}(?:python[\d.]*|node|perl|ruby|php|pwsh|powershell)|iex|invoke-expression)(?= {0,8}(?:$|[;&|)"'\x60\r\n#>]|\d>|-[sxe]{0,3}s\b|-(?:\s|$|["'])|-- |/dev/stdin))`;
/** The rest of one command, which may go on over escaped line ends and through further pipes. */
const REST = String.raw`(?:[^\n;&|]|\\\r?\n|&(?=\w)|\|(?!\|)){0,500}?(?<!\|)`;
const FETCH = '(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)(?:\\.exe)?';
const DECODE = String.raw`(?:base64 (?:-\w{0,2}d\w?|--decode)|xxd (?:-p )?-r|openssl (?:enc|base64) [^\n|]{0,40}-d)`;
const runsOutput = (program: string) =>
  String.raw`(?:\b(?:${SHELL}|python[\d.]*|node|ruby) -[a-z]?[ce]|\beval) {1,8}["']{0,2}(?:\$\(|\x60)${program}|(?:\b${SHELL}|\bsource|(?<!\S)\.) {1,8}(?:< )?<\(${program}`;

const DOWNLOAD = [
  String.raw`\b${FETCH} ${REST}${RUNS_INPUT}`,
  runsOutput(` ?${FETCH} `),
  String.raw`\b(?:iex|invoke-expression)\b[^\n]{0,80}?(?:downloadstring|\b${FETCH} )`,
];
const ENCODED = [
  String.raw`\b${DECODE}${REST}${RUNS_INPUT}`,
  runsOutput(String.raw`[^\n]{0,4000}?\b${DECODE}`),
  String.raw`\b(?:powershell|pwsh)(?:\.exe)? [^\n|;]{0,120}?(?<!\S)[-/]e(?:c|n\w{0,12})? ["']?[A-Za-z0-9+/]{8}`,
  String.raw`\b(?:iex|invoke-expression)\b[^\n]{0,120}?frombase64string`,
  String.raw`(?<![\w.])(?:eval|exec|Function|execSync)\( ?(?:atob\(|Buffer\.from\([^\n]{1,4000}?["'](?:base64|hex)["']|[\w.'"()]{0,40}?(?:b64decode|fromhex)\()`,
];

let patterns: readonly (readonly [Danger['kind'], RegExp])[] | undefined;

/** Each place where a command runs what it downloads, or what it decodes. */
export function findDangers(text: string): Danger[] {
  if (
    !/curl|wget|\b(?:iwr|irm|iex)\b|invoke-|base64|b64dec|xxd |openssl enc|powershell|pwsh|atob\(|hex\(|hex['"]/i.test(
      text,
    )
  )
    return [];
  patterns ??= [
    ['download', new RegExp(DOWNLOAD.join('|'), 'gim')],
    ['encoded', new RegExp(ENCODED.join('|'), 'gim')],
  ];
  const found: Danger[] = [];
  for (const [kind, pattern] of patterns) {
    let end = 0;
    const downloads = found.map(({ offset, length }) => [offset, offset + length] as const);
    for (const { index: offset, 0: whole } of text.matchAll(pattern)) {
      while ((downloads[end]?.[1] ?? Infinity) <= offset) end++;
      // A download that is decoded on its way to the shell is one fault.
      if ((downloads[end]?.[0] ?? Infinity) >= offset + whole.length)
        found.push({ kind, offset, length: whole.length });
    }
  }
  return found;
}
