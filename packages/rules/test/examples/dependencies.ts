import { inFacts } from './kinds/facts.ts';
import { inFiles, manifest, npmPackage } from './kinds/files.ts';

const ranges = (name, fails, passes) =>
  inFiles(npmPackage, manifest({ dependencies: { [name]: fails } }), manifest({ dependencies: { [name]: passes } }));
const installing = (fails, passes) =>
  inFacts('What a clean install holds', (installed) => ({ installed, server: undefined }), fails, passes, {
    base: npmPackage,
  });
const own = { name: 'notes-mcp', version: '1.0.0', own: true };
const library = { name: 'notes-core', version: '2.0.0', node: '>=20' };
const advisory = { name: 'notes-core', version: '1.0.0', severity: 'high', id: 'GHSA-xxxx', title: 'Path traversal' };

export const dependencies = {
  'install-script': inFiles(
    npmPackage,
    manifest({ scripts: { postinstall: 'tsc' } }),
    manifest({ scripts: { prepack: 'tsc' } }),
  ),
  'install-script-failed': inFacts(
    'How its postinstall script, "node scripts/setup.js", ended',
    ({ code, said }) => ({
      actor: { kind: 'install-script', name: 'the postinstall script of notes-mcp', key: 'notes-mcp postinstall' },
      failedScript: code === 0 ? undefined : { ending: `exited with code ${code}`, words: [said] },
    }),
    { code: 1, said: "Error: Cannot find module '<package>/scripts/setup.js'" },
    { code: 0 },
    { base: npmPackage },
  ),
  deprecated: installing([{ ...own, deprecated: 'Use @acme/notes instead.' }], [own]),
  engines: installing([{ ...own, node: '>=18' }, library], [{ ...own, node: '>=20' }, library]),
  'remote-source': ranges('notes-core', 'github:acme/notes-core#main', '^1.2.0'),
  'unbounded-range': ranges('zod', '*', '^4.1.0'),
  'uncapped-sdk': ranges('@modelcontextprotocol/sdk', '>=1.20.0', '^1.20.0'),
  advisory: inFacts(
    "The registry's advisories for what users install",
    (advisories) => ({ advisories }),
    [advisory],
    [],
    { base: npmPackage, note: 'Advisories are looked up only with --online.' },
  ),
};
