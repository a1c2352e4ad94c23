// Node makes keys and signatures but no certificates. Ours have one fixed profile, so they are written here as DER.
import { createHash, generateKeyPairSync, type KeyObject, randomBytes, sign } from 'node:crypto';
import { isIPv4 } from 'node:net';

function der(tag: number, ...parts: readonly Uint8Array[]): Buffer {
  const body = Buffer.concat(parts);
  const { length } = body;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.of(tag, ...size), body]);
}

const hex = (digits: string) => Buffer.from(digits, 'hex');
const sequence = (...parts: readonly Uint8Array[]) => der(0x30, ...parts);
const octets = (bytes: Uint8Array) => der(0x04, bytes);
const yes = () => der(0x01, hex('ff'));

const OIDS = {
  ecdsaWithSha256: '2a8648ce3d040302',
  commonName: '550403',
  subjectKeyIdentifier: '551d0e',
  keyUsage: '551d0f',
  subjectAltName: '551d11',
  basicConstraints: '551d13',
  authorityKeyIdentifier: '551d23',
  extendedKeyUsage: '551d25',
  serverAuth: '2b06010505070301',
};
const oid = (name: keyof typeof OIDS) => der(0x06, hex(OIDS[name]));

const extension = (name: keyof typeof OIDS, value: Buffer, critical = false) =>
  sequence(oid(name), ...(critical ? [yes()] : []), octets(value));
const commonName = (text: string) => sequence(der(0x31, sequence(oid('commonName'), der(0x0c, Buffer.from(text)))));
const utcTime = (ms: number) => der(0x17, Buffer.from(new Date(ms).toISOString().replace(/^\d\d|[-:T]|\.\d+/g, '')));

const newKeys = () => generateKeyPairSync('ec', { namedCurve: 'P-256' });
const spkiOf = (key: KeyObject) => key.export({ type: 'spki', format: 'der' });

const DAY_MS = 86_400_000;
const ISSUER = 'plugproof stand-in CA';

/** A certificate authority for one run. Its key never leaves memory. */
export class Authority {
  /** As PEM. */
  readonly certificate: string;
  readonly #key: KeyObject;
  readonly #keyId: Buffer;
  /** One key serves all hosts. */
  #leaf?: { readonly spki: Buffer; readonly key: string };

  constructor() {
    const { publicKey, privateKey } = newKeys();
    const spki = spkiOf(publicKey);
    this.#key = privateKey;
    this.#keyId = createHash('sha256').update(spki).digest().subarray(0, 20);
    const [noIntermediates, signsCertificates] = [der(0x02, hex('00')), der(0x03, hex('0204'))];
    this.certificate = this.#issue(ISSUER, spki, [
      extension('basicConstraints', sequence(yes(), noIntermediates), true),
      extension('keyUsage', signsCertificates, true),
      extension('subjectKeyIdentifier', octets(this.#keyId)),
    ]);
  }

  /** What a TLS server needs to answer for this name or IPv4 address. */
  credentialsFor(host: string): { key: string; cert: string } {
    if (!this.#leaf) {
      const { publicKey, privateKey } = newKeys();
      this.#leaf = { spki: spkiOf(publicKey), key: String(privateKey.export({ type: 'pkcs8', format: 'pem' })) };
    }
    const name = isIPv4(host) ? der(0x87, Buffer.from(host.split('.').map(Number))) : der(0x82, Buffer.from(host));
    const cert = this.#issue('plugproof stand-in', this.#leaf.spki, [
      extension('subjectAltName', sequence(name)),
      extension('extendedKeyUsage', sequence(oid('serverAuth'))),
      // Python verifies strictly since 3.13, and then insists on this.
      extension('authorityKeyIdentifier', sequence(der(0x80, this.#keyId))),
    ]);
    return { key: this.#leaf.key, cert };
  }

  #issue(subject: string, spki: Buffer, extensions: readonly Buffer[]): string {
    const algorithm = sequence(oid('ecdsaWithSha256'));
    const version3 = der(0xa0, der(0x02, hex('02')));
    const positiveSerial = der(0x02, hex('01'), randomBytes(15));
    const validity = sequence(utcTime(Date.now() - DAY_MS), utcTime(Date.now() + 7 * DAY_MS));
    const names = [commonName(ISSUER), validity, commonName(subject)];
    const signed = sequence(version3, positiveSerial, algorithm, ...names, spki, der(0xa3, sequence(...extensions)));
    const certificate = sequence(signed, algorithm, der(0x03, hex('00'), sign('sha256', signed, this.#key)));
    const lines = certificate.toString('base64').replace(/.{1,64}/g, '$&\n');
    return `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`;
  }
}
