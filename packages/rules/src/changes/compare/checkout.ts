import type { Inventory, TargetReport } from '@plugproof/core';
import type { Release } from './findings.ts';

/** A report of plugproof 0.1 does not say, but its path does. */
export const originOf = ({ inventory, path }: TargetReport): Inventory['origin'] =>
  inventory?.origin ?? (path.startsWith('npm:') ? 'registry' : /\.(?:tgz|mcpb)$/.test(path) ? 'archive' : 'folder');

/**
 * A checkout as its archive would be, when the other side is an archive. A server.json or a plugin's manifest that is
 * never packed is missing from every published release, so what it declares is no change.
 */
export function asPacked(release: Release, other: TargetReport): Release {
  const { target } = release;
  const only = target.inventory?.checkoutOnly;
  if (!target.inventory || !only || originOf(other) === 'folder') return release;
  const { skills, hooks, scripts = {} } = target.inventory;
  const isPacked = (path = '') => !only.files.some((file) => path === file || path.endsWith(`/${file}`));
  const packedServers = target.servers.filter(({ name }) => !only.servers.includes(name));
  // A bin that server.json also lists may be started as that file says, under its name.
  const servers =
    packedServers.length > 0 ? packedServers : target.servers.filter(({ url, command }) => command || !url);
  const isKept = ({ file, server }: Release['findings'][number]) =>
    isPacked(file) && (server === undefined || servers.some(({ name }) => name === server));
  const packedHooks = hooks.filter((hook) => !only.hooks.includes(hook));
  return {
    ...release,
    findings: release.findings.filter(isKept),
    waived: release.waived.filter(isKept),
    target: {
      ...target,
      servers,
      hooks: target.hooks?.filter(({ file }) => isPacked(file)),
      inventory: {
        ...target.inventory,
        skills: skills.filter((skill) => !only.skills.includes(skill)),
        hooks: packedHooks,
        scripts: Object.fromEntries(
          Object.entries(scripts).filter(([, { runBy }]) => runBy !== 'hook' || packedHooks.length > 0),
        ),
      },
    },
  };
}

/** Whether a file that the other side's archive lacks names and starts one of these servers in its own way. */
export const isNamedByCheckout = ({ servers, inventory }: TargetReport, other: TargetReport): boolean =>
  originOf(other) !== 'folder' && servers.some(({ name }) => inventory?.checkoutOnly?.servers.includes(name));
