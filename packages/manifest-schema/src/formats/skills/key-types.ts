import { Field } from '../../field.ts';
import { Problems } from '../../problems.ts';
import { expectTypes, type Types } from '../../shape.ts';
import { keyPlace, type Markdown } from './markdown.ts';

/** False, with a problem at the key, when a value of the frontmatter has a type for which the host drops the file. */
export function checkKeyTypes(log: Problems, markdown: Markdown, types: Readonly<Record<string, Types>>): boolean {
  if (!markdown.data || markdown.error) return true;
  const found = new Problems(log.hosts);
  expectTypes(found, new Field(markdown.data, markdown.file), types, 'skip', { nullable: true });
  for (const problem of found.list) {
    const key = problem.at.pointer?.split('/')[1] ?? '';
    const fix = types[key] === 'string' ? 'Put the value in double quotes.' : problem.fix;
    log.list.push({ ...problem, at: keyPlace(markdown, key), fix });
  }
  return found.list.length === 0;
}
