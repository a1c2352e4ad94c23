// Takes credentials out of HTTP traffic: those that we were given, and those that only their name gives away.
import { isSecretName, REDACTED, redact } from '@plugproof/core';

/** Whether a header, a query parameter or a field of this name holds one. */
export const holdsCredential = (name: string): boolean =>
  isSecretName(name) ||
  /^(?:key|appid|sig|jwt|session(?:[-_]?id)?)$|(?:signature|assertion|verifier|-key)$/i.test(name);

/** A field of JSON, a parameter of a query or a form, and a part of a form with several. */
const NAMED_VALUES = [
  /("([\w.-]{1,100})"\s{0,9}:\s{0,9}")((?:[^"\\]|\\.){1,16384})/g,
  /((?:^|[?&])([\w.%[\]-]{1,100})=)([^&\s"'<]+)/g,
  /(; name="([\w.-]{1,100})"\r\n\r\n)([^\r]+)/g,
];

/** In JSON, `key` is as a rule the name of a record, such as an issue's. */
const isCredential = (name: string, lead: string) => holdsCredential(name) && !(name === 'key' && lead.startsWith('"'));

/** The values in a text that stand under a credential's name. */
export const namedCredentials = (text: string): string[] =>
  NAMED_VALUES.flatMap((pattern) => [...text.matchAll(pattern)]).flatMap(([, lead = '', name = '', value = '']) =>
    isCredential(name, lead) ? [value] : [],
  );

export const withoutSecrets = (text: string, secrets: readonly string[]): string =>
  redact(
    NAMED_VALUES.reduce(
      (rest, pattern) =>
        rest.replace(pattern, (all, lead: string, name: string) => (isCredential(name, lead) ? lead + REDACTED : all)),
      text,
    ),
    secrets,
  );
