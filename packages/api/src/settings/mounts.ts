import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { compareText } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import type { SharedPath } from '@plugproof/policy';

/** Reads each `PATH[:rw]`. The order is fixed, since the plan's digest covers the list. */
export function parseMounts(entries: readonly string[], cwd: string): SharedPath[] {
  const writable = new Map<string, boolean>();
  for (const entry of entries) {
    const given = entry.replace(/:r[ow]$/, '');
    const path = resolve(cwd, given);
    if (given === '' || !existsSync(path)) throw usage(`--mount ${entry}: there is no such file or folder`);
    writable.set(path, entry.endsWith(':rw') || (writable.get(path) ?? false));
  }
  return Array.from(writable, ([path, writable]) => ({ path, writable })).sort((a, b) => compareText(a.path, b.path));
}
