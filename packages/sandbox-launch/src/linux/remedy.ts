import { linuxSurroundings } from '../surroundings.ts';

/** Why this machine may refuse user namespaces, and what its owner can do. */
export function namespaceRemedy(read: (path: string) => string | undefined): string {
  const setting = (name: string) => read(`/proc/sys/${name.replace('.', '/')}`)?.trim();
  const container = linuxSurroundings(read)[0]?.runtime;
  if (container) {
    return `This is inside ${container}, which may forbid nested namespaces. If that boundary is enough, choose the custom backend.`;
  }
  if (setting('kernel.apparmor_restrict_unprivileged_userns') === '1') {
    return (
      'AppArmor restricts user namespaces here, as on Ubuntu 24.04. Allow them for bubblewrap: ' +
      '`sudo apt install bubblewrap apparmor-profiles && ' +
      'sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && ' +
      'sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict`. ' +
      'On a throw-away CI runner: `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`.'
    );
  }
  for (const [name, value] of [
    ['kernel.unprivileged_userns_clone', 1],
    ['user.max_user_namespaces', 15000],
  ] as const) {
    if (setting(name) === '0') return `User namespaces are off. Turn them on: \`sudo sysctl -w ${name}=${value}\`.`;
  }
  return 'Install bubblewrap (`sudo apt install bubblewrap`, `sudo dnf install bubblewrap`), Docker or Podman.';
}
