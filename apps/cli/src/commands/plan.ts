import { type PlannedServer, type PlanReport, plan, toJson } from '@plugproof/api';
import { defineCommand } from '../command.ts';
import {
  AUDIT_OPTIONS,
  auditOptions,
  CHECK_OPTIONS,
  CONFIG_OPTIONS,
  checkOptions,
  HOST_OPTION,
  LAUNCH_OPTIONS,
  launchOptions,
  PLAIN_FORMAT,
} from '../options.ts';

export default defineCommand({
  usage: 'plan [TARGET…] [OPTIONS] [-- COMMAND…]',
  positionals: [0, Number.POSITIVE_INFINITY],
  takesCommand: true,
  options: {
    accept: { help: 'Remember this plan as approved, in your own state folder' },
    ...LAUNCH_OPTIONS,
    scenario: { value: 'FILE', help: 'Include the calls of this request' },
    ...HOST_OPTION,
    installed: CHECK_OPTIONS.installed,
    shard: CHECK_OPTIONS.shard,
    ...CONFIG_OPTIONS,
    ...PLAIN_FORMAT,
    ...AUDIT_OPTIONS,
  },
  examples: [
    'plugproof plan',
    'plugproof plan npm:some-server@1.2.0 --env API_KEY --allow-host api.example.com',
    'plugproof plan --accept',
  ],
  async run({ flags, positionals: targets, command }, terminal) {
    const { accept, scenario } = flags;
    const result = await plan({
      ...terminal.common,
      ...auditOptions(flags),
      ...checkOptions(flags),
      ...launchOptions(flags),
      targets,
      command,
      accept,
      scenario,
    });
    if (flags.format === 'json') terminal.out(toJson(result));
    else
      terminal.print([
        ...describe(result),
        ...(accept && result.admitted ? ['This plan is now remembered as approved.'] : []),
      ]);
    // A plan that only waits for approval is what this command is for; one that no approval can start is refused.
    return result.decision === 'deny' || result.decision === 'sandbox-required' || result.approval === 'stale' ? 3 : 0;
  },
});

const quote = (word: string) => (/^[\w@%+=:,./<>-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
const listed = (items: string | readonly string[]) => (typeof items === 'string' ? items : items.join(', ') || 'none');

function describe(result: PlanReport): string[] {
  return [
    ...result.servers.flatMap((server) => [...describeServer(server, result.sandbox), '']),
    ...(result.servers.length === 0 ? ['No server would be started.', ''] : []),
    ...describeHooks(result),
    ...result.notChecked.flatMap(({ what, reason }) => [`not covered: ${what}: ${reason}`, '']),
    `digest    ${result.digest}`,
    `decision  ${result.decision}: ${nextStep(result)}`,
  ];
}

/** The hooks of one target share their grants, so those are shown once, under the commands. */
function describeHooks({ hooks = [], sandbox }: PlanReport): string[] {
  const alike = new Map<string, PlannedServer[]>();
  for (const hook of hooks) {
    const key = JSON.stringify([hook.target, hook.secrets, hook.network, hook.reasons]);
    alike.set(key, [...(alike.get(key) ?? []), hook]);
  }
  return [...alike.values()].flatMap(([first, ...rest]) => {
    if (!first) return [];
    const { command, folder, variables, calls, ...shared } = rowsOf(first, sandbox);
    const commands = [first, ...rest].flatMap(({ name, hosts, command = [] }) => [
      `  ${name} (${hosts.join(', ')})`,
      `    ${command.map(quote).join(' ')}`,
    ]);
    return [`hooks (${first.target})`, ...commands, ...lines({ secrets: listed(first.secrets), ...shared }), ''];
  });
}

function describeServer(server: PlannedServer, sandbox: PlanReport['sandbox']): string[] {
  const about = [server.target === server.name ? '' : server.target, server.hosts.join(', ')]
    .filter(Boolean)
    .join('; ');
  return [`${server.name}${about ? ` (${about})` : ''}`, ...lines(rowsOf(server, sandbox))];
}

type Rows = Readonly<Record<string, string | undefined>>;

const lines = (rows: Rows): string[] => Object.entries(rows).map(([label, text]) => `  ${label.padEnd(10)} ${text}`);

function rowsOf(server: PlannedServer, { backend, image, limits }: PlanReport['sandbox']): Rows {
  const unconfined = backend === 'none' || backend === 'custom';
  const MiB = (bytes: number) => `${bytes / 2 ** 20} MiB`;
  const variables = [...new Set([...server.env, ...server.secrets])].map((name) =>
    server.secrets.includes(name) ? `${name} (secret)` : name,
  );
  const bounds = `${MiB(limits.memoryBytes)} memory, ${limits.processes} processes, ${MiB(limits.scratchBytes)} scratch, ${limits.cpus} CPUs`;
  const access = server.sharedPaths?.some(({ writable }) => writable) ? 'the rest read-only' : 'read-only';
  return {
    ...(server.command
      ? {
          command: server.command.map(quote).join(' '),
          ...(server.cwd !== undefined && { folder: server.cwd }),
          sandbox: [backend, image].filter(Boolean).join(', '),
          mounts: unconfined ? 'all that you can reach' : `${listed(server.mounts)}; ${access}`,
          limits: unconfined ? 'none' : bounds,
        }
      : { url: server.url, headers: listed(server.headers) }),
    ...(server.installScripts && { scripts: `first, the install scripts of ${listed(server.installScripts)}` }),
    variables: listed(variables),
    network: server.command && unconfined ? 'not restricted by plugproof' : listed(server.network),
    calls: listed(server.calls),
    ...(server.allowedTools.length > 0 && { allowed: listed(server.allowedTools) }),
    risk: server.risk,
    decision: `${server.decision}: ${server.reasons.join('; ')}`,
  };
}

function nextStep({ decision, approval }: PlanReport): string {
  if (decision === 'deny') return 'nothing overrides this';
  if (decision === 'sandbox-required') return 'it may run only in a sandbox';
  if (approval === 'stale') return 'the digest given with --approve is stale';
  if (approval === 'missing') return 'pass --approve with this digest, or run plan again with --accept';
  return approval === 'digest' || approval === 'remembered' ? 'approved' : 'no approval is needed';
}
