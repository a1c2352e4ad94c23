import { SECRET_SHAPES } from './secret-shapes.ts';
import { isCounted, isPlaceholder, isSecretName, looksRandom, looksSecret } from './secret-values.ts';

export interface SecretMatch {
  /** With its article: `a GitHub token`. */
  readonly kind: string;
  readonly offset: number;
  readonly length: number;
  /** How it was recognised: by its own pattern, by the name that it is given under, or by its place in a URL. */
  readonly by: 'shape' | 'name' | 'url';
  /** `made-up` runs through the alphabet; `ambiguous` is of a kind that is often public. */
  readonly doubt?: 'placeholder' | 'made-up' | 'ambiguous';
}

/** Every credential in a text, in order and without overlaps. Linear in the length of the text. */
export function findSecrets(text: string): SecretMatch[] {
  if (text.length < 12) return [];
  const mayName = /[:=]|--|bearer /i.test(text);
  // A text with no sign of a name and no long word cannot match any of the three searches.
  if (!mayName && !/[\w-]{20}/.test(text)) return [];
  const all = [...byShape(text), ...inUrls(text), ...(mayName ? byName(text) : [])].sort((a, b) => a.offset - b.offset);
  const found: SecretMatch[] = [];
  for (const match of all) {
    const last = found.at(-1);
    if (!last || match.offset >= last.offset + last.length) found.push(match);
    else {
      const length = Math.max(last.length, match.offset + match.length - last.offset);
      const best = last.by === 'name' && match.by === 'shape' ? match : last;
      found[found.length - 1] = { ...best, offset: last.offset, length };
    }
  }
  return found;
}

/** Whether `value`, given under `name`, is a credential. A scheme such as `Bearer` in front of it does not count. */
export const isNamedSecret = (name: string, value: string): boolean =>
  value.length >= 8 && isSecretName(name) && looksSecret(value.replace(/^(?:bearer|basic|token|bot|apikey) +/i, ''));

/** Base images say so which public key their downloads were checked with. */
const isFingerprint = (name: string, value: string): boolean =>
  /(?:GPG|PGP)_KEY$/i.test(name) && /^[\da-f]{40}$/i.test(value);

let shapes: RegExp | undefined;

function* byShape(text: string): Iterable<SecretMatch> {
  if (!/[\w-]{20}|PRIVATE KEY/.test(text)) return;
  // A token starts a word, or follows an escape such as `\n` or `%20`, or a colour code.
  shapes ??= new RegExp(
    `(?:(?<![A-Za-z0-9])|(?<=\\\\[nrt]|%[0-9A-F]{2}|\\dm))(?:${SECRET_SHAPES.map(({ pattern }) => `(${pattern})`).join('|')})`,
    'g',
  );
  for (const match of text.matchAll(shapes)) {
    const value = match[0];
    const shape = SECRET_SHAPES[match.indexOf(value, 1) - 1];
    if (!shape) continue;
    const doubt = doubtOf(value) ?? (shape.ambiguous && 'ambiguous');
    yield { kind: shape.kind, offset: match.index, length: value.length, by: 'shape', doubt };
  }
}

function doubtOf(value: string): SecretMatch['doubt'] {
  // A key's body is long enough to spell a word by chance, and some formats pad it with one letter.
  if (value.startsWith('-----')) return looksRandom(value) && value.length > 110 ? undefined : 'placeholder';
  if (isPlaceholder(value)) return 'placeholder';
  if (isCounted(value)) return 'made-up';
  const random = value.startsWith('AKIA') ? new Set(value).size >= 9 : looksRandom(value);
  return random ? undefined : 'made-up';
}

function* inUrls(text: string): Iterable<SecretMatch> {
  if (!text.includes('://')) return;
  for (const match of text.matchAll(/(:\/\/([^\s:/@"'`]{0,100}):)([^\s/@"'`]{1,200})@([\w.[\]-]*)/g)) {
    const [, lead = '', user = '', password = '', host = ''] = match;
    if (/^\$\{|^\$[A-Za-z_]+$|^[<{[]|^\*+$/.test(password)) continue;
    const isExample =
      password === user ||
      isPlaceholder(password) ||
      /^(?:my|db|the|test|some|user)?[_-]?(?:p|pw|pwd|pass|passwd|password|secret|token|key|x-oauth-basic|bar)\d*$/i.test(
        password,
      ) ||
      /^[A-Z_]+$/.test(password);
    const doubt = isExample
      ? 'placeholder'
      : isCounted(password) || /^host(?:name)?$/.test(host)
        ? 'made-up'
        : undefined;
    yield { kind: 'a password', offset: match.index + lead.length, length: password.length, by: 'url', doubt };
  }
}

/** `NAME=value`, `"name": "value"`, `--name value`, `"--name", "value"`, `?key=value` and `Bearer value`. */
function* byName(text: string): Iterable<SecretMatch> {
  const named =
    /(key|secret|token|pass(?:word|wd|phrase)?|pwd|pat|credentials?|auth(?:orization)?|cookie|bearer)(_\d|_value)?(\\?["']?(?: {0,20}[:=] {0,20}| |, {0,20})(?:b(?=["']))?\\?["'`]?)((?:bearer|basic|token|bot|apikey) )?/gi;
  const valueAt = /[^\s"'`\\&,;]*/y;
  for (let match = named.exec(text); match; match = named.exec(text)) {
    const [whole, word = '', tail = '', separator = ''] = match;
    let start = match.index;
    while (start > match.index - 100 && /[\w-]/.test(text[start - 1] ?? '')) start--;
    const name = text.slice(start, match.index) + word + tail;
    const bearer = /^bearer$/i.test(name) && separator === ' ';
    if (!bearer && !/[:=]/.test(separator) && !name.startsWith('--')) continue;
    const query = /[?&]/.test(text[start - 1] ?? '');
    if (!(bearer || (query && name === 'key') || isSecretName(name))) continue;
    valueAt.lastIndex = named.lastIndex;
    const value = valueAt.exec(text)?.[0] ?? '';
    // A long value is skipped, or each name inside it would have the rest of it read again.
    if (value.length > 200) named.lastIndex += value.length;
    if (!looksSecret(value) || isFingerprint(name, value)) continue;
    // Without quotes, brackets mean that the value is code.
    if (!/["'`]$/.test(separator) && /[([]/.test(value)) continue;
    const doubt = isCounted(value) ? 'made-up' : undefined;
    const offset = match.index + whole.length;
    yield { kind: 'a credential', offset, length: value.length, by: query ? 'url' : 'name', doubt };
  }
}
