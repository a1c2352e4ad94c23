import type { StdioLaunch } from '@plugproof/core';
import {
  type ContainerRun,
  literalPattern,
  parseImageReference,
  readContainerRun,
  spell,
  spellReference,
  type Word,
} from '@plugproof/core/internal';
import type { Install, WorkloadCommand } from '@plugproof/policy/internal';
import type { CodePlan } from '../plan/code-plan.ts';
import { type Declared, isFromFile } from '../plan/in-place.ts';
import { launcherWords } from '../plan/launcher-words.ts';
import type { Planning } from '../workloads/kind.ts';
import { mayPull, targetFor, whyNotPulled } from './consent.ts';

type Container = NonNullable<WorkloadCommand['container']>;

const AS_BUILT: Container = { isTarget: true, env: {}, withheld: [], writable: [] };

/** The plan for an image that is the target, or that `docker run` names. Undefined for any other command. */
export function planContainer(declared: Declared, planning: Planning): CodePlan | undefined {
  const {
    inspected: { found },
    format,
    launch,
  } = declared;
  if (launch.kind === 'bin') {
    const install = { kind: 'package', ecosystem: 'oci', target: found.path } as const;
    return format === 'oci' ? planOf(install, found.path, launch.args, AS_BUILT) : undefined;
  }
  const run = readContainerRun(spell(launch.command), launch.args.map(spell));
  if (!run) return undefined;
  const name = imageName(wordIn(launch, run.image, run.imageArg), declared, planning);
  const reference = parseImageReference(name);
  if (!reference) {
    const variable = /<env:([^>]+)>/.exec(name)?.[1];
    return unsupported(
      variable ? `the name of its image needs --env ${variable}=VALUE` : `"${name}" is not the name of an image`,
    );
  }
  const own = targetFor(reference, planning.targets);
  if (!own && isFromFile(found) && !mayPull(reference, planning.launch.contact))
    return unsupported(whyNotPulled(reference));
  const port = otherPortInside(run, launch);
  if (port) return unsupported(`inside its container it listens on port ${port}; give its URL there with --serves`);
  const spec = spellReference(reference);
  const install: Install = own
    ? { kind: 'package', ecosystem: 'oci', target: own.path }
    : { kind: 'registry', ecosystem: 'oci', specs: [spec] };
  return planOf(install, spec, launcherWords(run.args, launch.args), containerOf(run, launch));
}

const unsupported = (reason: string): CodePlan => ({ installs: [{ kind: 'unsupported', reason }], mounts: [] });

const planOf = (install: Install, name: string, args: readonly Word[], container: Container): CodePlan => ({
  installs: [install],
  mounts: [
    `${name} (an image, as the root folder)`,
    ...container.withheld.map((target) => `${spell(target)} (not granted: nothing of this machine is there)`),
  ],
  // Where it starts is in the image's configuration, which a plan has not read.
  command: { program: {}, args, cwd: ['/'], container },
});

/** Only a literal value or a default is put in: a secret never chooses a host. */
function imageName(word: Word, { variables }: Declared, { launch: { values } }: Planning): string {
  const given = (name: string): Word | undefined => {
    const fallback = variables.find((variable) => variable.name === name)?.default;
    return values[name] ?? (fallback === undefined ? undefined : [fallback]);
  };
  return spell(
    word.flatMap((part) => (typeof part === 'object' && 'variable' in part && given(part.variable)) || [part]),
  );
}

/** The parser reads spelt arguments. This turns a piece of one back into the parts that it was spelt from. */
function wordIn({ args }: StdioLaunch<Word>, text: string, arg: number): Word {
  const parts = new Map(
    (args[arg] ?? []).flatMap((part) => (typeof part === 'string' ? [] : [[spell([part]), part] as const])),
  );
  if (parts.size === 0) return [text];
  const pieces = text.split(new RegExp(`(${[...parts.keys()].map(literalPattern).join('|')})`));
  return pieces.filter(Boolean).map((piece) => parts.get(piece) ?? piece);
}

function containerOf({ options, mounts }: ContainerRun, launch: StdioLaunch<Word>): Container {
  const named = (name: string) => options.filter((option) => option.name === name);
  const last = (name: string) =>
    named(name)
      .map(({ value, arg }) => wordIn(launch, value, arg))
      .at(-1);
  const targets = (temporary: boolean) =>
    mounts.filter(({ isTemporary }) => isTemporary === temporary).map(({ target, arg }) => wordIn(launch, target, arg));
  // An entry's own variables are those of the `docker` program. Only `-e NAME` takes one into the container.
  const env = named('env').flatMap(({ value, arg }): [string, Word][] => {
    const [, name, text] = /^([^=]+)(?:=(.*))?$/s.exec(value) ?? [];
    if (name === undefined) return [];
    const inherited = (Object.hasOwn(launch.env, name) && launch.env[name]) || [{ variable: name }];
    return [[name, text === undefined ? inherited : wordIn(launch, text, arg)]];
  });
  return {
    entrypoint: last('entrypoint'),
    env: Object.fromEntries(env),
    user: last('user'),
    workdir: last('workdir'),
    withheld: targets(false),
    writable: targets(true),
  };
}

/** The port that `-p` leads the server's URL to, if that is another. */
function otherPortInside({ options }: ContainerRun, { serves }: StdioLaunch<Word>): string | undefined {
  const wanted = /:(\d+|<env:[^>]+>)(?:\/|$)/.exec(spell(serves?.url ?? []))?.[1];
  const ports = options.flatMap(({ name, value }) => {
    const [, outside, inside] = (name === 'publish' && /(\d+|<env:[^>]+>):(\d+)(?:\/tcp)?$/.exec(value)) || [];
    return outside !== undefined && outside === wanted && inside !== outside ? [inside] : [];
  });
  return ports[0];
}
