import assert from 'node:assert/strict';
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { writeFiles } from '@plugproof/testkit';
import { needsHost, realHosts } from '@plugproof/testkit/hosts';
import { GEMINI_EXTENSIONS } from './differential/gemini-extensions.ts';
import { marksIn } from './differential/observe.ts';
import { disagreements, marketplaceOf, prediction, targetsFor } from './differential/predict.ts';

const SETTINGS = {
  security: { folderTrust: { enabled: false }, auth: { selectedType: 'gemini-api-key' } },
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false },
};
const ENV = {
  GEMINI_CLI_NO_RELAUNCH: 'true',
  GEMINI_API_KEY: 'none',
  // Nothing listens here. By the time that it asks the model, it has loaded all that it will.
  GOOGLE_GEMINI_BASE_URL: 'http://127.0.0.1:8999',
};

/** A session up to its first call of the model. It gives the files of the commands that were refused. */
async function refusedCommands(hosts) {
  const child = hosts.start('gemini', ['-p', '/none'], ENV);
  child.stdin.end();
  child.stdout.resume();
  const refused = new Set();
  try {
    for await (const line of createInterface({ input: child.stderr })) {
      if (line.startsWith('Attempt 1 failed')) return refused;
      const [, file] = /\[FileCommandLoader\].*\/commands\/(.+\.toml)/.exec(line) ?? [];
      if (file) refused.add(file);
    }
    throw new Error('gemini ended before it asked the model');
  } finally {
    child.kill('SIGKILL');
  }
}

async function observeGemini(root, names) {
  const hosts = realHosts();
  const marks = marksIn(hosts.home);
  writeFiles(hosts.home, { '.gemini/settings.json': SETTINGS });
  // Installing is a copy to this folder, and would cost a start of the host for each.
  cpSync(join(root, 'p'), join(hosts.home, '.gemini/extensions'), { recursive: true, verbatimSymlinks: true });
  const { stdout, stderr } = await hosts.run('gemini', ['extensions', 'list', '-o', 'json'], ENV);
  const listed = JSON.parse(/^\[$.*^\]$/ms.exec(stdout + stderr)[0]);
  const refused = await refusedCommands(hosts);
  const partsOf = (name, { path, contextFiles, skills, agents, rules = [] }) => [
    ...[...contextFiles, ...skills].map(() => 'skill'),
    ...readdirSync(path, { recursive: true })
      .filter((file) => file.startsWith('commands/') && file.endsWith('.toml'))
      .flatMap((file) => (refused.has(file.slice('commands/'.length)) ? [] : 'skill')),
    ...agents.map(() => 'agent'),
    ...rules.map(() => 'policy'),
    ...marks(name, 'hook').map(() => 'hook'),
    ...marks(name, 'server').map(() => 'server'),
  ];
  return new Map(
    names.map((name) => {
      const loaded = listed.find(({ path }) => path.endsWith(`/${name}`));
      return [name, loaded !== undefined && partsOf(name, loaded).sort()];
    }),
  );
}

test('gemini-cli loads from each extension what we say it does', needsHost('gemini'), async () => {
  const root = marketplaceOf(GEMINI_EXTENSIONS, []);
  const names = Object.keys(GEMINI_EXTENSIONS);
  const [real, targets] = await Promise.all([observeGemini(root, names), targetsFor(root, 'gemini-cli')]);
  const predict = (name) => {
    const target = targets.get(`p/${name}`);
    const parts = prediction(target, 'gemini-cli');
    const hasPolicy = target.files.entry('policies/p.toml') && target.problems.length === 0;
    return hasPolicy ? [...parts, 'policy'] : parts;
  };
  assert.deepEqual(disagreements(real, predict), []);
});
