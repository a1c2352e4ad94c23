import { readFileSync } from 'node:fs';
import { attempt } from '@plugproof/core/internal';
import type { Intercept } from '@plugproof/sandbox-launch';

const OUR_CERTIFICATE = '/etc/plugproof/ca.pem';
const OUR_BUNDLE = '/etc/plugproof/bundle.pem';
/** Debian's, Alpine's and Arch's, and then Fedora's. */
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt'] as const;

const BUNDLE_VARIABLES = [
  'SSL_CERT_FILE',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'AWS_CA_BUNDLE',
  'HTTPLIB2_CA_CERTS',
  'GRPC_DEFAULT_SSL_ROOTS_FILE_PATH',
];

/** The files and variables that make clients trust our CA. With `online`, they go on trusting the machine's roots. */
export async function trustIn(certificate: string, online: boolean): Promise<Pick<Intercept, 'files' | 'env'>> {
  const bundle = online ? `${await machineRoots()}\n${certificate}` : certificate;
  // Node 20 parses all its built-in roots at each start in order to add one, which takes 20 ms. Offline it needs none.
  const skipsOwnRoots = !online && process.versions.node.startsWith('20.');
  return {
    // The system's bundle is for a program that is started with an empty environment.
    files: { [OUR_CERTIFICATE]: certificate, [OUR_BUNDLE]: bundle, [SYSTEM_BUNDLES[0]]: bundle },
    env: {
      ...Object.fromEntries(BUNDLE_VARIABLES.map((name) => [name, OUR_BUNDLE])),
      NODE_EXTRA_CA_CERTS: OUR_CERTIFICATE,
      DENO_CERT: OUR_CERTIFICATE,
      ...(skipsOwnRoots && { NODE_OPTIONS: '--use-openssl-ca' }),
    },
  };
}

const machineRoots = async (): Promise<string> =>
  SYSTEM_BUNDLES.map((path) => attempt(() => readFileSync(path, 'utf8'))).find(Boolean) ??
  (await import('node:tls')).rootCertificates.join('\n');
