import { isNamedSecret, variableRef } from '@plugproof/core';
import type { Calls, Grant, SandboxRequest } from '@plugproof/policy';
import { DEFAULT_LIMITS } from '@plugproof/sandbox-launch';
import { secretsIn, withReferences } from '../job/direct-targets.ts';
import type { Job } from '../job/job.ts';
import { usage } from '../usage.ts';

/** What the flags and the configuration give to every server. */
export interface Grants {
  /** Variables to set. A value may hold `variableRef`s. */
  readonly values: Readonly<Record<string, string>>;
  readonly secrets: readonly Grant<string>[];
  readonly allowHosts: readonly Grant<string>[];
  readonly calls?: Grant<Calls>;
  readonly headers: Readonly<Record<string, string>>;
  /** The values behind the references in `headers`. They stay out of the plan. */
  readonly headerSecrets: Readonly<Record<string, string>>;
  /** Literal values that are credentials all the same, and so are kept out of reports. */
  readonly concealed: readonly string[];
}

const MiB = 2 ** 20;

export const fromFile = <T>(value: T): Grant<T> => ({ value, from: 'file' });
export const fromFlag = <T>(value: T): Grant<T> => ({ value, from: 'flag' });

const either = <T>(typed: T | undefined, filed: T | undefined): Grant<T> | undefined =>
  typed !== undefined ? fromFlag(typed) : filed === undefined ? undefined : fromFile(filed);

export function sandboxRequest({ options, config }: Job): SandboxRequest {
  const { backend, image, runtime, limits = {} } = config.value.sandbox ?? {};
  const chosen = either(options.sandbox, backend) ?? fromFlag('auto' as const);
  return {
    backend: chosen,
    image: either(options.image, ['docker', 'podman', 'auto'].includes(chosen.value) ? image : undefined),
    runtime: chosen.value === 'custom' ? runtime : undefined,
    observe: options.observe ?? true,
    limits: {
      memoryBytes: limits.memoryMiB ? limits.memoryMiB * MiB : DEFAULT_LIMITS.memoryBytes,
      processes: limits.processes ?? DEFAULT_LIMITS.processes,
      scratchBytes: limits.scratchMiB ? limits.scratchMiB * MiB : DEFAULT_LIMITS.scratchBytes,
      cpus: limits.cpus ?? DEFAULT_LIMITS.cpus,
    },
  };
}

export function readGrants({ options, config, context }: Job): Grants {
  const typed = (options.serverEnv ?? []).map((entry) => parseVariable(entry, context.env));
  const filed = Object.entries(config.value.env ?? {}).filter(([name]) => !typed.some((entry) => entry.name === name));
  const values = Object.fromEntries([
    ...filed.map(([name, value]) => [name, withReferences(value)] as const),
    ...typed.map(({ name, value }) => [name, value ?? variableRef(name)] as const),
  ]);
  const [only, ...more] = options.call ?? [];
  const keyword = more.length === 0 && (only === 'all' || only === 'none' || only === 'read-only') ? only : undefined;
  return {
    values,
    secrets: [
      ...typed.filter(({ value }) => value === undefined).map(({ name }) => fromFlag(name)),
      ...secretsIn(filed).map(fromFile),
    ],
    allowHosts: [
      ...(options.allowHosts ?? []).map((host) => fromFlag(parseHost(host, '--allow-host'))),
      ...(config.value.allowHosts ?? []).map((host) => fromFile(parseHost(host, `${config.file}: allowHosts`))),
    ],
    calls: either<Calls>(keyword ?? options.call, config.value.call),
    ...parseHeaders(options.headers ?? [], context.env),
    concealed: Object.entries(values)
      .filter(([name, value]) => isNamedSecret(name, value))
      .map(([, value]) => value),
  };
}

function parseVariable(entry: string, env: Job['context']['env']): { name: string; value?: string } {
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

export function parseHost(entry: string, label: string): string {
  const [, host, port] = /^([\w.-]+|\[[0-9a-f:.]+\])(?::(\d{1,5}))?$/i.exec(entry) ?? [];
  if (!host || Number(port ?? 1) < 1 || Number(port ?? 1) > 65_535) {
    throw usage(
      `${label} takes HOST or HOST:PORT, not "${entry}"`,
      URL.canParse(entry) && new URL(entry).host ? `Did you mean ${new URL(entry).host}?` : undefined,
    );
  }
  return entry.toLowerCase();
}

function parseHeaders(
  entries: readonly string[],
  env: Job['context']['env'],
): Pick<Grants, 'headers' | 'headerSecrets'> {
  const headers: Record<string, string> = {};
  const headerSecrets: Record<string, string> = {};
  for (const entry of entries) {
    const [, name, separator, rest = ''] = /^([\w!#$%&'*+.^`|~-]+)\s*([:=])\s*(.*)$/.exec(entry) ?? [];
    if (!name) throw usage('--header takes NAME=VARIABLE, or "NAME: text with ${VARIABLE}"');
    const refer = (variable: string, value = env[variable]) => {
      if (value === undefined)
        throw usage(`--header ${name}: the variable that it names is not set in your environment`);
      if (/[^\t\x20-\x7e\x80-\xff]/.test(value.trim()))
        throw usage(`--header ${name}: the value has a character that a header cannot hold`);
      headerSecrets[variable] = value.trim();
      return variableRef(variable);
    };
    const template = separator === '=' && /^\w+$/.test(rest) ? `\${${rest}}` : rest;
    const referenced = template.replace(/\$\{(?:env:)?(\w+)\}|\$([A-Z_][A-Z0-9_]*)/g, (_, braced, bare) =>
      refer(braced ?? bare),
    );
    // A value that the shell already expanded is a secret too, with or without its scheme.
    const [, scheme = '', literal = ''] = /^((?:Bearer|Basic|Token) )?(.*)$/i.exec(template) ?? [];
    headers[name] = referenced === template ? scheme + refer(`header ${name}`, literal) : referenced;
  }
  return { headers, headerSecrets };
}
