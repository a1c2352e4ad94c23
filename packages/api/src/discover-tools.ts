import { PlugproofError, suggest, type Tool } from '@plugproof/core';
import { allowsUrl } from '@plugproof/core/internal';
import type { Context } from '@plugproof/engine/internal';
import type { ConfigServer } from '@plugproof/manifest-schema';
import { runGate } from './gate.ts';
import type { LaunchOptions } from './settings/options.ts';
import { resolveSettings } from './settings/settings.ts';

/** Lists the server's tools through `gate`, calling none. Refuses an allowed tool that it does not have. */
export async function discoverTools(
  name: string,
  server: ConfigServer,
  options: LaunchOptions,
  context: Context,
): Promise<Pick<Tool, 'name' | 'description' | 'annotations'>[]> {
  // Importing grants nothing: the network, and a local server's real secrets, must be asked for with flags.
  const { allowHosts: hosts, allowedTools = [], ...bare } = server;
  const host = hosts?.[0];
  if (server.url && !(host && URL.canParse(server.url) && allowsUrl(options.allowHosts ?? [], new URL(server.url)))) {
    const hint = host ? `To contact it, add --allow-host ${host}.` : 'Its host is a secret, so it cannot be allowed.';
    throw new PlugproofError('refused', `the tools of ${name} are at a URL that the entry gave, not you`, { hint });
  }
  const entry = server.url ? bare : JSON.parse(JSON.stringify(bare).replace(/\$\{env:\w+\}/g, 'placeholder'));
  const settings = await resolveSettings(
    { ...options, servers: { [name]: entry }, config: false, call: ['none'] },
    context,
  );
  const { report } = await runGate(settings, context);
  const [seen] = report.targets.flatMap((target) => target.servers);
  if (seen?.outcome !== 'probed') {
    const finding = report.findings.find(({ severity }) => severity === 'error');
    const reason = finding?.message ?? seen?.reason ?? report.notChecked[0]?.reason ?? 'it did not start';
    const hint = finding?.detail?.join('\n');
    throw new PlugproofError(
      seen?.refused ? 'refused' : 'unavailable',
      `the tools of ${name} could not be listed: ${reason}`,
      { hint },
    );
  }
  const names = seen.tools.map((tool) => tool.name);
  const absent = allowedTools.filter((tool) => !names.includes(tool));
  if (absent[0] !== undefined) {
    const near = suggest(absent[0], names);
    throw new PlugproofError('refused', `${name} has no tool called ${absent.join(', ')}`, {
      hint: near ? `Did you mean ${near}?` : `It has: ${names.join(', ')}`,
    });
  }
  return seen.tools.map(({ name: tool, description, annotations }) => ({ name: tool, description, annotations }));
}
