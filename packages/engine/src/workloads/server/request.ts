import type { Launch, RemoteLaunch } from '@plugproof/core';
import { allowsUrl, endpointOf, mapLaunch, parseAllowedHost, spell, type Word } from '@plugproof/core/internal';
import type { ConfigServer, Server } from '@plugproof/manifest-schema';
import type { Grant, Origin } from '@plugproof/policy';
import { findDenial, type WorkloadOutcome, type WorkloadRequest } from '@plugproof/policy/internal';
import { forbidsLaunch } from '@plugproof/rules';
import { namesOfServer, namesOfTarget } from '../../entries/names.ts';
import type { Inspected } from '../../inspect/inspect.ts';
import { planCode } from '../../plan/code.ts';
import { withSharedPaths } from '../../plan/shared-paths.ts';
import { secretsIn } from '../../resolve/direct-targets.ts';
import type { LaunchSettings } from '../../settings.ts';
import type { Planning } from '../kind.ts';
import { configEntryOf, serversById } from './servers.ts';
import { skipServer, whyNoLaunch, whyServed } from './skipped.ts';

export const requestServers = (inspected: Inspected, planning: Planning): (WorkloadRequest | WorkloadOutcome)[] =>
  Array.from(serversById(inspected), ([id, server]) =>
    requestServer(id, server, (server.format === 'command' && inspected.command) || inspected, planning),
  );

function requestServer(id: string, server: Server, inspected: Inspected, planning: Planning) {
  if (!server.words) return skipServer(server, inspected, whyNoLaunch(server, inspected));
  const served = whyServed(server, planning.launch);
  if (served) return skipServer(server, inspected, served);
  const { found } = inspected;
  const { name, hosts, variables, format } = server;
  const settings = planning.launch;
  const entry = configEntryOf(server, inspected);
  const from: Origin = found.kind === 'direct' ? found.from : 'file';
  // The configuration's `args` are for servers that it does not describe itself.
  const added = settings.args?.from === 'file' && entry && from === 'file' ? undefined : settings.args;
  const launch = withSettings(server.words, added?.value ?? [], settings);
  const asked = [
    ...settings.allowHosts,
    ...(entry?.allowHosts ?? []).map((host) => ({ value: parseAllowedHost(host, `${found.path}: allowHosts`), from })),
  ];
  const allowHosts = launch.kind === 'remote' ? consentToContact(launch, asked, entry && from, settings) : asked;
  if ('reason' in allowHosts) return skipServer(server, inspected, allowHosts);
  const headerSecrets = launch.kind === 'remote' ? Object.keys(settings.headerSecrets) : [];
  return {
    id,
    kind: 'server',
    target: found.path,
    name,
    hosts,
    launch,
    variables,
    ...(launch.kind === 'remote'
      ? { installs: [], mounts: [] }
      : withSharedPaths(planCode({ inspected, format, launch, variables, added }, planning), planning)),
    values: settings.values,
    secrets: [
      ...settings.secrets,
      ...secretsIn(entry).map((value) => ({ value, from })),
      ...headerSecrets.map((value) => ({ value, from: 'flag' as const })),
    ],
    allowHosts,
    calls: settings.calls,
    defaultCalls: 'all',
    allowedTools: allowedTools(name, entry, planning),
    objections: objectionsTo(server, mapLaunch(launch, spell), inspected, settings),
  } satisfies WorkloadRequest;
}

function withSettings(
  launch: Launch<Word>,
  args: readonly string[],
  { headers, serves }: LaunchSettings,
): Launch<Word> {
  if (launch.kind === 'remote') return { ...launch, headers: { ...launch.headers, ...headers } };
  return {
    ...launch,
    args: [...launch.args, ...args.map((text) => [text])],
    ...(serves && { serves: { ...serves, url: [serves.url] } }),
  };
}

/** The grants with the server's own endpoint among them, or why it is not contacted. `namedBy` is who gave its URL. */
function consentToContact(
  { url, transport }: RemoteLaunch<Word>,
  grants: readonly Grant<string>[],
  namedBy: Origin | undefined,
  { values }: LaunchSettings,
): readonly Grant<string>[] | { readonly reason: string } {
  if (transport === 'ws') return { reason: 'plugproof does not speak MCP over WebSocket' };
  // Only literal values are put in. A secret may fill a URL's path, but never choose its host.
  const text = spell(
    url.flatMap((part) => (typeof part === 'object' && 'variable' in part && values[part.variable]) || [part]),
  );
  if (!URL.canParse(text)) return { reason: 'its URL needs a value; give it with --env' };
  const endpoint = endpointOf(new URL(text));
  const covers = ({ value }: Grant<string>) => allowsUrl([value], new URL(text));
  const consents = [...grants.filter(covers).map(({ from }) => from), ...(namedBy ? [namedBy] : [])];
  if (consents.length === 0)
    return {
      reason: `its URL is in a manifest; --allow-host ${endpoint.replace(/:443$/, '')} lets plugproof contact it`,
    };
  return [...grants.filter((grant) => !covers(grant)), ...consents.map((from) => ({ value: endpoint, from }))];
}

function allowedTools(
  name: string,
  entry: ConfigServer | undefined,
  { launch, scenario, scenarioFrom = 'flag' }: Planning,
): WorkloadRequest['allowedTools'] {
  const steps = scenario?.gather.filter((step) => (step.server ?? name) === name) ?? [];
  const inScenario = [...new Set(steps.map(({ tool }) => tool))].sort();
  const fromFlag = launch.calls?.from === 'flag' ? launch.calls.value : undefined;
  if (fromFlag === 'all') return { value: inScenario.length > 0 ? inScenario : fromFlag, from: 'flag' };
  if (fromFlag === 'none') return { value: [], from: 'flag' };
  if (typeof fromFlag === 'object') return { value: fromFlag, from: 'flag' };
  const fromFile = entry?.allowedTools ?? launch.allowedTools;
  return fromFile ? { value: fromFile, from: 'file' } : { value: inScenario, from: scenarioFrom };
}

function objectionsTo(
  server: Server,
  launch: Launch,
  { findings, target }: Inspected,
  { policy }: LaunchSettings,
): string[] {
  const denied =
    policy.deny && findDenial(policy.deny, [...namesOfServer(server, launch), ...namesOfTarget(target)])?.glob;
  return [
    ...findings
      .filter((finding) => finding.server === server.name && forbidsLaunch(finding))
      .map(({ rule, message }) => `${message} (${rule})`),
    ...(denied ? [`policy.deny has "${denied}"`] : []),
  ];
}
