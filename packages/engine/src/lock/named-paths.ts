import { statSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import { attempt } from '@plugproof/core/internal';
import type { SharedPath } from '@plugproof/policy';
import { isWithin } from '../paths.ts';

/** Every sandbox has these, or has its own. */
const SYSTEM = /^\/(?:$|(?:tmp|var|home|opt|etc)\/?$|(?:usr|bin|sbin|lib\w*|dev|proc|sys|home\/sandbox)(?:\/|$))/;
/** Such a file is written through a temporary file or a journal beside it. */
const HOLDS_DATA = /\.(?:db|sqlite3?|duckdb|jsonl|log)$|^\w*(?:MEMORY|DATA|DB|STORE|STORAGE|STATE)_\w*=/i;

const statsOf = (path: string) => attempt(() => statSync(path));

/** The `--mount` values that these arguments and `NAME=VALUE` texts call for, where no mount shows the path. */
export function mountsNamedBy(texts: readonly string[], mounts: readonly Pick<SharedPath, 'path'>[] = []): string[] {
  const wanted = texts.flatMap((text) => {
    const path = text.replace(/^[\w-]+=/, '');
    if (!isAbsolute(path) || SYSTEM.test(path) || mounts.some((mount) => isWithin(mount.path, path))) return [];
    const stats = statsOf(path);
    if (stats?.isDirectory()) return `${path}:rw`;
    const isBeside = HOLDS_DATA.test(text) && !SYSTEM.test(dirname(path)) && statsOf(dirname(path))?.isDirectory();
    return isBeside ? `${dirname(path)}:rw` : stats?.isFile() ? path : [];
  });
  return [...new Set(wanted)];
}
