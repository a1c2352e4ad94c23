import { isSecretName } from '@plugproof/core';
import { demandsInOtherLanguage } from './other-languages.ts';

const DEMANDS =
  /required|requires|missing|\bmust\b|\bnot (?:been )?(?:set|defined|found|provided|configured|specified)|\bunset\b|\bneed|provide|please|\bno\b|undefined|invalid|\bempty|KeyError|\benter\b/i;
const MENTIONS = /\benv|variable|\bset\b|\bpass\b|\bexport\b|\buse\b/i;
const OPTIONAL = /optional|\bdefault|deprecat|\bdisabl|\bto enable\b|skipping|falling back/i;
const WARNING = /^\W*(?:[\d:.TZ -]+\W*)?(?:warn|info|debug|notice)/i;
/** A heading after which the names are no longer those that were demanded. */
const OTHER_SECTION = /^\W*(?:optional|usage|options|flags|examples?|commands|environment variables)\b/i;

const COMPOUND = /(?<![=<\w/])(?:[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[A-Z]*(?:TOKEN|SECRET|PASSWORD|APIKEY))\b(?![>*/])/g;
/** One word in capitals is a variable only where the sentence treats it as one. */
const SINGLE =
  /(?:[Vv]ariables?|\bvars?|\benv|\b[Ss]et|[Mm]issing|KeyError):? ['"`$]?([A-Z][A-Z0-9]{2,})\b|\b([A-Z][A-Z0-9]{2,})['"`]?(?: env| is (?:required|not set|missing)| must be|: (?:Required|undefined))|^\s*"([A-Z][A-Z0-9]{2,})",?$/g;
/** A line that starts with a name, as the items of a list do. */
const ITEM = /^\W*(?:\d\W+|export |at |path\W+)?[A-Z][A-Z0-9_]{2,}\b/;

const NOT_A_SETTING =
  /^(?:(?:ERR|ERROR|MODULE|YOUR|SQLITE|EAI|UND|LD|DYLD)_\w+|\w+_(?:ERROR|HERE|NOT_FOUND|FAILED)|(?:MISSING|INVALID)_\w+|NODE_(?:OPTIONS|PATH|DEBUG|TLS_\w+|EXTRA_\w+)|(?:HTTPS?|NO|ALL)_PROXY|ERROR|FATAL|WARN|INFO|API|URL|URI|DSN|MCP|JSON|HTTPS?|SQL|AWS|PATH|HOME|TMPDIR|ONE|ALL)$/;

const LOCATES_SERVICE = /(?:URL|URI|DSN|CONNECTION_STRING)$/;

export const isSetting = (name: string): boolean => /^[A-Za-z_]\w{1,80}$/.test(name) && !NOT_A_SETTING.test(name);

export const isKeyOrAddress = (name: string): boolean => isSecretName(name) || LOCATES_SERVICE.test(name);

export const namesIn = (line: string): string[] =>
  [...(line.match(COMPOUND) ?? []), ...Array.from(line.matchAll(SINGLE), (match) => match.slice(1).join(''))].filter(
    isSetting,
  );

/**
 * The variables that a server's output asks for, leaving out those that are `set`. A usage text lists much else, so it
 * is read only if the complaint above it names none, and then a key that it merely mentions is taken alone.
 */
export function wantedVariables(lines: readonly string[], set: readonly string[] = []): string[] {
  const usageAt = lines.findIndex((line) => /^\W*usage\b/i.test(line));
  const complaint = namedIn(usageAt === -1 ? lines : lines.slice(0, usageAt));
  const usage = namedIn(usageAt === -1 ? [] : lines.slice(usageAt));
  const isAboutOthers = complaint.demanded.length + complaint.mentioned.length === 0;
  const lists = isAboutOthers
    ? [usage.demanded, usage.mentioned.slice(0, 1)]
    : [complaint.demanded, complaint.mentioned];
  const unset = lists.map((names) => [...new Set(names)].filter((name) => !set.includes(name)));
  const names = unset.find((each) => each.length > 0) ?? [];
  // KEY_FILE is another way to give KEY, so only the plain one is asked for.
  return names.filter((name) => !names.some((plain) => name === `${plain}_FILE`)).slice(0, 12);
}

/** The names that are demanded, and the keys and addresses that are only mentioned. */
function namedIn(lines: readonly string[]) {
  const [demanded, mentioned]: [string[], string[]] = [[], []];
  let inDemand = false;
  for (const line of lines) {
    const demands = (DEMANDS.test(line) || demandsInOtherLanguage(line)) && !WARNING.test(line);
    const isOptional = OPTIONAL.test(line) && !/required|missing|\bmust\b/i.test(line.split(OPTIONAL)[0] ?? '');
    if (OTHER_SECTION.test(line) && !demands) inDemand = false;
    else if (demands && !isOptional && !/^\s+-{1,2}[a-z]|^\s{8}/.test(line)) inDemand = true;
    const isListed = ITEM.test(line) || MENTIONS.test(line);
    for (const name of isOptional ? [] : namesIn(line)) {
      if (demands || (inDemand && isListed)) demanded.push(name);
      else if (isListed && isKeyOrAddress(name)) mentioned.push(name);
    }
  }
  return { demanded, mentioned };
}
