import { PlugproofError } from '@plugproof/core';
import { generateKeys, KEY_TYPES, type KeyType } from '@plugproof/evidence-signing';
import { createKeyFiles } from '@plugproof/evidence-signing/internal';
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
    createKeyFiles(cwd, [
      { name: privateKeyFile, text: privateKey, mode: 0o600 },
      { name: publicKeyFile, text: publicKey, mode: 0o644 },
    ]);
    for (const file of [privateKeyFile, publicKeyFile]) audit.record('write', { outcome: 'ok', file, fingerprint });
    return { privateKeyFile, publicKeyFile, fingerprint };
  });
