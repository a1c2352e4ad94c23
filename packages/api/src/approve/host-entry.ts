import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { isSecretName, type RemoteLaunch, type StdioLaunch } from '@plugproof/core';
import { readContainerRun, readLauncher, spell, type Word } from '@plugproof/core/internal';
import { flagBefore, mayHoldSecret, mountsNamedBy } from '@plugproof/engine/internal';
import type { Server } from '@plugproof/manifest-schema';
import { nameFor, typedText } from './typed.ts';
import type { ServerToApprove } from './types.ts';

export interface HostEntry {
  readonly typed: ServerToApprove;
  /** The secrets that the entry spells out. They stay in the host's file, and the lock gets their names. */
  readonly values: Readonly<Record<string, string>>;
  /** The text by which the host asks its user for a variable's value. */
  readonly prompts: Readonly<Record<string, string>>;
  readonly mounts: readonly string[];
}

/** What would be typed to approve a server of a host's file, or why it cannot be locked. */
export function fromHostEntry(server: Server): HostEntry | string {
  const { words } = server;
  if (!words || words.kind === 'bin') return 'its host does not start it';
  const all = words.kind === 'remote' ? [words.url, ...Object.values(words.headers)] : [words.command, ...words.args];
  if (all.some((word) => typedText(word) === undefined))
    return "its entry names the host's project or home by a variable";
  const typist = new Typist(server);
  const found = words.kind === 'remote' ? remote(words, typist) : local(words, typist);
  if (typeof found === 'string') return found;
  const [program = '', ...args] = found.command ?? [];
  const container = readContainerRun(program, args);
  if (container?.mounts.some(({ isTemporary }) => !isTemporary))
    return 'it has volumes, and plugproof shows a folder only at its own path; approve its command with --mount';
  const mounts = container ? [] : mountsNamedBy([...args, ...(found.serverEnv ?? [])]);
  return { typed: { ...found, name: nameFor(server.name) }, values: typist.values, prompts: promptsOf(server), mounts };
}

/** VS Code asks its user for each `${input:ID}`, and goes on doing so if the new entry has that as a variable's value. */
function promptsOf({ declared, variables }: Server): Record<string, string> {
  const letters = (name: string) => name.replace(/[^a-z0-9]/gi, '').toLowerCase();
  const inputs = [...JSON.stringify(declared).matchAll(/\$\{input:([\w.-]+)\}/g)];
  return Object.fromEntries(
    variables.flatMap(({ name }) =>
      inputs.filter(([, id = '']) => letters(id) === letters(name)).map(([text]) => [name, text]),
    ),
  );
}

function remote({ url, headers, transport }: RemoteLaunch<Word>, typist: Typist): ServerToApprove | string {
  if (transport === 'ws') return 'plugproof does not speak MCP over WebSocket';
  const [, origin = '', rest = ''] = /^(\w+:\/\/[^/?#]*\/?)(.*)$/s.exec(typist.text(url)) ?? [];
  return {
    target: origin + (isLiteral(url) ? typist.guarded([rest]) : rest),
    headers: Object.entries(headers).map(([name, word]) => `${name}: ${typist.guarded(word, name)}`),
  };
}

function local({ command, args, env }: StdioLaunch<Word>, typist: Typist): ServerToApprove | string {
  const texts = args.map(spell);
  const { ecosystem = '', packages = [] } = readLauncher(spell(command), texts) ?? {};
  if (packages.length === 0 || !['npm', 'pypi', 'oci'].includes(ecosystem))
    return 'it runs a program of this machine, and a lock pins only packages, images and URLs';
  const namesCode = (index: number) => packages.some(({ arg }) => arg === index);
  const typed = args.map((word, at) =>
    namesCode(at) ? typist.text(word) : typist.guarded(word, flagBefore(texts, at)),
  );
  // What the host sets for every server names its project, which a confined server does not see.
  const own = Object.entries(env).filter(([, word]) => typedText(word) !== undefined);
  const serverEnv = own.map(([name, word]) => {
    const value = typist.guarded(word, name, name);
    return value === `\${env:${name}}` ? name : `${name}=${value}`;
  });
  return { command: [typist.text(command), ...typed], serverEnv };
}

const isLiteral = (word: Word): boolean => word.every((part) => typeof part === 'string');

/** Spells an entry's words as flags. Nobody chose to put them in a lock, so whatever may be a secret becomes a variable. */
class Typist {
  readonly values: Record<string, string> = {};

  constructor(private readonly server: Server) {}

  text(word: Word): string {
    const fallback = (name: string) => this.server.variables.find((each) => each.name === name)?.default;
    return typedText(word, (name) => fallback(name) ?? `\${env:${name}}`) ?? '';
  }

  /** `label` is the name or flag that it is given under. */
  guarded(word: Word, label = '', variable = this.#nextName()): string {
    const text = spell(word);
    const isPath = isAbsolute(text) && existsSync(text);
    const isSecret = mayHoldSecret(text, label) || (label === variable && isSecretName(label));
    if (!isLiteral(word) || text === '' || isPath || !isSecret) return this.text(word);
    // In `--token=x` and `-e TOKEN=x`, the name is no secret, and a launcher has to read it.
    const [name = ''] = label === variable ? [] : (/^[\w-]+=(?=[^=])/.exec(text) ?? []);
    this.values[variable] = text.slice(name.length);
    return `${name}\${env:${variable}}`;
  }

  #nextName(): string {
    const prefix = nameFor(this.server.name)
      .toUpperCase()
      .replaceAll('-', '_')
      .replace(/^(?=\d)/, '_');
    return `${prefix}_SECRET_${Object.keys(this.values).length + 1}`;
  }
}
