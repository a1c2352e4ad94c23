import { LIMITS } from '@plugproof/core';
import { bodyStart, parsePlainYaml } from '@plugproof/manifest-schema/internal';
import type { Fixer, Repair } from './editable.ts';

const PAIR = /^([A-Za-z_][\w-]*: +)(\S.*)$/;
/** These hold text, so a bracket at the start of one is no list. */
const TEXT_KEY = /^(?:description|argument-hint|when_to_use|compatibility):/;

/**
 * Quotes each value of one line that YAML cannot read as it stands, provided that all the frontmatter can be read
 * afterwards. It only inserts, so no value is copied into a report.
 */
export const quoteFrontmatter: Fixer = ({ file, line }, files) => {
  const text = (line && files.read(file)?.text) || '';
  const lines = text.slice(0, bodyStart(text.slice(0, LIMITS.frontmatterBytes))).split('\n');
  const repairs: Repair[] = [];
  let offset = 0;
  const mended = lines.map((written) => {
    const start = offset;
    offset += written.length + 1;
    const [, key = '', value = ''] = PAIR.exec(written.trimEnd()) ?? [];
    const insertions = insertionsFor(key, value);
    for (const [index, added] of insertions)
      repairs.push({ file, kind: 'replace', offset: start + key.length + index, length: 0, text: added });
    return insertions.length > 0 ? `${key}""` : written.replace(/\r$/, '');
  });
  return repairs.length > 0 && parsePlainYaml(`${mended.slice(1, -1).join('\n')}\n`) ? repairs : [];
};

/** What to insert where, so that YAML reads the value as the text that it spells. */
function insertionsFor(key: string, value: string): [index: number, text: string][] {
  const before = (pattern: RegExp, text: string) =>
    Array.from(value.matchAll(pattern), ({ index }): [number, string] => [index, text]);
  // Between two letters, it is an apostrophe and not the end of the quotation.
  if (/^'(?:[^']|(?<=\w)'(?=\w))*'$/.test(value)) return before(/(?<=\w)'(?=\w)/g, "'");
  if (!needsQuotes(key, value)) return [];
  if (/["\\]/.test(value) && !value.includes("'"))
    return [
      [0, "'"],
      [value.length, "'"],
    ];
  return [[0, '"'], ...before(/["\\]/g, '\\'), [value.length, '"']];
}

function needsQuotes(key: string, value: string): boolean {
  if (/^[`@%]/.test(value)) return true;
  const [uncommented = ''] = value.split(' #', 1);
  if (/^[[{*]/.test(value)) return TEXT_KEY.test(key) && /^\*|^\[[^\]]*\] *[^\s\],]/.test(uncommented);
  return !/^['"|>&!#]/.test(value) && /:(?:\s|$)/.test(uncommented);
}
