// The names by which `policy.deny` may know a target or a server.
import { basename } from 'node:path';
import type { Launch } from '@plugproof/core';
import { parseRequirement, readLauncher } from '@plugproof/core/internal';
import type { Server, Target } from '@plugproof/manifest-schema';
import { type KnownName, type LockedServer, lockedNames, spellLocked } from '@plugproof/policy/internal';
import { commandOf } from '@plugproof/rules/internal';

const SHELL = /^(?:(?:ba|da|z|k|fi)?sh|cmd|pwsh|powershell)$/;
/** Programs whose job is to reach the remote server that their arguments name. */
const BRIDGE = /^(?:mcp-remote|mcp-proxy|supergateway)\b/;

export function namesOfTarget({ name, readings, imageReference }: Target): KnownName[] {
  const packages = readings.flatMap(({ format, name, version }) =>
    name && (format === 'npm' || format === 'python')
      ? { ecosystem: format === 'npm' ? 'npm' : 'pypi', name: name.value, version: version?.value }
      : [],
  );
  return [name, ...packages, ...(imageReference ? [{ ecosystem: 'oci', name: imageReference }] : [])];
}

/** An entry that no host would start has no launch, and is then known by what its file says. */
export function namesOfServer({ name, declared }: Server, launch: Launch | undefined): KnownName[] {
  const url = launch ? (launch.kind === 'remote' ? launch.url : undefined) : declared.url?.value;
  const written = declared.command ? [declared.command, ...declared.args].map(({ value }) => value) : [];
  return [name, ...(url ? [{ url }] : []), ...namesOfCommand((launch && commandOf(launch)) ?? written)];
}

export function namesOfLocked(server: LockedServer): KnownName[] {
  const { code, release, remote } = server;
  return [
    ...lockedNames(server),
    ...(code ? [{ ecosystem: code.ecosystem, name: code.name, version: release.version }] : []),
    ...(server.target.startsWith('oci:') ? [{ ecosystem: 'oci', name: server.target.slice('oci:'.length) }] : []),
    ...(remote ? [{ url: spellLocked(remote.url) }] : []),
  ];
}

const programName = (path: string) => (path.split(/[/\\]/).at(-1) ?? '').replace(/\.(?:cmd|exe|bat|ps1)$/i, '');

function namesOfCommand([program, ...args]: readonly string[]): KnownName[] {
  if (program === undefined) return [];
  const words = [program, ...args];
  const lines = words.some((word) => SHELL.test(programName(word)))
    ? args.flatMap((arg) => arg.split(/[;&|\n()]+/)).map((line) => line.replace(/["']/g, '').trim().split(/\s+/))
    : [];
  return [
    ...[words, ...lines].flatMap(namesOfCode),
    basename(program),
    programName(program),
    ...lines.map(([first = '', second = '']) => programName(first === 'exec' ? second : first)),
    ...args.map((arg) => arg.replace(/(?<=.)@[^/]*$/, '')),
  ].filter((name) => name !== '');
}

/** A launcher may stand anywhere in a command, after `env` or `sudo` for one. */
function namesOfCode(words: readonly string[]): KnownName[] {
  const isBridge = words.some((word) => BRIDGE.test(programName(word)));
  return words.flatMap((word, index): KnownName[] => {
    const rest = words.slice(index + 1);
    const { ecosystem = '', packages = [] } = readLauncher(word, rest) ?? {};
    const installed = /.*node_modules[/\\]((?:@[^/\\]+[/\\])?[^./\\][^/\\]*)/.exec(word)?.[1];
    const module = /^(?:python[\d.]*|py)$/.test(programName(word)) && rest[0] === '-m' ? rest[1] : undefined;
    return [
      ...packages.flatMap(({ spec }) => packageOf(ecosystem, spec) ?? []),
      ...(installed ? [{ ecosystem: 'npm', name: installed.replace('\\', '/') }] : []),
      ...(module ? [{ ecosystem: 'pypi', name: module.replace(/\..*/, '') }] : []),
      ...(isBridge && /^https?:\/\//i.test(word) ? [{ url: word }] : []),
    ];
  });
}

function packageOf(ecosystem: string, spec: string): KnownName | undefined {
  if (ecosystem === 'oci') return { ecosystem, name: spec };
  if (ecosystem === 'pypi') {
    // uvx also takes NAME@VERSION.
    const { name, specifier = '' } = parseRequirement(spec.replace(/@(?=\d)/, '==')) ?? {};
    return name ? { ecosystem, name, version: /^===?([^,]+)$/.exec(specifier)?.[1] } : undefined;
  }
  // An alias, as in `a@npm:b`, fetches the package after it.
  const [, name, version] = /^(?:.+@npm:)?((?:@[^/@]+\/)?[^/@]+)(?:@[=v]?([^/]+))?/.exec(spec) ?? [];
  return name ? { ecosystem, name, version } : undefined;
}
