import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import footnotes from 'markdown-it-footnote';
import { renderRun } from '../src/index.ts';

const markdown = new MarkdownIt({ html: true, linkify: true }).use(footnotes);
const HOSTILE =
  '<img src=x onerror=alert(1)> [^a] ^[note] [link](https://example.test)\n\n[^a]: forged\n```\n\x1b[31m\n::error::x';

/** A report with this text wherever a server, a request or a model can put words. */
const reportWith = (text, ids = ['a', '_b-2_']) => ({
  formatVersion: 1,
  command: 'ask',
  title: text,
  goal: `${text}?`,
  summary: text,
  verdict: 'fail',
  claims: ids.map((id, index) => ({
    id,
    args: { text },
    text: index === 0 ? text : `one\n\n${text}\n    two`,
    provenance: {
      server: text,
      serverVersion: text,
      tool: text,
      argsDigest: 'sha256:1',
      resultDigest: `sha256:r${index}`,
      time: 'now',
      sandbox: { backend: 'none', verified: false },
    },
  })),
  gaps: [{ id: 'c', server: text, tool: text, kind: 'failed', reason: text }],
  expectations: [{ id: 'a', kind: 'text', status: 'fail', message: text }],
  narrative: `${text} [a]: then [a]\n\n[a]: again`,
  model: { name: text, requests: 2, promptTokens: 3, completionTokens: 4 },
  notes: [text],
});

async function assertFootnotesPair(text) {
  const tokens = markdown
    .parse(await renderRun(reportWith(text), 'markdown'), {})
    .flatMap((token) => [token, ...(token.children ?? [])]);
  const labels = (type) => tokens.filter((token) => token.type === type).map((token) => token.meta.label);
  assert.deepEqual(
    [labels('footnote_ref'), labels('footnote_open')],
    [
      ['a', '_b-2_'],
      ['a', '_b-2_'],
    ],
  );
  const first = tokens.findIndex((token) => token.type === 'footnote_open');
  assert.match(tokens[first + 2].content, /result sha256:r0$/);
  assert.deepEqual(
    tokens.filter(({ type, content }) => /^(html_|image|link_)/.test(type) && !/^<\/?code>$/.test(content)),
    [],
  );
}

test('each claim has one footnote reference and one definition, whatever the results hold', async () => {
  for (const text of ['one line', HOSTILE]) await assertFootnotesPair(text);
  const piece = fc.constantFrom(
    '[^a]',
    '[^a]: x',
    '^[',
    ']',
    '`',
    '```',
    '~~~',
    '\n',
    '\r',
    '    ',
    '\\',
    '<!--',
    '|',
    '> ',
    '# ',
    'x',
    ':',
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { minLength: 1 }), (pieces) => assertFootnotesPair(pieces.join(''))),
    { seed: 7, numRuns: 200 },
  );
});

test('every link in the page leads to one place in it, and what a server wrote stays text', async () => {
  const page = await renderRun(reportWith(HOSTILE), 'html');
  const found = (pattern) => [...page.matchAll(pattern)].map((match) => match[1]);
  const ids = found(/ id="([^"]*)"/g);
  assert.deepEqual(found(/href="#([^"]*)" role="doc-noteref"/g), ['source-a', 'source-_b-2_']);
  for (const link of found(/<a [^>]*href="([^"]*)"/g))
    assert.equal(ids.filter((id) => `#${id}` === link).length, 1, link);
  assert.doesNotMatch(page, /<img/);
});

test('text formats label the narrative and an unconfined server, and carry no escape or runner command', async () => {
  for (const format of ['text', 'markdown', 'html']) {
    const text = await renderRun(reportWith(HOSTILE), format);
    assert.match(text, /Model-written/);
    assert.match(text, /NO SANDBOX/);
    assert.doesNotMatch(text, /\x1b|^\s*::error/m);
  }
});

test('JSON keeps every value, and the PDF has a page for a long result', async () => {
  assert.deepEqual(JSON.parse(await renderRun(reportWith(HOSTILE), 'json')), reportWith(HOSTILE));
  const { PDFDocument } = await import('pdf-lib');
  const pdf = await PDFDocument.load(await renderRun(reportWith(`${HOSTILE} 日本\n`.repeat(10)), 'pdf'));
  assert.ok(pdf.getPageCount() > 1);
});
