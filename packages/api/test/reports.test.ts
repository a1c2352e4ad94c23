import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { FORMATS, render } from '@plugproof/report';
import { folder, symlink, writeFiles } from '@plugproof/testkit';
import fc from 'fast-check';
import { busy, report as passing, target } from '../../report/test/reports.ts';
import { check } from '../src/check.ts';
import { deliver } from '../src/deliver.ts';
import { diff } from '../src/diff.ts';
import { init } from '../src/init.ts';
import { planOutputs } from '../src/outputs.ts';
import { report } from '../src/report.ts';

const read = (...path) => readFileSync(join(...path), 'utf8');

describe('outputs', () => {
  const cwd = folder({ 'dir.md/x': '', file: '', 'real.md': '', 'link.md': symlink('real.md') });
  const formats = (options) => {
    const { stdout, files } = planOutputs(options, { cwd });
    return [stdout, ...files.map(({ format }) => format)].join(' ');
  };

  test('the extension selects the format, and stdout keeps the text', () => {
    const output = ['a.sarif', 'a.sarif.json', 'a.xml', 'a.MD', 'a.html', 'a.pdf', 'a.json', 'a.txt'];
    assert.equal(formats({ output }), 'text sarif sarif junit markdown html pdf json text');
    assert.equal(formats({ format: 'json' }), 'json');
    assert.equal(formats({ format: 'sarif', output: ['a.json', 'results'] }), 'text sarif sarif');
    assert.equal(formats({ format: 'github', output: ['a.sarif', 'a.txt'] }), 'github sarif text');
  });

  test('what would lose a report is refused before anything starts', async () => {
    for (const [options, message] of [
      [{ format: 'pdf', output: ['a.md'] }, /name says markdown, but --format says pdf/],
      [{ output: ['a.doc'] }, /names no format/],
      [{ format: 'yaml' }, /expected one of/],
      [{ output: ['missing/a.md'] }, /folder missing does not exist/],
      [{ output: ['file/a.md'] }, /not a folder/],
      [{ output: ['dir.md'] }, /is a folder/],
      [{ output: ['real.md', 'link.md'] }, /named twice/],
    ]) {
      await assert.rejects(
        deliver('gate', { cwd, ...options }, () => assert.fail('it started')),
        { code: 'usage', message },
      );
    }
    assert.throws(() => planOutputs({ output: ['a.xml'] }, { cwd }, ['json']), /cannot write junit/);
  });

  test('a write that fails is returned and audited, and the other files are still written', async () => {
    const cwd = folder();
    mkdirSync(join(cwd, 'gone'));
    const { failures, stdout } = await deliver(
      'gate',
      { cwd, output: ['gone/a.md', 'b.json'], audit: 'log' },
      async () => {
        rmSync(join(cwd, 'gone'), { recursive: true });
        return passing();
      },
    );
    assert.deepEqual(failures, [{ file: 'gone/a.md', reason: 'gone/a.md: no such file or folder' }]);
    assert.match(stdout, /PASS/);
    assert.deepEqual(readdirSync(cwd).sort(), ['b.json', 'log']);
    assert.match(read(cwd, 'log'), /"write".*"failed".*\n.*"write".*"ok"/);
  });

  test('SARIF has nothing that code scanning refuses, warns of or misreads, and folders do not share alerts', async () => {
    const root = folder({ '.git/HEAD': '', 'a/x': '', 'b/x': '' });
    const sarif = async (cwd, given) =>
      JSON.parse((await deliver('gate', { cwd: join(root, cwd), format: 'sarif' }, async () => given)).stdout).runs[0];
    const given = { ...busy(), verdict: 'incomplete' };
    const [a, b] = [await sarif('a', given), await sarif('b', given)];
    assert.deepEqual([a.results.length, a.properties.waived], [given.findings.length, 1]);
    assert.ok(a.results.every((result) => !('partialFingerprints' in result)));
    assert.equal(a.invocations[0].executionSuccessful, true);
    assert.notDeepEqual(a.results[0].fingerprints, b.results[0].fingerprints);
    for (const [cwd, paths, expected] of [
      ['.', ['.', 'a'], 'plugproof/gate/'],
      ['a', ['.'], 'plugproof/gate/a/'],
      ['.', ['b/one', 'b/two'], 'plugproof/gate/b/'],
      ['.', ['npm:@acme/notes@1.2.0'], 'plugproof/gate/npm:@acme/notes/'],
    ]) {
      const targets = paths.map((path) => ({ ...given.targets[0], path }));
      assert.equal((await sarif(cwd, { ...given, targets })).automationDetails.id, expected);
    }
  });

  test('SARIF names files from the root of the repository, and puts a finding without one on the manifest', async () => {
    const root = folder({ '.git/HEAD': '', 'sub/plugins/notes/package.json': {} });
    const { stdout } = await deliver('gate', { cwd: join(root, 'sub'), format: 'sarif' }, async () => busy());
    assert.equal(
      JSON.parse(stdout).runs[0].results[2].locations[0].physicalLocation.artifactLocation.uri,
      'sub/plugins/notes/package.json',
    );
  });
});

describe('saved reports', () => {
  test('a damaged or foreign file is refused with its name and the cause', async () => {
    for (const [content, message] of [
      ['', /^r\.json: it is empty/],
      ['{"formatVersion":', /not valid JSON$/],
      [{ name: 'x' }, /not a plugproof report/],
      [{ ...passing(), formatVersion: 2 }, /format version is 2/],
      [passing({ targets: [target({ servers: [{ name: 'a' }] })] }), /\/targets\/0\/servers\/0\/outcome is missing/],
      [`{"formatVersion":1,"verdict":${'['.repeat(5000)}${']'.repeat(5000)}}`, /nested deeper/],
      [{ dsseEnvelope: {} }, /mediaType/],
    ]) {
      await assert.rejects(report({ cwd: folder({ 'r.json': content }), files: ['r.json'] }), {
        name: 'PlugproofError',
        message,
      });
    }
  });

  test('whatever one value is changed to, a report is refused or can be rendered and compared', async () => {
    const paths = (value, path = []) => [
      path,
      ...Object.entries(typeof value === 'object' && value ? value : {}).flatMap(([key, inner]) =>
        paths(inner, [...path, key]),
      ),
    ];
    const cwd = folder({ 'old.json': busy() });
    const values = fc.constantFrom(undefined, null, -1, 1e21, '', 'constructor', [], [null], {}, true);
    const survives = async (path, value) => {
      const damaged = JSON.parse(JSON.stringify(busy()));
      path.slice(0, -1).reduce((parent, key) => parent[key], damaged)[path.at(-1)] = value;
      writeFiles(cwd, { 'r.json': damaged });
      const merged = await report({ cwd, files: ['r.json'] }).catch((error) => assert.equal(error.code, 'malformed'));
      if (!merged) return;
      for (const format of FORMATS.filter((each) => each !== 'pdf')) await render(merged, format, { verbose: true });
      await diff({ cwd, old: 'old.json', new: 'r.json' });
    };
    await fc.assert(fc.asyncProperty(fc.constantFrom(...paths(busy()).slice(1)), values, survives), {
      seed: 6,
      numRuns: 400,
    });
  });

  test('the verdict is reached anew, so an edited one does not stand', async () => {
    const cwd = folder({ 'r.json': { ...busy(), verdict: 'pass' } });
    assert.equal((await report({ cwd, files: ['r.json'] })).verdict, 'fail');
  });

  test('reports that contradict each other are not merged', async () => {
    const cwd = folder({
      'a.json': passing(),
      'b.json': passing({ targets: [target({ version: '9.0.0' })] }),
      'c.json': passing({ failOn: 'warning' }),
    });
    await assert.rejects(report({ cwd, files: ['a.json', 'b.json'] }), /different results for plugins\/notes/);
    await assert.rejects(report({ cwd, files: ['a.json', 'c.json'] }), /different --fail-on/);
  });
});

describe('shards', () => {
  const plugin = (name, more = {}) => ({
    [`${name}/.claude-plugin/plugin.json`]: { name, version: '1.0.0', description: 'A plugin.', author: { name: 'A' } },
    ...Object.fromEntries(Object.entries(more).map(([file, content]) => [`${name}/${file}`, content])),
  });
  const project = () =>
    folder({
      ...plugin('a'),
      ...plugin('b', { '.mcp.json': { mcpServers: { s: { command: 'npx', args: ['notes-mcp'] } } } }),
      ...plugin('c', { 'package.json': { name: 'c', version: '2.0.0' } }),
      'plugproof.config.json': {
        waivers: [
          { rule: 'security/unpinned-launcher', reason: 'Used by one shard.' },
          { rule: 'security/plain-http', reason: 'Used by none.' },
        ],
      },
    });
  async function shards(cwd, count) {
    const out = folder();
    for (let index = 1; index <= count; index++)
      writeFiles(out, { [`${index}.json`]: await render(await check({ cwd, shard: { index, count } }), 'json') });
    return out;
  }

  test('merged in any order, they equal the unsharded report byte for byte', async () => {
    const cwd = project();
    const whole = await check({ cwd });
    assert.deepEqual([whole.verdict, whole.waived.length], ['fail', 1]);
    for (const count of [2, 4]) {
      const out = await shards(cwd, count);
      assert.equal(
        await render(await report({ cwd: out, files: readdirSync(out).reverse() }), 'json'),
        await render(whole, 'json'),
      );
    }
  });

  test('a missing shard makes the report incomplete', async () => {
    const merged = await report({ cwd: await shards(project(), 3), files: ['1.json', '2.json', '2.json'] });
    assert.equal(merged.verdict, 'incomplete');
    assert.deepEqual(
      merged.notChecked.filter(({ required }) => required).map(({ what }) => what),
      ['shard 3 of 3'],
    );
  });
});

describe('diff of saved reports', () => {
  test('a fault that both releases have does not fail it, and it says so', async () => {
    const failing = { ...busy(), notChecked: [] };
    const result = await diff({ cwd: folder({ 'a.json': failing }), old: 'a.json', new: 'a.json' });
    assert.deepEqual([result.command, result.verdict, result.findings], ['diff', 'pass', []]);
    assert.ok(result.notChecked.some(({ what }) => what.includes('3 errors')));
  });

  test('reports with no package in common are incomplete', async () => {
    const of = (...names) => passing({ targets: names.map((name) => target({ name, path: name })) });
    const cwd = folder({ 'a.json': of('a', 'b'), 'b.json': of('c', 'd') });
    assert.equal((await diff({ cwd, old: 'a.json', new: 'b.json' })).verdict, 'incomplete');
  });
});

describe('init', () => {
  test('it writes a configuration that check accepts, and never overwrites', async () => {
    const cwd = folder({ 'SKILL.md': '---\nname: a\ndescription: A skill.\n---\n' });
    assert.deepEqual(await init({ cwd }), { files: [{ file: 'plugproof.config.json', outcome: 'written' }], todo: [] });
    assert.equal(JSON.parse(read(cwd, 'plugproof.config.json')).formatVersion, 1);
    assert.equal((await check({ cwd })).targets.length, 1);
    writeFiles(cwd, { 'plugproof.config.json': 'mine', '.github/workflows/plugproof.yml': symlink('nowhere') });
    assert.deepEqual(
      (await init({ cwd, ci: true })).files.map(({ outcome }) => outcome),
      ['kept', 'kept'],
    );
    assert.equal(read(cwd, 'plugproof.config.json'), 'mine');
  });

  test('the workflow goes to the root of the repository, and says what to fill in', async () => {
    const root = folder({ '.git/HEAD': '', 'my server/x': '' });
    const { todo } = await init({ cwd: join(root, 'my server'), ci: true });
    const again = await init({ cwd: join(root, 'my server'), ci: true, action: 'a/b@c' });
    assert.match(again.todo.join(), /^--action was not applied/);
    assert.match(todo[0], /replace _OWNER_/);
    assert.match(read(root, '.github/workflows/plugproof.yml'), /schedule:.*working-directory: "my server"/s);
  });

  test('an action that is not a reference is refused, and nothing is written', async () => {
    const cwd = folder();
    await assert.rejects(init({ cwd, ci: true, action: 'a/b@c\n      - run: x' }), { code: 'usage' });
    assert.equal(existsSync(join(cwd, 'plugproof.config.json')), false);
  });
});
