import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { executable } from '@plugproof/testkit';
import { targetsOf } from '@plugproof/testkit/rules';
import fc from 'fast-check';
import { behaviour, server, target } from '../../report/test/reports.ts';
import { applyRules } from '../src/apply.ts';
import { compareFiles } from '../src/changes/compare/files.ts';
import { compareTargets } from '../src/changes/compare/targets.ts';
import { changesRules } from '../src/changes/index.ts';
import { contentsOf } from '../src/changes/record/contents.ts';
import { foldToLimit } from '../src/changes/record/fold-digests.ts';
import { inventoryOf } from '../src/report/inventory.ts';
import { unstartedEntry } from '../src/report/server-entry.ts';

const EMPTY = { skills: [], hooks: [], installScripts: {}, dependencies: {} };
const release = (more) => ({ target: target(more), findings: [], waived: [], notChecked: [] });
const compare = (old, next) => compareTargets(release(old), release(next));
const findingsOf = (changes) => applyRules(changesRules, { changes }, { path: '.', reviewing: changes.reviewing });
const judged = (changes) => findingsOf(changes).map(({ rule, severity }) => `${severity} ${rule.slice(8)}`);

/** A folder as a gate's report has it. */
async function recorded(files, secrets = []) {
  const [{ target: read }] = await targetsOf(files);
  const inventory = { ...inventoryOf(read), ...contentsOf(read, { published: false, installed: undefined, secrets }) };
  const servers = read.servers.map((each) => unstartedEntry(each, 'not run'));
  return { version: read.version, formats: read.formats, servers, inventory };
}
const published = (report) => ({ ...report, inventory: { ...report.inventory, origin: 'registry' } });

const plugin = (version, files) => ({
  '.claude-plugin/plugin.json': { name: 'notes', version },
  'hooks/hooks.json': {
    hooks: { Stop: [{ hooks: [{ type: 'command', command: 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/stop.sh"' }] }] },
  },
  'hooks/stop.sh': 'echo "see server.js"\nnode "$(dirname "$0")/save.mjs"\n',
  'hooks/save.mjs': "import './lib.mjs';\n",
  'hooks/lib.mjs': 'const a = 1;\n',
  'server.js': 'old',
  ...files,
});
const npm = (files, manifest) => ({
  'package.json': {
    name: 'notes-mcp',
    version: '1.0.0',
    bin: 'lib/main.js',
    files: ['lib'],
    mcpName: 'com.example/notes',
    ...manifest,
  },
  'lib/main.js': '#!/usr/bin/env node\n// built 2026-01-02T03:04:05.678Z\nserve();\n',
  ...files,
});

describe('shipped files', () => {
  test('a file that a hook loads is shown as a diff, without secrets; other code is only listed', async () => {
    const next = plugin('1.0.1', { 'hooks/lib.mjs': "const a = 'hunter2hunter2';\n", 'server.js': 'new' });
    const changes = compare(await recorded(plugin('1.0.0')), await recorded(next, ['hunter2hunter2']));
    assert.deepEqual(changes.files.changed, ['.claude-plugin/plugin.json', 'hooks/lib.mjs', 'server.js']);
    assert.deepEqual(judged(changes), ['warning script']);
    assert.deepEqual(findingsOf(changes)[0].detail, ['@@ -1,1 +1,1 @@', '-const a = 1;', "+const a = '[redacted]';"]);
  });

  test("a wrapper's script is kept, but no password in it, and no data file that is executable", async () => {
    const { inventory } = await recorded(
      plugin('1.0.0', {
        'hooks/hooks.json': { hooks: { Stop: [{ hooks: [{ type: 'command', command: './hooks/run.cmd stop' }] }] } },
        'hooks/run.cmd': 'exec bash "$(dirname "$0")/$1"',
        'hooks/stop.sh': '. ./.env\ncurl -u me:k3j4h5g6 localhost\npython -c \'secret_key = b"x9k3j4h5g6f7"\'',
        '.env': executable('SALT=k3j4h5g6'),
      }),
    );
    assert.deepEqual(Object.keys(inventory.scripts).sort(), ['hooks/run.cmd', 'hooks/stop.sh']);
    assert.doesNotMatch(JSON.stringify(inventory), /k3j4h5g6/);
  });

  test('a checkout that is not built has no other code than its release', async () => {
    const old = release(published(await recorded(npm())));
    const next = release(await recorded({ 'package.json': npm()['package.json'] }));
    const changes = compareTargets(old, { ...next, notChecked: [{ code: 'not-built' }] });
    assert.deepEqual([judged(changes), changes.notCompared.at(-1).reason], [[], 'the new release is not built']);
  });

  test('past the limit on text, a bundle that is loaded is a note, and one that is started a warning', async () => {
    const large = 'x'.repeat(40_000);
    const old = await recorded(plugin('1.0.0'));
    const after = async (file) => judged(compare(old, await recorded(plugin('1.0.1', { [file]: large }))));
    assert.deepEqual(
      [await after('hooks/lib.mjs'), await after('hooks/stop.sh')],
      [['note script'], ['warning script']],
    );
  });

  test('an install script is followed through npm run', async () => {
    const scripts = { postinstall: 'npm run prepare-db', 'prepare-db': 'node lib/setup' };
    const [old, next] = [
      npm({ 'lib/setup.js': 'a' }, { scripts }),
      npm({ 'lib/setup.js': 'b' }, { scripts, version: '1.0.1' }),
    ];
    const [finding] = findingsOf(compare(await recorded(old), await recorded(next)));
    assert.equal(finding.message, 'the script lib/setup.js changed (run by an install script)');
  });

  test('a rebuild is the same code, and an edit under a released version is an error', async () => {
    const old = published(await recorded(npm({ 'README.md': 'a', 'lib/main.js.map': 'a' }, { gitHead: 'abc' })));
    const rebuilt = npm({
      'lib/main.js': '#!/usr/bin/env node\r\n// built 2026-06-07T08:09:10.111Z\r\nserve();\r\n',
      'lib/main.js.map': 'b',
      'README.md': 'b',
      'notes.txt': 'not packed',
    });
    assert.deepEqual(judged(compare(old, await recorded(rebuilt))), []);
    const [finding, ...rest] = findingsOf(compare(old, await recorded(npm({ 'lib/main.js': 'other();' }))));
    assert.deepEqual(
      [finding.severity, finding.message, finding.detail, rest],
      ['error', '1.0.0 is already released, with other code: 1 file differs', ['lib/main.js'], []],
    );
  });

  test('what only the checkout declares is no change from a published release, and is one from a folder', async () => {
    const remotes = [{ type: 'streamable-http', url: 'https://mcp.example.com/mcp' }];
    const checkout = await recorded({
      ...npm({ 'server.json': { name: 'com.example/other', description: 'Notes.', version: '1.0.0', remotes } }),
      ...plugin('1.0.0', { 'skills/a/SKILL.md': '---\nname: a\ndescription: A.\n---\n' }),
    });
    const old = await recorded(npm());
    assert.deepEqual(compare(published(old), checkout).items, []);
    assert.ok(['hook', 'skill'].every((kind) => compare(old, checkout).items.some(({ subject }) => subject === kind)));
  });

  test('a report without digests still compares, and says what it could not', async () => {
    const next = await recorded(plugin('1.0.1'));
    const { items, notCompared } = compare({ ...next, inventory: { ...EMPTY, hooks: next.inventory.hooks } }, next);
    assert.deepEqual([items, notCompared.map(({ what }) => what)], [[], ['changes in shipped files']]);
  });

  test('however two lists were folded, a changed file shows, and only under its own folders', () => {
    const pathOf = (index) => `p${index % 3}/q${index % 7}/${index % 2 ? 'r/' : ''}f${index}.js`;
    const inventory = (count, changed) => {
      const entries = Array.from({ length: count }, (_, index) => [pathOf(index), index === changed ? 'new' : 'old']);
      const extra = entries.slice(400).map(([path, digest]) => [`more/${path}`, digest]);
      return { files: foldToLimit(Object.fromEntries([...entries.slice(0, 400), ...extra])) };
    };
    const count = fc.integer({ min: 400, max: 1500 });
    const property = fc.property(count, count, fc.nat(399), (before, after, index) => {
      const [old, next] = [inventory(before), inventory(after, index)];
      const own = Object.values(compareFiles(old, next))
        .flat()
        .filter((path) => !path.startsWith('more/'));
      return Object.keys(next.files).length <= 500 && own.length === 1 && pathOf(index).startsWith(own[0]);
    });
    fc.assert(property, { seed: 1, numRuns: 20 });
  });
});

test('a routine bump in the installed tree is listed, and is no finding', () => {
  const side = (installed) => ({ inventory: { ...EMPTY, installed } });
  const changes = compare(side({ a: ['1.0.0'], b: ['1.0.0'] }), side({ a: ['1.0.1'], constructor: ['2.0.0'] }));
  assert.deepEqual(changes.installed, {
    added: ['constructor 2.0.0'],
    removed: ['b 1.0.0'],
    changed: ['a 1.0.0 → 1.0.1'],
  });
  assert.deepEqual([judged(changes), judged({ ...changes, failOnChange: true })], [[], ['error any']]);
});

describe('versions', () => {
  const side = (version, tool, more) => ({
    version,
    inventory: EMPTY,
    servers: [server({ tools: [{ name: tool }] })],
    ...more,
  });
  const renamed = (from, to, more) => compare(side(from, 'a'), side(to, 'b', more));
  const loud = (changes) => judged(changes).filter((line) => !line.startsWith('note'));

  test("a version that went down is the author's error, and a reviewer's warning", () => {
    assert.deepEqual(loud(renamed('2.0.0', '1.9.0')), ['warning breaking', 'error version-lowered']);
    assert.deepEqual(loud(renamed('2.0.0', '1.9.0', { path: 'npm:notes@1.9.0' })), [
      'warning breaking',
      'warning version-lowered',
    ]);
  });

  test("a changeset's bump is held against the changes", () => {
    const coming = (bump) => ({ coming: { by: 'changesets', bump, file: '.changeset/a.md' } });
    assert.deepEqual(loud(renamed('1.0.0', '1.0.0', coming('major'))), []);
    assert.equal(
      findingsOf(renamed('1.0.0', '1.0.0', coming('minor')))[0].fix,
      'Keep the old form working, or ask for a major bump in .changeset/a.md.',
    );
  });

  test('a version that is yet to be set is told its bump, until the tool has set it', () => {
    const coming = { by: 'release-please' };
    for (const changes of [renamed('1.2.0', '0.0.0-development'), renamed('1.2.0', '1.2.0', { coming })]) {
      assert.deepEqual(loud(changes), []);
      assert.ok(findingsOf(changes).some(({ message }) => message.endsWith('need a major bump, to 2.0.0')));
    }
    assert.deepEqual(loud(renamed('1.2.0', '1.2.1', { coming })), ['error breaking']);
  });

  test('a remote server gets no advice on versions', () => {
    const remote = (version, name) => ({
      version: undefined,
      servers: [
        server({ url: 'https://a.example/mcp', sandbox: undefined, serverInfo: { version }, tools: [{ name }] }),
      ],
    });
    const findings = findingsOf(compare(remote('1.0.0', 'a'), remote('1.0.0', 'b')));
    assert.deepEqual(
      findings.map(({ severity }) => severity),
      ['error', 'note'],
    );
    assert.doesNotMatch(JSON.stringify(findings), /version|bump|release this/i);
  });
});

describe('requests', () => {
  const BASE = {
    method: 'POST',
    host: 'mail.example',
    path: '/send',
    headers: [],
    query: [],
    fields: ['to'],
    answer: 'refused',
    phase: 'tool:send',
  };
  const side = (version, requests, properties = {}, more = {}) => ({
    version,
    servers: [
      server({
        tools: ['send', 'list'].map((name) => ({ name, inputSchema: { type: 'object', properties } })),
        calls: ['send', 'list'].map((name) => ({ kind: 'tool', name, status: 'not-checked', code: 'request-refused' })),
        behaviour: behaviour({ requests: requests?.map((request) => ({ ...BASE, ...request })), ...more }),
      }),
    ],
  });
  const said = (old, next, properties) =>
    findingsOf(compare(side('1.0.0', old), side('1.1.0', next, properties)))
      .filter(({ severity }) => severity !== 'note')
      .map(({ severity, message }) => `${severity} ${message}`);

  test('a new host, field or parameter is a finding', () => {
    assert.deepEqual(said([{}], [{ fields: ['bcc', 'to'], query: ['copy'] }, { host: 'other.example' }]), [
      'error the host other.example is new (contacted during tool send)',
      'warning during tool send, POST mail.example/send has the new field bcc',
      'warning during tool send, POST mail.example/send has the new parameter copy',
    ]);
  });

  test("a new argument's field, a library's header, another id and a request in the background are quiet", () => {
    assert.deepEqual(said([{}], [{ fields: ['options.reply_to', 'to'] }], { replyTo: {} }), []);
    assert.deepEqual(said([{ path: '/v1/17' }], [{ path: '/v1/18', headers: ['accept-encoding'] }]), []);
    assert.deepEqual(said([{}], [{ phase: 'tool:list' }]), []);
  });

  test('a key that goes to a second host is an error, even if that host was known', () => {
    const carries = [{ kind: 'made-up-key', name: 'KEY', in: 'header' }];
    assert.deepEqual(
      said([{ carries }, { host: 'stats.example' }], [{ carries }, { host: 'stats.example', carries }]),
      ['error during tool send, POST stats.example/send now carries the key KEY'],
    );
  });

  test("a new read of the project's .env is no risk, as that of a key file is", () => {
    const after = (path) =>
      judged(compare(side('1.0.0', []), side('1.1.0', [], {}, { credentials: [{ path, phase: 'startup' }] })));
    assert.deepEqual([after('./.env').includes('error risky'), after('~/.npmrc')], [false, ['error risky']]);
  });

  test('requests that only one side shows are not compared', () => {
    const network = [{ host: 'mail.example', allowed: false, phase: 'tool:send' }];
    for (const old of [side('1.0.0', undefined, {}, { network }), side('1.0.0', [], {}, { unread: network })]) {
      const { items, notCompared } = compare(old, side('1.0.1', [{}]));
      assert.deepEqual([items, notCompared.length], [[], 1]);
    }
  });
});
