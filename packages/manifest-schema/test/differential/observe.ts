import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';

/** What the real hosts load from the marketplace `m` at `root`: per plugin, `false` or a sorted list of its parts. */

export function marksIn(home) {
  const marks = join(home, 'marks');
  rmSync(marks, { recursive: true, force: true });
  mkdirSync(marks);
  return (name, kind) => {
    const prefix = `${name}.${kind}.`;
    return readdirSync(marks).flatMap((mark) =>
      mark.startsWith(prefix) ? `${kind} ${mark.slice(prefix.length)}` : [],
    );
  };
}

export async function observeCodex(hosts, root, names) {
  const marks = marksIn(hosts.home);
  await hosts.codex(['plugin', 'marketplace', 'add', root]);
  const marketplacePath = join(root, '.agents/plugins/marketplace.json');
  return hosts.codexSession(async (request) => {
    const installed = new Map();
    for (const pluginName of names) {
      const { error } = await request('plugin/install', { marketplacePath, pluginName });
      if (!error)
        installed.set(pluginName, (await request('plugin/read', { marketplacePath, pluginName })).result?.plugin);
    }
    const cwds = [hosts.project];
    const { skills } = (await request('skills/list', { cwds, forceReload: true })).result.data[0];
    const { hooks } = (await request('hooks/list', { cwds })).result.data[0];
    await request('mcpServerStatus/list', {});
    const listed = JSON.parse((await hosts.codex(['mcp', 'list', '--json'])).stdout);
    const partsOf = (name) => [
      ...skills.filter((skill) => skill.pluginId === `${name}@m`).map(() => 'skill'),
      ...hooks.filter((hook) => hook.pluginId === `${name}@m` && hook.eventName === 'sessionStart').map(() => 'hook'),
      ...marks(name, 'server').map(() => 'server'),
      ...listed.filter((server) => server.transport.url?.endsWith(`/${name}`)).map(() => 'server'),
    ];
    return new Map(names.map((name) => [name, installed.has(name) && partsOf(name).sort()]));
  });
}

export async function observeClaude(hosts, root, names) {
  const marks = marksIn(hosts.home);
  await hosts.claude(['plugin', 'marketplace', 'add', root]);
  // Enabling them all at once loads what `plugin install` would, in one process instead of hundreds.
  const file = join(hosts.home, '.claude/settings.json');
  const enabledPlugins = Object.fromEntries(names.map((name) => [`${name}@m`, true]));
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), enabledPlugins }));
  const { plugins, commands, agents, mcpServers } = await claudeSession(hosts);
  const partsOf = (name, id) => {
    const own = (list) => list.filter((item) => item.name.startsWith(`${id}:`));
    return [
      ...own(commands).map(() => 'skill'),
      ...own(agents).map(() => 'agent'),
      // It lists a file whose frontmatter it cannot read, and makes up a description.
      ...own([...commands, ...agents]).flatMap(({ description }) =>
        /Body\.|-.?-.?-|^Agent from/.test(description) ? 'blank' : [],
      ),
      ...marks(name, 'hook').map(() => 'hook'),
      ...marks(name, 'server').map(() => 'server'),
      ...mcpServers
        .filter(({ config }) => config?.type !== 'stdio' && config?.url?.endsWith(`/${name}`))
        .map(() => 'server'),
    ];
  };
  return new Map(
    names.map((name) => {
      const loaded = plugins.find((plugin) => plugin.source === `${name}@m`);
      return [name, loaded !== undefined && partsOf(name, loaded.name).sort()];
    }),
  );
}

/** A session that runs one built-in command, which needs no model and no account, and lasts until every server was tried. */
export async function claudeSession(hosts) {
  const child = hosts.start('claude', [
    '-p',
    '--input-format',
    'stream-json',
    '--output-format',
    'stream-json',
    '--verbose',
  ]);
  child.stderr.resume();
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const exchange = async (message, isAnswer) => {
    child.stdin.write(`${JSON.stringify(message)}\n`);
    for (;;) {
      const answer = JSON.parse((await lines.next()).value);
      if (isAnswer(answer)) return answer;
    }
  };
  const control = async (subtype) =>
    (
      await exchange(
        { type: 'control_request', request_id: subtype, request: { subtype } },
        ({ type }) => type === 'control_response',
      )
    ).response.response;
  try {
    const { commands, agents } = await control('initialize');
    const { plugins } = await exchange(
      { type: 'user', message: { role: 'user', content: '/hooks' } },
      ({ subtype }) => subtype === 'init',
    );
    for (;;) {
      const { mcpServers } = await control('mcp_status');
      if (mcpServers.every(({ status }) => status !== 'pending')) return { plugins, commands, agents, mcpServers };
      await setTimeout(200);
    }
  } finally {
    child.kill('SIGKILL');
  }
}
