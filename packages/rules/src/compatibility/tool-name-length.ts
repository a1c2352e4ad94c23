import { HOSTS } from '@plugproof/manifest-schema/internal';
import { defineRule } from '../rule.ts';
import { hostLimitHits, NEEDS, toolsWith } from './host-limits.ts';

export const toolNameLength = defineRule({
  id: 'compatibility/tool-name-length',
  severity: 'error',
  summary: "A tool's name is too long once a host adds its prefix",
  why: "Hosts put the server's name, and the plugin's, in front of each tool's. Past their limit they drop the tool or cut its name.",
  fix: "Shorten the tool's name, or the server's.",
  needs: NEEDS,
  check(facts) {
    const { target, server, probe } = facts;
    // Where no manifest names the server, its users do, and they pick something short.
    const name = ['npm', 'server-json', 'command', 'remote', 'python'].includes(server.format) ? 'server' : server.name;
    return hostLimitHits(facts, {
      fact: 'length',
      find({ full, limit }, host) {
        const plugin = target.readings.find(({ format }) => format === HOSTS[host].plugin?.format);
        const pluginName = plugin && (plugin.name?.value ?? target.name);
        return probe.tools.map((tool) => tool.name).filter((tool) => full(name, tool, pluginName).length > limit);
      },
      message: toolsWith('a name that is too long for a host'),
    });
  },
});
