import type { Decision } from '@plugproof/core';
import { type Grant, type Plan, type SandboxRequest, type ServerPlan, type ServerRequest, strictest } from './plan.ts';

export interface Policy {
  /** Refuse `none` and `custom`, even when typed. */
  readonly requireSandbox?: boolean;
}

export function buildPlan(requests: readonly ServerRequest[], sandbox: SandboxRequest, policy: Policy = {}): Plan {
  const servers = requests.map((request) => planServer(request, sandbox, policy));
  const { backend, image, runtime, limits, observe } = sandbox;
  return {
    formatVersion: 1,
    decision: strictest(servers),
    sandbox: { backend: backend.value, image: image?.value, runtime, limits, observe },
    servers,
  };
}

function planServer(request: ServerRequest, sandbox: SandboxRequest, policy: Policy): ServerPlan {
  const { target, name, hosts, launch, variables, mounts, values } = request;
  const [secrets, network] = [valuesOf(request.secrets), valuesOf(request.allowHosts)];
  const unconfined = launch.kind !== 'remote' && ['none', 'custom'].includes(sandbox.backend.value);
  const exposed = unconfined || secrets.length > 0 || network.length > 0;
  const asked = request.calls?.value;
  // Where a call can reach the real world, neither a server's own hint nor a blanket "all" picks the tool.
  const calls = exposed ? (typeof asked === 'object' ? asked : 'none') : (asked ?? 'read-only');
  const allowed = request.allowedTools?.value ?? [];
  const allowedTools = exposed && allowed === 'all' ? [] : allowed;
  return {
    target,
    name,
    hosts,
    launch,
    variables,
    mounts,
    values,
    secrets,
    network,
    calls,
    allowedTools,
    callsWithheld: exposed && asked !== undefined && asked !== calls,
    risk: unconfined || (secrets.length > 0 && network.length > 0) ? 'high' : exposed ? 'medium' : 'low',
    ...judge(request, sandbox, policy, { unconfined, exposed }),
  };
}

function judge(
  request: ServerRequest,
  { backend, image }: SandboxRequest,
  policy: Policy,
  { unconfined, exposed }: { unconfined: boolean; exposed: boolean },
): { decision: Decision; reasons: readonly string[] } {
  if (request.objections.length > 0) return { decision: 'deny', reasons: request.objections };
  if (unconfined && policy.requireSandbox) {
    return {
      decision: 'sandbox-required',
      reasons: ['policy.requireSandbox demands a sandbox that plugproof can verify'],
    };
  }
  if (unconfined && backend.value === 'none' && backend.from === 'file') {
    return {
      decision: 'sandbox-required',
      reasons: ['a file asks for no sandbox, which only a typed --sandbox none grants'],
    };
  }
  const tools = [request.calls, request.allowedTools].flatMap((grant) =>
    exposed && typeof grant?.value === 'object' ? grant.value.map((value) => ({ value, from: grant.from })) : [],
  );
  const grants: Grant<string>[] = [
    ...(unconfined
      ? [{ ...backend, value: backend.value === 'none' ? 'no sandbox' : 'a boundary that plugproof cannot verify' }]
      : []),
    ...(image && request.launch.kind !== 'remote' ? [{ ...image, value: `the image ${image.value}` }] : []),
    ...describe(request.allowHosts, 'network access to'),
    ...describe(request.secrets, 'the secret'),
    ...describe(tools, 'calls to'),
  ];
  if (grants.length === 0) return { decision: 'allow', reasons: ['confined, with no network and no secrets'] };
  return {
    decision: grants.some((grant) => grant.from === 'file') ? 'review' : 'allow',
    reasons: grants.map(({ value, from }) => (from === 'file' ? `a file asks for ${value}` : `you granted ${value}`)),
  };
}

const valuesOf = (grants: readonly Grant<string>[]): string[] =>
  [...new Set(grants.map((grant) => grant.value))].sort();

/** One grant for each origin. What a file asks for and the user also typed is the user's. */
function describe(grants: readonly Grant<string>[], lead: string): Grant<string>[] {
  const typed = valuesOf(grants.filter((grant) => grant.from === 'flag'));
  const filed = valuesOf(grants).filter((value) => !typed.includes(value));
  return (
    [
      ['flag', typed],
      ['file', filed],
    ] as const
  )
    .filter(([, values]) => values.length > 0)
    .map(([from, values]) => ({ from, value: `${lead} ${values.join(', ')}` }));
}
