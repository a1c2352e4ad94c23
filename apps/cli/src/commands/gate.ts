import { printable } from '@plugproof/api';
import { type GateResult, gateAndReport } from '@plugproof/api/internal';
import { defineCommand } from '../command.ts';
import { AUDIT_OPTIONS, CHECK_OPTIONS, checkOptions, LAUNCH_OPTIONS, launchOptions } from '../options.ts';
import { emitReport, OUTPUT_OPTIONS } from '../output.ts';

export default defineCommand({
  usage: 'gate [TARGET…] [OPTIONS] [-- COMMAND…]',
  positionals: [0, Number.POSITIVE_INFINITY],
  takesCommand: true,
  options: {
    ...LAUNCH_OPTIONS,
    'no-run': { help: 'Judge the files alone' },
    scenario: { value: 'FILE', help: 'Also run this request, as an end-to-end test' },
    against: {
      value: 'OLD',
      help: "Compare with published (each package's last release), a git ref, a report, evidence or a target",
    },
    sign: { value: 'KEYFILE', help: 'Sign the report with this private key' },
    'sign-env': { value: 'NAME', help: 'Sign with the key in this variable' },
    evidence: { value: 'FILE', help: 'Write the signed bundle here' },
    'allow-dirty': { help: 'Sign a git folder that has uncommitted changes' },
    'allow-untagged': { help: 'Sign a git folder whose commit has no tag' },
    pack: {
      value: 'PATH',
      help: 'If the gate passes, keep the tested tarball or wheel in this file, or each one in this folder',
    },
    ...CHECK_OPTIONS,
    ...OUTPUT_OPTIONS,
    ...AUDIT_OPTIONS,
  },
  examples: [
    'plugproof gate',
    'plugproof gate npm:@modelcontextprotocol/server-filesystem --arg /tmp',
    'plugproof gate --pack release.tgz --sign-env RELEASE_KEY --evidence release.sigstore.json',
    'plugproof gate --against published --pack release/',
    'plugproof gate https://example.com/mcp --header "Authorization: Bearer \\${TOKEN}"',
    'plugproof gate . --env LOG_LEVEL=info --call search -- python server.py',
  ],
  async run({ flags, positionals: targets, command }, terminal) {
    let result: GateResult | undefined;
    const code = await emitReport('gate', flags, terminal, async (common) => {
      result = await gateAndReport({
        ...common,
        ...checkOptions(flags),
        ...launchOptions(flags),
        targets,
        command,
        run: !flags['no-run'],
        scenario: flags.scenario,
        against: flags.against,
        sign: flags.sign,
        signEnv: flags['sign-env'],
        evidence: flags.evidence,
        allowDirty: flags['allow-dirty'],
        allowUntagged: flags['allow-untagged'],
        pack: flags.pack,
        transcript: flags.verbose,
      });
      return result.report;
    });
    if (result?.notWritten) throw result.notWritten;
    if (flags.pack && result?.report.verdict !== 'pass')
      terminal.err('tarball: not kept, because the gate did not pass');
    for (const file of result?.kept ?? [])
      terminal.err(printable(`${file.endsWith('.whl') ? 'wheel' : 'tarball'}: ${file}`));
    for (const file of result?.untested ?? []) terminal.err(printable(`not tested: ${file} was there before this run`));
    if (flags.evidence) terminal.err(printable(`evidence: ${flags.evidence}`));
    return code;
  },
});
