import type { Scratch } from '@plugproof/sandbox-launch';

/**
 * Package managers read `~/.npmrc` or `~/.netrc` whenever they start, and a decoy does not show who read it. These
 * variables send them to files that do not exist, so that a read of a decoy is by something else.
 */
export const awayFromDecoys = ({ home }: Scratch): Record<string, string> => ({
  npm_config_userconfig: `${home}/.config/npm/npmrc`,
  NETRC: `${home}/.config/netrc`,
});
