import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { envelopeFault, Reassembler, readFrame } from '../src/wire/framing.ts';
import { LineSplitter } from '../src/wire/lines.ts';
import { EventParser } from '../src/wire/sse.ts';

const SEEDED = { seed: 20260728, numRuns: 1000 };

/** Arbitrary bytes, rich in the pieces that the parsers look for. */
const PIECES = [
  '\n',
  '\r',
  '\r\n',
  '\n\n',
  ':',
  ' ',
  'data:',
  'event: ',
  'id:',
  'retry:',
  '\ufeff',
  'é',
  '{',
  '}',
  '{"jsonrpc":"2.0"',
  ',"id":1}',
];
const bytes = fc
  .array(fc.oneof(fc.uint8Array({ maxLength: 6 }), fc.constantFrom(...PIECES), fc.constantFrom(...PIECES)), {
    maxLength: 60,
    size: 'max',
  })
  .map((parts) => Buffer.concat(parts.map((part) => Buffer.from(part))));
const sizes = fc.array(fc.nat(9), { maxLength: 200, size: 'max' });

function feed(parser, input, chunkSizes) {
  let at = 0;
  for (const size of [...chunkSizes, Infinity]) {
    parser.push(input.subarray(at, at + size));
    at += size;
  }
}

function eventsOf(input, chunkSizes, limit = 1000) {
  const seen = [];
  const parser = new EventParser(
    limit,
    ({ type, data }) => seen.push([type, data.toString()]),
    () => seen.push('too long'),
  );
  feed(parser, input, chunkSizes);
  return seen;
}

test('lines are the text between newlines, wherever the chunks end, and those over the limit are told', () => {
  fc.assert(
    fc.property(bytes, sizes, fc.integer({ min: 1, max: 80 }), (input, chunkSizes, limit) => {
      const seen = [];
      const splitter = new LineSplitter(
        limit,
        (line) => seen.push(line.toString('latin1')),
        () => seen.push(null),
      );
      feed(splitter, input, chunkSizes);
      const expected = input
        .toString('latin1')
        .split('\n')
        .map((line) => (line.length > limit ? null : line));
      if (expected.at(-1) !== null) expected.pop();
      assert.deepEqual(seen, expected);
    }),
    SEEDED,
  );
});

test('events do not depend on where the chunks end', () => {
  fc.assert(
    fc.property(bytes, sizes, fc.integer({ min: 1, max: 80 }), (input, chunkSizes, limit) => {
      assert.deepEqual(eventsOf(input, chunkSizes, limit), eventsOf(input, [], limit));
    }),
    SEEDED,
  );
});

test('events come back as they were written, with any line ending', () => {
  const line = fc.string({ unit: 'grapheme', minLength: 1 }).filter((text) => !/[\r\n]/.test(text));
  const events = fc.array(
    fc.tuple(fc.constantFrom('message', 'endpoint'), fc.array(line, { minLength: 1, maxLength: 3 })),
  );
  fc.assert(
    fc.property(events, fc.constantFrom('\n', '\r', '\r\n'), sizes, (written, end, chunkSizes) => {
      const text = written.flatMap(([type, lines]) => [
        `event:${type}`,
        ': comment',
        ...lines.map((data) => `data: ${data}`),
        '',
      ]);
      const input = Buffer.from(`\ufeff${text.map((part) => part + end).join('')}`);
      assert.deepEqual(
        eventsOf(input, chunkSizes),
        written.map(([type, lines]) => [type, lines.join('\n')]),
      );
    }),
    { ...SEEDED, numRuns: 300 },
  );
});

test('any line is either messages or noise', () => {
  const reassembler = new Reassembler();
  const messageLike = fc.dictionary(
    fc.constantFrom('jsonrpc', 'id', 'method', 'params', 'result', 'error'),
    fc.jsonValue({ maxDepth: 1 }),
  );
  fc.assert(
    fc.property(
      fc.oneof(
        bytes,
        messageLike.map((value) => Buffer.from(JSON.stringify(value))),
      ),
      (input) => {
        const { text, messages, noise } = readFrame(input);
        assert.ok(noise || messages.length > 0);
        for (const message of [...messages, ...reassembler.add(text)])
          assert.ok(envelopeFault(message) || message.jsonrpc === '2.0');
      },
    ),
    SEEDED,
  );
});
