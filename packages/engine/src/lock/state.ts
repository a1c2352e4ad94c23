import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS, PlugproofError, readBounded, reasonOf, sha256, valueAt, writeAtomic } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';
import { entryDigest, type LockEntry, type LockedServer } from '@plugproof/policy/internal';
import type { Context } from '../context.ts';
import { stateFolder } from '../paths.ts';
import type { LockPlace } from './place.ts';

/** What this user keeps for one server of one lock. It is never in the project, so a lock cannot bring its own acceptance. */
export class ServerState {
  readonly folder: string;

  constructor(place: LockPlace, name: string, context: Pick<Context, 'env'>) {
    this.folder = join(stateFolder(context), 'servers', `${name}-${sha256(place.path).slice(0, 16)}`);
  }

  /** The digest of the entry that was accepted last. An earlier one is accepted no longer. */
  accepted(): string | undefined {
    const text = attempt(() => readBounded(join(this.folder, 'accepted.json'), LIMITS.documentBytes).toString());
    const digest = valueAt(
      attempt(() => JSON.parse(text ?? '')),
      '/digest',
    );
    return typeof digest === 'string' ? digest : undefined;
  }

  accept(entry: LockEntry, { path }: LockPlace, { now, audit }: Context): void {
    const digest = entryDigest(entry);
    const record = { formatVersion: 1, digest, lock: path, server: entry.name, accepted: now().toISOString() };
    this.write('accepted.json', `${JSON.stringify(record, null, 2)}\n`);
    audit.record('approval', { outcome: 'ok', approval: 'accepted', server: entry.name, digest });
  }

  /** It outlasts updates. Another package that is given the same name does not get what this one saved. */
  home({ code }: LockedServer): string {
    return this.#made(join(this.folder, `home-${sha256(`${code?.ecosystem}:${code?.name}`).slice(0, 8)}`));
  }

  /** The path of a file in the folder, which is made if need be. */
  file(name: string): string {
    return join(this.#made(this.folder), name);
  }

  write(name: string, text: string | Uint8Array): void {
    writeAtomic(this.file(name), text, { mode: 0o600 });
  }

  #made(folder: string): string {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      return folder;
    } catch (cause) {
      throw new PlugproofError('not-written', `${folder}: ${reasonOf(cause)}`, { cause });
    }
  }
}
