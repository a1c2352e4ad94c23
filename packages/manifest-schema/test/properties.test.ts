import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadTargets } from '@plugproof/engine/internal';
import { folder } from '@plugproof/testkit';
import fc from 'fast-check';
import { parse } from 'yaml';
import { parseYaml } from '../src/formats/skills/full-yaml.ts';
import { parsePlainYaml } from '../src/formats/skills/plain-yaml.ts';
import { shellCommands } from '../src/shell-words.ts';
import { CODEX, events } from './differential/parts.ts';

const seeded = (numRuns) => ({ seed: 20261225, numRuns });
const joined = (unit, maxLength) => fc.array(unit, { maxLength }).map((parts) => parts.join(''));

test('whatever the fast path accepts, the YAML library reads the same', () => {
  const piece = fc.oneof(
    { weight: 5, arbitrary: fc.constantFrom('word', 'two words', 'é', 'a/b', '1', '1.2', '1.2.3', '2-5', '1e-5') },
    fc.constantFrom(
      ...' :#\'"\\,[]{}&*!|>%@`-?~.\t\u00a0\u2003<$(',
      ': ',
      ' #',
      "''",
      '\\n',
      '\\/',
      'true',
      'Null',
      '0x1',
      '1e3',
      '007',
      '---',
      '.a/',
      '.inf',
    ),
  );
  const text = joined(piece, 3);
  const value = fc.oneof(
    text,
    text.map((inner) => `"${inner}"`),
    text.map((inner) => `'${inner}'`),
    text.map((inner) => `[${inner}, b]`),
  );
  const key = fc.constantFrom('name', 'a', 'b', 'c-d', 'e.f', 'g', 'null', '__proto__');
  const indent = fc.constantFrom('  ', '  ', '  ', '  ', '', ' ', '    ');
  const pair = fc.tuple(key, value).map(([name, inner]) => `${name}: ${inner}`);
  const lines = (line) =>
    joined(
      fc.tuple(indent, line).map(([spaces, rest]) => `${spaces}${rest}\n`),
      3,
    );
  const entry = fc.oneof(
    pair.map((line) => `${line}\n`),
    fc
      .tuple(key, fc.constantFrom('>', '|', '>-', '|-'), lines(text))
      .map(([name, style, body]) => `${name}: ${style}\n${body}`),
    fc
      .tuple(key, fc.oneof(lines(pair), lines(value.map((item) => `- ${item}`)), lines(text)))
      .map(([name, body]) => `${name}:\n${body}`),
    fc.tuple(pair, lines(text)).map(([line, rest]) => `${line}\n${rest}`),
    fc
      .tuple(
        key,
        lines(
          fc
            .tuple(fc.constantFrom('- ', '- ', '-', '  ', '  ', '  - ', '', '# '), fc.oneof(pair, value))
            .map((parts) => parts.join('')),
        ),
      )
      .map(([name, body]) => `${name}:\n${body}`),
    fc.constantFrom('\n', '# note\n', '  # note\n'),
  );
  let accepted = 0;
  fc.assert(
    fc.property(joined(entry, 3), (yaml) => {
      const plain = parsePlainYaml(yaml);
      if (!plain) return;
      if (Object.keys(plain).length > 0) accepted++;
      assert.deepEqual(plain, parse(yaml) ?? {});
    }),
    seeded(10_000),
  );
  assert.ok(accepted > 1000, `only ${accepted} were accepted`);
});

test('YAML past a limit is refused by name', () => {
  const bomb = Array.from({ length: 12 }, (_, n) => `k${n}: &a${n} [${Array(9).fill(n ? `*a${n - 1}` : 'x')}]`).join(
    '\n',
  );
  assert.match(parseYaml(bomb).error.message, /more aliases than the limit of 100/);
  const steps = Array.from({ length: 300 }, (_, n) => `${' '.repeat(n)}a:`).join('\n');
  for (const deep of [`a: ${'['.repeat(50_000)}`, `a:\n${'- '.repeat(50_000)}x`, steps])
    assert.match(parseYaml(deep).error.message, /nested deeper than the limit of 128/);
});

test('a path or a command of any length is read quickly, and without a throw', async () => {
  const hooks = { hooks: events({ type: 'command', command: `"${'a'.repeat(12_000_000)}` }) };
  const cwd = folder({
    [CODEX]: { name: 'a', description: 'D', skills: `./${'a/'.repeat(200_000)}` },
    'hooks/hooks.json': hooks,
  });
  const { problems } = await (await loadTargets(['.'], {}, { cwd, env: process.env })).targets[0].read();
  assert.deepEqual(
    problems.map(({ kind }) => kind),
    ['invalid-path'],
  );
});

test('a quoted word comes out of a shell line as it went in', () => {
  fc.assert(
    fc.property(fc.array(fc.string({ minLength: 1 }), { maxLength: 4 }), (words) => {
      const line = ['run', ...words.map((word) => `'${word.replaceAll("'", "'\\''")}'`)].join(' ');
      assert.deepEqual(
        shellCommands(line)[0].map(({ text }) => text),
        ['run', ...words],
      );
    }),
    seeded(300),
  );
});
