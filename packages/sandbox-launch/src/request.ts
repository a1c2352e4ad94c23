import { posix } from 'node:path';
import { DEFAULT_LIMITS } from './defaults.ts';
import { type AllowedHost, parseAllowedHost } from './egress/allow-list.ts';
import { SandboxError } from './errors.ts';
import { checkHome } from './machine/kept-home.ts';
import { Machine } from './machine/machine.ts';
import type { Command, Intercept, LaunchOptions, Limits, Scratch } from './types.ts';

/** Launch options, checked and with their defaults. */
export interface LaunchRequest {
  readonly options: LaunchOptions;
  readonly machine: Machine;
  /** The real path of the folder that is kept as the home. */
  readonly home: string | undefined;
  readonly limits: Limits;
  readonly allowed: readonly AllowedHost[];
  readonly observe: boolean;
  /** Whether a missing container image may be downloaded. */
  readonly pull: boolean;
}

/** Each may fill up with memory that no process is charged for. */
const MAX_THROW_AWAY = 32;

function invalid(name: string, expected: string, value: unknown): never {
  throw new SandboxError('invalid-option', `${name} must be ${expected}, not ${JSON.stringify(value)}`);
}

const isText = (value: unknown): value is string => typeof value === 'string' && !value.includes('\0');

function checkEnv(env: Readonly<Record<string, string>>): void {
  for (const [name, value] of Object.entries(env)) {
    if (!/^[^=\0]+$/.test(name)) invalid('a name in env', 'free of "=" and NUL', name);
    // The value may be a secret, so it is not quoted.
    if (!isText(value)) throw new SandboxError('invalid-option', `env.${name} must be a string without NUL`);
  }
}

function checkCommand<T extends Command>(command: T): T {
  if (!isText(command.command) || !command.command) invalid('command', 'a name or a path', command.command);
  if (command.cwd !== undefined && !isText(command.cwd)) invalid('cwd', 'a path', command.cwd);
  if (command.setUp !== undefined && !isText(command.setUp)) invalid('setUp', 'shell text', command.setUp);
  const args = command.args ?? [];
  if (!Array.isArray(args) || !args.every(isText)) invalid('args', 'a list of strings without NUL', args);
  checkEnv(command.env ?? {});
  return command;
}

function checkLimits(given: Partial<Limits> = {}): Limits {
  const limits = { ...DEFAULT_LIMITS };
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(limits, name)) invalid('a name in limits', Object.keys(limits).join(', '), name);
    if (value === undefined) continue;
    const valid = name === 'cpus' ? Number.isFinite(value) : Number.isSafeInteger(value);
    if (!valid || value <= 0) invalid(`limits.${name}`, `a positive ${name === 'cpus' ? '' : 'whole '}number`, value);
    limits[name as keyof Limits] = value;
  }
  return limits;
}

function checkIntercept({ onConnection, ports = [], endpoints = [], files = {}, env = {} }: Intercept): void {
  if (typeof onConnection !== 'function') invalid('intercept.onConnection', 'a function', onConnection);
  const isPort = (port: number) => Number.isInteger(port) && port > 0 && port < 65536;
  if (!Array.isArray(ports) || !ports.every(isPort)) invalid('intercept.ports', 'a list of ports', ports);
  for (const each of endpoints)
    if (!/^(localhost|127(\.\d{1,3}){3})$/.test(each.host) || !isPort(each.port))
      invalid('one of intercept.endpoints', 'a loopback host and a port', each);
  for (const path of Object.keys(files))
    if (!isText(path) || posix.resolve('/', path) !== path) invalid('a path in intercept.files', 'absolute', path);
  checkEnv(env);
}

export function toRequest(options: LaunchOptions): LaunchRequest {
  checkCommand(options);
  if (options.intercept) checkIntercept(options.intercept);
  const { timeoutMs, image, runtime, backend, mounts = [], writableMounts = [], throwAway = [], root } = options;
  if (timeoutMs !== undefined && !(timeoutMs > 0)) invalid('timeoutMs', 'a positive number', timeoutMs);
  if (image !== undefined && !/^\w\S*$/.test(image)) invalid('image', 'an image reference', image);
  if (throwAway.length > MAX_THROW_AWAY)
    invalid('the number of throw-away folders', `at most ${MAX_THROW_AWAY}`, throwAway.length);
  if (root && (!isText(root.path) || !isText(root.user ?? ''))) invalid('root', 'a path and a user', root);
  if (root && image !== undefined) invalid('image', 'absent when root is set', image);
  if (runtime !== undefined && backend !== 'custom') invalid('backend', '"custom" when runtime is set', backend);
  for (const [name, paths] of Object.entries({ mounts, writableMounts, throwAway }))
    if (!Array.isArray(paths) || !paths.every(isText)) invalid(name, 'a list of paths', paths);
  const { home, onBlocked, onStderr } = options;
  if (home !== undefined && (!isText(home) || !home)) invalid('home', 'a path', home);
  for (const [name, callback] of Object.entries({ onBlocked, onStderr }))
    if (callback !== undefined && typeof callback !== 'function') invalid(name, 'a function', callback);
  const machine = new Machine(options.hostEnv ?? process.env, mounts, writableMounts);
  return {
    options,
    machine,
    home: home && checkHome(home, machine),
    limits: checkLimits(options.limits),
    allowed: (options.allowHosts ?? []).map(parseAllowedHost),
    observe: options.observe ?? true,
    pull: true,
  };
}

export function commandFor({ options, home }: LaunchRequest, scratch: Scratch): Required<Command> {
  const { command, args, env, cwd, setUp } = checkCommand({ ...options, ...options.withScratch?.(scratch) });
  // An image's own HOME would lead its writes past the home that is kept.
  const kept = home && (options.root || options.imageArchive) && { HOME: scratch.home };
  return { command, args: args ?? [], env: { ...env, ...kept }, cwd: cwd ?? scratch.work, setUp: setUp ?? '' };
}
