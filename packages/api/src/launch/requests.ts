import { basename } from 'node:path';
import { globMatcher, type Launch, type NotChecked, type RemoteLaunch, type ServerReport } from '@plugproof/core';
import type { ConfigServer, Server } from '@plugproof/manifest-schema';
import type { Grant, ServerRequest } from '@plugproof/policy';
import { forbidsLaunch } from '@plugproof/rules';
import { secretsIn } from '../job/direct-targets.ts';
import type { Examined } from '../job/examine.ts';
import type { Job } from '../job/job.ts';
import { commandOf, distinctServers, unstarted } from '../job/unstarted.ts';
import { fromFile, fromFlag, type Grants, parseHost } from './grants.ts';
import { servesAt } from './http-mode.ts';
import { type Recipe, recipeFor } from './recipe.ts';
import type { Stager } from './stager.ts';

/** A server that is to be planned. */
export interface Wanted {
  readonly examined: Examined;
  readonly server: Server;
  readonly entry?: ConfigServer;
  readonly request: ServerRequest;
  /** Absent for a remote server. */
  readonly recipe?: Recipe;
}

/** A server that no plan will hold. */
export interface Unwanted {
  readonly examined: Examined;
  readonly report: ServerReport;
  readonly gap: NotChecked;
}

export interface Asking {
  readonly job: Job;
  readonly grants: Grants;
  readonly stager: Stager;
  /** By server, the tools that a typed scenario names. */
  readonly named?: (server: string) => readonly string[];
}

export async function requestServers(examined: Examined, asking: Asking): Promise<(Wanted | Unwanted)[]> {
  const results: (Wanted | Unwanted)[] = [];
  for (const server of distinctServers(examined.target)) results.push(await requestServer(examined, server, asking));
  return results;
}

async function requestServer(examined: Examined, server: Server, asking: Asking): Promise<Wanted | Unwanted> {
  const { job, grants, stager } = asking;
  const { found } = examined;
  const pass = (reason: string, required?: boolean): Unwanted => ({
    examined,
    report: unstarted(server, reason),
    gap: { what: `server ${server.name}`, reason, required, target: found.path, server: server.name },
  });
  if (!server.launch)
    return pass(
      server.unstarted?.reason ?? 'there is nothing here that a host would start',
      server.unstarted?.required,
    );
  const entry = found.source ? undefined : found.entries[server.name];
  const own = !found.source && found.from === 'flag' ? fromFlag : fromFile;
  const launch = withOptions(server.launch, entry !== undefined && own === fromFile, asking);
  let allowHosts = [
    ...grants.allowHosts,
    ...(entry?.allowHosts ?? []).map((host) => own(parseHost(host, `${found.path}: allowHosts`))),
  ];
  if (launch.kind === 'remote') {
    if (launch.transport === 'ws') return pass('plugproof does not speak MCP over WebSocket');
    const endpoint = endpointOf(launch, grants);
    if (!endpoint) return pass('its URL needs a value; give it with --env');
    const consents = [...allowHosts.filter(({ value }) => covers(value, endpoint)), ...(entry ? [own(endpoint)] : [])];
    if (consents.length === 0)
      return pass(`its URL is in a manifest; --allow-host ${endpoint.replace(/:443$/, '')} lets plugproof contact it`);
    allowHosts = [
      ...allowHosts.filter(({ value }) => !covers(value, endpoint)),
      ...consents.map(({ from }) => ({ value: endpoint, from })),
    ];
  }
  const recipe = launch.kind === 'remote' ? undefined : await recipeFor(launch, { examined, server, job, stager });
  const request: ServerRequest = {
    target: found.path,
    name: server.name,
    hosts: server.hosts,
    launch,
    variables: server.variables,
    mounts: recipe?.mounts ?? [],
    values: grants.values,
    secrets: [
      ...grants.secrets,
      ...secretsIn(entry).map(own),
      ...(launch.kind === 'remote' ? Object.keys(grants.headerSecrets).map(fromFlag) : []),
    ],
    allowHosts,
    calls: grants.calls,
    allowedTools: allowedTools(server.name, entry, asking),
    objections: objectionsTo(examined, server, launch, job),
  };
  return { examined, server, entry, request, recipe };
}

function withOptions(launch: Launch, configured: boolean, { job, grants }: Asking): Launch {
  if (launch.kind === 'remote') return { ...launch, headers: { ...launch.headers, ...grants.headers } };
  const args = job.options.args ?? (configured ? [] : (job.config.value.args ?? []));
  const { serves } = job.options;
  return { ...launch, args: [...launch.args, ...args], ...(serves !== undefined && { serves: servesAt(serves) }) };
}

/** `HOST:PORT`, once the literal values are in. A secret may fill a URL's path, but never choose its host. */
function endpointOf({ url }: RemoteLaunch, { values }: Grants): string | undefined {
  const filled = url.replace(/<env:([^>]+)>/g, (whole, name: string) => values[name] ?? whole);
  if (!URL.canParse(filled)) return undefined;
  const { hostname, port, protocol } = new URL(filled);
  return `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
}

const covers = (allowed: string, endpoint: string) => allowed === endpoint || allowed === endpoint.replace(/:\d+$/, '');

function allowedTools(
  name: string,
  entry: ConfigServer | undefined,
  { job, grants, named }: Asking,
): Grant<'all' | readonly string[]> | undefined {
  const typed = grants.calls?.from === 'flag' ? grants.calls.value : undefined;
  const scenario = named?.(name) ?? [];
  if (typed === 'all') return fromFlag(scenario.length > 0 ? scenario : typed);
  if (typed === 'none') return fromFlag([]);
  if (typeof typed === 'object') return fromFlag(typed);
  const filed = entry?.allowedTools ?? job.config.value.allowedTools;
  return filed ? fromFile(filed) : fromFlag(scenario);
}

function objectionsTo({ findings, target }: Examined, server: Server, launch: Launch, { config }: Job): string[] {
  const [program = '', ...args] = commandOf(launch) ?? [];
  const names = [server.name, target.name, basename(program), ...args.map((arg) => arg.replace(/(?<=.)@[^/]*$/, ''))];
  const denied = config.value.policy?.deny?.find((glob) => names.some(globMatcher([`./${glob}`])));
  return [
    ...findings
      .filter((finding) => finding.server === server.name && forbidsLaunch(finding))
      .map(({ rule, message }) => `${message} (${rule})`),
    ...(denied ? [`policy.deny has "${denied}"`] : []),
  ];
}
