import assert from 'node:assert/strict';
import { test } from 'node:test';
import { decodeText, encodeText } from '../src/index.ts';

const text = '{"é😀": "\ufeff"}\r\n';
const utf16 = (content) => Buffer.from(content, 'utf16le');

test('a byte-order mark gives the encoding, and the file can be written back byte for byte', () => {
  for (const [encoding, bytes] of [
    ['utf-8', Buffer.from(text)],
    ['utf-8-bom', Buffer.from(`\ufeff${text}`)],
    ['utf-16le', utf16(`\ufeff${text}`)],
    ['utf-16be', utf16(`\ufeff${text}`).swap16()],
  ]) {
    assert.deepEqual(decodeText(bytes, 'f'), { text, encoding });
    assert.deepEqual(encodeText({ text, encoding }), bytes);
  }
  assert.equal(decodeText(Buffer.from('\ufeff\ufeffa')).text, '\ufeffa');
});

test('UTF-16 without a mark is not guessed at, and is refused by name', () => {
  for (const bytes of [utf16(text), utf16(text).swap16()]) {
    assert.equal(decodeText(bytes).encoding, 'utf-8');
    assert.throws(() => decodeText(bytes, 'f'), {
      code: 'malformed',
      message: /^f: .*UTF-16 without a byte-order mark/,
    });
  }
});
