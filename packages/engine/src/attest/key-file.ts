import { decodeText, readBounded } from '@plugproof/core';

const KEY_BYTES = 2 ** 20;

export const readKey = (path: string, label: string): string =>
  decodeText(readBounded(path, KEY_BYTES, label), label).text;
