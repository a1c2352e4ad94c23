const wordsOf = (name: string): string =>
  name
    .replace(/([a-z0-9])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '_');

/** Whether a variable, header, flag or field of this name holds a credential. */
export function isSecretName(name: string): boolean {
  if (name.length > 100) return false;
  const words = wordsOf(name);
  const notSecret =
    /(?:^|_)(?:hashed|public|publishable|pub|anon|site|search_only|page|next|progress|continuation|sync|resume|csrf|xsrf|idempotency|cache|project|partition|primary|sort|storage|client(?=_token|_key))_/;
  const secret =
    /(?:secret|token|password|passwd|passphrase|apikey|credentials?|authorization|(?:^|_)(?:pat|pass|pwd|auth|cookie)|(?:api|access|secret|private|license|auth|account|admin|master|signing|encryption|subscription|role|app)_key)(?:_\d+|_value)?$/;
  return (secret.test(words) || /^[A-Z0-9_]+_KEY$/.test(name)) && !notSecret.test(words);
}

/** Whether a value is a reference to a secret, or a blank for the user to fill in. */
export const isPlaceholder = (value: string): boolean =>
  /\$[{(]|^\$[A-Za-z_]\w*$|\$[A-Z_]{3}|\{[{\w]|<[^<>]*>|^[<[]|%\w+%|^%s|\.\.\.|…|\*\*\*|(.)\1{7}|xxxx|XXXX|^op:\/\/|^env:/.test(
    value,
  ) ||
  // These short words are matched by case, since one random key in a few hundred spells one in mixed case.
  /[Yy]our|YOUR|[Ff]ake|FAKE|TODO|[_-](?:here|HERE)$/.test(value) ||
  /example|sample|placeholder|change[_-]?(?:me|this|it)|replace|dummy|redacted|insert|not[_-]?(?:a[_-]?)?real/i.test(
    value,
  );

/** Whether a value runs through the alphabet or the digits, as the keys made up for documentation do. */
export const isCounted = (value: string): boolean =>
  /1234567|01020304|abcdefg|abc123|123abc|xyz789|a1b2c3|1a2b3c|deadbeef|qwerty/i.test(value);

/** Whether a value looks drawn at random: letters and digits change places far more often than in any name. */
export function looksRandom(value: string): boolean {
  const changes = value.match(/\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z](?![a-z]{2}))/g)?.length ?? 0;
  return changes >= Math.max(3, Math.min(value.length, 64) / 10) && new Set(value).size >= 8;
}

/** Whether a value that stands under a secret's name is one, and not a word, path, address, number or blank. */
export function looksSecret(value: string): boolean {
  if (value.length < 8 || /\s|^[a-z]+:\/\/|^(?:~|\.{1,2})[/\\]|^[A-Z]:\\|^\/[a-z]+\//.test(value)) return false;
  if (isPlaceholder(value) || /\.(?:json|pem|key|txt|ya?ml|env|p8|p12)$/.test(value)) return false;
  if (looksRandom(value)) return true;
  const named = /^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|^[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+$|^(?:test|demo|dev|local|mock|my)/;
  return /[A-Za-z]/.test(value) && /\d/.test(value) && !named.test(value) && !/^passw(?:or)?d\d*!?$/i.test(value);
}
