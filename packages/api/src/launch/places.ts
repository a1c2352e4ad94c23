import { basename, sep } from 'node:path';
import type { Staged } from '@plugproof/artifact';
import { literalPattern, PLACEHOLDER_HOST, PLACES, type Variable } from '@plugproof/core';
import type { ServerPlan } from '@plugproof/policy';
import type { Command, Scratch } from '@plugproof/sandbox-launch';
import type { Ready } from './recipe.ts';

const REFERENCE = /<env:([^>]+)>/g;

export interface Filled {
  /** Replaces references to variables. Undefined when an optional one has no value. */
  fill(text: string): string | undefined;
  /** The required variables that were given a made-up value. */
  readonly madeUp: readonly string[];
}

/** `secrets` holds only what the plan grants, so a manifest's `${HOME_SECRET}` finds nothing of the caller's. */
export function fillVariables({ variables, values }: ServerPlan, secrets: Readonly<Record<string, string>>): Filled {
  const given = (name: string) =>
    values[name]?.replace(REFERENCE, (_, inner: string) => secrets[inner] ?? '') ?? secrets[name];
  const missing = variables.filter(
    (variable) => variable.required && (given(variable.name) ?? variable.default) === undefined,
  );
  const valueFor = (name: string) => {
    const variable = variables.find((each) => each.name === name);
    return given(name) ?? variable?.default ?? (variable?.required ? placeholder(variable) : undefined);
  };
  return {
    madeUp: missing.map(({ name }) => name),
    fill(text) {
      const filled = text.replace(REFERENCE, (_, name: string) => valueFor(name) ?? '');
      return filled === '' && text !== '' ? undefined : filled;
    },
  };
}

function placeholder({ name, format }: Variable): string {
  if (format === 'number' || /(?:^|_)PORT$/i.test(name)) return /PORT$/i.test(name) ? '8080' : '1';
  if (format === 'boolean') return 'false';
  if (format === 'folder' || /(?:DIR|DIRS|DIRECTORY|DIRECTORIES|FOLDER|ROOT)$/i.test(name)) return PLACES.project;
  if (format === 'file' || /(?:(?<!PRO)FILE|(?<!(?:^|_)X)PATH)$/i.test(name)) return `${PLACES.project}/placeholder`;
  if (format === 'url' || /(?:URL|URI|ENDPOINT)$/i.test(name)) return `https://${PLACEHOLDER_HOST}`;
  return /EMAIL$/i.test(name) ? 'placeholder@example.com' : 'plugproof-placeholder';
}

/** A working folder that is a whole home is not mounted. */
const mountedRoot = (part: Staged | undefined): string | undefined =>
  part?.mounts.some((mount) => part.root === mount || part.root.startsWith(mount + sep)) ? part.root : undefined;

/** The plan's command with this launch's folders in place of the stand-ins. */
export function placeCommand(plan: ServerPlan, ready: Ready, { fill }: Filled, scratch: Scratch): Required<Command> {
  const folders: Readonly<Record<string, string>> = {
    [PLACES.package]: mountedRoot(ready.parts[0]) ?? scratch.work,
    [PLACES.project]: scratch.work,
    [PLACES.home]: scratch.home,
    // It must exist before the server starts, and the scratch folders do.
    [PLACES.data]: scratch.tmp,
  };
  const place = (text: string) =>
    fill(text)?.replace(/<(?:package|project|home|data)>/g, (token) => folders[token] ?? token);
  const declared = plan.launch.kind === 'remote' ? {} : plan.launch.env;
  const env = Object.entries({ ...declared, ...plan.values }).map(([name, value]) => [name, place(value)] as const);
  return {
    command: place(ready.command) ?? '',
    args: ready.args.flatMap((arg) => place(arg) ?? []),
    env: Object.fromEntries(env.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]))),
    cwd: place(ready.cwd) ?? scratch.work,
  };
}

/** The reverse: takes this machine's folders out of a text, so that reports and digests are the same anywhere. */
export function portableFor({ parts }: Ready, scratch?: Scratch): (text: string) => string {
  const names = new Map<string, string>();
  for (const mount of parts.flatMap((part) => part.mounts))
    names.set(
      mount,
      `<${parts.some((part) => part.tarball || part.root.startsWith(`${mount}/`)) ? 'install' : basename(mount)}>`,
    );
  for (const [index, root] of parts.map(mountedRoot).entries()) {
    if (root) names.set(root, index === 0 ? PLACES.package : '<launched>');
  }
  if (scratch) names.set(scratch.work, PLACES.project);
  const spellings = new Map(
    [...names].flatMap(([path, name]) => [[path, name] as const, [encodeURI(path), name] as const]),
  );
  if (spellings.size === 0) return (text) => text;
  const paths = [...spellings.keys()].sort((a, b) => b.length - a.length).map(literalPattern);
  const pattern = new RegExp(`(?:file://|(?<![\\w.~-]))(${paths.join('|')})(?![\\w-])`, 'g');
  return (text) =>
    withoutCutPaths(
      text.replace(pattern, (_, path: string) => spellings.get(path) ?? path),
      [...spellings.keys()],
    );
}

/** `/tmp/` says nothing of this machine. */
const SHORTEST_TELLING = 6;

/** A quotation that was cut short may end in the first part of a folder's path. */
function withoutCutPaths(text: string, paths: readonly string[]): string {
  if (!text.includes('…')) return text;
  return text.replace(/([^…]*)…/gy, (whole, before: string) => {
    for (const path of paths) {
      const start = before.lastIndexOf(path.slice(0, SHORTEST_TELLING));
      if (start !== -1 && path.startsWith(before.slice(start))) return `${before.slice(0, start)}…`;
    }
    return whole;
  });
}
