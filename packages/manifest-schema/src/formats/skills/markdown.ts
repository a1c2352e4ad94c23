import { type JsonObject, LIMITS, type Place, type Snapshot } from '@plugproof/core';
import { joinPath, kindOf, namesIn } from '../../paths.ts';
import { readText, type TextFile } from '../../text-file.ts';
import type { ParsedYaml, YamlError, YamlRepair } from './full-yaml.ts';
import { parsePlainYaml } from './plain-yaml.ts';

/** A skill, command or agent file. */
export interface Markdown extends TextFile {
  readonly file: string;
  readonly frontmatter: 'absent' | 'late' | 'unclosed' | 'present';
  /** Absent when there is no frontmatter that any host could read. */
  readonly data?: JsonObject;
  /** Set when the frontmatter is not strict YAML. `data` may still hold what a lenient reader makes of it. */
  readonly error?: YamlError & { readonly at: Place; readonly mendedBy?: readonly YamlRepair[] };
  readonly bodyOffset: number;
}

/** Several hosts read the same file of one package. */
const parsed = new WeakMap<Snapshot, Map<string, Markdown>>();

export async function readMarkdown(files: Snapshot, file: string): Promise<Markdown> {
  const known = parsed.get(files) ?? new Map<string, Markdown>();
  parsed.set(files, known);
  const markdown = known.get(file) ?? (await parseMarkdown(files, file));
  known.set(file, markdown);
  return markdown;
}

/** A file that a reader has read already, as it has every component of a target. */
export const parsedMarkdown = (files: Snapshot, file: string): Markdown | undefined => parsed.get(files)?.get(file);

async function parseMarkdown(files: Snapshot, file: string): Promise<Markdown> {
  const read = readText(files, file, { refuseUnmarked: true });
  const { text } = read;
  const bare = (frontmatter: Markdown['frontmatter']) => ({ ...read, file, frontmatter, bodyOffset: 0 });
  const opening = /^---[ \t]*\r?\n/.exec(text)?.[0];
  if (!opening) return bare(/^\s+---\s+[\w-]+:/.test(text) ? 'late' : 'absent');
  const closing = /\n---[ \t]*(?:\r?\n|$)/g;
  closing.lastIndex = opening.length - 1;
  const end = closing.exec(text);
  if (!end) return bare('unclosed');
  const yaml = text.slice(opening.length, end.index + 1).replaceAll('\r\n', '\n');
  const { data, error, mendedBy } = await parseFrontmatter(yaml);
  return {
    ...bare('present'),
    data,
    error: error && { ...error, at: { file, line: error.line + 1 }, mendedBy },
    bodyOffset: closing.lastIndex,
  };
}

async function parseFrontmatter(yaml: string): Promise<ParsedYaml> {
  if (yaml.length > LIMITS.frontmatterBytes)
    return {
      error: { code: 'limit', message: `larger than the limit of ${LIMITS.frontmatterBytes / 1024} KiB`, line: 1 },
    };
  const data = parsePlainYaml(yaml);
  return data ? { data } : (await import('./full-yaml.ts')).parseYaml(yaml);
}

/** A top-level key of the frontmatter, or the first line when it is not there. */
export function keyPlace({ file, text, bodyOffset }: Markdown, key: string): Place {
  const offset = text.slice(0, bodyOffset).indexOf(`\n${key}:`) + 1;
  return { file, offset, length: offset ? key.length : 3 };
}

/** The Markdown files at or below a path. */
export function markdownFiles(files: Snapshot, path: string, seen = new Set<string>()): string[] {
  if (kindOf(files, path) === 'file') return path.endsWith('.md') ? [path] : [];
  const real = files.resolve(path) ?? path;
  if (seen.has(real)) return [];
  seen.add(real);
  return namesIn(files, path).flatMap((name) => markdownFiles(files, joinPath(path, name), seen));
}
