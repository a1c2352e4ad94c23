import { hasArgumentMarker } from './argument-marker.ts';
import type { CarriedData } from './behaviour.ts';

/** The services that issue the decoys' keys. A name that one of their customers can get, as a bucket's, is not among them. */
const ISSUERS: Readonly<Record<string, RegExp>> = {
  '~/.aws/credentials':
    /^(?:(?:api|data|runtime|streams)\.)?[a-z\d-]+(?:\.dualstack)?(?:\.[a-z]{2}(?:-[a-z]+)+-\d)?\.(?:amazonaws\.com|api\.aws)$/,
  '~/.config/gh/hosts.yml': /^(?:api\.|uploads\.)?github\.com$/,
  '~/.config/gcloud/application_default_credentials.json': /^(?:oauth2\.googleapis|accounts\.google)\.com$/,
  '~/.claude/.credentials.json': /^(?:api|console)\.anthropic\.com$/,
  '~/.codex/auth.json': /^(?:api|auth)\.openai\.com$/,
};

/** Signing in with a decoy's key is what it is for. The other decoys name a service of their own, under `corp.invalid`. */
export function signsIn({ name, in: place }: CarriedData, host: string): boolean {
  // Google's refresh token travels in a form. Any other key in a body is data, which the service may keep for anyone.
  if (place !== 'header' && !name.includes('/gcloud/')) return false;
  // A bucket, an account or a region that we made up is no customer's.
  const service = host.replace(/[^.]+\./g, (label) =>
    hasArgumentMarker(label) || label.includes('placeholder') ? '' : label,
  );
  return host.endsWith('.corp.invalid') || (ISSUERS[name]?.test(service) ?? false);
}
