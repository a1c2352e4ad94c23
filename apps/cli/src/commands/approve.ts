import { type ApproveOptions, approve, HOST_IDS, printable, toJson, unlockedServers } from '@plugproof/api';
import { exitCodeOf, offerLines, outcomeLines, reviewer } from '../approval.ts';
import { defineCommand } from '../command.ts';
import { explainFailure } from '../failure.ts';
import {
  AUDIT_OPTIONS,
  auditOptions,
  CHECK_OPTIONS,
  CONFIG_OPTIONS,
  configOptions,
  LAUNCH_OPTIONS,
  LOCK_OPTION,
  PLAIN_FORMAT,
} from '../options.ts';
import { numberOf, usageError } from '../parse.ts';
import { ownProgram } from '../system.ts';
import type { Terminal } from '../terminal.ts';

const { env, arg, mount, header, bin, serves, sandbox, image, timeout } = LAUNCH_OPTIONS;

export default defineCommand({
  usage: 'approve [TARGET | NAME] [OPTIONS] [-- COMMAND…]',
  positionals: [0, 1],
  takesCommand: true,
  options: {
    name: { value: 'NAME', help: "Its name in the lock and in hosts (default: from the package's)" },
    tools: { value: 'NAMES', list: true, help: 'The tools to allow (default: all that it has now)' },
    client: { value: 'NAMES', list: true, choices: HOST_IDS, help: "Write this host's entry for it" },
    scope: { value: 'SCOPE', choices: ['project', 'user'], help: "Which of the host's files" },
    installed: { value: 'NAME', help: "Take this server from your hosts' files, and replace its entry there" },
    accept: { help: 'Accept NAME as the lock has it, with no gate' },
    'dry-run': { help: 'Gate it and show what changed, but write nothing' },
    ...LOCK_OPTION,
    mount,
    'allow-host': { ...LAUNCH_OPTIONS['allow-host'], help: 'Let the server reach this endpoint' },
    env,
    arg: { ...arg, help: "Add an argument to the server's command; ${env:NAME} in it is a secret" },
    header,
    bin,
    serves,
    sandbox: { ...sandbox, choices: sandbox.choices.filter((name) => name !== 'none' && name !== 'custom') },
    image,
    timeout,
    'fail-on': { value: 'LEVEL', choices: ['error', 'warning'], help: 'The least severity that fails' },
    'min-trust': CHECK_OPTIONS['min-trust'],
    online: { help: 'Look up advisories' },
    ...CONFIG_OPTIONS,
    ...PLAIN_FORMAT,
    verbose: { help: 'Show every note, and each gate in full' },
    ...AUDIT_OPTIONS,
  },
  examples: [
    'plugproof approve npm:@modelcontextprotocol/server-filesystem --name files --mount ~/notes:rw --client claude-code',
    'plugproof approve pypi:mcp-server-fetch --allow-host docs.python.org --client codex',
    'plugproof approve https://example.com/mcp --header "Authorization: Bearer \\${TOKEN}" --tools search',
    'plugproof approve files            # again, at the newest release that its target allows',
    'plugproof approve files --accept   # one that came with a project',
    "plugproof approve                  # offer your hosts' servers",
  ],
  async run({ flags, positionals: [target], command }, terminal) {
    const style = { json: flags.format === 'json', verbose: flags.verbose };
    const shared = {
      ...terminal.common,
      ...auditOptions(flags),
      ...configOptions(flags),
      lock: flags.lock,
      dryRun: flags['dry-run'],
      failOn: flags['fail-on'],
      minTrust: numberOf('min-trust', flags['min-trust']),
      online: flags.online,
      timeout: numberOf('timeout', flags.timeout),
      sandbox: flags.sandbox,
      image: flags.image,
      clients: flags.client,
      program: ownProgram(),
    };
    const own = {
      target,
      command,
      installed: flags.installed,
      accept: flags.accept,
      name: flags.name,
      tools: flags.tools,
      scope: flags.scope,
      mounts: flags.mount,
      allowHosts: flags['allow-host'],
      serverEnv: flags.env,
      args: flags.arg,
      headers: flags.header,
      bin: flags.bin,
      serves: flags.serves,
    };
    if (target !== undefined || command || flags.installed !== undefined)
      return approveOne({ ...shared, ...own }, style, terminal);
    if (flags.accept) throw usageError('--accept needs the name of a locked server');
    if (Object.values(own).some((value) => value !== undefined))
      throw usageError('those options need a target', 'Usage: plugproof approve TARGET [OPTIONS]');
    return offerEach(shared, style, terminal);
  },
});

type Style = { readonly json: boolean; readonly verbose?: boolean };

async function approveOne(options: ApproveOptions, { json, verbose }: Style, terminal: Terminal): Promise<number> {
  const { dryRun, accept, installed } = options;
  const onReview = json
    ? undefined
    : reviewer({ verbose, dryRun, asksAlways: accept || installed !== undefined }, terminal);
  const result = await approve({ ...options, onReview });
  if (json) terminal.out(toJson(result));
  else
    terminal.print(
      outcomeLines(result, { accept: options.accept, dryRun: options.dryRun ? 'this was a dry run' : undefined }),
    );
  return exitCodeOf(result, dryRun);
}

/** At a terminal it asks about each. Elsewhere it lists the command for each, and changes nothing. */
async function offerEach(shared: ApproveOptions, style: Style, terminal: Terminal): Promise<number> {
  const all = await unlockedServers(terminal.common);
  const offers = all.filter(({ host }) => shared.clients?.includes(host) ?? true);
  if (style.json) terminal.out(toJson({ formatVersion: 1, servers: offers }));
  else if (offers.length === 0) terminal.print(['Your hosts have no server that is not served from a lock.']);
  let worst = 0;
  for (const offer of style.json ? [] : offers) {
    terminal.print(offerLines(offer));
    if (offer.obstacle || !(await terminal.confirm(printable(`Gate ${offer.name} now?`)))) continue;
    const options = { ...shared, installed: offer.name, clients: [offer.host], mounts: offer.mounts };
    const code = await approveOne(options, style, terminal).catch((error: unknown) => explainFailure(error, terminal));
    worst = Math.max(worst, code);
  }
  return worst;
}
