import { type Stats, statSync } from 'node:fs';
import { isSecretName, PlugproofError, type StdioLaunch } from '@plugproof/core';
import { mapValues, usage, type Word } from '@plugproof/core/internal';
import type { WorkloadRequest } from '@plugproof/policy/internal';
import { quotesMadeUpValue } from '@plugproof/rules/internal';
import type { Inspected } from '../inspect/inspect.ts';
import { configWord, secretsIn } from '../resolve/direct-targets.ts';
import type { Planning } from '../workloads/kind.ts';
import { guessFrom } from '../workloads/server/guess/guess.ts';
import { madeUpValue } from '../workloads/server/guess/values.ts';
import type { ProbeResult } from '../workloads/server/probe.ts';
import { requestServers } from '../workloads/server/request.ts';

const WHAT_IT_TAKES =
  'approve takes an npm or Python package, an image, a URL, or an npx, uvx or docker command after --.';

/** The one server of a target that a lock can hold, as `serve` will start it: with nothing of the working folder. */
export function lockableRequest(inspected: Inspected, planning: Planning): WorkloadRequest {
  const { found, target } = inspected;
  const all = requestServers(inspected, planning);
  const request = all
    .filter((each) => 'id' in each)
    .find(({ launch }) => found.kind === 'direct' || launch.kind === 'bin');
  if (!request && target.formats.join() === 'client-config')
    throw usage(
      `${found.path} is a host's configuration, and approve takes one server`,
      "Remove that server's entry, and type its command: plugproof approve --name NAME --client HOST -- COMMAND",
    );
  if (!request) {
    const [reason] = all.flatMap((each) => ('findings' in each ? each.notChecked : [])).map((gap) => gap.reason);
    const hint = target.formats.includes('server-json')
      ? 'For a registry entry, use plugproof import --serve.'
      : `${WHAT_IT_TAKES} A host starts a plugin by itself, so gate that.`;
    throw usage(`${found.path}: ${reason ?? 'it has no server that can be locked'}`, hint);
  }
  const install = request.installs.at(-1);
  if (install?.kind === 'unsupported') throw new PlugproofError('unavailable', install.reason, { hint: WHAT_IT_TAKES });
  if (!install || !request.command) return withReferences(request, planning.launch);
  if (install.kind !== 'package' && (install.kind !== 'registry' || install.local))
    throw usage('that command starts files of this machine, which a lock cannot pin', WHAT_IT_TAKES);
  const mounts = request.mounts.slice(
    found.kind === 'direct' && request.installs.length > 1 ? -1 - (request.sharedPaths?.length ?? 0) : 0,
  );
  const command = { ...request.command, cwd: [{ folder: 'project' } as const] };
  return withReferences({ ...request, installs: [install], mounts, outsidePaths: undefined, command }, planning.launch);
}

/**
 * In a typed argument or value, `${env:NAME}` is a secret, since the lock must not hold the value itself. What the
 * package declares comes before the typed arguments, and stays text.
 */
function withReferences(request: WorkloadRequest, { args, values }: Planning['launch']): WorkloadRequest {
  const { launch, command, secrets } = request;
  const typed = args?.value ?? [];
  const withTyped = (words: readonly Word[]) => [
    ...words.slice(0, words.length - typed.length),
    ...typed.map((text) => (text === '' ? [text] : configWord(text))),
  ];
  const read = (word: Word): Word =>
    word.flatMap((part) => (typeof part === 'string' && part ? configWord(part) : [part]));
  return {
    ...request,
    launch: launch.kind === 'remote' ? launch : { ...launch, args: withTyped(launch.args) },
    command: command && { ...command, args: withTyped(command.args) },
    values: mapValues(values, read),
    secrets: [...secrets, ...secretsIn([typed, values]).map((value) => ({ value, from: 'flag' as const }))],
  };
}

export const hasGrants = ({ secrets, allowHosts, sharedPaths = [] }: WorkloadRequest): boolean =>
  secrets.length > 0 || allowHosts.length > 0 || sharedPaths.some(({ writable }) => writable);

/** The same server with nothing that a call could harm, so that every tool may be called. */
export function isolated(request: WorkloadRequest): WorkloadRequest {
  const names = request.secrets.map(({ value }) => value);
  const madeUp = (word: Word): Word =>
    word.map((part) => (typeof part === 'object' && 'variable' in part ? madeUpValue(part.variable) : part));
  const asCopy = (path: string, stats?: Stats) => ({ path, writable: false, copied: stats?.isDirectory() });
  return {
    ...request,
    secrets: [],
    allowHosts: [],
    variables: [...request.variables, ...names.map((name) => ({ name, required: true, secret: true }))],
    values: mapValues(request.values, madeUp),
    mounts: request.mounts.map((mount) => mount.replace(/ \(writable\)$/, ' (a copy)')),
    sharedPaths: request.sharedPaths?.map((each) => (each.writable ? asCopy(each.path, statSync(each.path)) : each)),
  };
}

/** Takes over what a guess found out, such as a subcommand for stdio, and none of what it made up. */
export function withGuessedStart(request: WorkloadRequest, result: ProbeResult): WorkloadRequest {
  const { launch, command, values } = request;
  if (launch.kind === 'remote' || !command) return request;
  const { bin, args = [], env = {} } = result.assumed ? guessFrom(result.assumed) : {};
  const serves = servedAt(result);
  const isWord = (arg: string) => /^[a-z-][\w=-]*$/i.test(arg) && !quotesMadeUpValue(arg) && !isSecretName(arg);
  const added = args.every(isWord) ? args.map((arg) => [arg]) : [];
  const settings = Object.entries(env).filter(([, value]) => value === 'stdio');
  return {
    ...request,
    launch: {
      ...launch,
      args: [...launch.args, ...added],
      ...(bin && { bin }),
      ...(serves && { serves }),
    },
    command: { ...command, args: [...command.args, ...added], ...(bin && { program: { bin } }) },
    values: { ...values, ...Object.fromEntries(settings.map(([name, value]) => [name, [value]])) },
  };
}

/** Where a server that turned out to speak HTTP was found. */
export const servedAt = ({ servedAt: url, observation }: ProbeResult): StdioLaunch<Word>['serves'] =>
  url === undefined
    ? undefined
    : { url: [url], transport: observation.transport === 'sse' ? 'sse' : 'streamable-http' };
