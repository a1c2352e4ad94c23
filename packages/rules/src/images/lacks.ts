import type { ProcessFacts } from '../facts.ts';
import { type Lack, quoted } from '../process/lack-of-setup.ts';
import type { RunFacts } from '../process/lacks.ts';

/** What an engine would let an image do, and our sandbox does not. `words` are the server's last. */
export function lackOfImage({ circumstances }: RunFacts, { backend }: ProcessFacts, words: string): Lack | undefined {
  if (!circumstances.image) return undefined;
  const write = /^.*(?:EROFS|Read-only file system).*$/im.exec(words)?.[0];
  if (write) {
    const reason = `it writes to the image's own files, which are read-only here${quoted(write)}; if a variable moves the file, set it with --env`;
    return { code: 'server-not-started', reason };
  }
  // Entrypoints that start as root often change owners, and then their user.
  const privilege =
    /^.*(?:\bEPERM\b|Operation not permitted|\b(?:chown|set(?:res)?[ug]id|setgroups)\b.*(?:EINVAL|Invalid argument)).*$/im;
  // In a container we run it as a user of ours, who may not read all that its own user may.
  const access =
    backend === 'docker' || backend === 'podman' ? /^.*(?:\bEACCES\b|Permission denied).*$/im.exec(words) : null;
  const refusal = (privilege.exec(words) ?? access)?.[0];
  return refusal === undefined
    ? undefined
    : { code: 'server-not-started', reason: `it needs rights that the sandbox gives no image${quoted(refusal)}` };
}

/** There is no telling how a server fails without the files that it expects. */
export function lackOfMounts({ circumstances: { image }, probe }: RunFacts): Lack | undefined {
  if (!image?.withheld.length || probe.connected) return undefined;
  const reason = `it did not start without its mount at ${image.withheld.join(' and ')}, and an entry's mounts are never granted`;
  return { code: 'needs-configuration', reason };
}
