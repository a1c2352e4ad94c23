import { digestOf, type JsonObject, PLACEHOLDER_HOST } from '@plugproof/core';
import { argumentMarker } from '@plugproof/core/internal';
import { numberOf, stringOf } from '../values.ts';
import { bounded } from './bounded.ts';
import { sampleOf } from './pattern-sample.ts';

const LONGEST = 1000;

/** The text by which each kind of value is known again in a request. */
export const markersOf = (name: string): string[] => [argumentMarker(name), uuidFor(name)];

const uuidFor = (name: string) => `123e4567-e89b-42d3-a456-${digestOf(name).slice(-12)}`;

/** Names under `.invalid` and the documentation addresses lead nowhere, even with the network open. */
const valuesFor = (name: string, marker = argumentMarker(name)) => ({
  word: marker,
  date: '2025-01-15',
  'date-time': '2025-01-15T12:00:00Z',
  time: '12:00:00Z',
  duration: 'P1D',
  email: `${marker}@${PLACEHOLDER_HOST}`,
  hostname: PLACEHOLDER_HOST,
  ipv4: '192.0.2.1',
  ipv6: '2001:db8::1',
  uri: `https://${PLACEHOLDER_HOST}/${marker}`,
  url: `https://${PLACEHOLDER_HOST}/${marker}`,
  uuid: uuidFor(name),
  byte: 'ZXhhbXBsZQ==',
  'json-pointer': `/${marker}`,
  repository: `${marker}/${marker}`,
  json: `{"name":"${marker}"}`,
  sql: `SELECT '${marker}'`,
  graphql: `{ ${marker} }`,
  'time-zone': 'UTC',
  version: '1.0.0',
});

type Kind = keyof ReturnType<typeof valuesFor>;

/** Most schemas say only "string", and leave the form to the last word of the name, or to the description. */
const HINTS: readonly (readonly [Kind, lastWord: RegExp | undefined, description?: RegExp])[] = [
  ['url', /^(?:urls?|uris?|href|links?|website|webhook)$/, /^(?:the |an? )?(?:\w+ )?URL\b/i],
  ['email', /^(?:emails?|cc|bcc)$/, /\be-?mail address/i],
  ['hostname', /^(?:hosts?|hostname|domains?)$/],
  ['ipv4', /^ip$/],
  ['time-zone', /^(?:timezone|tz)$/, /\bIANA\b/],
  ['date-time', /^(?:datetime|timestamp)$/, /\bISO[ -]?8601|\bRFC ?3339|YYYY-MM-DDT/i],
  ['date', /^date$/, /YYYY-MM-DD/i],
  ['uuid', /^[ug]uid$/, /\b[UG]UID\b/],
  ['repository', undefined, /\b(?:owner|org|user(?:name)?)\/(?:repo|name|project)/i],
  ['graphql', undefined, /\bGraphQL (?:query|document|operation)/i],
  ['sql', /^sql$/, /\b(?:SQL|SELECT) (?:query|statement)/],
  ['json', /^json$/, /\bJSON[ -](?:string|encoded|object)|\bas JSON\b/i],
];

function kindOf(name: string, { description }: JsonObject): Kind {
  const lastWord = /[A-Z]?[a-z]+$|[A-Z]+$/.exec(name.slice(-40))?.[0].toLowerCase() ?? '';
  const text = stringOf(description)?.slice(0, 300) ?? '';
  const hint = HINTS.find(([, word]) => word?.test(lastWord)) ?? HINTS.find(([, , phrase]) => phrase?.test(text));
  return hint?.[0] ?? 'word';
}

/** A value for the argument `name`. It holds the argument's marker wherever the schema leaves room for one. */
export function makeString(name: string, schema: JsonObject, stated: readonly string[]): string {
  const { format, pattern, minLength, maxLength } = schema;
  const values = valuesFor(name);
  if (typeof format === 'string' && Object.hasOwn(values, format)) return values[format as Kind];
  const sized = (text: string) =>
    text.padEnd(Math.min(numberOf(minLength) ?? 0, LONGEST), text.at(-1)).slice(0, numberOf(maxLength));
  const likeliest = sized(stated[0] ?? values[kindOf(name, schema)]);
  if (typeof pattern !== 'string') return likeliest;
  try {
    const expression = new RegExp(pattern, /\\[pu]\{/i.test(pattern) ? 'u' : '');
    const candidates = [likeliest, ...Object.values(values), ...stated, sampleOf(pattern)].map(sized);
    return bounded(() => candidates.find((text) => expression.test(text)), 100) ?? likeliest;
  } catch {
    // Not a JavaScript pattern. The server is left to judge the argument.
    return likeliest;
  }
}
