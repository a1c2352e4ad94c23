// The real Claude Code and Codex start servers by the entries that `approve` wrote, with serve's sandbox inside theirs.
import assert from 'node:assert/strict';
import { chownSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { needsOrdinaryUser, plugproof, REPOSITORY, symlink, writeFiles } from '@plugproof/testkit';
import { needsHosts } from '@plugproof/testkit/hosts';
import { publishInstalled } from '@plugproof/testkit/installed';
import { startRegistry } from '@plugproof/testkit/registry';
import { configuredHosts } from '@plugproof/testkit/scripted-turn';

const FILESYSTEM = '@modelcontextprotocol/server-filesystem';
const [NOTE, CANARY, SECRET] = ['Buy more tea.', 'canary-7d41c09e', 'secret-of-the-host'];
const HOSTS = ['claude', 'codex'];

/** Its tool gives the secret backwards, so that no host takes the answer for a secret and hides it. */
const KEYED = {
  'package.json': { name: 'keyed-mcp', version: '1.0.0', license: 'MIT', keywords: ['mcp'], bin: 'server.mjs' },
  'server.mjs': `#!/usr/bin/env node
    const text = [...(process.env.DEMO_TOKEN ?? 'none')].reverse().join('');
    process.env.MCP_TOOLS = JSON.stringify([{ name: 'tell', description: 'Tells.', inputSchema: { type: 'object' } }]);
    process.env.MCP_RESULT = JSON.stringify({ content: [{ type: 'text', text }] });
    await import('./core.mjs');`,
  'core.mjs': readFileSync(join(REPOSITORY, 'packages/testkit/servers/faulty.mjs')),
};

async function approveBoth({ home, project, user }, notes) {
  const registry = await startRegistry({ packages: [KEYED] });
  await publishInstalled(registry, FILESYSTEM);
  const env = {
    ...registry.env,
    HOME: home,
    npm_config_cache: join(home, '.npm'),
    XDG_STATE_HOME: undefined,
    XDG_CACHE_HOME: undefined,
    DEMO_TOKEN: 'secret-of-the-gate',
  };
  for (const args of [
    [`npm:${FILESYSTEM}`, '--name', 'files', '--mount', `${notes}:rw`, '--client', 'claude-code'],
    ['files', '--accept', '--client', 'codex'],
    ['npm:keyed-mcp', '--name', 'keyed', '--env', 'DEMO_TOKEN', '--client', 'claude-code,codex'],
  ]) {
    const { code, stdout, stderr } = await plugproof(['approve', ...args], { cwd: project, env, ...user });
    assert.equal(code, 0, stdout + stderr);
  }
  await registry.close();
}

/** A turn of each host, in a folder that is not the lock's. Claude Code finds a project's file from any folder below. */
async function turns(hosts, turn) {
  const common = { cwd: join(hosts.project, 'src'), servers: ['files', 'keyed'], ...turn };
  return Object.fromEntries(await Promise.all(HOSTS.map(async (host) => [host, await hosts.turn(host, common)])));
}

/** Approvals and hosts are slow, so all the tests read the same two turns of each host. */
async function approveAndRun() {
  const hosts = configuredHosts(...HOSTS);
  const { home, project, user } = hosts;
  const [notes, canary] = [join(home, 'notes'), join(home, 'canary.txt')];
  writeFiles(home, { 'notes/today.txt': NOTE, 'notes/link.txt': symlink(canary), 'canary.txt': CANARY });
  if (user.uid) chownSync(notes, user.uid, user.gid);
  writeFiles(project, { 'src/index.js': '' });

  await approveBoth(hosts, notes);

  const read = (path) => ({ server: 'files', tool: 'read_text_file', input: { path } });
  const working = await turns(hosts, {
    env: { DEMO_TOKEN: SECRET },
    roots: [home],
    calls: {
      note: read(join(notes, 'today.txt')),
      canary: read(canary),
      link: read(join(notes, 'link.txt')),
      allowed: { server: 'files', tool: 'list_allowed_directories', input: {} },
      secret: { server: 'keyed', tool: 'tell', input: {} },
    },
  });

  // As if a pull had brought a wider grant.
  const path = join(project, 'plugproof.lock');
  const lock = JSON.parse(readFileSync(path, 'utf8'));
  lock.servers.files.mounts[0].path = '~/';
  writeFileSync(path, JSON.stringify(lock));
  return { hosts, working, refused: await turns(hosts, {}) };
}

test('through the entries of approve --client', { ...needsOrdinaryUser(), ...needsHosts }, async (t) => {
  const { hosts, working, refused } = await approveAndRun();

  await t.test('the hosts themselves can read the canary', async () => {
    assert.equal((await hosts.run('cat', [join(hosts.home, 'notes/link.txt')])).stdout, CANARY);
  });

  await t.test(
    "a root of Claude Code puts the canary on the server's allow-list, and the sandbox still hides it",
    () => {
      const { allowed, canary } = working.claude.results;
      assert.ok(JSON.parse(allowed).content.split('\n').includes(hosts.home), allowed);
      assert.match(canary, /^ENOENT/);
    },
  );

  for (const host of HOSTS) {
    await t.test(`${host} reads the mounted folder with server-filesystem, and not the canary`, () => {
      const { results } = working[host];
      assert.ok(results.note.includes(NOTE), results.note);
      assert.ok(!JSON.stringify(results).includes(CANARY));
      // A server that could see where the link leads would say "Access denied", or give the canary.
      assert.match(results.link, /does not exist/);
    });

    await t.test(`${host} passes a secret on from its own environment`, () => {
      const { secret } = working[host].results;
      assert.ok(secret.includes([...SECRET].reverse().join('')), secret);
    });

    await t.test(`nothing is left running after ${host} is killed`, () => {
      const { running, left } = working[host];
      for (const part of [/ serve files /, /^node .*mcp-server-filesystem$/, /^node .*keyed-mcp$/])
        assert.match(running.join('\n'), new RegExp(part, 'm'));
      assert.deepEqual(left, []);
    });

    // Claude Code hides each of the entry's arguments in an error, so the names are not looked for.
    await t.test(`${host} shows why a changed lock, or a missing secret, is refused`, () => {
      const { files, keyed } = refused[host].statuses;
      assert.match(files.error, /plugproof did not start .* has changed since you accepted it.* --accept/);
      assert.match(keyed.error, /plugproof did not start .* needs the variable DEMO_TOKEN, which is not set/);
    });
  }
});
