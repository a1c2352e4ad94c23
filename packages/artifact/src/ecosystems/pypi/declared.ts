// Dependencies that are declared outside [project]. To know them before the build lets an approval's digest cover them.
import { isObject, type JsonObject, valueAt } from '@plugproof/core';
import { parseRequirement } from '@plugproof/core/internal';

/** The requirements of a requirements.txt, and its options, which no caller accepts. */
export const linesOfRequirements = (text = ''): string[] =>
  text
    .replace(/\\\r?\n/g, ' ')
    .split('\n')
    .flatMap((line) => line.replace(/(?:^|\s)(?:#|--hash\b).*/s, '').trim() || []);

/** Poetry's `^1.2`, `~1.2`, `1.2` and `*` as PEP 440 has them. */
export function fromPoetryRange(range: string): string {
  const [, sign, version] = /^(\^|~(?!=)|) *(\d[\w.*]*)$/.exec(range.trim()) ?? [];
  if (version === undefined) return range.trim() === '*' ? '' : range;
  if (sign === '') return `==${version}`;
  const parts = version.split('.').map((part) => Number.parseInt(part, 10));
  const isLastKept = (part: number, index: number) =>
    index === parts.length - 1 || (sign === '^' ? part > 0 : index === 1);
  const kept = parts.slice(0, parts.findIndex(isLastKept) + 1);
  return `>=${version},<${kept.map((part, index) => (index === kept.length - 1 ? part + 1 : part)).join('.')}`;
}

/** Those that always come from the index. One with a condition or a source is left for the build to tell. */
export function poetryRequirements(pyproject: JsonObject): string[] {
  const table = valueAt(pyproject, '/tool/poetry/dependencies');
  return Object.entries(isObject(table) ? table : {}).flatMap(([name, value]) => {
    const { version, extras = [], ...conditions } = isObject(value) ? value : ({ version: value } as JsonObject);
    if (name === 'python' || typeof version !== 'string' || Object.keys(conditions).length > 0) return [];
    const line = `${name}[${extras}]${fromPoetryRange(version)}`;
    return parseRequirement(line) ? line : [];
  });
}
