import type { Launch } from '@plugproof/core';
import { mapValues, spell, type Word } from '@plugproof/core/internal';
import { canStart } from '../../entry-file.ts';
import type { Field } from '../../field.ts';
import { readJson } from '../../json-file.ts';
import type { DeclaredServer, Located, ReadInput, Server } from '../../model.ts';
import { inside } from '../../paths.ts';
import { Problems } from '../../problems.ts';
import { reportViolation } from '../../schema/report.ts';
import type { SchemaViolation } from '../../schema/violations.ts';
import { asWritten, declaredServer } from '../../servers.ts';
import { quote } from '../../shape.ts';
import { DATA, PACKAGE, substitute, word } from '../../words.ts';
import { type SpecOptions, specViolations } from './spec.ts';
import { servers as schema } from './validate.generated.js';

const FILE = 'mcp.json';
const ROOTS = { PLUGIN_ROOT: PACKAGE, PLUGIN_DATA: DATA };

/** With a fault at the top of `mcp.json` no server loads. With one in an entry, only that server is dropped. */
export function readServers(log: Problems, input: ReadInput, options?: SpecOptions): Server[] {
  const before = log.list.length;
  const root = readJson(log, input.files, FILE, 'skip');
  if (!root) return [];
  const byEntry = new Map<string, SchemaViolation[]>();
  for (const fault of specViolations(schema, root, options)) {
    const entry = /^\/mcpServers\/[^/]*/.exec(fault.pointer)?.[0];
    if (entry === undefined) reportViolation(log, FILE, fault, 'skip');
    else if (byEntry.has(entry)) byEntry.get(entry)?.push(fault);
    else byEntry.set(entry, [fault]);
  }
  const loads = !log.rejected && !log.list.slice(before).some(({ effect }) => effect === 'skip');

  return root
    .get('mcpServers')
    .members()
    .map((entry) => {
      const own = log.forServer(entry.name);
      const declared = declaredServer(entry);
      const mine = byEntry.get(entry.pointer) ?? [];
      for (const fault of mine) reportViolation(own, FILE, fault, 'skip');
      let launch: Launch<Word> | undefined;
      const sound = own.survives(() => {
        if (mine.length === 0)
          launch = declared.command ? local(own, input, declared.command, declared) : remote(own, entry, declared);
      });
      const hosts = entry.get('type').text === 'sse' ? withoutCodex(own, entry) : log.hosts;
      const starts = loads && sound && hosts.length > 0;
      return {
        name: entry.name,
        format: 'agent-plugin',
        hosts: hosts.length > 0 ? hosts : log.hosts,
        at: entry.keyAt,
        declared,
        words: starts ? launch : undefined,
        variables: [],
      };
    });
}

function withoutCodex(log: Problems, entry: Field) {
  if (log.hosts.includes('codex')) {
    const fix = 'Serve Streamable HTTP, and write "streamable-http".';
    new Problems(['codex'], log.list)
      .forServer(entry.name)
      .add('skip', 'invalid-server', entry.get('type').at, 'Codex does not speak the old SSE transport', fix);
  }
  return log.hosts.filter((host) => host !== 'codex');
}

function local(
  log: Problems,
  input: ReadInput,
  command: Located<string>,
  declared: DeclaredServer,
): Launch<Word> | undefined {
  const bundled = command.value.startsWith('./') ? inside(command.value) : undefined;
  if (!bundled && /[/\\]|\$\{/.test(command.value)) {
    const fix = 'Write a bundled program as "./bin/server": "command" takes no placeholder.';
    log.add('skip', 'invalid-server', command.at, '"command" must be a bare name, or a ./ path in the plugin', fix);
    return undefined;
  }
  const expand = ({ value, at }: Located<string>) =>
    substitute(value, /\$\{([^{}]+)\}/g, (written, name = '') => {
      if (name === 'PLUGIN_ROOT' || name === 'PLUGIN_DATA') return ROOTS[name];
      const isRoot = /PLUGIN_ROOT$|^extensionPath$/.test(name);
      if (isRoot || !/(?:^|\/)(?:ba|z)?sh$/.test(command.value)) {
        const fix = isRoot ? 'Write ${PLUGIN_ROOT}.' : 'Only ${PLUGIN_ROOT} and ${PLUGIN_DATA} are replaced.';
        log.add(isRoot ? 'skip' : 'objection', 'unresolved-placeholder', at, `nothing replaces ${quote(written)}`, fix);
      }
      return undefined;
    });
  const cwd = declared.cwd ? expand(declared.cwd) : [];
  const [base, rest] = typeof cwd[0] === 'object' ? [cwd.slice(0, 1), cwd.slice(1)] : [PACKAGE, cwd];
  const below = inside(`./${spell(rest)}`);
  if (below === undefined && declared.cwd)
    log.add('skip', 'invalid-path', declared.cwd.at, '"cwd" leaves the plugin', 'Name a folder inside it.');
  const launch = {
    kind: 'stdio',
    command: bundled ? word(PACKAGE, `/${bundled}`) : asWritten(command),
    args: declared.args.map(expand),
    env: { ...mapValues(declared.env, expand), ...ROOTS },
    cwd: word(base, below ? `/${below}` : ''),
  } as const;
  return canStart(log, input, launch, declared) ? launch : undefined;
}

function remote(log: Problems, entry: Field, { url, headers }: DeclaredServer): Launch<Word> | undefined {
  if (!url) return undefined;
  const fault = urlFault(url.value);
  if (fault) log.add('skip', 'invalid-server', url.at, `"url" ${fault}`, 'Give a plain https URL.');
  const seen = new Set<string>();
  for (const [name, { value, at }] of Object.entries(headers)) {
    if (seen.has(name.toLowerCase()))
      log.add('skip', 'invalid-server', at, `the header ${quote(name)} is given twice`, 'Keep one.');
    else if (value.includes('${'))
      log.add(
        'objection',
        'unresolved-placeholder',
        at,
        `the header ${quote(name)} is sent as it is written`,
        'Leave authorization to the host: nothing is replaced in a header.',
      );
    seen.add(name.toLowerCase());
  }
  const transport = entry.get('type').text === 'sse' ? 'sse' : 'streamable-http';
  return { kind: 'remote', url: asWritten(url), transport, headers: mapValues(headers, asWritten) };
}

function urlFault(text: string): string | undefined {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) return 'is not an absolute http or https URL';
  const { protocol, hostname, username, password } = new URL(text);
  if (username || password) return 'has a user name or password in it';
  if (text.includes('#')) return 'has a fragment';
  const loopback = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
  return protocol === 'https:' || loopback ? undefined : 'must be https, except on loopback';
}
