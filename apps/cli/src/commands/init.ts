import { init, printable } from '@plugproof/api';
import { defineCommand } from '../command.ts';
import { AUDIT_OPTIONS } from '../options.ts';

export default defineCommand({
  usage: 'init',
  positionals: [0, 0],
  options: {
    ci: { help: 'Also write a GitHub workflow that builds and gates each change, and weekly' },
    release: { help: 'As --ci, with a workflow that gates each tag, signs it and publishes what was tested' },
    action: { value: 'OWNER/REPO@REF', help: "Where the workflow finds plugproof's action" },
    audit: AUDIT_OPTIONS.audit,
  },
  examples: ['plugproof init', 'plugproof init --ci', 'plugproof init --release'],
  async run({ flags }, terminal) {
    const { files, todo } = await init({ ...terminal.common, ...flags, ci: flags.ci || flags.release });
    const lines = files.map(({ file, outcome }) =>
      outcome === 'written' ? `wrote ${file}` : `kept ${file}: it already exists`,
    );
    terminal.out(`${[...lines, ...todo].map(printable).join('\n')}\n`);
    return 0;
  },
});
