import { isSecretName } from '@plugproof/core';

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

const namesIn = (line: string): string[] =>
  [...(line.match(COMPOUND) ?? []), ...Array.from(line.matchAll(SINGLE), (match) => match.slice(1).join(''))].filter(
    isSetting,
  );

/**
 * The variables that a server's output asks for, leaving out those that are `set`. Names that it demands come first.
 * Only without any are the keys and addresses taken that it merely mentions, since a usage text lists much else.
 */
export function wantedVariables(lines: readonly string[], set: readonly string[] = []): string[] {
  const [demanded, mentioned] = [new Set<string>(), new Set<string>()];
  let inDemand = false;
  for (const line of lines) {
    const demands = DEMANDS.test(line) && !WARNING.test(line);
    const names = namesIn(line).filter((name) => !set.includes(name));
    const isOptional = OPTIONAL.test(line) && !/required|missing|\bmust\b/i.test(line.split(OPTIONAL)[0] ?? '');
    if (OTHER_SECTION.test(line) && !demands) inDemand = false;
    else if (demands && !isOptional) inDemand = true;
    if (isOptional) continue;
    for (const name of names) {
      if (demands || (inDemand && (ITEM.test(line) || MENTIONS.test(line)))) demanded.add(name);
      else if ((MENTIONS.test(line) || ITEM.test(line)) && (isSecretName(name) || LOCATES_SERVICE.test(name)))
        mentioned.add(name);
    }
  }
  return [...(demanded.size > 0 ? demanded : mentioned)].slice(0, 12);
}
