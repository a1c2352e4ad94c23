import { suggest } from '@plugproof/core';
import { spell, usage, type Word } from '@plugproof/core/internal';
import { type Definitions, type LockedServer, lockWord, type Workload } from '@plugproof/policy/internal';
import { configWord } from '../resolve/direct-targets.ts';
import type { LaunchSettings } from '../settings.ts';
import type { LockPlace } from './place.ts';

/** How a server is started and what it may reach, as the lock says it. */
export type LockedLaunch = Pick<
  LockedServer,
  'typed' | 'command' | 'remote' | 'secrets' | 'allowHosts' | 'mounts' | 'sandbox'
>;

/** The value of `--header` was typed out, and has a stand-in for a variable's name. */
export const isTypedHeader = (name: string): boolean => name.startsWith('header ');

export function lockLaunch(workload: Workload, place: LockPlace, settings: LaunchSettings): LockedLaunch {
  const { headerSecrets } = settings;
  const { launch, command, values, variables, network, sharedPaths = [], sandbox } = workload;
  const secrets = workload.secrets.filter((name) => !isTypedHeader(name));
  const spellings = place.spellings(sharedPaths);
  const wordFor = (name: string): Word => {
    const fallback = headerSecrets[name] ?? variables.find((each) => each.name === name)?.default;
    return values[name] ?? (secrets.includes(name) ? [{ variable: name }] : fallback === undefined ? [] : [fallback]);
  };
  const filled = (word: Word): Word =>
    word.flatMap((part) => (typeof part === 'object' && 'variable' in part ? wordFor(part.variable) : [part]));
  const locked = (word: Word) => lockWord(filled(word), spellings);
  // As at a launch, a word that is only a variable with no value is left out.
  const isSet = (word: Word) => spell(filled(word)) !== '' || spell(word) === '';
  const all = (words: readonly Word[]) => words.filter(isSet).map(locked);
  const named = (words: Readonly<Record<string, Word>>) =>
    Object.fromEntries(
      Object.entries(words)
        .filter(([, word]) => isSet(word))
        .map(([name, word]) => [name, locked(word)])
        .sort(),
    );
  const grants = {
    secrets,
    allowHosts: network,
    mounts: sharedPaths.map(({ path, writable }) => ({ path: place.spell(path), writable })),
  };
  if (launch.kind === 'remote') {
    const transport = launch.transport === 'ws' ? undefined : launch.transport;
    return {
      remote: { url: locked(launch.url), transport, headers: named(launch.headers) },
      ...grants,
    };
  }
  const { container, program = {}, args = [] } = command ?? {};
  const { serves } = launch;
  const ifAny = <T>(list: readonly T[]) => (list.length > 0 ? list : undefined);
  const typed = {
    command: launch.kind === 'stdio' ? all([launch.command, ...launch.args]) : undefined,
    args: launch.kind === 'stdio' ? undefined : ifAny(all(settings.args?.value.map(configWord) ?? [])),
    env: ifAny(Object.keys(settings.values).sort()),
  };
  return {
    typed: Object.values(typed).some(Boolean) ? typed : undefined,
    command: {
      bin: 'bin' in program ? program.bin : undefined,
      args: all(args),
      env: named({ ...(container ?? launch).env, ...values }),
      serves: serves && { url: locked(serves.url), transport: serves.transport },
      container: container && {
        isTarget: container.isTarget,
        entrypoint: container.entrypoint && locked(container.entrypoint),
        user: container.user && locked(container.user),
        workdir: container.workdir && locked(container.workdir),
        writable: all([...container.writable, ...container.withheld.filter((word) => !/\.\w+$/.test(spell(word)))]),
      },
    },
    ...grants,
    sandbox: { backend: sandbox.backend, image: sandbox.image, limits: sandbox.limits },
  };
}

export const onlyTools = (definitions: Definitions, allowed: LockedServer['allowedTools']): Definitions => ({
  ...definitions,
  tools: definitions.tools.filter(({ name }) => allowed === 'all' || allowed.includes(String(name))),
});

/** Throws `usage` for an allowed tool that the server does not have. */
export function requireTools({ tools }: Definitions, allowed: LockedServer['allowedTools']): void {
  const names = [...new Set(tools.map(({ name }) => String(name)))];
  const absent = allowed === 'all' ? undefined : allowed.find((name) => !names.includes(name));
  if (absent === undefined) return;
  const near = suggest(absent, names);
  throw usage(
    `--tools: the server has no tool called ${absent}`,
    near ? `Did you mean ${near}?` : `It has: ${names.join(', ')}`,
  );
}
