import { type Lack, quoted } from './lack-of-setup.ts';

const NOT_INSTALLED =
  /\b(?:is not|isn't|must be) installed|(?:not found|not available|find [\w .-]{1,30}) (?:in|on) (?:the |your |system )?\$?PATH\b|\b(?:executable|CLI) (?:was )?not found|\b(?:could not|cannot|unable to) (?:find|locate) [\w .-]{0,40}(?:executable|installation)|\bplease install\b/i;
/** What npm should have brought is the package's own fault. */
const FROM_NPM = /\b(?:npm|pnpm|yarn) (?:i|install|add|run)\b(?! (?:-g|--global))|dependenc|\bmodule\b|\bpackage\b/i;

const SYSTEM = '(?:mac ?OS|Mac|OS X|darwin|Windows|win32)';
const OTHER_SYSTEM = new RegExp(
  `\\bonly (?:\\w+ ){0,3}${SYSTEM}\\b|\\b${SYSTEM}[ -]only|\\brequires ${SYSTEM}\\b|unsupported (?:platform|operating system)`,
  'i',
);

const NO_SOCKET = /\bconnect (?:ENOENT|EACCES) \/|\bdial unix \//;

/** In its own words, it wants a program, a local service or another operating system. */
export function lackOfMachine(lines: readonly string[]): Lack | undefined {
  const lack = (pattern: RegExp, what: string, advice: string): Lack | undefined => {
    const line = lines.find((each) => pattern.test(each) && !/\bwarn|optional/i.test(each));
    return line === undefined ? line : { code: 'needs-program', reason: `it needs ${what}${quoted(line)}; ${advice}` };
  };
  return (
    lack(OTHER_SYSTEM, 'another operating system', 'gate it on one that it supports') ??
    lack(NO_SOCKET, 'a service on this machine', 'give it a TCP address, and let that through with --allow-host') ??
    (lines.some((line) => FROM_NPM.test(line))
      ? undefined
      : lack(NOT_INSTALLED, 'a program that the sandbox does not have', 'install it, or choose an --image that has it'))
  );
}
