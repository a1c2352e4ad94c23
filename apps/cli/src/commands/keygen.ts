import { keygen, printable } from '@plugproof/api';
import { defineCommand } from '../command.ts';
import { AUDIT_OPTIONS, auditOptions } from '../options.ts';

export default defineCommand({
  usage: 'keygen --out PREFIX',
  positionals: [0, 0],
  options: {
    out: { value: 'PREFIX', help: 'Write PREFIX.key and PREFIX.pub' },
    type: { value: 'TYPE', choices: ['ed25519', 'p256'], help: 'The kind of key (default ed25519)' },
    audit: AUDIT_OPTIONS.audit,
  },
  examples: ['plugproof keygen --out release', 'plugproof keygen --out ~/.keys/release --type p256'],
  async run({ flags }, terminal) {
    const made = await keygen({ ...terminal.common, ...auditOptions(flags), out: flags.out ?? '', type: flags.type });
    terminal.out(
      `${printable(made.privateKeyFile)}  private: keep it secret, and out of the repository\n` +
        `${printable(made.publicKeyFile)}  public, with fingerprint ${made.fingerprint}\n`,
    );
    return 0;
  },
});
