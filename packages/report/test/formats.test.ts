import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { DATA, findProgram, needs, needsData } from '@plugproof/testkit';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { escapeMarkdown } from '../src/escape.ts';
import { FORMATS, render } from '../src/index.ts';
import { areas, busy, finding, HOSTILE, hostile, report, sandbox, server, target } from './reports.ts';

const markdown = new MarkdownIt({ html: true });
const pdfText = (bytes) => execFileSync(findProgram('pdftotext'), ['-layout', '-', '-'], { input: bytes }).toString();
const many = (count, more = () => ({})) =>
  Array.from({ length: count }, (_, index) =>
    target({ name: `p${index}`, path: `plugins/p${index}`, servers: [], ...more(index) }),
  );

describe('text', () => {
  test('a passing gate fits one screen and ends with the verdict', async () => {
    const lines = (await render(report(), 'text')).trimEnd().split('\n');
    assert.ok(lines.length <= 20 && lines.every((line) => line.length <= 100), lines.join('\n'));
    assert.match(lines.join('\n'), /Server notes +probed · 2 tools\n +Sandbox +bubblewrap, verified · no network/);
    assert.equal(lines.at(-1), 'PASS  no findings · 1 of 1 server probed');
  });

  test('a change is read once, and a check of another transport not at all', async () => {
    const change = { subject: 'tool', name: 'wipe', kind: 'added', needs: 'minor' };
    const items = ['a', 'b'].map((name) => ({ ...change, server: name }));
    const changes = { needs: 'minor', items, newFindings: [], resolvedFindings: [], notCompared: [] };
    const scorecard = [{ id: 'origin', kind: 'check', title: 'Origin', status: 'not-checked', applies: false }];
    const servers = ['a', 'b'].map((name) => server({ name, scorecard }));
    const text = await render(report({ targets: [target({ servers, changes })] }), 'text', { verbose: true });
    assert.match(text, /Added +tool wipe of a, b\n/);
    assert.doesNotMatch(text, /origin/);
  });

  test('a finding shows its place, its line with a marker, and the fix', async () => {
    const expected = [
      'error metadata/version-mismatch',
      '  The version is 1.2.1 here and 1.2.0 in package.json.',
      '  at plugins/notes/plugin.json:3:14',
      '  3 │ "version": "1.2.1",',
      '    │            ^^^^^^^',
      '  fix: Run plugproof sync --write.',
    ];
    const text = await render(report({ verdict: 'fail', findings: [finding()] }), 'text');
    assert.ok(text.includes(expected.join('\n')), text);
  });

  test('the marker stays under its span after escapes, wide characters and cuts', async () => {
    for (const [lead, extra] of [
      ['\u202e\t', 0],
      ['日本', 2],
      ['x'.repeat(300), 0],
    ]) {
      const column = lead.length + 1;
      const findings = [finding({ snippet: `${lead}HERE${'y'.repeat(300)}`, column, endColumn: column + 4 })];
      const lines = (await render(report({ findings }), 'text', { width: 80 })).split('\n');
      const index = lines.findIndex((line) => line.includes('HERE'));
      assert.equal(lines[index + 1].indexOf('^^^^'), lines[index].indexOf('HERE') + extra);
      assert.ok(lines[index].length <= 80);
    }
  });

  test('clean targets collapse, repeats are grouped and notes are counted, unless verbose', async () => {
    const failing = { verdict: 'fail', areas: areas({ manifest: { status: 'fail', errors: 1 } }) };
    const findings = many(30).flatMap(({ path }) => [
      finding({ severity: 'warning', target: path, file: `${path}/a.json` }),
      finding({ rule: 'packaging/advice', severity: 'note', message: 'A piece of advice.', target: path }),
    ]);
    const large = report({ findings, targets: many(180, (index) => (index === 7 ? failing : {})) });
    const text = await render(large, 'text');
    assert.ok(text.split('\n').length < 25, text);
    assert.match(text, /✗ plugins\/p7 +manifest 1 error\n✓ 179 targets passed/);
    assert.match(text, /and 26 more/);
    assert.match(text, /packaging\/advice ×30/);
    assert.doesNotMatch(text, /A piece of advice/);
    assert.equal((await render(large, 'text', { verbose: true })).match(/A piece of advice/g).length, 30);
  });

  test('it shows hosts, trust, behaviour, changes and waivers, and the scorecard when verbose', async () => {
    const text = await render(busy(), 'text');
    for (const part of [
      'loads in part: VS Code — drops hooks',
      '-10 security/unpinned-launcher',
      'tried to reach api.notes.invalid:443 (blocked), during start-up',
      'not observed: programs',
      'heaviest: add_note 1,200',
      'needs a major bump (2.0.0 or later), and does not have it',
      'Pinned by the lockfile (until 2030-01-01)',
    ])
      assert.ok(text.includes(part), part);
    assert.doesNotMatch(text, /observed no .*programs|prompts\/list/);
    assert.match(await render(busy(), 'text', { verbose: true }), /not checked +prompts\/list: not offered/);
  });

  test('a refusal gives the digest to approve, but a denial offers none', async () => {
    const plan = {
      digest: `sha256:${'b'.repeat(64)}`,
      decision: 'review',
      approval: 'stale',
      admitted: false,
      reasons: ['wants the network'],
    };
    assert.match(
      await render(report({ verdict: 'refused', plan }), 'text', { width: 60 }),
      /stale.*wants the network.*--approve\s+sha256:b{64}.*REFUSED/s,
    );
    assert.doesNotMatch(
      await render(report({ verdict: 'refused', plan: { ...plan, decision: 'deny' } }), 'text'),
      /--approve/,
    );
  });

  test('colour changes nothing else', async () => {
    const coloured = await render(busy(), 'text', { color: true, width: 70 });
    assert.ok(coloured.includes('\x1b[31'));
    assert.equal(coloured.replace(/\x1b\[[\d;]*m/g, ''), await render(busy(), 'text', { width: 70 }));
  });
});

for (const format of FORMATS) {
  const read = async (given, options) => {
    const output = await render(given, format, options);
    return format === 'pdf' ? pdfText(output) : output;
  };
  const able = format === 'pdf' ? needs('pdftotext') : {};

  test(`${format}: hostile text is shown, and no terminal or CI runner would act on it`, able, async () => {
    for (const options of [{}, { verbose: true, width: 40 }]) {
      const output = await read(hostile(), options);
      assert.match(output, /onerror/);
      assert.doesNotMatch(output, /[\x00-\x08\x0d-\x1f\x7f-\x9f\u202e\u2028]/);
      if (format === 'pdf') continue;
      assert.doesNotMatch(output, /##(vso)?\[/);
      const commands = output.split('\n').filter((line) => line.trimStart().startsWith('::'));
      assert.equal(commands.length, format === 'github' ? hostile().findings.length : 0);
    }
  });

  test(`${format}: a missing or unverified sandbox is marked, also among many targets`, able, async () => {
    for (const [backend, mark] of [
      ['none', /NO SANDBOX|"backend": "none"/],
      ['custom', /SANDBOX NOT VERIFIED|"verified": false/],
    ]) {
      const loose = target({ servers: [server({ sandbox: sandbox({ backend, verified: false }) })] });
      assert.match(await read(report({ targets: [...many(6), loose] })), mark);
      assert.doesNotMatch(await read(report()), mark);
    }
  });

  test(`${format}: it says what was not checked, and is the same every time`, able, async () => {
    assert.match(await read(report()), /pass --online to look them up/);
    assert.deepEqual(await render(busy(), format), await render(busy(), format));
  });
}

test('json: escapes leave the value as it was', async () => {
  assert.deepEqual(JSON.parse(await render(hostile(), 'json')), JSON.parse(JSON.stringify(hostile())));
});

describe('markdown', () => {
  const tagsOf = (html) => [...html.matchAll(/<(\w+)/g)].map(([, tag]) => tag).filter((tag) => tag !== 'code');

  test('hostile text adds no element', async () => {
    const [plain, attacked] = await Promise.all([busy(), hostile()].map((each) => render(each, 'markdown')));
    assert.deepEqual(tagsOf(markdown.render(attacked)), tagsOf(markdown.render(plain)));
  });

  test('any line comes back as the same text, in a paragraph and in a table', () => {
    const unit = fc.constantFrom(...'\\`*_[]()<>&|~#-+=!:.1 a@$', 'https://x.test', '&amp;', '```', '<b>');
    const textOf = (html) => markdown.utils.unescapeAll(html.replace(/<\/?code>/g, '').replaceAll('\\', '&#92;'));
    fc.assert(
      fc.property(
        fc.string({ unit, minLength: 1 }).filter((text) => text.trim()),
        (text) => {
          const escaped = escapeMarkdown(text);
          assert.equal(textOf(/^<p>(.*)<\/p>\n$/.exec(markdown.render(escaped))[1]), text.trim());
          assert.equal(textOf(/<td>(.*)<\/td>/.exec(markdown.render(`| a |\n| - |\n| ${escaped} |`))[1]), text.trim());
        },
      ),
      { seed: 6, numRuns: 1500 },
    );
  });

  test('addresses and mentions become code, which GitHub does not link', () => {
    assert.equal(
      escapeMarkdown('ask @octocat at https://x.test on #12'),
      'ask `@octocat` at `https://x.test` on `#12`',
    );
  });

  test('it fits a pull request comment, and says when it was cut', async () => {
    const findings = Array.from({ length: 900 }, (_, index) => finding({ rule: `manifest/r${index}` }));
    const text = await render(report({ verdict: 'fail', findings }), 'markdown');
    assert.ok(text.length < 65_536);
    assert.match(text, /\*\*FAIL\*\* · 900 errors.*Not checked.*Cut short/s);
  });
});

describe('sarif', () => {
  test('it is valid against the official schema', needsData, async () => {
    const ajv = new Ajv({ strict: false, unicodeRegExp: false });
    addFormats(ajv);
    const validate = ajv.compile(JSON.parse(readFileSync(join(DATA, 'schemas/sarif/sarif-schema-2.1.0.json'), 'utf8')));
    const odd = report({
      findings: [
        finding({ file: undefined, line: undefined, target: 'npm:@a/b@1' }),
        finding({ file: 'a\ud800#?%.json' }),
      ],
    });
    for (const given of [report(), busy(), hostile(), odd]) {
      assert.ok(validate(JSON.parse(await render(given, 'sarif'))), JSON.stringify(validate.errors));
    }
  });

  test('every result has a whole location from the repository root', async () => {
    const options = { pathPrefix: 'sub', anchors: new Map([['plugins/notes', 'plugins/notes/package.json']]) };
    const { results, tool } = JSON.parse(await render(busy(), 'sarif', options)).runs[0];
    const places = results.map(({ locations }) => locations[0].physicalLocation);
    assert.deepEqual(places[0], {
      artifactLocation: { uri: 'sub/plugins/my%20notes/plugin.json' },
      region: { startLine: 3, startColumn: 14, endLine: 3, endColumn: 21 },
    });
    assert.equal(places[2].artifactLocation.uri, 'sub/plugins/notes/package.json');
    for (const { ruleId, ruleIndex } of results) assert.equal(tool.driver.rules[ruleIndex].id, ruleId);
  });
});

test('junit: only a pass is green', async () => {
  const warned = { findings: [finding({ severity: 'warning' })] };
  const counts = async (more) =>
    /<testsuites .* (failures="\d+" errors="\d+")/.exec(await render(report(more), 'junit'))[1];
  assert.equal(await counts(warned), 'failures="0" errors="0"');
  assert.equal(await counts({ ...warned, failOn: 'warning', verdict: 'fail' }), 'failures="1" errors="0"');
  assert.equal(
    await counts({ verdict: 'fail', findings: [finding({ target: 'plugproof.config.json' })] }),
    'failures="1" errors="0"',
  );
  assert.equal(await counts({ verdict: 'fail' }), 'failures="1" errors="0"');
  for (const verdict of ['incomplete', 'refused']) assert.equal(await counts({ verdict }), 'failures="0" errors="1"');
});

test('github: a finding is one command, with its properties and lines escaped', async () => {
  const findings = [finding({ file: 'a,b:c.json', message: '100%0A', detail: ['more'] })];
  assert.equal(
    (await render(report({ verdict: 'fail', findings }), 'github')).split('\n')[0],
    '::error file=a%2Cb%3Ac.json,line=3,endLine=3,col=14,endColumn=21,title=metadata/version-mismatch::100%250A%0Amore%0AFix: Run plugproof sync --write.',
  );
  assert.match(await render(report({ verdict: 'incomplete' }), 'github'), /^::error title=plugproof::INCOMPLETE/);
});

test(
  'pdf: characters that the font lacks are spelt out, and long text runs on to more pages',
  needs('pdftotext'),
  async () => {
    const findings = [
      finding({ message: `café 日本 😀 ${'word '.repeat(3000)}${'x'.repeat(400)} THE-END ${HOSTILE}` }),
    ];
    const text = pdfText(await render(report({ findings }), 'pdf'));
    assert.ok(text.includes('café \\u{65e5}\\u{672c} \\u{1f600}'));
    assert.equal(text.match(/\bword\b/g).length, 3000);
    assert.match(text, /THE-END.*page 4 of/s);
  },
);
