import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseRequest } from '../src/index.ts';

const REQUEST = { goal: 'g', gather: [{ id: 'a', tool: 't', args: { url: 'https://a.test//b' } }] };
const JSONC = `// Why we ask.
{
  "goal": "g", /* for now */
  "gather": [
    { "id": "a", "tool": "t", "args": { "url": "https://a.test//b" }, },
  ],
}`;
const YAML = `goal: g
gather:
  - id: a
    tool: t
    args:
      url: https://a.test//b
`;

test('a request takes comments and trailing commas, however it was saved', async () => {
  const marked = `\ufeff${JSONC.replaceAll('\n', '\r\n')}`;
  for (const source of [JSONC, marked, Buffer.from(marked), Buffer.from(marked, 'utf16le')]) {
    for (const label of ['r.json', 'r.jsonc', 'request']) assert.deepEqual(await parseRequest(source, label), REQUEST);
  }
  assert.deepEqual(await parseRequest(YAML.replaceAll('\n', '\r')), REQUEST);
  await assert.rejects(parseRequest(Buffer.from(JSONC, 'utf16le'), 'r.json'), /r\.json: .*UTF-16 without a byte-order/);
});

test('each fault of a request gives its line', async () => {
  for (const [label, text, message] of [
    ['r.json', JSONC.replace('"g",', '"g"'), 'r.json:4: not valid JSON: comma expected at "ga'],
    ['r.json', JSONC.replace('"t"', '“t”'), 'r.json:5: not valid JSON: invalid symbol at “t”'],
    ['r.yaml', Buffer.from(YAML.replace('tool: t', 'tool: é'), 'latin1'), /^r.yaml:4: not valid UTF-8/],
    ['r.json', JSONC.replace('"t"', '1'), 'r.json:5: /gather/0/tool must be a string that is not empty'],
    [
      'r.json',
      JSONC.replace('"goal"', '"gaol"'),
      /^r.json:3: \/gaol is not a known key.*\nr.json:2: \/goal is missing$/,
    ],
    ['r.json', '['.repeat(100_000), /^r.json:1: it nests deeper/],
    ['r.yaml', YAML.replace('    tool', '\ttool'), /^r.yaml:4: not valid YAML: Tabs/],
    ['r.yaml', YAML.replace('tool: t', 'tool: *t'), /^r.yaml:4: not valid YAML: Unresolved alias/],
    ['r.yaml', YAML.replace('    tool: t\n', ''), 'r.yaml:3: /gather/0/tool is missing'],
    ['r.yaml', YAML.replace('args', 'argz'), /^r.yaml:5: \/gather\/0\/argz is not a known key/],
    ['r.yaml', `${YAML}  - { id: A, tool: t }`, 'r.yaml:7: /gather/1/id "A" is used twice'],
  ]) {
    await assert.rejects(parseRequest(text, label), { code: 'usage', message });
  }
});
