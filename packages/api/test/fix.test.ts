import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { linkSync, lstatSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { recordInGit } from '@plugproof/artifact/internal';
import { applyEdits } from '@plugproof/metadata-sync';
import { executable, folder, needs, plugproof, symlink } from '@plugproof/testkit';
import fc from 'fast-check';
import { check } from '../src/index.ts';

const CLAUDE = '.claude-plugin/plugin.json';
const CODEX = '.codex-plugin/plugin.json';
const SKILL = 'skills/notes/SKILL.md';
const HOOKS = 'hooks/hooks.json';
const ROOT = '${CLAUDE_PLUGIN_ROOT}';
const BOM = '\ufeff';

const about = { name: 'notes', version: '1.0.0', description: 'Keeps notes.' };
const skill = (line = 'description: Keeps notes.') => `---\nname: notes\n${line}\n---\nKeep notes.\n`;
const hooks = (...commands) => ({
  hooks: { Stop: [{ hooks: commands.map((command) => ({ type: 'command', command })) }] },
});
const plugin = (files, fields) => ({ [CLAUDE]: { ...about, ...fields }, [SKILL]: skill(), ...files });

/** Each file's text, with `x ` before that of one that can be run. */
const contents = (root) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true })
      .filter((path) => !/^\.git\b/.test(path) && lstatSync(join(root, path)).isFile())
      .map((path) => [
        path,
        `${lstatSync(join(root, path)).mode & 0o100 ? 'x ' : ''}${readFileSync(join(root, path))}`,
      ]),
  );

async function fixed(files, options) {
  const cwd = folder(files);
  return { cwd, report: await check({ cwd, fix: true, ...options }), after: contents(cwd) };
}

/** Each part of a plugin as it should be, then the ways of getting it wrong that `--fix` undoes exactly. */
const PARTS = [
  [
    { [SKILL]: skill('description: "Use when: lost"') },
    { [SKILL]: skill('description: Use when: lost') },
    { 'skills/notes/skill.md': BOM + skill('description: Use when: lost') },
  ],
  [
    { 'extra/a/SKILL.md': `---\nname: a\ndescription: 'It''s a.'\n---\n[b](docs/b.md#c)`, 'extra/a/docs/b.md': '' },
    { 'extra/a/SKILL.md': `---\nname: a\ndescription: 'It's a.'\n---\n[b](Docs/B.md#c)`, 'extra/a/docs/b.md': '' },
  ],
  ...[CLAUDE, CODEX].map((file) =>
    [
      ['./skills', './extra'],
      ['skills', 'extra'],
      [`${ROOT}/skills`, 'Extra'],
    ].map((skills) => ({ [file]: { ...about, skills } })),
  ),
  [
    { [HOOKS]: hooks(`"${ROOT}/bin/a.sh" é`, `A=1 sh "${ROOT}/b.sh" '$x' "${ROOT}"/*`) },
    { [HOOKS]: hooks(`${ROOT}/bin/a.sh é`, `A=1 sh ${ROOT}/b.sh '$x' "${ROOT}"/*`) },
    { [HOOKS]: hooks(`${ROOT}/Bin/A.sh é`, `A=1 sh "${ROOT}/b.sh" '$x' "${ROOT}"/*`) },
  ],
  [
    { 'bin/a.sh': executable('#!/bin/sh\ntrue\n') },
    { 'bin/a.sh': '#!/bin/sh\ntrue\n' },
    { 'bin/a.sh': '#!/bin/sh\r\ntrue\r\n' },
  ],
  [{ 'b.sh': 'true\n' }, { 'b.sh': 'true\r\n' }],
  [
    { '.mcp.json': '{ "mcpServers": {} }' },
    { '.mcp.json': `${BOM}{ "mcpServers": {} }` },
    { '.MCP.json': '{ "mcpServers": {} }' },
  ],
];

/** Faults that have no certain fix. */
const LASTING = [
  {},
  { 'commands/a.md': '---\ndescription: a: b\n<example>\n---\n' },
  { 'skills/b/SKILL.md': `${BOM}No frontmatter.\n` },
  { 'agents/a.md': '---\ndescription: "a" or "b"\ntools: [a] b\n---\n' },
];

/** Ways of saving a JSON or Markdown file, which a fix must keep. */
const STYLES = [
  (text) => text,
  (text) => text.replaceAll('\n', '\r\n'),
  (text) => text.replaceAll('é', '\\u00e9').replace(/\n +/g, ''),
];

test('--fix gives back the sound files, adds no finding, matches its dry run and then changes nothing', async () => {
  const assemble = (parts, lasting, style) =>
    Object.fromEntries(
      Object.entries(Object.assign({}, ...parts, lasting)).map(([path, content]) => {
        const isJson = path.endsWith('.json') && typeof content !== 'string';
        return [path, isJson ? style(JSON.stringify(content, null, 2)) : /\.md$/.test(path) ? style(content) : content];
      }),
    );
  const property = fc.asyncProperty(
    fc.tuple(...PARTS.map((ways) => fc.constantFrom(...ways))),
    fc.constantFrom(...LASTING),
    fc.constantFrom(...STYLES),
    async (parts, lasting, style) => {
      const cwd = folder(assemble(parts, lasting, style));
      const original = contents(cwd);
      const dry = await check({ cwd, fix: true, dryRun: true });
      assert.deepEqual(contents(cwd), original);
      const report = await check({ cwd, fix: true });
      assert.deepEqual(report.fixes, { ...dry.fixes, written: true });
      const sound = folder(
        assemble(
          PARTS.map(([right]) => right),
          lasting,
          style,
        ),
      );
      assert.deepEqual(contents(cwd), contents(sound));
      const earlier = dry.findings.map(({ fingerprint }) => fingerprint);
      assert.deepEqual(
        report.findings.filter(({ fingerprint, edits }) => edits || !earlier.includes(fingerprint)),
        [],
      );
      assert.deepEqual((await check({ cwd, fix: true })).fixes.files, []);
    },
  );
  await fc.assert(property, { seed: 20261229, numRuns: 20 });
});

test('quoting keeps the text that a value spells', async () => {
  for (const [line, expected] of [
    ['description: Say "hi": a\\n', `description: 'Say "hi": a\\n'`],
    [`description: It's "a": b\\c  `, `description: "It's \\"a\\": b\\\\c"  `],
    ['description: `a` b', 'description: "`a` b"'],
    ['description: a\nargument-hint: [b] [c]\ntags: [d]', 'description: a\nargument-hint: "[b] [c]"\ntags: [d]'],
  ])
    assert.equal((await fixed(plugin({ [SKILL]: skill(line) }))).after[SKILL], skill(expected));
});

test("a marketplace, a server and a project's hook are mended too", async () => {
  const market = (source) => ({ name: 'shelf', owner: { name: 'A' }, plugins: [{ name: 'notes', source }] });
  const started = (path) => ({ mcpServers: { notes: { command: `${ROOT}/${path}` } } });
  const repository = (source, path, content) => ({
    '.claude-plugin/marketplace.json': market(source),
    [`p/${CLAUDE}`]: about,
    'p/.mcp.json': started(path),
    'p/run.js': content,
  });
  const { after } = await fixed(repository('P', 'Run.js', '#!/usr/bin/env node\r\n'));
  assert.deepEqual(after, contents(folder(repository('./p', 'run.js', executable('#!/usr/bin/env node\n')))));
  const project = await fixed({ '.claude/settings.json': hooks('"$CLAUDE_PROJECT_DIR"/a.sh'), 'a.sh': 'true\n' });
  assert.equal(project.after['a.sh'], 'x true\n');
});

test('what is not certain is left alone', async () => {
  for (const files of [
    plugin({}, { skills: 'nowhere' }),
    plugin({}, { skills: 'skills/../skills' }),
    plugin({ 'agents/a.md': '' }, { agents: 'agents' }),
    plugin({ 'Bin/a.sh': '', 'BIN/a.sh': '', [HOOKS]: hooks(`sh "${ROOT}/bin/a.sh"`) }),
    plugin({ 'a.js': 'run();', [HOOKS]: hooks(`"${ROOT}/a.js"`) }),
    plugin({ 'a.sh': '', [HOOKS]: hooks(`sh ${ROOT}/a.sh "$(cat "${ROOT}/b")"`) }),
    plugin({ [SKILL]: skill('description: a: b\n  and more') }),
    plugin({ [SKILL]: Buffer.from(skill('description: caf\xe9: b'), 'latin1') }),
  ]) {
    const { report } = await fixed(files);
    assert.ok(report.findings.length > 0, JSON.stringify(files));
    assert.deepEqual([report.fixes.files, report.findings.filter(({ edits }) => edits)], [[], []]);
  }
});

test('nothing is changed through a link, outside the target, or for a finding that does not count', async () => {
  const broken = skill('description: a: b');
  const outside = folder({ 'notes/SKILL.md': broken, 'hard.md': broken });
  const cwd = folder({
    'p/.claude-plugin/plugin.json': { ...about, skills: 'skills' },
    'p/skills/notes': symlink(join(outside, 'notes')),
    'p/commands/a.md': symlink('../text/a.txt'),
    'p/text/a.txt': broken,
    'q/.claude-plugin/plugin.json': { ...about, skills: 'skills' },
    'q/skills/notes/SKILL.md': broken,
  });
  linkSync(join(outside, 'hard.md'), join(cwd, 'p/commands/b.md'));
  const changed = async (options) => (await check({ cwd, fix: true, ...options })).fixes.files.map(({ file }) => file);
  assert.deepEqual(await changed({ targets: ['p'] }), [`p/${CLAUDE}`, 'p/commands/b.md']);
  assert.deepEqual(contents(outside), { 'notes/SKILL.md': broken, 'hard.md': broken });
  assert.deepEqual(await changed({ targets: ['q'], only: ['security'] }), []);
  const waivers = [{ rule: 'manifest/invalid-frontmatter', reason: 'Known.' }];
  writeFileSync(join(cwd, 'plugproof.config.json'), JSON.stringify({ waivers }));
  assert.deepEqual(await changed({ targets: ['q', './q'] }), [`q/${CLAUDE}`]);
});

test('only a folder can be fixed', async () => {
  const cwd = folder({ '.mcp.json': { mcpServers: {} } });
  for (const target of ['.mcp.json', 'npm:notes', 'https://notes.invalid/mcp'])
    await assert.rejects(check({ cwd, fix: true, targets: [target] }), { code: 'usage', message: /needs a folder/ });
  await assert.rejects(check({ cwd, fix: true, installed: true }), { code: 'usage' });
  await assert.rejects(check({ cwd, dryRun: true }), { code: 'usage' });
});

test('git gets the execute bit and the name, and no content; if it cannot, nothing changes', needs('git'), async () => {
  const files = {
    [CLAUDE]: about,
    'skills/notes/skill.md': skill(),
    'a.sh': '#!/bin/sh\n',
    [HOOKS]: hooks(`${ROOT}/a.sh`),
  };
  const top = folder({
    '.gitattributes': '* eol=lf\n',
    ...Object.fromEntries(Object.entries(files).map(([path, content]) => [`p/${path}`, content])),
  });
  const git = (...args) => execFileSync('git', args, { cwd: top, encoding: 'utf8', env: { PATH: process.env.PATH } });
  git('init', '-q');
  git('add', '-A');
  writeFileSync(join(top, 'p/a.sh'), '#!/bin/sh\necho unstaged\n');
  const [index, original] = [git('ls-files', '-s'), contents(top)];
  const untouched = () => assert.deepEqual([git('ls-files', '-s'), contents(top)], [index, original]);

  const cwd = join(top, 'p');
  writeFileSync(join(top, '.git/index.lock'), '');
  await assert.rejects(check({ cwd, fix: true }), { code: 'not-written', message: /no file was changed/ });
  untouched();
  rmSync(join(top, '.git/index.lock'));

  const pending = [
    { path: join(cwd, 'a.sh'), executable: true },
    { path: join(cwd, 'skills/notes/skill.md'), name: 'SKILL.md' },
  ];
  await assert.rejects(
    recordInGit(pending, { cwd, env: process.env }, () => assert.fail('the disk is full')),
    /disk/,
  );
  untouched();

  assert.deepEqual((await check({ cwd, fix: true })).findings, []);
  const expected = index.replace(/100644(.*a\.sh)/, '100755$1').replace('skill.md', 'SKILL.md');
  assert.equal(git('ls-files', '-s'), expected);
});

test('a write that fails undoes the modes and names before it', () => {
  const cwd = folder({ 'a.sh': 'a', 'skill.md': 'b', 'c.md': 'c', 'C.md': 'other' });
  const original = contents(cwd);
  const edit = (file, text, more) => ({ file, before: Buffer.from(text), after: Buffer.from('new'), ...more });
  const edits = [
    edit('a.sh', 'a', { executable: true }),
    edit('skill.md', 'b', { name: 'SKILL.md' }),
    edit('c.md', 'c', { name: 'C.md' }),
  ];
  assert.throws(() => applyEdits(edits, { cwd }), /C\.md already; no file was changed/);
  assert.deepEqual(contents(cwd), original);
});

test('the command shows the diff, and exits as the files then stand', async () => {
  const cwd = folder(plugin({ 'a.sh': 'true\r\n', [HOOKS]: hooks(`sh "${ROOT}/a.sh"`) }, { skills: 'skills' }));
  const dry = await plugproof(['check', '--fix', '--dry-run'], { cwd });
  assert.equal(dry.code, 1);
  assert.match(
    dry.stdout,
    /^- {2}"skills": "skills"\n\+ {2}"skills": "\.\/skills"\na\.sh: change CRLF to LF\n\n2 files would/m,
  );
  const run = await plugproof(['check', '--fix', '--format', 'json'], { cwd });
  assert.deepEqual([run.code, run.json().fixes.files.map(({ file }) => file)], [0, [CLAUDE, 'a.sh']]);
});
