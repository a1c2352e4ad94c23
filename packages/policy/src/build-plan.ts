import type { Decision } from '@plugproof/core';
import {
  type Grant,
  type Origin,
  type Plan,
  type SandboxRequest,
  type ServerPlan,
  type ServerRequest,
  strictest,
} from './plan.ts';

export interface Policy {
  /** Refuse `none` and `custom`, even when typed. */
  readonly requireSandbox?: boolean;
}

export function buildPlan(requests: readonly ServerRequest[], sandbox: SandboxRequest, policy: Policy = {}): Plan {
  const servers = requests.map((request) => planServer(request, sandbox, policy));
  return { formatVersion: 1, decision: strictest(servers), sandbox: planSandbox(sandbox), servers };
}

export const planSandbox = ({ backend, image, runtime, limits, observe }: SandboxRequest): Plan['sandbox'] => ({
  backend: backend.value,
  image: image?.value,
  runtime,
  limits,
  observe,
});

/** Works out what a server is granted, and whether that needs anyone's approval. */
export function planServer<Text>(
  request: ServerRequest<Text>,
  sandbox: SandboxRequest,
  policy: Policy,
): ServerPlan<Text> {
  const { target, name, hosts, launch, variables, mounts, sharedPaths, values } = request;
  const [secrets, network] = [valuesOf(request.secrets), valuesOf(request.allowHosts)];
  const unconfined = launch.kind !== 'remote' && ['none', 'custom'].includes(sandbox.backend.value);
  const writesOutside = sharedPaths?.some(({ writable }) => writable) ?? false;
  const exposed = unconfined || secrets.length > 0 || network.length > 0 || writesOutside;
  const seesOutside = Boolean(request.outsidePaths?.length || sharedPaths);
  const asked = request.calls?.value;
  // Where a call can reach the real world, neither a server's own hint nor a blanket "all" picks the tool.
  const calls = exposed ? (typeof asked === 'object' ? asked : 'none') : (asked ?? request.defaultCalls ?? 'read-only');
  const allowed = request.allowedTools?.value ?? [];
  const allowedTools = exposed && allowed === 'all' ? [] : allowed;
  return {
    target,
    name,
    hosts,
    launch,
    variables,
    mounts,
    sharedPaths,
    values,
    secrets,
    network,
    calls,
    allowedTools,
    callsWithheld: exposed && asked !== undefined && asked !== calls,
    risk: unconfined || (secrets.length > 0 && network.length > 0) ? 'high' : exposed || seesOutside ? 'medium' : 'low',
    ...decideGrants(request, sandbox, policy, { unconfined, exposed }),
  };
}

function decideGrants(
  request: ServerRequest<unknown>,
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
    ...describe(request.outsidePaths ?? [], 'a path outside the target:'),
    ...(request.sharedPaths ?? []).map(({ path, writable }) => ({
      value: `${writable ? 'write' : 'read'} access to ${path}`,
      from: 'flag' as const,
    })),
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
  const fromFlag = valuesOf(grants.filter((grant) => grant.from === 'flag'));
  const fromFile = valuesOf(grants).filter((value) => !fromFlag.includes(value));
  const joined = (from: Origin, values: string[]) =>
    values.length > 0 ? [{ from, value: `${lead} ${values.join(', ')}` }] : [];
  return [...joined('flag', fromFlag), ...joined('file', fromFile)];
}
