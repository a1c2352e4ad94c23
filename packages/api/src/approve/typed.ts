import { resolve } from 'node:path';
import { parseTarget } from '@plugproof/artifact/internal';
import { redact } from '@plugproof/core';
import { readLauncher, usage, type Word } from '@plugproof/core/internal';
import type { LockPlace } from '@plugproof/engine/internal';
import { type LockedServer, type LockedWord, unlockWord } from '@plugproof/policy/internal';
import type { ServerToApprove } from './types.ts';

/** A word as it would be typed. Undefined for one that names a folder of a host's, which no flag can say. */
export const typedText = (word: Word, reference = (name: string) => `\${env:${name}}`): string | undefined =>
  word.some((part) => typeof part === 'object' && 'folder' in part)
    ? undefined
    : word
        .map((part) => (typeof part === 'string' ? part : 'variable' in part ? reference(part.variable) : ''))
        .join('');

/** What was typed to approve a locked server. */
export function typedBefore(name: string, server: LockedServer, place: LockPlace): ServerToApprove {
  const { target, typed = {}, command, remote, secrets, allowHosts, mounts, sandbox, allowedTools, code } = server;
  const text = (word: LockedWord = '') => typedText(unlockWord(word, (path) => place.locate(path))) ?? '';
  const variable = (key: string) =>
    text(command?.env[key]) === `\${env:${key}}` ? key : `${key}=${text(command?.env[key])}`;
  return {
    name,
    target: remote ? text(remote.url) : typed.command ? undefined : withPath(target, (path) => place.locate(path)),
    command: typed.command?.map(text),
    bin: typed.command || code?.ecosystem === 'oci' ? undefined : command?.bin,
    args: typed.args?.map(text),
    serverEnv: remote ? secrets : typed.env?.map(variable),
    headers: remote && Object.entries(remote.headers).map(([key, word]) => `${key}: ${text(word)}`),
    serves: command?.serves && text(command.serves.url),
    mounts: mounts.map(({ path, writable }) => `${place.locate(path)}${writable ? ':rw' : ':ro'}`),
    allowHosts,
    sandbox: sandbox?.backend,
    image: sandbox?.image,
    tools: allowedTools === 'all' ? undefined : allowedTools,
  };
}

/** Variables, headers, mounts and hosts are added. Anything else that is typed now replaces what was there. */
export function withMore(base: ServerToApprove, more: ServerToApprove, cwd: string): ServerToApprove {
  const pathOf = (mount: string) => resolve(cwd, mount.replace(/:r[ow]$/, ''));
  const both = (key: 'serverEnv' | 'headers' | 'allowHosts') => [...(base[key] ?? []), ...(more[key] ?? [])];
  return {
    ...base,
    name: more.name ?? base.name,
    bin: more.bin ?? base.bin,
    args: more.args ?? base.args,
    serves: more.serves ?? base.serves,
    sandbox: more.sandbox ?? base.sandbox,
    image: more.image ?? base.image,
    tools: more.tools ?? base.tools,
    serverEnv: both('serverEnv'),
    headers: both('headers'),
    mounts: [
      ...(base.mounts ?? []).filter((mount) => !more.mounts?.some((each) => pathOf(each) === pathOf(mount))),
      ...(more.mounts ?? []),
    ],
    allowHosts: both('allowHosts'),
  };
}

/** A plain `npx` or `uvx` command becomes a target, so that the package's own files are inspected too. */
export function asTarget(typed: ServerToApprove): ServerToApprove {
  const { target, command: [program, ...words] = [] } = typed;
  if (program === undefined) return typed;
  if (target !== undefined) throw usage('approve takes a target or a command after --, not both');
  const { ecosystem, packages: [first, ...more] = [], starts, flags = [] } = readLauncher(program, words) ?? {};
  const isPlain = flags.every(({ flag }) => /^(?:-y|--yes|-q|--quiet|-p|--package|--from)$/.test(flag));
  const isRelease = /^(?:@[\w.-]+\/)?\w[\w.-]*(?:(?:@|==)[\w.^~*-]+)?$/.test(first?.spec ?? '');
  if (!first || !starts || more.length > 0 || !isPlain || !isRelease || first.dependency) return typed;
  if (ecosystem !== 'npm' && ecosystem !== 'pypi') return typed;
  const spec = first.spec.replace('==', '@');
  const bin = typed.bin ?? starts.bin;
  const args = [...starts.args, ...(typed.args ?? [])];
  return {
    ...typed,
    command: undefined,
    target: `${ecosystem}:${spec}`,
    bin,
    args: args.length > 0 ? args : undefined,
  };
}

/** The lock's `target`: what was typed, with a path spelt as a mount's is. */
export function lockedTarget(
  { target, command: [program = '', ...words] = [] }: ServerToApprove,
  place: LockPlace,
  cwd: string,
): string {
  if (target !== undefined) return redact(withPath(target, (path) => place.spell(resolve(cwd, path))));
  const { ecosystem, packages = [] } = readLauncher(program, words) ?? {};
  return redact(`${ecosystem}:${packages[0]?.spec}`);
}

function withPath(target: string, change: (path: string) => string): string {
  if (/^oci:[.~/]/.test(target)) return `oci:${change(target.slice('oci:'.length))}`;
  return parseTarget(target).kind === 'path' ? change(target) : target;
}

/** `@acme/mcp` gives `acme`, since a name such as `mcp` tells nothing. */
export function nameFor(release: string): string {
  const parts = release.replace(/^@/, '').split('/');
  const telling = parts.findLast((part) => !/^(?:mcp|server|mcp-server|cli)$/.test(part)) ?? release;
  return (
    telling
      .replace(/[^\w-]+/g, '-')
      .replace(/^[-_]+|-+$/g, '')
      .slice(0, 64) || 'server'
  );
}
