// The protocol's own servers, as published, behind `serve`.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { probe } from '@plugproof/runtime-probe';
import { launch } from '@plugproof/sandbox-launch';
import { folder, plugproof, REPOSITORY, startCli } from '@plugproof/testkit';
import { publishInstalled } from '@plugproof/testkit/installed';
import { needsLinux } from '@plugproof/testkit/packages';
import { startRegistry } from '@plugproof/testkit/registry';
import { served } from '@plugproof/testkit/served';

const [EVERYTHING, MEMORY] = ['everything', 'memory'].map((name) => `@modelcontextprotocol/server-${name}`);
/** One tool of server-everything fetches a public URL by default. With this it refuses before it tries. */
const [DOMAINS, LOOPBACK] = ['GZIP_ALLOWED_DOMAINS', 'localhost'];

const registry = await startRegistry();

/** The probe waits some seconds for one tool of server-everything, so the tests run side by side. */
describe('behind serve', { ...needsLinux, concurrency: true }, () => {
  before(() => publishInstalled(registry, EVERYTHING, MEMORY));

  /** Gives the options with which the CLI finds that approval again. */
  async function approve(...args) {
    const options = { cwd: folder(), env: { ...registry.env, XDG_STATE_HOME: folder() } };
    const { code, stdout, stderr } = await plugproof(['approve', ...args], options);
    assert.equal(code, 0, stdout + stderr);
    assert.match(stdout, /observed no network use/);
    return options;
  }

  test('server-everything gives the same scorecard as it does directly', async () => {
    const script = realpathSync(join(REPOSITORY, 'packages/testkit/node_modules', EVERYTHING, 'dist/index.js'));
    async function directly() {
      const mounts = [join(REPOSITORY, 'node_modules')];
      const sandboxed = await launch({
        command: 'node',
        args: [script],
        mounts,
        env: { [DOMAINS]: LOOPBACK },
        observe: false,
      });
      const { stdin, stdout, exited } = sandboxed;
      return { stdin, stdout, exited, close: () => sandboxed.stop() };
    }
    function throughServe(options) {
      const { child, done } = startCli(['serve', 'everything'], { ...options, stdio: 'pipe' });
      const exited = once(child, 'exit').then(([code, signal]) => ({ code, signal }));
      const close = () => {
        child.kill();
        return done;
      };
      return { stdin: child.stdin, stdout: child.stdout, exited, close };
    }
    const probed = (connect) => probe({ connect }, { calls: 'all' });

    const [direct, relayed] = await Promise.all([
      probed(directly),
      approve(`npm:${EVERYTHING}`, '--name', 'everything', '--env', `${DOMAINS}=${LOOPBACK}`).then((options) =>
        probed(() => throughServe(options)),
      ),
    ]);
    assert.equal(direct.failure, undefined);
    assert.ok(direct.scorecard.filter(({ status }) => status === 'pass').length > 40);
    // serve itself refuses a call whose name is no text, and with the right code, where the server gives a wrong one.
    const comparable = ({ scorecard }) =>
      scorecard.map((row) => (row.id === 'invalid-params' ? { ...row, reason: '' } : row));
    assert.deepEqual(comparable(relayed), comparable(direct));
    for (const part of ['failure', 'violations', 'instructions', 'tools', 'prompts', 'resources', 'resourceTemplates'])
      assert.deepEqual(relayed[part], direct[part]);
  });

  test('server-memory keeps its data across restarts', async () => {
    // Without this it writes into its package, which is read-only.
    const file = 'MEMORY_FILE_PATH=/home/sandbox/memory.jsonl';
    const options = await approve(`npm:${MEMORY}`, '--name', 'memory', '--env', file);
    async function callOnce(tool, given) {
      const host = served('memory', options);
      await host.initialize();
      const text = await host.call(tool, given);
      assert.equal((await host.close()).code, 0);
      return JSON.parse(text);
    }
    const entities = [{ name: 'Ada', entityType: 'person', observations: ['wrote the first program'] }];
    assert.deepEqual(await callOnce('create_entities', { entities }), entities);
    // What the gate's made-up calls stored is not there.
    assert.deepEqual(await callOnce('read_graph'), { entities, relations: [] });
  });
});
