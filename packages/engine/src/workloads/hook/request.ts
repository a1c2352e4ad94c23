import { HOST_NAMES, type NotChecked, PLACES } from '@plugproof/core';
import { HOSTS, INLINE_SHELL, installsDependencies } from '@plugproof/manifest-schema/internal';
import { findDenial, type WorkloadOutcome, type WorkloadRequest } from '@plugproof/policy/internal';
import { otherHookGaps } from '@plugproof/rules/internal';
import { namesOfTarget } from '../../entries/names.ts';
import type { Inspected } from '../../inspect/inspect.ts';
import { withSharedPaths } from '../../plan/shared-paths.ts';
import type { Planning } from '../kind.ts';
import { DRIVER } from './driver.ts';
import { type HostedHook, hooksById } from './hooks.ts';
import { unstartedHook } from './outcome.ts';

export function requestHooks(inspected: Inspected, planning: Planning): (WorkloadRequest | WorkloadOutcome)[] {
  const { path: target } = inspected.found;
  const all = [...hooksById(inspected)];
  const others = otherHookGaps(all.map(([, { hook }]) => hook)).map((gap) => ({ ...gap, target }));
  return [
    ...all
      .filter(([, { hook }]) => hook.type === 'command')
      .map(([id, each]) => requestHook(id, each, inspected, planning)),
    ...(others.length > 0 ? [{ target, findings: [], notChecked: others }] : []),
  ];
}

function requestHook(id: string, hosted: HostedHook, inspected: Inspected, planning: Planning) {
  const { hook, host } = hosted;
  const { found, target } = inspected;
  const { launch: settings } = planning;
  const contract = HOSTS[host].hooks;
  const skip = (reason: string, required = true) => {
    const gap: NotChecked = { code: 'hooks-not-run', what: 'hooks', reason, required: required || undefined };
    return unstartedHook(hosted, found.path, gap, settings.literalSecrets);
  };
  if (!contract) return skip(`plugproof does not know how ${HOST_NAMES[host]} runs hooks`);
  if (!hook.command) return skip('there is no command for this system', false);
  if (hook.event !== INLINE_SHELL && !Object.hasOwn(contract.events, hook.event))
    return skip(`plugproof knows of no event ${hook.event} in ${HOST_NAMES[host]}`, false);
  if (found.kind !== 'package' || target.origin === 'file') return skip('the target is one file; gate its folder');
  if (['none', 'custom'].includes(settings.sandbox.backend.value))
    return skip('hooks run only in a sandbox that plugproof can verify');

  const { command, args, env, cwd = [{ folder: 'project' }], variables = [] } = contract.start(hook, target);
  const format = HOSTS[host].plugin?.format;
  const installDependencies =
    format !== undefined && target.formats.includes(format) && installsDependencies(format) && !!target.packageJson;
  const denied = findDenial(settings.policy.deny, namesOfTarget(target))?.glob;
  return {
    id,
    kind: 'hook',
    target: found.path,
    name: hook.event === INLINE_SHELL ? `inline shell in ${hook.at.file}` : `${hook.event} hook`,
    hosts: [host],
    launch: { kind: 'stdio', command, args, env, cwd },
    variables,
    ...withSharedPaths(
      {
        installs: [{ kind: 'copy', target: found.path, bundle: false, installDependencies }],
        mounts: [`${PLACES.package} (a copy of what ships)`],
        command: DRIVER,
      },
      planning,
    ),
    values: settings.values,
    secrets: settings.secrets,
    allowHosts: settings.allowHosts,
    calls: { value: 'none', from: 'flag' },
    objections: denied ? [`policy.deny has "${denied}"`] : [],
  } satisfies WorkloadRequest;
}
