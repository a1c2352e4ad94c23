/** What `sandbox.backend` and `--sandbox` take. */
export const BACKEND_NAMES = [
  'auto',
  'bubblewrap',
  'unshare',
  'docker',
  'podman',
  'seatbelt',
  'custom',
  'none',
] as const;
