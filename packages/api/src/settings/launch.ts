import { resolve } from 'node:path';
import { isNamedSecret } from '@plugproof/core';
import { parseAllowedHost, spell, usage, type Word } from '@plugproof/core/internal';
import { type Context, configWord, type LaunchSettings, secretsIn } from '@plugproof/engine/internal';
import type { Config } from '@plugproof/manifest-schema';
import type { Calls, Grant } from '@plugproof/policy';
import type { LoadedConfig } from './config.ts';
import { parseHeaders } from './headers.ts';
import { parseMounts } from './mounts.ts';
import type { AnyOptions } from './options.ts';
import { contactOf } from './targets.ts';

const MiB = 2 ** 20;
const DEFAULT_TIMEOUT_SECONDS = 60;

const fromFlag = <T>(value: T): Grant<T> => ({ value, from: 'flag' });
const fromFile = <T>(value: T): Grant<T> => ({ value, from: 'file' });

/** A flag wins over the file. */
const either = <T>(flag: T | undefined, file: T | undefined): Grant<T> | undefined =>
  flag !== undefined ? fromFlag(flag) : file === undefined ? undefined : fromFile(file);

/** What every workload is given. Policy asks for approval of whatever is granted by the file alone. */
export function launchSettings(
  options: AnyOptions,
  { value: config, source }: LoadedConfig,
  { env, cwd }: Context,
): LaunchSettings {
  const { serves, call } = options;
  const [only, ...more] = call ?? [];
  const keyword = more.length === 0 && (only === 'all' || only === 'none' || only === 'read-only') ? only : undefined;
  return {
    sandbox: sandboxSettings(options, config),
    ...variableSettings(options, config, env),
    ...parseHeaders(options.headers ?? [], env),
    args: either(options.args, config.args),
    serves:
      serves === undefined
        ? undefined
        : { url: serves, transport: serves.endsWith('/sse') ? 'sse' : 'streamable-http' },
    inPlace: options.inPlace,
    guess: options.guess ?? true,
    contact: contactOf(options),
    sharedPaths: parseMounts(options.mounts ?? [], cwd),
    allowHosts: [
      ...(options.allowHosts ?? []).map((host) => fromFlag(parseAllowedHost(host, '--allow-host'))),
      ...(config.allowHosts ?? []).map((host) => fromFile(parseAllowedHost(host, `${source?.file}: allowHosts`))),
    ],
    traffic: {
      record: options.record && resolve(cwd, options.record),
      replay: options.replay && resolve(cwd, options.replay),
      values: options.requestValues,
    },
    calls: either<Calls>(keyword ?? call, config.call),
    allowedTools: config.allowedTools,
    permissions: config.permissions,
    policy: { ...config.policy, requireApproval: options.requireApproval || config.policy?.requireApproval },
    approve: [options.approve ?? []].flat().map((digest) => digest.replace(/^(sha256:)?/, 'sha256:')),
    timeoutMs: (options.timeout ?? config.timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
    transcript: options.transcript,
  };
}

function sandboxSettings(options: AnyOptions, { sandbox = {} }: Config): LaunchSettings['sandbox'] {
  const { memoryMiB, processes, scratchMiB, cpus } = sandbox.limits ?? {};
  const backend = either(options.sandbox, sandbox.backend) ?? fromFlag('auto' as const);
  return {
    backend,
    image: either(options.image, ['docker', 'podman', 'auto'].includes(backend.value) ? sandbox.image : undefined),
    runtime: backend.value === 'custom' ? sandbox.runtime : undefined,
    observe: options.observe ?? true,
    limits: {
      ...(memoryMiB && { memoryBytes: memoryMiB * MiB }),
      ...(processes && { processes }),
      ...(scratchMiB && { scratchBytes: scratchMiB * MiB }),
      ...(cpus && { cpus }),
    },
  };
}

function variableSettings(options: AnyOptions, config: Config, env: Context['env']) {
  const flags = (options.serverEnv ?? []).map((entry) => parseVariable(entry, env));
  const inFile = Object.entries(config.env ?? {}).filter(([name]) => !flags.some((flag) => flag.name === name));
  const values = Object.fromEntries<Word>([
    ...inFile.map(([name, text]) => [name, configWord(text)] as const),
    ...flags.map(({ name, value }) => [name, [value ?? { variable: name }]] as const),
  ]);
  return {
    values,
    secrets: [
      ...flags.filter(({ value }) => value === undefined).map(({ name }) => fromFlag(name)),
      ...secretsIn(inFile).map(fromFile),
    ],
    literalSecrets: Object.entries(values).flatMap(([name, word]) =>
      isNamedSecret(name, spell(word)) ? spell(word) : [],
    ),
  };
}

function parseVariable(entry: string, env: Context['env']): { name: string; value?: string } {
  const [, name, value] = /^([A-Za-z_][\w.-]*)(?:=(.*))?$/s.exec(entry) ?? [];
  // The entry may be a secret that was typed by mistake, so it is not repeated.
  if (!name) throw usage('--env takes NAME or NAME=VALUE');
  if (value === undefined && env[name] === undefined) {
    throw usage(
      `--env ${name}: the variable is not set in your environment`,
      `For a literal value, write --env ${name}=VALUE.`,
    );
  }
  return { name, value };
}
