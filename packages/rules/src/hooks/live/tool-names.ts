import { HOST_NAMES, type HostId, type Place, suggest } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import { bodyStart, HOSTS, isPluginFormat, readText } from '@plugproof/manifest-schema/internal';
import { defineRule } from '../../rule.ts';

/** A text that names tools. `grants`: a wrong name there only brings the user one more question. */
interface Naming {
  readonly text: string;
  readonly hosts: readonly HostId[];
  readonly grants?: boolean;
  placeOf(offset: number, length: number): Place;
}

const TOOL_LISTS = /^(tools|disallowedTools|allowed-tools):.*(?:\r?\n[ \t-].*)*/gm;
const MCP_NAME = /mcp__([\w-]{1,200}?)(?:__([\w-]*)(\.?\*|[(.[]?))?(?![\w-])/g;

function* namingsOf({ hooks, components, files }: Target): Generator<Naming> {
  for (const { matcher, hosts } of hooks) if (matcher) yield { text: matcher.value, hosts, placeOf: () => matcher.at };
  for (const { kind, file, hosts } of components) {
    if (!['agent', 'skill', 'command'].includes(kind) || !hosts.includes('claude-code') || !files.entry(file)) continue;
    const { text: whole } = readText(files, file);
    for (const { 0: text, 1: key, index } of whole.slice(0, bodyStart(whole)).matchAll(TOOL_LISTS)) {
      if ((kind === 'agent') === (key === 'allowed-tools')) continue;
      const placeOf = (offset: number, length: number) => ({ file, offset: index + offset, length });
      yield { text, hosts: ['claude-code'], grants: kind !== 'agent', placeOf };
    }
  }
}

const loosely = (name: string) => name.replace(/[^a-z\d]/gi, '_').toLowerCase();

export const wrongToolName = defineRule({
  id: 'hooks/wrong-tool-name',
  severity: 'error',
  needs: ['target', 'server', 'probe'],
  summary: "An agent or a matcher names one of the plugin's own tools wrongly",
  why: 'The agent does not get the tool, or the hook never fires, and the host says nothing. It is a warning in allowed-tools, and for a tool that the server did not list here.',
  fix: 'Use the name that the host gives the tool.',
  *check({ target, server, probe }) {
    if (!isPluginFormat(server.format) || probe.tools.length === 0) return;
    const namings = [...namingsOf(target)];
    for (const host of server.hosts.filter((each) => each === 'claude-code' || each === 'codex')) {
      const { length, collision } = HOSTS[host].tools;
      const spell = (tool: string) =>
        (length?.full(server.name, tool, target.name) ?? tool).replace(collision?.foreign ?? '', '_');
      const [prefix, names] = [spell(''), probe.tools.map(({ name }) => spell(name))];
      const ownServers = [server.name, `${target.name}_${server.name}`, `plugin_${target.name}_${server.name}`].map(
        loosely,
      );
      for (const { text, hosts, grants, placeOf } of namings.filter((each) => each.hosts.includes(host))) {
        for (const { 0: written, 1: named = '', 2: tool = '', 3: more, index } of text.matchAll(MCP_NAME)) {
          // A matcher that is only a server's name is found without running anything.
          if (!ownServers.includes(loosely(named)) || (grants === undefined && text === `mcp__${named}`)) continue;
          const isPattern = Boolean(more) || tool === '';
          const right = isPattern ? prefix + tool + (more ?? '') : spell(tool);
          const hit = { at: placeOf(index, written.length), hosts: [host], key: written };
          if (written.startsWith(prefix) || `${written}__` === prefix) {
            const near = isPattern || names.includes(written) ? undefined : (suggest(written, names) ?? '');
            // A name that one host has wrong may stand there for another.
            if (near === undefined || hosts.length > 1) continue;
            const fix = near ? `Write ${near}.` : undefined;
            yield {
              ...hit,
              severity: 'warning',
              fix,
              message: `the server ${server.name} lists no tool for ${written}`,
            };
          } else if ((isPattern || names.includes(right)) && !text.includes(prefix.slice(0, -2))) {
            const message = `${written} names no tool in ${HOST_NAMES[host]}, which calls it ${right}`;
            yield { ...hit, severity: grants ? 'warning' : 'error', message, fix: `Write ${right}.` };
            break;
          }
        }
      }
    }
  },
});
