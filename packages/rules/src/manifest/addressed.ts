import { HOST_IDS, HOST_NAMES, type HostId, type Snapshot } from '@plugproof/core';
import { findCandidates, type Target, textOf } from '@plugproof/manifest-schema';
import { HOSTS, isFixture, isProjectSkill } from '@plugproof/manifest-schema/internal';
import { onceEach } from '../once-each.ts';

/**
 * Whether the author means a target for any of these hosts. Skills and Agent Plugins name no host, so for them the
 * repository has to say. One that has a manifest for no host is meant for all.
 */
export function isAddressed(
  { formats, onlyHosts, tree, dir, shownAs = dir }: Target,
  hosts: readonly HostId[],
): boolean {
  const isNeutral = formats.includes('agent-plugin') || formats.every((format) => format === 'skill');
  if (!isNeutral || onlyHosts || hosts.length === 0 || isProjectSkill(shownAs)) return true;
  const addressed = addressedHosts(tree);
  return addressed.length === 0 || hosts.some((host) => addressed.includes(host));
}

/** Whether a target is a contributors' skill in a repository that exists to ship something else. */
export const isForContributors = ({ formats, dir, tree, origin }: Target): boolean =>
  origin === 'folder' && formats.includes('skill') && isProjectSkill(dir) && packagesIn(tree).length > 0;

const packagesIn = onceEach((tree: Snapshot) =>
  findCandidates(tree, { origin: 'folder' }).filter(
    ({ dir, formats }) => !isProjectSkill(dir) && formats.some((one) => one !== 'client-config' && one !== 'project'),
  ),
);

/** The hosts that have a manifest or a marketplace in the tree, and with them those that its README names. */
const addressedHosts = onceEach((tree: Snapshot): HostId[] => {
  const manifests = tree.files.filter(({ path }) => path.endsWith('.json') && !isFixture(path));
  const hasManifest = (host: HostId) =>
    [HOSTS[host].plugin, HOSTS[host].marketplace]
      .flatMap((reader) => reader?.markers[0] ?? [])
      .some((marker) => manifests.some(({ path }) => path === marker || path.endsWith(`/${marker}`)));
  const own = HOST_IDS.filter(hasManifest);
  const readme = (own.length > 0 && textOf(tree, 'README.md')) || '';
  return HOST_IDS.filter((host) => own.includes(host) || readme.includes(HOST_NAMES[host]));
});
