import { posix } from 'node:path';
import { mapStrings, PLACES } from '@plugproof/core';
import { spell } from '@plugproof/core/internal';
import type { Target } from '@plugproof/manifest-schema';
import { HOSTS } from '@plugproof/manifest-schema/internal';
import { shellQuote as quote } from '@plugproof/sandbox-launch/internal';
import { mountedRoot } from '../../install/local-paths.ts';
import type { Runnable } from '../../run/processes.ts';
import { identityOf } from '../hook/world.ts';

/** Shows a plugin where its hosts install it. Codex tells a server nothing of its folder, so launchers look there. */
export function inPluginCache(runnable: Runnable, target: Target): Runnable {
  const { hosts = [], installs, launch } = runnable.permit.workload;
  const source = installs[0]?.kind === 'copy' ? mountedRoot(runnable.installed.parts[0]) : undefined;
  if (source === undefined || launch.kind === 'remote') return runnable;
  const identities = identitiesOf(target, launch.args.map(spell).join(' '));
  const caches = hosts.flatMap((host) => identities.flatMap((identity) => HOSTS[host].hooks?.install(identity) ?? []));
  const layOut = (home: string, { root, records = {} }: (typeof caches)[number]) => {
    const folder = `${home}/${root}`;
    const filled = mapStrings(records, (text) => text.replaceAll(PLACES.package, () => folder));
    return [
      `mkdir -p ${quote(folder)}`,
      // The folder is a real one, since a launcher that lists the versions may skip a link.
      `set --; for entry in ${quote(source)}/* ${quote(source)}/.[!.]*; do [ ! -e "$entry" ] || set -- "$@" "$entry"; done`,
      `ln -sf "$@" ${quote(folder)}`,
      ...Object.entries(filled).map(
        ([path, record]) =>
          `mkdir -p ${quote(posix.dirname(`${home}/${path}`))}; printf %s ${quote(JSON.stringify(record))} >${quote(`${home}/${path}`)}`,
      ),
    ];
  };
  return { ...runnable, setUp: ({ home }) => caches.flatMap((cache) => layOut(home, cache)).join('\n') };
}

/** One for each marketplace that lists the plugin. When none is in sight, its command may say which one it expects. */
function identitiesOf(target: Target, command: string) {
  if (target.listings.length > 0)
    return target.listings.slice(0, 4).map((listing) => identityOf({ ...target, listings: [listing] }));
  const identity = identityOf(target);
  const expected = /plugins\/cache\/(\w[\w.+-]{0,99})\//.exec(command)?.[1];
  return [{ ...identity, marketplace: expected ?? identity.marketplace }];
}
