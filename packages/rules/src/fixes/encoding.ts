import { bodyStart } from '@plugproof/manifest-schema/internal';
import type { Fixer } from './editable.ts';

export const removeBom: Fixer = ({ file, offset, line }, files) => {
  const { text = '', encoding } = files.read(file) ?? {};
  const isAtStart = offset === 0 || line === 1;
  // Other faults are reported at the start of a file too, such as frontmatter that is missing.
  const hidesStart = /^(?:#!|\s*\{)/.test(text) || bodyStart(text) > 0;
  return isAtStart && encoding === 'utf-8-bom' && hidesStart ? [{ file, kind: 'remove-bom' }] : [];
};

export const unixLineEnds: Fixer = ({ file }, files) => {
  const { text = '', encoding = '' } = files.read(file) ?? {};
  return encoding.startsWith('utf-8') && text.includes('\r\n') ? [{ file, kind: 'unix-line-ends' }] : [];
};
