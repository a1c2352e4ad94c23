import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { test } from 'node:test';
import { findProgram, folder, needs, plugproof } from '@plugproof/testkit';

const ENTRY = {
  name: 'com.example/notes',
  packages: [
    {
      registryType: 'npm',
      identifier: 'notes-mcp',
      version: '1.2.3',
      transport: { type: 'stdio' },
      environmentVariables: [
        { name: 'REGION', isRequired: true },
        { name: 'KEY', isSecret: true },
      ],
    },
  ],
};

test('import prints a configuration on stdout and its remarks on stderr', async () => {
  const cwd = folder({ 'server.json': ENTRY });
  const refused = await plugproof(['import', 'server.json', '--tools', 'add', '--apply'], { cwd });
  assert.equal(refused.code, 3);
  assert.match(refused.stderr, /REGION: required/);
  assert.equal(existsSync(join(cwd, 'plugproof.config.json')), false);

  const { code, stdout, stderr } = await plugproof(
    ['import', 'server.json', '--tools', 'add', '--set', 'REGION=eu', '--set', 'KEY=hunter2'],
    { cwd },
  );
  assert.equal(code, 0);
  assert.deepEqual(JSON.parse(stdout), {
    servers: {
      notes: {
        command: 'npx',
        args: ['-y', 'notes-mcp@1.2.3'],
        env: { REGION: 'eu', KEY: '${env:KEY}' },
        allowedTools: ['add'],
      },
    },
  });
  assert.match(stderr, /Set in your environment: KEY/);
  assert.doesNotMatch(stderr, /hunter2/);
});

test('an entry is fetched over HTTPS, and each fetch is audited with its outcome', needs('openssl'), async (t) => {
  const cwd = folder();
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync(findProgram('openssl'), request.split(' '), { cwd, stdio: 'ignore' });
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => readFileSync(join(cwd, name)));
  const server = createServer({ key, cert }, ({ url }, response) =>
    response.writeHead(url === '/server.json' ? 200 : 404).end(JSON.stringify({ server: ENTRY })),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  const origin = `https://127.0.0.1:${server.address().port}`;
  const run = (url) =>
    plugproof(['import', url, '--tools', 'add', '--set', 'REGION=eu', '--audit', 'audit.jsonl'], {
      cwd,
      env: { NODE_EXTRA_CA_CERTS: 'cert.pem' },
    });

  assert.equal((await run(`${origin}/server.json`)).json().servers.notes.command, 'npx');
  assert.equal((await run(`${origin}/gone?token=hunter2`)).code, 4);
  assert.equal((await run(origin.replace('https', 'http'))).code, 2);
  const fetches = readFileSync(join(cwd, 'audit.jsonl'), 'utf8')
    .split('\n')
    .filter((line) => line.includes('"type":"fetch"'));
  assert.deepEqual(
    fetches.map((line) => /"outcome":"(\w+)".*"status":(\d+)/.exec(line).slice(1)),
    [
      ['ok', '200'],
      ['failed', '404'],
    ],
  );
  assert.doesNotMatch(fetches.join(), /hunter2/);
});
