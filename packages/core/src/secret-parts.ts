import { unescape as percentDecode } from 'node:querystring';
import { isSecretName, looksRandom } from './secret-values.ts';

/** A piece of a given secret that a program may print alone. */
export interface SecretPart {
  readonly text: string;
  /** `structured` is a URL, JSON or list of settings, which also holds ordinary text such as a host or a key. */
  readonly kind: 'random' | 'text' | 'structured';
}

type Field = readonly [name: string, value: string];

/** Enough for a URL in a field of JSON that is itself quoted. */
const MAX_DEPTH = 4;
/** Hiding a password such as `test` would blot that word out of every message and name. */
const COMMON_WORD = /^(?:[a-z]{1,6}|password)$/;

/** The secret itself and each credential inside it, such as the password of a URL or a field of JSON. */
export function partsOf(secret: string, confidential = true, depth = 0): SecretPart[] {
  const text = secret.trim();
  const fields = depth < MAX_DEPTH && (jsonFields(text) ?? urlFields(text) ?? settings(text));
  if (fields) {
    const inner = fields
      .filter(([name, value]) => !/^(?:host(?:name)?|server)$/i.test(name) && !COMMON_WORD.test(value))
      .flatMap(([name, value]) => partsOf(value, /^(?:key|sig)$/i.test(name) || isSecretName(name), depth + 1));
    return confidential ? [{ text, kind: 'structured' }, ...inner] : inner;
  }
  if (!confidential && !isOpaque(text)) return [];
  // Output is often handled a line at a time, and a header's scheme or a user's name is often left off.
  const lines = text.replace(/^(?:(?:bearer|basic|token) |[\w.@-]+:)/i, '').split(/\r?\n/);
  return [
    ...[...new Set([text, ...lines.filter((line) => line.length >= 8)])].map((text) => ({
      text,
      kind: 'text' as const,
    })),
    ...(text.match(/[a-z\d]{8,}/gi) ?? []).filter(isOpaque).map((text) => ({ text, kind: 'random' as const })),
  ];
}

/** Whether a value is unlike anything that ordinary text holds. */
export const isOpaque = (value: string): boolean =>
  looksRandom(value) || /[a-z\d]{16}/i.test(value) || /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])\S{8,}$/.test(value);

function jsonFields(text: string): Field[] | undefined {
  if (!/^[{["]/.test(text)) return undefined;
  const fields: Field[] = [];
  try {
    JSON.parse(text, (name, value) => {
      // A bare string has no name that could show it to be ordinary.
      if (typeof value !== 'object') fields.push([name || 'secret', String(value)]);
      return value;
    });
    return fields;
  } catch {
    return undefined;
  }
}

/** `URL` refuses some addresses of databases, such as one with several hosts. */
function urlFields(text: string): Field[] | undefined {
  const match = /^([a-z][\w+.:-]{0,40}):\/\/(?:([^:@/]*)(?::(?!\d+\/)(.*))?@)?([^/?#;]*)([^?#;]*)(.*)$/is.exec(text);
  if (!match) return undefined;
  const [, scheme, user = '', password = '', host, path = '', query = ''] = match;
  // Hiding the password of postgres://postgres:postgres@db would hide that word wherever it stands.
  const ordinary = [scheme, user, host].includes(password);
  const fields: Field[] = [
    ['password', ordinary ? '' : password],
    ...[user, ...path.split('/')].map((part): Field => ['path', part]),
    ...query.split(/[?#&;]/).map(setting),
  ];
  return fields.flatMap(([name, value]) =>
    [...new Set([value, percentDecode(value)])].map((each): Field => [name, each]),
  );
}

/** A connection string, a cookie header or the lines of an env file. */
function settings(text: string): Field[] | undefined {
  const items = text.split(/[;&\n]/.test(text) ? /[;&\n]/ : /\s(?=\w+=)/).filter((item) => item.trim());
  return items.length > 1 && items.every((item) => /^\s*[a-z][\w .-]*=(?!=|$)/i.test(item))
    ? items.map(setting)
    : undefined;
}

function setting(item: string): Field {
  const equals = item.indexOf('=');
  return [item.slice(0, Math.max(equals, 0)).trim(), item.slice(equals + 1)];
}
