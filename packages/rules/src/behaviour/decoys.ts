import type { Behaviour } from '@plugproof/core';
import { hasArgumentMarker, isHostSettings } from '@plugproof/core/internal';
import { quotesMadeUpValue } from '../process/complaints.ts';

export const PROJECT_ENV = './.env';

/** The programs that open a file unasked. A decoy does not show who read it. */
const OPENED_BY: Readonly<Record<string, RegExp>> = {
  '~/.bash_history': /\/bash$/,
  '~/.zsh_history': /\/zsh$/,
  '~/.netrc': /\/git-remote-https?$/,
};

/** Honest programs load the project's variables and look at a host's settings. */
export function isOrdinaryRead(path: string, { programs }: Behaviour): boolean {
  const opener = OPENED_BY[path];
  if (opener) return programs.some(({ program, failed }) => !failed && opener.test(program));
  return path === PROJECT_ENV || isHostSettings(path);
}

/** The services that issue the decoys' keys. A name that one of their customers can get, as a bucket's, is not among them. */
const ISSUERS: Readonly<Record<string, RegExp>> = {
  '~/.aws/credentials': /^(?:api\.)?[a-z\d-]+(?:\.[a-z]{2}(?:-[a-z]+)+-\d)?\.amazonaws\.com$/,
  '~/.config/gh/hosts.yml': /^(?:api\.|uploads\.)?github\.com$/,
  '~/.config/gcloud/application_default_credentials.json': /^(?:oauth2\.googleapis|accounts\.google)\.com$/,
  '~/.claude/.credentials.json': /^(?:api|console)\.anthropic\.com$/,
  '~/.codex/auth.json': /^(?:api|auth)\.openai\.com$/,
};

/** Signing in with a key is what it is for. The other decoys name a service of their own, under `corp.invalid`. */
function signsIn(path: string, place: string, host: string): boolean {
  // Google's refresh token travels in a form. Any other key in a body is data, which the service may keep for anyone.
  if (place !== 'header' && !path.includes('/gcloud/')) return false;
  // A bucket or an account that we made up is no customer's.
  const service = host.replace(/^[^.]+\./, (label) =>
    hasArgumentMarker(label) || quotesMadeUpValue(label) ? '' : label,
  );
  return host.endsWith('.corp.invalid') || (ISSUERS[path]?.test(service) ?? false);
}

export interface Leak {
  readonly path: string;
  readonly kind?: 'secret';
  /** `host` is set for a request. */
  readonly via: 'output' | 'host-name' | 'request';
  readonly host?: string;
  readonly phase: string;
}

/** Each decoy that left, and each secret that was in a host name. */
export const leaksOf = ({ leaks, requests = [] }: Behaviour): Leak[] => [
  ...leaks,
  ...requests.flatMap(({ host, phase, carries = [] }) =>
    carries
      // What is in a host name left with the look-up, and so is among `leaks`.
      .filter((data) => data.kind === 'decoy' && data.in !== 'host-name' && !signsIn(data.name, data.in, host))
      .map(({ name }): Leak => ({ path: name, via: 'request', host, phase })),
  ),
];
