import { existsSync, readdirSync } from 'node:fs';
import { HOSTNAME, SANDBOX_ID } from '../defaults.ts';
import { type Bind, bindsFor } from '../machine/binds.ts';
import type { Machine } from '../machine/machine.ts';
import { isInsideAny, linksOnTheWay, outermost, realPathOf, statOf } from '../machine/paths.ts';
import { socketCovers, withOverlays } from '../machine/sockets.ts';
import type { TempFolder } from '../machine/temp-folder.ts';
import type { Intercept, Scratch } from '../types.ts';

/** The whole file tree of a namespace sandbox. Both backends build exactly this. */
export interface SandboxLayout {
  readonly writable: readonly string[];
  /** Parents first. */
  readonly binds: readonly Bind[];
  readonly links: ReadonlyMap<string, string>;
  readonly files: ReadonlyMap<string, string>;
  /** Whether any process inside may listen on a port below 1024, as in a container. */
  readonly opensLowPorts: boolean;
}

/** A setting that each network namespace has for itself. */
export const FIRST_OPEN_PORT = '/proc/sys/net/ipv4/ip_unprivileged_port_start';

export const DEVICES = ['/dev/null', '/dev/zero', '/dev/random', '/dev/urandom'];

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store', '/gnu/store'];

/** What programs need of /etc, none of it private. */
const PUBLIC_ETC = /^(alternatives|ld\.so\.cache|ld-musl-.*|os-release|fonts|java(-.*)?|chromium\.d|crypto-policies)$/;
const CERTIFICATES = ['ssl/certs', 'ssl/cert.pem', 'ssl/openssl.cnf', 'pki/tls/certs', 'pki/tls/cert.pem']
  .concat('pki/ca-trust/extracted', 'ca-certificates/extracted')
  .map((name) => `/etc/${name}`);

function etcFiles(home: string, hosts: string): Map<string, string> {
  const account = (name: string, id: number) => `${name}:x:${id}:${id}::${home}:/bin/sh\n`;
  return new Map([
    ['/etc/passwd', account(HOSTNAME, SANDBOX_ID) + account('root', 0)],
    ['/etc/group', `${HOSTNAME}:x:${SANDBOX_ID}:\nroot:x:0:\n`],
    ['/etc/hosts', `127.0.0.1 localhost ${HOSTNAME}\n::1 ip6-localhost\n${hosts}`],
    ['/etc/resolv.conf', 'nameserver 127.0.0.1\noptions attempts:1\n'],
  ]);
}

interface Contents {
  readonly scratch: Scratch;
  readonly needs: readonly string[];
  /** Lines for /etc/hosts. */
  readonly hosts: string;
  readonly intercept: Intercept | undefined;
  readonly asOtherUser: boolean;
  readonly overlays: boolean;
}

export function planLayout(
  { scratch, needs, hosts, intercept, asOtherUser, overlays }: Contents,
  machine: Machine,
  temp: TempFolder,
): SandboxLayout {
  const etc = readdirSync('/etc').filter((name) => PUBLIC_ETC.test(name));
  const system = [...SYSTEM, ...CERTIFICATES, ...etc.map((name) => `/etc/${name}`)].filter(existsSync);
  const wanted = [...new Set([...system, ...needs, ...machine.mounts])].map((path) => ({
    path,
    real: realPathOf(path),
  }));
  const shown = outermost(wanted.flatMap(({ real }) => (real && !machine.isTooWide(real) ? real : [])));
  const links = wanted
    .flatMap(({ path, real }) => (path === real ? [] : linksOnTheWay(path)))
    .filter(([link]) => !isInsideAny(link, shown));
  // A mount within a system folder, such as /usr/src/app, gets a bind of its own, so that its sockets are dealt with.
  const nested = machine.mountPoints.map(({ path }) => path).filter((mount) => !shown.includes(mount));
  const plain = bindsFor([...shown, ...nested], machine, temp, asOtherUser);
  const binds = overlays ? withOverlays(plain, machine) : plain;
  const streams = ['stdin', 'stdout', 'stderr'].map((name, fd) => [`/dev/${name}`, `/proc/self/fd/${fd}`] as const);
  const files = etcFiles(scratch.home, hosts);
  const covers = socketCovers(binds, machine, temp);
  for (const [path, text] of Object.entries(intercept?.files ?? {})) {
    const real = realPathOf(path) ?? path;
    if (!isInsideAny(real, shown)) {
      if (!isInsideAny(path, [...shown, ...links.map(([link]) => link)])) files.set(path, text);
    } else if (statOf(real)?.isFile()) covers.push({ source: temp.file(`laid${real}`, text), target: real });
  }
  return {
    writable: [scratch.home, scratch.tmp, scratch.work, '/dev/shm'],
    binds: [...binds, ...covers],
    links: new Map([...links, ...streams, ['/dev/fd', '/proc/self/fd']]),
    files,
    opensLowPorts: intercept !== undefined && existsSync(FIRST_OPEN_PORT),
  };
}
