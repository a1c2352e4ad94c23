import {
  createHash,
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  type KeyObject,
  sign,
  verify,
} from 'node:crypto';
import { attempt, usage } from '@plugproof/core/internal';

export const KEY_TYPES = ['ed25519', 'p256'] as const;
export type KeyType = (typeof KEY_TYPES)[number];

/** A hardware or cloud key needs only this. */
export interface Signer {
  /** Base64 SHA-256 of the public key's SPKI form. */
  readonly fingerprint: string;
  sign(data: Uint8Array): Uint8Array | Promise<Uint8Array>;
}

export interface Verifier {
  readonly fingerprint: string;
  verify(data: Uint8Array, signature: Uint8Array): boolean;
}

export interface KeyPair {
  /** PKCS #8 PEM. */
  readonly privateKey: string;
  /** SPKI PEM. */
  readonly publicKey: string;
  readonly fingerprint: string;
}

export function generateKeys(type: KeyType = 'ed25519'): KeyPair {
  const pair = type === 'p256' ? generateKeyPairSync('ec', { namedCurve: 'P-256' }) : generateKeyPairSync('ed25519');
  return {
    privateKey: pair.privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
    publicKey: pair.publicKey.export({ type: 'spki', format: 'pem' }).toString(),
    fingerprint: fingerprintOf(pair.publicKey),
  };
}

/** `label` names the key in errors, which never quote it. */
export function signerOf(pem: string, label = 'the key'): Signer {
  if (/BEGIN ENCRYPTED|Proc-Type: 4,ENCRYPTED/.test(pem)) throw unusable(label, 'an encrypted key is not supported');
  if (pem.includes('BEGIN PUBLIC KEY') && !pem.includes('PRIVATE KEY')) {
    throw unusable(label, 'this is a public key, and signing needs the private one');
  }
  const key = parse(createPrivateKey, pem, label, 'private');
  const hash = hashFor(key, label);
  return { fingerprint: fingerprintOf(createPublicKey(key)), sign: (data) => sign(hash, data, key) };
}

export function verifierOf(pem: string, label = 'the key'): Verifier {
  // Node would derive the public half, and a private key would then get handed round for verifying.
  if (pem.includes('PRIVATE KEY')) throw unusable(label, 'this is a private key, and verifying needs the public one');
  const key = parse(createPublicKey, pem, label, 'public');
  const hash = hashFor(key, label);
  return { fingerprint: fingerprintOf(key), verify: (data, signature) => verify(hash, data, key, signature) };
}

function parse(create: (pem: string) => KeyObject, pem: string, label: string, half: string): KeyObject {
  const key = attempt(() => create(pem));
  if (!key) throw unusable(label, `not a ${half} key in PEM form`);
  return key;
}

function hashFor(key: KeyObject, label: string): string | null {
  if (key.asymmetricKeyType === 'ed25519') return null;
  const curve = key.asymmetricKeyDetails?.namedCurve;
  if (curve === 'prime256v1') return 'sha256';
  throw unusable(label, `expected an Ed25519 or P-256 key, got ${curve ?? key.asymmetricKeyType}`);
}

const fingerprintOf = (key: KeyObject): string =>
  createHash('sha256')
    .update(key.export({ type: 'spki', format: 'der' }))
    .digest('base64');

const unusable = (label: string, reason: string) =>
  usage(`${label}: ${reason}`, '`plugproof keygen --out PREFIX` makes a key pair');
