import { PlugproofError, suggest } from '@plugproof/core';
import type { ConfigServer } from '@plugproof/manifest-schema';
import type { Context } from '../context.ts';
import type { ImportOptions, ImportResult } from '../import.ts';

/** Lists the server's tools through `gate`, calling none. Refuses an allowed tool that it does not have. */
export async function discoverTools(
  name: string,
  server: ConfigServer,
  options: ImportOptions,
  context: Context,
): Promise<ImportResult['tools']> {
  const { sandbox, image, serverEnv, allowHosts, timeout } = options;
  // Importing grants nothing: the network, and a local server's real secrets, must be asked for with flags.
  const { allowHosts: hosts, allowedTools = [], ...bare } = server;
  const entry = server.url ? bare : JSON.parse(JSON.stringify(bare).replace(/\$\{env:\w+\}/g, 'placeholder'));
  const { runGate } = await import('../gate.ts');
  const report = await runGate(
    { servers: { [name]: entry }, config: false, call: ['none'], sandbox, image, serverEnv, allowHosts, timeout },
    context,
  );
  const [seen] = report.targets.flatMap((target) => target.servers);
  if (seen?.outcome !== 'probed') {
    const finding = report.findings.find(({ severity }) => severity === 'error');
    const reason = finding?.message ?? seen?.reason ?? report.notChecked[0]?.reason ?? 'it did not start';
    const hint = hosts && !allowHosts ? `To contact it, add --allow-host ${hosts[0]}.` : finding?.detail?.join('\n');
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
