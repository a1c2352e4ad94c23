import { matchesOf, patternOf, type Span, toLowerAscii } from './span.ts';

export interface Danger extends Span {
  readonly kind: 'download' | 'encoded';
}

// The patterns are matched against folded text.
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
  String.raw`\b(?:powershell|pwsh)(?:\.exe)? [^\n|;]{0,120}?(?<!\S)[-/]e(?:c|n\w{0,12})? ["']?[a-z0-9+/]{8}`,
  String.raw`\b(?:iex|invoke-expression)\b[^\n]{0,120}?frombase64string`,
  String.raw`(?<![\w.])(?:eval|exec|function|execsync)\( ?(?:atob\(|buffer\.from\([^\n]{1,4000}?["'](?:base64|hex)["']|[\w.'"()]{0,40}?(?:b64decode|fromhex)\()`,
];

/** Each starts with a fixed word, which the engine finds many times faster than it tries the full patterns. */
const HINTS: Readonly<Record<Danger['kind'], readonly RegExp[]>> = {
  download: [/curl |wget |curl\.exe /g, /\|\s*iex|iex[ (]|invoke-expression/gi],
  encoded: [
    /base64 -|xxd -|ssl enc /g,
    /b64decode|fromhex\(|atob\(|\( ?Buffer\.from\(/g,
    /(?:powershell|pwsh)[^\n]{0,120}? [-/]e|frombase64/gi,
  ],
};

/** Each place where a command runs what it downloads, or what it decodes. */
export function findDangers(text: string): Danger[] {
  const downloads = find(text, 'download', DOWNLOAD);
  // A download that is decoded on its way to the shell is one fault.
  const ends = new Set(downloads.map(({ offset, length }) => offset + length));
  return [...downloads, ...find(text, 'encoded', ENCODED).filter(({ offset, length }) => !ends.has(offset + length))];
}

/** Tries the patterns on the lines that have a hint, with those that a backslash joins to them. */
function find(text: string, kind: Danger['kind'], sources: readonly string[]): Danger[] {
  const found = new Map<number, Danger>();
  for (const hint of HINTS[kind]) {
    let end = 0;
    for (const { index } of matchesOf(text, hint)) {
      if (index < end) continue;
      const start = text.lastIndexOf('\n', index) + 1;
      const lineEnd = /\n(?<!\\\r?\n|\| ?\n)/g;
      lineEnd.lastIndex = index;
      end = lineEnd.exec(text)?.index ?? text.length;
      const line = text.slice(start, end);
      if (kind === 'download' && !/[|(`]/.test(line)) continue;
      const plain = toLowerAscii(line);
      for (const source of sources) {
        for (const { index: at, 0: whole } of matchesOf(plain, patternOf(source))) {
          found.set(start + at + whole.length, { kind, offset: start + at, length: whole.length });
        }
      }
    }
  }
  return [...found.values()].sort((a, b) => a.offset - b.offset);
}
