import type { RemoteLaunch, StdioLaunch } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import { PROJECT, word } from '../../words.ts';
import { fillArguments, tokensOf } from './arguments.ts';
import type { Input, RegistryEndpoint, RegistryPackage } from './entry.ts';
import { fillPairs, fillTemplate, fillUrl, holesIn, valuesOf, type WordAnswer } from './inputs.ts';
import { runnerFor } from './runners.ts';

const httpTransport = ({ type }: RegistryEndpoint) => (type === 'streamable-http' || type === 'sse' ? type : undefined);

/** Why no client could use this package, if there is a reason. */
export function packageObstacle({ registryType, identifier, transport }: RegistryPackage): string | undefined {
  if (registryType === undefined) return 'it has no registryType';
  if (!runnerFor(registryType))
    return registryType === 'mcpb'
      ? 'an mcpb bundle is installed from its file, not started by a command'
      : `the registry type "${registryType}" is not supported (npm, pypi, oci and nuget are)`;
  if (!identifier) return 'it has no identifier';
  // Anything else could be read as an option of the launcher, or as a URL or folder to install from.
  const name = registryType === 'oci' ? /^\w\S*$/ : /^(?:@[\w.-]+\/)?\w[\w.-]*(?:\[[\w,-]+\])?$/;
  if (!name.test(identifier)) return `its identifier "${identifier}" is not a package name`;
  // The early drafts had no transport, and meant stdio.
  return transport.type === undefined || transport.type === 'stdio' ? undefined : remoteObstacle(transport);
}

export function remoteObstacle(endpoint: RegistryEndpoint): string | undefined {
  if (endpoint.type === undefined) return 'it has no transport type';
  if (!httpTransport(endpoint)) return `the transport "${endpoint.type}" is not supported`;
  return endpoint.url ? undefined : 'it has no url';
}

export const remoteLaunch = (remote: RegistryEndpoint, answer: WordAnswer): RemoteLaunch<Word> => ({
  kind: 'remote',
  url: fillUrl(remote.url ?? '', remote.variables, answer),
  transport: httpTransport(remote),
  headers: fillPairs(remote.headers, answer, false),
});

/** What the package's own program is given, whatever starts it. */
export function programInputs(
  pkg: RegistryPackage,
  answer: WordAnswer,
): Pick<StdioLaunch<Word>, 'args' | 'env' | 'serves'> {
  const { url = '' } = pkg.transport;
  const holes = holesIn(url);
  const names = ({ name, valueHint }: Input) => [name, name?.replace(/^-+/, ''), valueHint];
  const needed = (input: Input) =>
    holes.some((hole) => names(input).includes(hole)) ? { ...input, required: true } : input;
  const variables = pkg.environmentVariables.map(needed);
  const args = pkg.packageArguments.map(needed);
  const inputs = [...variables, ...args, ...pkg.runtimeArguments.map(needed)];
  const fill = (hole: string) => {
    const input = inputs.find((candidate) => names(candidate).includes(hole));
    if (input) return valuesOf(input, input.name ?? hole, answer, variables.includes(input) ? hole : undefined)[0];
    const declared = inputs.find((candidate) => candidate.variables.has(hole));
    return fillUrl(`{${hole}}`, declared?.variables ?? pkg.transport.variables, answer);
  };
  const transport = httpTransport(pkg.transport);
  return {
    args: tokensOf(fillArguments(args, answer)),
    env: fillPairs(variables, answer, true),
    ...(transport && { serves: { url: fillTemplate(url, fill), transport } }),
  };
}

/** Undefined exactly when `packageObstacle` gives a reason. */
export function packageLaunch(pkg: RegistryPackage, answer: WordAnswer): StdioLaunch<Word> | undefined {
  const { identifier, version, registryBaseUrl: baseUrl } = pkg;
  const runner = runnerFor(pkg.registryType);
  if (!runner || !identifier || packageObstacle(pkg)) return undefined;
  const inputs = joinDetached(pkg.runtimeArguments).filter(
    ({ name, value }) => !runner.own.includes(name ?? value ?? ''),
  );
  const runtime = fillArguments(inputs, answer);
  const program = programInputs(pkg, answer);
  const built = runner.build({ identifier, version, baseUrl, runtime, ...program });
  return { kind: 'stdio', command: word(runner.command), cwd: PROJECT, ...program, ...built };
}

/** Entries also write `-e NAME` and `--from SPEC` as two arguments. */
function joinDetached(inputs: readonly Input[]): Input[] {
  const joined: Input[] = [];
  for (const input of inputs) {
    const last = joined.at(-1);
    const flag = last?.name === undefined ? last?.value : (last.value ?? last.default) === undefined && last.name;
    const detached = flag && input.name === undefined && ['-e', '--env', '--from', '-p', '--package'].includes(flag);
    if (detached) joined[joined.length - 1] = { ...input, name: flag };
    else joined.push(input);
  }
  return joined;
}
