import { execFileSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { marksIn } from './observe.ts';

/** Users get a marketplace by git, and Copilot CLI reads a local folder otherwise. Git maps this address to a copy. */
function publish(home, root) {
  const [url, cwd] = ['https://127.0.0.1/m.git', join(home, 'm')];
  cpSync(root, cwd, { recursive: true, verbatimSymlinks: true });
  const settings = `[user]\nname = Test\nemail = test@example.com\n[url "file://${cwd}"]\ninsteadOf = ${url}\n`;
  writeFileSync(join(home, '.gitconfig'), settings);
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'All'],
  ])
    execFileSync('git', args, { cwd, env: { HOME: home, PATH: process.env.PATH } });
  return url;
}

/** What Copilot CLI loads from the marketplace `m` at `root`: per plugin, a sorted list of its parts. */
export async function observeCopilot(hosts, request, root, names) {
  const marks = marksIn(hosts.home);
  await request('plugins.marketplaces.add', { source: publish(hosts.home, root) });
  for (const name of names) await request('plugins.install', { source: `${name}@m` });

  const session = { workingDirectory: hosts.project, enableConfigDiscovery: true };
  const { sessionId } = (await request('session.create', session)).result;
  const ask = async (method) => (await request(method, { sessionId })).result;
  // The first prompt starts the servers and the hooks, and then fails for want of a model.
  await request('session.send', { sessionId, prompt: 'go' });
  while (!(await ask('session.getMessages')).events.some(({ type }) => type === 'session.error')) await setTimeout(200);
  while ((await ask('session.mcp.list')).servers.some(({ status }) => status === 'pending')) await setTimeout(200);

  const [{ skills }, { servers }] = [await ask('session.skills.list'), await ask('session.mcp.list')];
  const { agents } = (await request('agents.discover', {})).result;
  const partsOf = (name) => {
    const own = (list) => list.filter(({ path }) => path?.includes(`/installed-plugins/m/${name}/`));
    return [
      ...own(skills).map(() => 'skill'),
      ...own(agents).map(() => 'agent'),
      ...marks(name, 'hook').map(() => 'hook'),
      ...marks(name, 'server').map(() => 'server'),
      ...servers.filter(({ url }) => url?.endsWith(`/${name}`)).map(() => 'server'),
    ];
  };
  return new Map(names.map((name) => [name, partsOf(name).sort()]));
}
