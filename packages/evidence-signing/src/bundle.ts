import { isObject, PlugproofError, valueAt } from '@plugproof/core';
import type { Signer } from './keys.ts';

const MEDIA_TYPE = 'application/vnd.dev.sigstore.bundle.v0.3+json';
export const PAYLOAD_TYPE = 'application/vnd.in-toto+json';

/** A key-based Sigstore bundle. cosign refuses one with a `keyid` of ours, further keys or a second signature. */
export interface Bundle {
  readonly mediaType: string;
  readonly verificationMaterial: { readonly publicKey: { readonly hint: string } };
  readonly dsseEnvelope: {
    readonly payloadType: string;
    readonly payload: string;
    readonly signatures: readonly { readonly sig: string }[];
  };
}

export interface Envelope {
  readonly payloadType: string;
  readonly payload: Buffer;
  readonly signature: Buffer;
  /** Unsigned, so it may choose the wording of a refusal and nothing else. */
  readonly hint: unknown;
}

/** DSSE's pre-authentication encoding: the bytes that are signed. */
export const signedBytes = (type: string, body: Uint8Array): Buffer =>
  Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(type)} ${type} ${body.length} `), body]);

/** Signs an in-toto statement. */
export async function signStatement(statement: object, signer: Signer): Promise<Bundle> {
  const payload = Buffer.from(JSON.stringify(statement));
  const signature = await signer.sign(signedBytes(PAYLOAD_TYPE, payload));
  return {
    mediaType: MEDIA_TYPE,
    verificationMaterial: { publicKey: { hint: signer.fingerprint } },
    dsseEnvelope: {
      payloadType: PAYLOAD_TYPE,
      payload: payload.toString('base64'),
      signatures: [{ sig: Buffer.from(signature).toString('base64') }],
    },
  };
}

/** Whether parsed JSON presents itself as a bundle, as opposed to a report. */
export const isBundle = (json: unknown): boolean => isObject(json) && Object.hasOwn(json, 'dsseEnvelope');

export function envelopeOf(json: unknown, label: string): Envelope {
  const malformed = (reason: string) => new PlugproofError('malformed', `${label}: ${reason}`);
  if (!isBundle(json)) throw malformed('not a Sigstore bundle with a DSSE envelope');
  if (valueAt(json, '/mediaType') !== MEDIA_TYPE) throw malformed(`its mediaType is not ${MEDIA_TYPE}`);
  const decode = (pointer: string): Buffer => {
    const text = valueAt(json, `/dsseEnvelope${pointer}`);
    // Buffer.from skips what is not base64, which would let unsigned text ride along.
    if (typeof text !== 'string' || /[^\w+/=-]|=[^=]/.test(text))
      throw malformed(`dsseEnvelope${pointer} is not base64`);
    return Buffer.from(text, 'base64');
  };
  const signatures = valueAt(json, '/dsseEnvelope/signatures');
  if (!Array.isArray(signatures) || signatures.length !== 1) throw malformed('it must hold exactly one signature');
  return {
    payloadType: String(valueAt(json, '/dsseEnvelope/payloadType')),
    payload: decode('/payload'),
    signature: decode('/signatures/0/sig'),
    hint: valueAt(json, '/verificationMaterial/publicKey/hint'),
  };
}
