import { isPlaceholder, isSecretName, looksRandom, PLACEHOLDER_HOST, sha256 } from '@plugproof/core';

/** What is known of the form of a value. */
export interface Clues {
  /** What the documentation shows in its place. */
  readonly example?: string;
  /** What the server said of it. */
  readonly complaint?: string;
}

export const PLAIN_VALUE = 'plugproof-placeholder';
const EMAIL = `placeholder@${PLACEHOLDER_HOST}`;
const UUID = '00000000-0000-4000-8000-000000000000';
const TOKEN_LENGTH = 40;

/** Every sandbox has this folder, empty, so a path in it can be typed as a flag on any machine. */
const FOLDER = '/tmp';

const SCHEMES: readonly (readonly [RegExp, string])[] = [
  [/MONGO/, 'mongodb'],
  [/REDIS|VALKEY/, 'redis'],
  [/MYSQL|MARIA/, 'mysql'],
  [/NEO4J/, 'bolt'],
  [/AMQP|RABBIT/, 'amqp'],
  [/POSTGRES|(?:^|_)(?:PG|DB|DATABASE|DSN)(?:_|$)|CONNECTION_STRING/, 'postgresql'],
];

/** `--api-key`, `apiKey` and `<api key>` all give `API_KEY`. */
export const constantCase = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toUpperCase()
    .split(/[^A-Z0-9]+/)
    .filter(Boolean)
    .join('_');

/** A value of the right form for a variable or an argument. It names no real host, and is never a documented key. */
export function madeUpValue(name: string, { example = '', complaint = '' }: Clues = {}): string {
  const words = constantCase(name);
  const value =
    fromComplaint(words, complaint) ??
    fromExample(words, example) ??
    fromName(words) ??
    fromName(constantCase(example)) ??
    PLAIN_VALUE;
  return isSecretName(words) ? withMarker(value, words) : value;
}

/** Four digits that come from its name tell one made-up key from another when a request carries it. */
function withMarker(key: string, name: string): string {
  const digits = String(1000 + (parseInt(sha256(name).slice(0, 8), 16) % 9000));
  return key === PLAIN_VALUE ? `${key}-${digits}` : key.replace(/(?<=placeholder)0000/, digits);
}

const STATED_PREFIX =
  /(?:(?:start|begin)(?:s|ning|ing)? with|prefix(?:ed with)?:?) (?:["'`]([\w.:/-]{1,20})|([\w.:/-]{1,20}[-_/]))/i;
/** As in `sk_*` or `xoxb-...`. */
const SHOWN_PREFIX = /(?<![\w-])([a-z]{2,8}[-_](?:[a-z]{2,5}[-_])?)(?:\*|\.{3}|…|xxx)/;

function fromComplaint(name: string, complaint: string): string | undefined {
  const choice =
    /(?:one of|choose from|choices(?: are)?|valid (?:values|options)(?: are)?|enum value\. expected|must be(?= ['"]\w+['"]))[\s:'"[(]+([a-z][\w.-]*)/i.exec(
      complaint,
    )?.[1];
  if (choice && /\bstdio\b/.test(complaint) && /sse|http/.test(choice)) return 'stdio';
  if (choice && !/_|^the$/.test(choice) && !isSecretName(name)) return choice;
  const prefix = (STATED_PREFIX.exec(complaint) ?? SHOWN_PREFIX.exec(complaint))?.slice(1).join('');
  const scheme =
    /^([a-z][a-z0-9+]*):\/\//.exec(prefix ?? '')?.[1] ?? (prefix?.startsWith('http') ? 'https' : undefined);
  if (scheme) return urlWith(scheme);
  const length = Number(/\b(\d{1,3})[ -](?:hex\w* )?char/i.exec(complaint)?.[1] ?? 0);
  if (length > 0 && /\bhex/i.test(complaint)) return '0'.repeat(length);
  if (prefix || length > 0) return token(prefix ?? '', length || undefined);
  const kind =
    /(?:valid|invalid|be an?|expected|format:?) ["']?(url|uri|e-?mail|uuid|guid|number|integer|port|bool|json)/i.exec(
      complaint,
    )?.[1];
  return kind && fromName(`${name}_${constantCase(kind.replace('-', ''))}`);
}

function fromExample(name: string, example: string): string | undefined {
  const [, scheme, rest = ''] = /^<?([a-z][a-z0-9+]*):\/\/(.*)/.exec(example) ?? [];
  if (scheme) return /^(?:sqlite|file)/.test(scheme) ? `${scheme}://${FOLDER}/placeholder.db` : urlWith(scheme, rest);
  if (
    /^(?:[/~]|\.{1,2}(?:[/\\]|$)|[A-Z]:[/\\]|path\/to|\$\{?(?:workspace|HOME|PWD))|^[\w-]+\.(?:json|ya?ml|toml|db|sqlite3?|pem)$/.test(
      example,
    )
  ) {
    const extension = /\w(\.[a-z][a-z0-9]{0,6})$/.exec(example)?.[1];
    return extension ? `${FOLDER}/placeholder${extension}` : FOLDER;
  }
  if (/^\{\s*\\?"/.test(example)) return '{}';
  if (/^[\w.+-]+@[\w-]+\.[a-z.]+$/.test(example)) return EMAIL;
  if (/^\w{8}(?:-\w{4}){3}-\w{12}$/.test(example)) return UUID;
  if (isSecretName(name)) return prefixOf(example) && token(prefixOf(example) ?? '');
  if (/^(?:localhost|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}|\d+(?:\.\d+){3})(?::\d+)?$/.test(example)) return PLACEHOLDER_HOST;
  const isStandIn = isPlaceholder(example) || /^[A-Z]+(?:_[A-Z]+)+$|^(?:KEY|TOKEN|URL|PATH|DIR)$/.test(example);
  return /^\w[\w.,:-]{0,80}$/.test(example) && !isStandIn && !looksRandom(example) ? example : undefined;
}

/** The fixed start of a key, as in `xoxb-your-token`, `sk_test_...` or `ACxxxx`. */
function prefixOf(example: string): string | undefined {
  const prefix =
    /^<?([a-z]{2,4}\.(?:[a-z]{2}\.)?|[a-z][a-z0-9]{1,7}[-_](?:(?:test|live|pat|api|ant|proj|dev|[a-z]{2}\d)[-_])?|[A-Za-z]{2,4}?(?=x{4}|X{4}|\.{3}|\*{3}))/.exec(
      example,
    )?.[1];
  return prefix &&
    !/^(?:your|my|the|an|api|access|insert|enter|paste|add|put|replace|example|some|xx+)(?:[-_.]|$)/i.test(prefix)
    ? prefix
    : undefined;
}

const token = (prefix: string, length = prefix.length + TOKEN_LENGTH): string =>
  `${prefix}placeholder`.padEnd(length, '0').slice(0, length);

/** `like` is an example's text after the scheme. Its user and its path show which parts are expected. */
function urlWith(scheme: string, like = ''): string {
  const isWeb = /^(?:http|ws)s?$/.test(scheme);
  const user = like.includes('@') || (!isWeb && !like) ? 'placeholder:placeholder@' : '';
  const path = /^[^/]*(\/[\w./-]*)$/.exec(like)?.[1] ?? (isWeb || scheme.startsWith('redis') ? '' : '/placeholder');
  return `${scheme}://${user}${PLACEHOLDER_HOST}${path}`;
}

function fromName(name: string): string | undefined {
  const ends = (pattern: string) => new RegExp(`(?:^|_)(?:${pattern})(?:_HERE)?$`).test(name);
  if (ends('\\w*UR[LI]|ENDPOINT|DSN|CONNECTION_STRING|API_BASE'))
    return urlWith(SCHEMES.find(([service]) => service.test(name))?.[1] ?? 'https');
  if (ends('HOST|HOSTNAME|DOMAIN|SERVER')) return PLACEHOLDER_HOST;
  if (ends('PORT')) return '8080';
  if (ends('NUMBER|INTEGER|TIMEOUT|LIMIT|COUNT|SIZE|MS|SECONDS')) return '1';
  if (ends('BOOL|ENABLED?|DEBUG|SSL|TLS')) return 'false';
  if (ends('\\w*EMAIL')) return EMAIL;
  if (ends('UUID|GUID|TENANT_ID|SUBSCRIPTION_ID')) return UUID;
  if (ends('JSON|HEADERS')) return '{}';
  if (ends('REGION')) return 'us-east-1';
  if (ends('TRANSPORT(?:_TYPE|_MODE)?')) return 'stdio';
  if (
    /(?:DIRS?|DIRECTORY|DIRECTORIES|FOLDERS?|ROOT|VAULT|(?:VAULT|PROJECT|REPO\w*|WORKSPACE|BASE|ROOT)_PATH|^PATHS?)$/.test(
      name,
    )
  )
    return FOLDER;
  return /(?:(?<!PRO)FILE|(?<!(?:^|_)X)PATH)$/.test(name) ? `${FOLDER}/placeholder` : undefined;
}

/** Documented arguments, with a made-up value wherever they show one of the user's own. */
export const madeUpArguments = (examples: readonly string[]): string[] =>
  examples.map((text, index) => {
    const [, flag, value] = /^(--?[\w.-]+)(?:=(.*))?$/s.exec(text) ?? [];
    if (flag) return value === undefined ? flag : `${flag}=${madeUpValue(flag, { example: value })}`;
    const before = examples[index - 1] ?? '';
    return madeUpValue(/^-[^=]*$/.test(before) ? before : '', { example: text });
  });
