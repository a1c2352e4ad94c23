import type { LockedServer } from './types.ts';

/** What a server may reach, read and be given, a phrase each. Empty for one that is wholly confined. */
export const grantsOf = ({ allowHosts, secrets, mounts, sandbox }: LockedServer): string[] => [
  ...allowHosts.map((host) => `network access to ${host}`),
  ...secrets.map((name) => `the secret ${name}`),
  ...mounts.map(({ path, writable }) => `${writable ? 'write' : 'read'} access to ${path}`),
  ...(sandbox?.image ? [`the image ${sandbox.image}`] : []),
];
