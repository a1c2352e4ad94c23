// What kind of complaint a line of a server's output is.
import { demandsInOtherLanguage } from './other-languages.ts';

/** Every made-up value has one of these in it, and a parser may quote only its start. */
export const quotesMadeUpValue = (line: string): boolean => /placeholde|plugproof-(?:p|"|\.{3})/.test(line);

const LOAD_ERROR =
  /Cannot find (?:module|package)|ERR_(?:MODULE_NOT_FOUND|REQUIRE_ESM|PACKAGE_PATH_NOT_EXPORTED|UNKNOWN_FILE_EXTENSION|UNSUPPORTED_DIR_IMPORT)|Dynamic require of|No module named|\b(?:Import|Syntax|Reference|Name)Error\b|Exec format error|bad interpreter/;
const BUG =
  /Cannot (?:read|set|destructure|convert) (?:propert|undefined)|is not (?:a function|a constructor|iterable)|ERR_INVALID_ARG_TYPE|Maximum call stack|\bAttributeError\b|panic: runtime error|Segmentation fault/;
const ABSENT_FILE = /(?:ENOENT|No such file or directory)[^'"\n]*['"]([^'"\n]+)['"]/;

const KEY_FILE = /credential|oauth|token|secret|\bkeys?\b|service.?account|\bauth|\.pem$|\.env\b/i;
const SETTINGS_FILE = /config|settings|rc$/i;

/** The same words in a name, as in `logger.warn` or `reading 'optional'`, excuse nothing. */
const isHarmless = (line: string) => /(?<![\w./'-])(?:warn|optional)/i.test(line) || quotesMadeUpValue(line);

/** A file that the user is to supply, as opposed to one that the package should have brought or made. */
const isUsersFile = (path: string) =>
  KEY_FILE.test(path.split('/').at(-1) ?? '') || (SETTINGS_FILE.test(path) && !/^<(?:package|install)>/.test(path));

/** Code or data of the package is absent or cannot be loaded, which no setting would change. */
export function isLoadError(line: string): boolean {
  const absent = ABSENT_FILE.exec(line)?.[1];
  return !isHarmless(line) && (LOAD_ERROR.test(line) || (absent !== undefined && !isUsersFile(absent)));
}

/** An error of the language, which no author raises on purpose. */
export const isBug = (line: string): boolean => BUG.test(line) && !isHarmless(line);

/** Node, Python or Go ended for an error that nothing caught. */
export const hasStackTrace = (stderr: string): boolean =>
  /^(?:Node\.js v\d|Traceback \(most recent|panic: )/m.test(stderr.slice(-8192));

/** Something went wrong, and it says that it carries on. */
const CARRIES_ON =
  /\bwarn|using (?:the )?default|falling back|continuing|skipping|telemetry|analytics|(?:update|version) check|check(?:ing)? for update/i;

export const lacksNetwork = (line: string): boolean =>
  !CARRIES_ON.test(line) &&
  /\b(?:ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|ECONNREFUSED|ETIMEDOUT)\b|Name or service not known|getaddrinfo|fetch failed|name resolution|Network is unreachable|Connection refused|no such host|dial tcp|(?:failed to|unable to|could not|cannot) (?:connect to|reach)/i.test(
    line,
  );

export const wantsNewerNode = (line: string): boolean =>
  /(?:requires?|needs?|upgrade(?: to)?|unsupported)\W+node|node(?:\.js)?\b.{0,40}(?:is required|or (?:higher|later|newer|above)|is not supported)|No such built-in module/i.test(
    line,
  );

/** What an older Node says of the parts of JavaScript and of Node that came after version 20. */
export const usesNewerNode = (line: string): boolean =>
  /(?:Promise\.(?:withResolvers|try)|(?:Object|Map)\.groupBy|Array\.fromAsync|RegExp\.escape|Error\.isError|\.(?:markAsUncloneable|isSubsetOf|isDisjointFrom|symmetricDifference|globSync|registerHooks)\)?) is not a function|\b(?:WebSocket|navigator|Iterator|URLPattern) is not defined|module '(?:node:)?(?:fs|fs\/promises|util|module)' does not provide an export/.test(
    line,
  );

/** A usage text, or an argument parser's complaint. */
export const isUsage = (line: string): boolean =>
  /^\W*usage\b|^\s*(?:available )?(?:commands|options|flags):?\s*$|required (?:option|argument|flag)|arguments are required|not enough (?:non-option )?arguments|(?:accepts|requires at least) \d+ arg|(?:unknown|unrecognized|unexpected|too many) (?:option|argument|flag|command)|command.line argument|(?:^|[\s'"`])--[a-z][\w-]*['"`]?(?: <[^>]*>)? (?:\w+ )?(?:is|are) required/i.test(
    line,
  );

const CREDENTIAL = /(?:\b|api|access)(?:keys?|tokens?)\b|secret|credential|password|\blicen[cs]e\b|\bo?auth(?!or\b)/i;
const SETTING =
  /config|\bsettings?\b|\benv(?:ironment)?\b|\b(?:url|uri|dsn|host|endpoint|account|e-?mail|user(?:name)?|database|connection string|arguments?|directory|directories|folder|path|workspace|project|organi[sz]ation|repository)\b|(?:^|\s)--[a-z]/i;
const LACKING =
  /required|requires|missing|\bmust\b|\bneeds?\b|provide|specify|please(?! wait)|\bnot (?:been )?(?:set|found|valid|a valid|defined|specified)|\bno (?!such)|invalid|validation|does not exist/i;
const REJECTED = /fail|unable|could not|cannot|expired|rejected|denied|malformed|\bbad\b|error (?:loading|reading)/i;
const LOGIN =
  /\brun:? ['"`][\w@/. -]{1,60}\b(?:auth|link|setup|init|configure)\b|\b(?:log|sign)(?:ged|ed)?[ -]?in\b|unauthori[sz]ed|(?:un|not )authenticated|(?:un|not )configured/i;

/** It waits for a person: to type something, or to open a page. */
export const isPrompt = (line: string): boolean =>
  /^\W*(?:please )?(?:enter|paste|type|select|choose)\b.*[:?›>]\s*$|^\? \w|[([]y\/n[)\]]|press (?:enter|any key)|(?:open|visit)\b.{0,60}(?:browser|to (?:authori[sz]e|authenticate))|waiting for (?:auth|login)/i.test(
    line,
  ) ||
  (CREDENTIAL.test(line) && /^[\w ()]{1,60}[:?] $/.test(line));

export const wantsFile = (line: string): boolean =>
  isUsersFile(ABSENT_FILE.exec(line)?.[1] ?? '') ||
  (/\bfile\b|\.(?:json|pem|ya?ml|toml)\b/i.test(line) &&
    (CREDENTIAL.test(line) || /config/i.test(line)) &&
    /not found|missing|not exist|no such|required|(?:load|read|open|find)/i.test(line) &&
    (LACKING.test(line) || REJECTED.test(line)));

export const wantsLogin = (line: string): boolean => LOGIN.test(line) && !/configured/i.test(line);

/** It asks for a key, a login, a file or a setting. */
export const wantsSetup = (line: string): boolean =>
  !CARRIES_ON.test(line) &&
  (LOGIN.test(line) ||
    isPrompt(line) ||
    wantsFile(line) ||
    demandsInOtherLanguage(line) ||
    (CREDENTIAL.test(line) && (LACKING.test(line) || REJECTED.test(line))) ||
    (SETTING.test(line) && LACKING.test(line)));

/** When an error that nothing caught ended it, an earlier line of its log is a cause only if it speaks of a key. */
export function linesOfCause(lines: readonly string[], stderr: string): readonly string[] {
  const thrown = hasStackTrace(stderr) ? lines.findLastIndex((line) => /^[\w.]*(?:Error|Exception)\b/.test(line)) : -1;
  if (lines.some(isUsage)) return lines;
  return lines.filter((line, index) => index >= thrown || CREDENTIAL.test(line) || /[A-Z]_[A-Z]/.test(line));
}

/** It is a complaint of some kind, and no mere line of a log. */
export const isNegative = (line: string): boolean =>
  LACKING.test(line.replace(/\.invalid\b/g, '')) ||
  REJECTED.test(line) ||
  demandsInOtherLanguage(line) ||
  /error|ENOENT|unknown|unsupported|should/i.test(line);
