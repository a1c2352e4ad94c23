// A lock is committed, so it is held to a stricter standard than a report: a weak password counts too.
import { isNamedSecret, isPlaceholder, isSecretName, looksRandom, PlugproofError, redact } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import type { Definitions, LockedServer, LockedWord } from '@plugproof/policy/internal';

/** Under `--auth` or `COOKIE_MODE`, a plain word is a setting. Under these it is the secret itself. */
const ALWAYS_SECRET = /(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|authorization|cookie)$/i;
/** A path, a switch, another flag, or a scheme whose credential comes from a variable. */
const NO_VALUE = /^(?:$|[~.]*\/|[A-Z]:\\|-|(?:true|false|none|\d{1,4})$|\w+ $)/i;
/** `--password=x`, `TOKEN=x`, `?key=x` and `Authorization: x`. */
const NAMED_VALUE = /(?:^-*|[?&;])([\w-]+)(?:=([^&;]*)|: (.*))/g;

/** `scheme://user:password@`, or the same with no scheme before `tcp(…)` or a host's port or path. */
const LOGIN = /:\/\/[^/\s:@]*:(?!\d+\/)[^\s@]+@|(?:^|=)[\w.-]+:(?!\/\/)[^\s@]+@(?:\w+\(|(?!sha\d+:)[\w.-]+(?::\d|\/))/;

function isSecretValue(name: string, value: string): boolean {
  const isNamedSo = (isSecretName(name) && ALWAYS_SECRET.test(name)) || (/^-*key$/.test(name) && looksRandom(value));
  return isNamedSecret(name, value) || (isNamedSo && !NO_VALUE.test(value) && !isPlaceholder(value));
}

/** Whether this text, given under this name or after this flag, must stay out of a lock. */
export const holdsSecret = (text: string, name = ''): boolean =>
  isSecretValue(name, text) ||
  redact(text) !== text ||
  LOGIN.test(text) ||
  Array.from(text.matchAll(NAMED_VALUE)).some(([, key = '', value, header]) =>
    isSecretValue(key, value ?? header ?? ''),
  );

/** The same, or a long random word, which may be a key or only an id. */
export const mayHoldSecret = (text: string, name = ''): boolean =>
  holdsSecret(text, name) || (text.match(/[\w-]{16,}/g) ?? []).some(looksRandom);

/** The flag whose value the word at this index may be. */
export const flagBefore = (words: readonly string[], index: number): string =>
  /^--?[\w-]+$/.exec(words[index - 1] ?? '')?.[0] ?? '';

const textOf = (word: LockedWord): string =>
  [word]
    .flat()
    .map((part) => (typeof part === 'string' ? part : ''))
    .join('');

/** Throws `usage`, and says how to pass the value instead. */
export function requireNoSecrets({ command, remote, typed }: Pick<LockedServer, 'command' | 'remote' | 'typed'>): void {
  const refuse = (what: string, instead: string) =>
    usage(`${what} looks like a secret, and a lock holds none`, `Put it in a variable, and pass ${instead}`);
  for (const [name, word] of Object.entries(command?.env ?? {}))
    if (holdsSecret(textOf(word), name)) throw refuse(`the value of ${name}`, `--env ${name}`);
  for (const [name, word] of Object.entries(remote?.headers ?? {}))
    if (holdsSecret(textOf(word), name)) throw refuse(`the header ${name}`, `--header '${name}: \${VARIABLE}'`);
  for (const words of [command?.args ?? [], typed?.command ?? []].map((list) => list.map(textOf)))
    if (words.some((text, at) => holdsSecret(text, flagBefore(words, at))))
      throw refuse('an argument', "'${env:NAME}' in its place");
  // Some services give each user a URL that is itself the key.
  const url = textOf(remote?.url ?? '');
  if (holdsSecret(url) || mayHoldSecret(url.replace(/^\w+:\/\/[^/?#]*/, '')))
    throw refuse('a part of the URL', "'${env:NAME}' in its place");
}

/** A secret that a definition quotes whole has been replaced by its name. Throws `refused` for a part or another encoding. */
export function requireNoEcho(definitions: Definitions, secrets: Readonly<Record<string, string>>): void {
  const text = JSON.stringify(definitions);
  for (const [name, value] of Object.entries(secrets)) {
    if (!(isSecretName(name) || holdsSecret(value)) || redact(text, [value]) === redact(text)) continue;
    throw new PlugproofError(
      'refused',
      `the server tells the model a part of the secret ${name}, and a lock holds none`,
    );
  }
}
