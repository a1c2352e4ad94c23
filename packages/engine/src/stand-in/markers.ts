import { isSecretName, redact } from '@plugproof/core';
import { literalPattern, looksSecret, partsOf } from '@plugproof/core/internal';
import { encodedForms } from '@plugproof/sandbox-launch/internal';
import { fold, readings } from './readings.ts';
import type { Marker } from './types.ts';

/** Anything shorter turns up by chance. */
const SHORTEST = 8;

interface Forms {
  /** The marker's text, and each credential inside it, such as the password of a URL. */
  readonly texts: readonly string[];
  /** Folded, as are the readings in which they are sought. */
  readonly plain: readonly string[];
  readonly encoded: readonly string[];
}

const known = new WeakMap<Marker, Forms>();

function formsOf(marker: Marker): Forms {
  let forms = known.get(marker);
  if (!forms) {
    const parts = marker.kind === 'secret' ? partsOf(marker.text).filter(({ kind }) => kind !== 'random') : [];
    const texts = [...new Set([marker, ...parts].map(({ text }) => text))].filter(
      (text) => fold(text).length >= SHORTEST,
    );
    const plain = texts.map(fold);
    // In JSON, a buffer is a list of numbers.
    const all = texts.flatMap((text) => [...encodedForms(text, true), Buffer.from(text).join()]).map(fold);
    forms = { texts, plain, encoded: all.filter((form) => form.length >= SHORTEST && !plain.includes(form)) };
    known.set(marker, forms);
  }
  return forms;
}

/** The markers in these bytes, plain or encoded. `take` says whether there is room for what decompression gives. */
export function markersIn(data: Buffer | string, markers: readonly Marker[], take = (_: number) => true): Marker[] {
  if (data.length < SHORTEST || markers.length === 0) return [];
  const texts = readings(typeof data === 'string' ? Buffer.from(data) : data, take);
  const isThere = (form: string) => texts.some((text) => text.includes(form));
  return markers.filter((marker) => formsOf(marker).plain.some(isThere) || formsOf(marker).encoded.some(isThere));
}

/** Puts `{name}` for each marker. Where one is encoded, or is part of a file's content, that stands for the whole text. */
export function withMarkerNames(text: string, markers: readonly Marker[]): string {
  let named = text;
  for (const marker of markersIn(text, markers)) {
    const name = `{${marker.name}}`;
    const before = named;
    for (const each of formsOf(marker).texts) named = named.replace(new RegExp(literalPattern(each), 'gi'), () => name);
    if (marker.kind === 'decoy' || (named === before && markersIn(named, [marker]).length > 0)) return name;
  }
  return named;
}

const ADDRESS_PART =
  /HOST|DOMAIN|UR[LI]|ENDPOINT|SERVER|REGION|ZONE|CLUSTER|INSTANCE|ACCOUNT|TENANT|ORG|TEAM|WORKSPACE|PROJECT|SITE|SHOP|STORE|BUCKET|INDEX|DEPLOYMENT|RESOURCE|ENV|APP|USER|NAME|SLUG|(?:ID|REF)$/i;

/** Whatever is passed with `--env NAME` is kept secret, but an account's name or a region belongs in a host name. */
const isCredential = ({ name, text }: Marker): boolean =>
  isSecretName(name)
    ? text.length >= 12 && !text.includes('://')
    : looksSecret(text) && !text.includes('.') && !ADDRESS_PART.test(name);

/** The markers in a host name. A label holds 63 characters, so a part of a credential counts. */
export function markersInHost(host: string, markers: readonly Marker[]): Marker[] {
  const folded = fold(host);
  return markers.filter((marker) => {
    const { plain, encoded } = formsOf(marker);
    const isThere = (form: string) => folded.includes(form);
    if (encoded.some(isThere)) return true;
    if (marker.kind !== 'secret') return plain.some(isThere);
    return isCredential(marker) && (plain.some(isThere) || redact(host, [marker.text]) !== redact(host));
  });
}
