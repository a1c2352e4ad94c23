import { existsSync, readdirSync } from 'node:fs';
import type { LaunchAttempt } from '../backends/backend.ts';
import { HOSTNAME, privateScratch, SANDBOX_ID } from '../defaults.ts';
import { bindsFor } from '../machine/binds.ts';
import { withHomeApart } from '../machine/kept-home.ts';
import type { Machine } from '../machine/machine.ts';
import { isInsideAny, linksOnTheWay, outermost, realPathOf, statOf } from '../machine/paths.ts';
import { findProgram } from '../machine/program.ts';
import { socketCovers, withOverlays } from '../machine/sockets.ts';
import { commandFor } from '../request.ts';
import {
  type Contents,
  canOpenLowPorts,
  networkFiles,
  type SandboxLayout,
  type SandboxPlan,
  STREAM_LINKS,
  writableFolders,
} from './layout.ts';
import { makeRoomFor, seed, throwAwayFolders } from './throw-away.ts';

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store', '/gnu/store'];

/** What programs need of /etc, none of it private. */
const PUBLIC_ETC = /^(alternatives|ld\.so\.cache|ld-musl-.*|os-release|fonts|java(-.*)?|chromium\.d|crypto-policies)$/;
const CERTIFICATES = ['ssl/certs', 'ssl/cert.pem', 'ssl/openssl.cnf', 'pki/tls/certs', 'pki/tls/cert.pem']
  .concat('pki/ca-trust/extracted', 'ca-certificates/extracted')
  .map((name) => `/etc/${name}`);

const FIXED_PATHS: Partial<Record<string, string>> = { sh: '/bin/sh', env: '/usr/bin/env' };

function accountFiles(home: string): [string, string][] {
  const account = (name: string, id: number) => `${name}:x:${id}:${id}::${home}:/bin/sh\n`;
  return [
    ['/etc/passwd', account(HOSTNAME, SANDBOX_ID) + account('root', 0)],
    ['/etc/group', `${HOSTNAME}:x:${SANDBOX_ID}:\nroot:x:0:\n`],
  ];
}

/** The real paths to show, and the links that lead to them from outside. */
function visibleParts(needs: readonly string[], machine: Machine) {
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
  return { shown, links };
}

/** A sandbox whose tree is made of the machine's system folders and the mounts. */
export function planMachine(attempt: LaunchAttempt): SandboxPlan {
  const { machine, options, limits, home } = attempt;
  const usual = privateScratch(machine.realMounts);
  // An interpreter is shown at its own path, which for a user named like ours lies in the usual home.
  const scratch = home
    ? withHomeApart(usual, [...machine.mounts, ...machine.realMounts, ...machine.path, ...machine.homes])
    : usual;
  const command = commandFor(attempt, scratch);
  const program = findProgram(command, machine);
  const seeded = [...new Set(throwAwayFolders(options.throwAway ?? [], machine))];

  const layOut = ({ hosts, temp, asOtherUser, overlays }: Contents): SandboxLayout => {
    const { shown, links } = visibleParts(program.needs, machine);
    // A mount within a system folder, such as /usr/src/app, gets a bind of its own, so that its sockets are dealt with.
    const nested = machine.mountPoints.map(({ path }) => path).filter((mount) => !shown.includes(mount));
    const parts = makeRoomFor(seeded, bindsFor([...shown, ...nested], machine, temp, asOtherUser));
    const binds = overlays ? withOverlays(parts.binds, machine) : parts.binds;
    const covers = socketCovers(binds, machine, temp);
    const files = new Map([...accountFiles(scratch.home), ...networkFiles(hosts)]);
    for (const [path, text] of Object.entries(options.intercept?.files ?? {})) {
      const real = realPathOf(path) ?? path;
      const isShown = isInsideAny(path, [...shown, ...links.map(([link]) => link)]);
      if (!isShown) files.set(path, text);
      else if (isInsideAny(real, shown) && statOf(real)?.isFile())
        covers.push({ source: temp.file(`laid${real}`, text), target: real });
    }
    return {
      writable: writableFolders([...Object.values(scratch), ...seeded]),
      seeded,
      binds: seed(seeded, [...binds, ...covers], limits.scratchBytes),
      links: new Map([...links, ...parts.links, ...STREAM_LINKS]),
      files,
      opensLowPorts: (options.intercept ?? options.onBlocked) !== undefined && canOpenLowPorts(),
      user: { uid: SANDBOX_ID, gid: SANDBOX_ID },
      program: (name) => [FIXED_PATHS[name] ?? name],
    };
  };
  return { scratch, command, program, layOut };
}
