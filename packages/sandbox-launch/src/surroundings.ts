import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { SandboxError } from './errors.ts';
import { parseMounts } from './linux/proc.ts';
import { readText } from './machine/read-text.ts';
import type { Receipt, Runtime, Surroundings } from './types.ts';

const RUNTIMES: readonly Runtime[] = ['kubernetes', 'gvisor', 'firejail', 'podman', 'docker', 'seatbelt'];

/** Reads a Linux machine through `read`, which gives undefined for a file that is absent. */
export function linuxSurroundings(read: (path: string) => string | undefined): Surroundings['found'] {
  const mounts = parseMounts(read('/proc/self/mountinfo') ?? '');
  // A machine that runs containers lists their mounts too, so only those that make up our own tree count.
  const describe = (path: string) => {
    const mount = mounts.findLast(({ target }) => target === path);
    return mount ? `${mount.type} ${mount.root} ${mount.source} ${mount.superOptions}` : '';
  };
  const root = describe('/');
  const layered = /^(overlay|fuse\.fuse-overlayfs|9p|virtiofs) /.test(root);
  const podman = /\/containers\/storage\//.test(root) || (layered && read('/run/.containerenv') !== undefined);
  const docker =
    /\/(docker|desktop-containerd)\/|\/(overlay2|vfs\/dir)\//.test(root) ||
    (layered && read('/.dockerenv') !== undefined);
  const pod = /\/pods\/[^/]+\/etc-hosts/.test(describe('/etc/hosts'));
  const account = mounts.some(({ target }) => /^(\/var)?\/run\/secrets\/kubernetes\.io\//.test(target));
  const signs: [Runtime, boolean, string][] = [
    ['kubernetes', (layered || docker || podman) && (pod || account), 'a container root with mounts from the kubelet'],
    [
      'gvisor',
      /4\.4\.0 #1 SMP Sun Jan 10 15:06:54 PST 2016|gvisor/.test(read('/proc/version') ?? ''),
      "gVisor's kernel",
    ],
    ['firejail', read('/proc/1/comm')?.trim() === 'firejail', 'process 1 is firejail'],
    ['podman', podman && !pod, "the root mount is a Podman container's"],
    ['docker', docker && !podman, "the root mount is a Docker container's"],
  ];
  return signs.filter(([, seen]) => seen).map(([runtime, , evidence]) => ({ runtime, evidence }));
}

/** macOS refuses to apply a Seatbelt profile inside another. */
function macSurroundings(): Surroundings['found'] {
  if (!existsSync('/usr/bin/sandbox-exec')) return [];
  const args = ['-p', '(version 1)(allow default)(deny network*)', '/usr/bin/true'];
  const { stderr } = spawnSync('/usr/bin/sandbox-exec', args, { encoding: 'utf8', env: {}, timeout: 10_000 });
  const nested = /sandbox_apply: Operation not permitted/.test(stderr ?? '');
  return nested ? [{ runtime: 'seatbelt', evidence: 'a second Seatbelt profile is refused' }] : [];
}

/** The boundary around this process, if any. Environment variables are never taken as a sign. */
export function detectSurroundings(): Surroundings {
  const found = process.platform === 'darwin' ? macSurroundings() : linuxSurroundings(readText);
  return { ...(found[0] && { runtime: found[0].runtime }), found };
}

export function matchRuntime(declared: string | undefined, { runtime, found }: Surroundings): Receipt['runtime'] {
  if (declared === undefined) return runtime ? { detected: runtime } : {};
  const wanted = RUNTIMES.find((name) => name === declared.toLowerCase());
  if (!wanted) {
    const remedy = `Leave the runtime undeclared. Only ${RUNTIMES.join(', ')} can be detected.`;
    throw new SandboxError('runtime-undetectable', `The declared runtime "${declared}" cannot be detected`, { remedy });
  }
  if (found.some((sign) => sign.runtime === wanted)) return { declared, detected: wanted };
  const message = `The declared runtime is ${declared}, but ${runtime ?? 'no boundary'} was detected`;
  throw new SandboxError('runtime-mismatch', message, {
    remedy: `Run inside ${declared}, or correct the declaration.`,
  });
}
