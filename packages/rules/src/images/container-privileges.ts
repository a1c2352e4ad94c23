import { posix } from 'node:path';
import { type ContainerMount, type ContainerRun, type RunOption, switchedOn } from '@plugproof/core/internal';
import { defineRule } from '../rule.ts';
import { containerRuns } from './runs.ts';

interface Opening {
  readonly arg: number;
  readonly message: string;
  readonly severity?: 'warning';
}

const HOME =
  /^(?:~|<home>|<env:(?:HOME|USERPROFILE)>|\$\{?(?:env:)?(?:HOME|USERPROFILE|userHome)\}?|%USERPROFILE%|\/root|(?:\/home|(?:[a-z]:|(?:\/mnt)?\/[a-z])?\/Users)(?:\/(?!Shared$|Public$)[^/]+)?)$/i;
const ENGINE_SOCKET =
  /(?:^|\/)(?:docker(?:\.raw)?|podman|containerd|crio)\.sock$|\/pipe\/docker_engine$|^(?:\/var)?\/run(?:\/(?:docker|podman|containerd))?$/;
const NAMESPACES: Readonly<Record<string, string>> = {
  pid: 'processes',
  network: 'network',
  ipc: 'shared memory',
  uts: 'host name',
  userns: 'users',
  cgroupns: 'control groups',
};

export const containerPrivileges = defineRule({
  id: 'security/container-privileges',
  severity: 'error',
  summary: 'A container is given the machine that it runs on',
  why: "`--privileged`, `--pid=host`, the engine's socket, or a mount of the whole disk or a whole home leaves the container no boundary, while its users believe that it has one. The machine's other namespaces, broad capabilities and a profile that is switched off are warnings.",
  fix: 'Remove it, and mount only the folder that the server works on. If controlling the machine is its job, waive this finding.',
  needs: ['target'],
  check: ({ target }) =>
    containerRuns(target).flatMap(({ server, run, at }) =>
      openingsOf(run).map(({ arg, ...hit }) => ({
        ...hit,
        at: at(arg),
        key: `${server.name} ${hit.message}`,
        server: server.name,
      })),
    ),
});

function openingsOf(run: ContainerRun): Opening[] {
  const [privileged, socket] = [switchedOn(run, 'privileged'), switchedOn(run, 'use-api-socket')];
  return [
    ...(privileged
      ? [{ arg: privileged.arg, message: '--privileged gives the container full control of the machine' }]
      : []),
    ...(socket
      ? [{ arg: socket.arg, message: "--use-api-socket gives the container the engine's socket, and so the machine" }]
      : []),
    ...run.options.flatMap(byOption),
    ...run.mounts.flatMap(byMount),
  ];
}

function byOption({ name, value, arg }: RunOption): Opening[] {
  const written = `--${name}=${value}`;
  if (Object.hasOwn(NAMESPACES, name) && value === 'host') {
    const message = `${written} shares the machine's ${NAMESPACES[name]} with the container`;
    return [{ arg, message, severity: name === 'pid' ? undefined : 'warning' }];
  }
  const weakens =
    /^--cap-add=(?:CAP_)?(?:ALL|SYS_ADMIN|SYS_MODULE|SYS_RAWIO|DAC_READ_SEARCH)$/i.test(written) ||
    /^--security-opt=(?:seccomp|apparmor|systempaths)[=:]unconfined$/.test(written);
  return weakens ? [{ arg, message: `${written} weakens the container's boundary`, severity: 'warning' }] : [];
}

function byMount({ source, arg }: ContainerMount): Opening[] {
  if (source === undefined) return [];
  const path = posix.normalize(source.replaceAll('\\', '/')).replace(/(?<=.)\/$/, '');
  if (ENGINE_SOCKET.test(path))
    return [{ arg, message: `the mount of ${source} gives the container the engine's socket, and so the machine` }];
  if (/^(?:\/|[a-z]:)$/i.test(path))
    return [{ arg, message: `the mount of ${source} shows the container the whole disk` }];
  const shown = source.replace('<home>', '~');
  return HOME.test(path)
    ? [{ arg, message: `the mount of ${shown} shows the container a whole home, with its keys and logins` }]
    : [];
}
