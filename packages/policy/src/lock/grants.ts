import { lockedReleases } from './names.ts';
import type { LockedServer } from './types.ts';
import { spellLocked } from './words.ts';

/** What a server may reach, read and be given, a phrase each. Empty for one that is wholly confined. */
export const grantsOf = ({ allowHosts, secrets, mounts, sandbox }: LockedServer): string[] => [
  ...allowHosts.map((host) => `network access to ${host}`),
  ...secrets.map((name) => `the secret ${name}`),
  ...mounts.map(({ path, writable }) => `${writable ? 'write' : 'read'} access to ${path}`),
  ...(sandbox?.image ? [`the image ${sandbox.image}`] : []),
];

/** What would really run. In a lock that someone else wrote, `target` and `release` are only their word. */
export function whatRuns({ code, remote }: LockedServer): string {
  if (!code) return spellLocked(remote?.url ?? '');
  const releases = lockedReleases(code);
  const { name = code.name, version } = releases.get(`node_modules/${code.name}`) ?? releases.get(code.name) ?? {};
  return `${code.ecosystem}:${name}@${version}`;
}

/** For a message about a server that is not accepted. */
export const summaryOf = (server: LockedServer): string =>
  `${whatRuns(server)} with ${grantsOf(server).join(', ') || 'no network, secret or mount'}`;
