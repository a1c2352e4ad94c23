import type { ReadInput, Reading } from '../../model.ts';
import { Problems } from '../../problems.ts';
import { readingOf } from '../../reader.ts';
import { readToml } from '../../toml-file.ts';

const FILE = 'pyproject.toml';

/** Only the name and the version: a Python server is started through a manifest or a command. */
export function readPythonProject({ files }: ReadInput): Reading {
  const log = new Problems([]);
  const root = readToml(log, files, FILE, 'reject');
  const located = (key: string) => root?.get('project', key).located ?? root?.get('tool', 'poetry', key).located;
  return readingOf('python', log, FILE, root, { name: located('name'), version: located('version') });
}
