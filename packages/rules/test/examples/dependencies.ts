import { inFacts } from './kinds/facts.ts';
import { inFiles, manifest, npmPackage } from './kinds/files.ts';

const ranges = (name, fails, passes) =>
  inFiles(npmPackage, manifest({ dependencies: { [name]: fails } }), manifest({ dependencies: { [name]: passes } }));
const advisory = { name: 'notes-core', version: '1.0.0', severity: 'high', id: 'GHSA-xxxx', title: 'Path traversal' };

export const dependencies = {
  'install-script': inFiles(
    npmPackage,
    manifest({ scripts: { postinstall: 'tsc' } }),
    manifest({ scripts: { prepack: 'tsc' } }),
  ),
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
