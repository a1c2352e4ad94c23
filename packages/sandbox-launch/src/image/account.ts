import { SandboxError } from '../errors.ts';
import type { ImageTree } from './tree.ts';

export interface Account {
  readonly uid: number;
  readonly gid: number;
  readonly home: string | undefined;
}

const isId = (text: string | undefined): text is string => /^\d+$/.test(text ?? '') && Number(text) < 2 ** 31;

/** Reads an image's `User` as Docker does: a name must be in the image's own files, and a number need not be. */
export function accountOf(user: string, tree: ImageTree): Account {
  const [name, group] = user.split(':').map((part) => part || undefined);
  const rowOf = (wanted: string, file: string) =>
    tree.table(file).find(([known, , id]) => (isId(wanted) ? id : known) === wanted);
  const idOf = (wanted: string, file: string) => {
    const id = isId(wanted) ? wanted : (rowOf(wanted, file)?.[2] ?? (wanted === 'root' ? '0' : undefined));
    if (isId(id)) return Number(id);
    throw new SandboxError('invalid-option', `The image runs as ${user}, but its ${file} has no ${wanted}`);
  };
  const [, , , ownGroup, , home] = rowOf(name ?? '0', '/etc/passwd') ?? [];
  return {
    uid: idOf(name ?? '0', '/etc/passwd'),
    gid: idOf(group ?? (isId(ownGroup) ? ownGroup : '0'), '/etc/group'),
    home,
  };
}
