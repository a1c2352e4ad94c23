import { findSecrets, isNamedSecret, looksRandom } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import { isSecretFile } from '../packaging/secret-file.ts';
import { defineRule, type Hit } from '../rule.ts';
import { declaredValues, describe, type Value } from './declared.ts';
import { scanOf } from './scan.ts';

export const secret = defineRule({
  id: 'security/secret',
  severity: 'error',
  summary: 'A credential is written into the package',
  why: 'Everyone who gets the package gets the credential. Placeholders, the example keys of documentation, public keys and test fixtures pass. A random value in code that only its name gives away is a warning.',
  fix: 'Revoke it, since it may have been seen, and take the value from the environment.',
  needs: ['target'],
  *check({ target }) {
    const values = declaredValues(target);
    for (const value of values) {
      const kind = secretIn(value);
      if (kind) yield { message: `${describe(value)} holds ${kind}`, at: value.at, server: value.server, secret: true };
    }
    yield* inFiles(target, values);
  },
});

/** The keys with which any client sends events. The same services have secret keys too, under other names. */
const ANALYTICS_KEY =
  /(?:write|instrumentation)_?key$|mixpanel_(?:project_)?token$|^(?:ga4?|google_analytics)_api_secret$/i;

function secretIn({ name, value: written, role }: Value): string | undefined {
  // The default of a reference ships like any other value.
  const value = written.replace(/\$\{\w+:-([^{}]{1,4096})\}/g, '$1');
  const matches = findSecrets(value);
  // security/url-credentials reports a secret inside a URL.
  if (role === 'url' || matches.some(({ by }) => by === 'url') || /^\w+:\/\/\S+$/.test(value)) {
    return matches.find(({ kind, doubt }) => kind === 'a Slack webhook' && !doubt && role !== 'url')?.kind;
  }
  const named = name !== undefined && isNamedSecret(name, value);
  const real = matches.find(
    ({ by, doubt }) => !doubt || (by === 'shape' && doubt !== 'placeholder' && (named || doubt === 'made-up')),
  );
  if (real) return real.kind;
  if (!named || ANALYTICS_KEY.test(name ?? '')) return undefined;
  const madeUp = /1234567|abcdefg|abc123/i.test(value) && !(value.length >= 24 && looksRandom(value));
  return !madeUp && !/^p[kh][_c]|^pk\./.test(value) && matches.every(({ doubt }) => doubt !== 'placeholder')
    ? 'a credential'
    : undefined;
}

function* inFiles(target: Target, values: readonly Value[]): Iterable<Hit> {
  const { secrets, holders } = scanOf(target);
  for (const { file, offset, value, kind, severity } of secrets) {
    const declared = values.some((one) => one.at.file === file && one.value.includes(value));
    if (declared || isSecretFile(holders.get(file) ?? target.files, file)) continue;
    const message = `${file} holds ${severity === 'error' ? kind : `what looks like ${kind}`}`;
    yield { message, severity, at: { file, offset, length: value.length }, key: kind, secret: true };
  }
}
