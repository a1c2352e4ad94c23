import type { Behaviour } from '@plugproof/core';
import { isHostSettings, signsIn } from '@plugproof/core/internal';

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
      .filter((data) => data.kind === 'decoy' && data.in !== 'host-name' && !signsIn(data, host))
      .map(({ name }): Leak => ({ path: name, via: 'request', host, phase })),
  ),
];
