import { closeSync, fsyncSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { PlugproofError, reasonOf, systemCode } from '@plugproof/core';
import { generateKeys, KEY_TYPES, type KeyType } from '@plugproof/evidence-signing';
import { type CommonOptions, withContext } from './context.ts';

export interface KeygenOptions extends CommonOptions {
  /** Writes `OUT.key` and `OUT.pub`. */
  readonly out: string;
  /** Default `ed25519`. */
  readonly type?: KeyType;
}

export interface KeygenResult {
  readonly privateKeyFile: string;
  readonly publicKeyFile: string;
  readonly fingerprint: string;
}

/** Writes both halves of a new key, or neither. It never replaces a file. */
export const keygen = (options: KeygenOptions): Promise<KeygenResult> =>
  withContext('keygen', options, async ({ cwd, audit }) => {
    const { out, type = 'ed25519' } = options;
    if (!out || /[\\/]$/.test(out))
      throw new PlugproofError('usage', '--out needs a prefix for the two files, such as release');
    if (!KEY_TYPES.includes(type))
      throw new PlugproofError('usage', `--type ${type}: expected ${KEY_TYPES.join(' or ')}`);
    const { privateKey, publicKey, fingerprint } = generateKeys(type);
    const [privateKeyFile, publicKeyFile] = [`${out}.key`, `${out}.pub`];
    createAll(cwd, [
      { name: privateKeyFile, text: privateKey, mode: 0o600 },
      { name: publicKeyFile, text: publicKey, mode: 0o644 },
    ]);
    for (const file of [privateKeyFile, publicKeyFile]) audit.record('write', { outcome: 'ok', file, fingerprint });
    return { privateKeyFile, publicKeyFile, fingerprint };
  });

function createAll(cwd: string, files: readonly { name: string; text: string; mode: number }[]): void {
  const created: string[] = [];
  for (const { name, text, mode } of files) {
    const path = resolve(cwd, name);
    let fd: number | undefined;
    try {
      try {
        mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
        fd = openSync(path, 'wx', mode);
        created.push(path);
        writeFileSync(fd, text);
        fsyncSync(fd);
      } finally {
        if (fd !== undefined) closeSync(fd);
      }
    } catch (cause) {
      for (const each of created) rmSync(each, { force: true });
      const hint = systemCode(cause) === 'EEXIST' ? 'A key is never overwritten. Choose another --out.' : undefined;
      throw new PlugproofError(fd === undefined ? 'usage' : 'not-written', `${name}: ${reasonOf(cause)}`, {
        cause,
        hint,
      });
    }
  }
}
