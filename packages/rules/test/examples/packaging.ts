import { rawZip } from '../../../artifact/test/support.ts';
import { inFacts } from './kinds/facts.ts';
import { bundleManifest, claudePlugin, hook, inFiles, manifest, npmPackage, ROOT, server } from './kinds/files.ts';
import { part } from './kinds/show.ts';

const cli = (code) => ({ 'dist/cli.js': `#!/usr/bin/env node\n${code}` });
const hooked = { ...claudePlugin, ...hook(`sh "${ROOT}/check.sh"`), 'check.sh': '#!/bin/sh\n' };
const served = { ...claudePlugin, ...server({ command: 'node', args: [`${ROOT}/server.mjs`] }) };
const zod = { zod: '^4.1.0' };
const built = (source) => ({
  'src/cli.ts': source,
  'dist/cli.js.map': { sources: ['../src/cli.ts'], sourcesContent: ['const limit = 10;'] },
});

/** A side whose package is a bundle with this file in it. */
function bundleWith(path) {
  const entries = [
    { path: 'manifest.json', text: JSON.stringify(bundleManifest) },
    { path: 'main.js', text: '' },
    { path, text: '' },
  ];
  const { failing } = inFiles({ 'notes.mcpb': rawZip(entries) }, {}, {}, { options: { targets: ['notes.mcpb'] } });
  return { ...failing, parts: [part('The files in notes.mcpb', entries.map((entry) => entry.path).join('\n'))] };
}

const pythonPackage = {
  'src/notes/__init__.py': 'from mcp.server import Server\n\nserver = Server("notes")\n\ndef main(): ...',
};
const script = (line: string) => ({
  'pyproject.toml': `[project]\nname = "notes-mcp"\nversion = "1.0.0"\ndependencies = ["mcp>=1,<2"]${line && `\n\n[project.scripts]\n${line}`}`,
});

export const packaging = {
  'missing-bin': inFiles(npmPackage, manifest({ bin: 'build/cli.js' }), manifest({ bin: 'dist/cli.js' }), {
    note: 'The build writes dist/cli.js.',
  }),
  'no-console-script': inFiles(pythonPackage, script(''), script('notes-mcp = "notes:main"')),
  'broken-console-script': inFiles(
    { ...pythonPackage, ...script('notes-mcp = "notes:main"') },
    { 'src/notes/__init__.py': 'async def main():\n    await serve()' },
    { 'src/notes/__init__.py': 'def main():\n    asyncio.run(serve())' },
  ),
  'no-shebang': inFiles(npmPackage, { 'dist/cli.js': 'await serve();' }, cli('await serve();')),
  'crlf-shebang': inFiles(
    npmPackage,
    { 'dist/cli.js': '#!/usr/bin/env node\r\nawait serve();\r\n' },
    cli('await serve();'),
  ),
  'line-endings': inFiles(
    hooked,
    { '.gitattributes': '* text=auto' },
    { '.gitattributes': '* text=auto\n*.sh eol=lf' },
    { git: true, note: 'A hook of the plugin runs check.sh.' },
  ),
  'missing-import': inFiles(
    { ...npmPackage, 'lib/notes.js': '' },
    { ...cli("import '../lib/notes.js';"), ...manifest({ files: ['dist'] }) },
    { ...cli("import '../lib/notes.js';"), ...manifest({ files: ['dist', 'lib'] }) },
  ),
  'undeclared-import': inFiles(
    npmPackage,
    { ...cli("import { z } from 'zod';"), ...manifest({ devDependencies: zod }) },
    { ...cli("import { z } from 'zod';"), ...manifest({ dependencies: zod }) },
  ),
  'uninstalled-modules': inFiles(
    { ...served, 'vendor/zod.mjs': '' },
    { 'server.mjs': "import { z } from 'zod';" },
    { 'server.mjs': "import { z } from './vendor/zod.mjs';" },
    { note: 'A plugin with no lockfile starts server.mjs.' },
  ),
  'local-specifier': inFiles(
    npmPackage,
    manifest({ dependencies: { 'notes-core': 'file:../core' } }),
    manifest({ dependencies: { 'notes-core': '^1.2.0' } }),
  ),
  'install-failed': inFacts(
    'What npm says',
    (said) => (said.startsWith('added') ? {} : { failedInstall: { reason: said, detail: [] } }),
    'No matching version found for zod@^99.0.0',
    'added 2 packages',
    { base: npmPackage },
  ),
  'secret-file': inFiles(
    npmPackage,
    { '.env': 'API_KEY=dummy' },
    { '.env': 'API_KEY=dummy', ...manifest({ files: ['dist'] }) },
  ),
  junk: inFiles(claudePlugin, { $: 'touch .DS_Store' }, { '.gitignore': '.DS_Store', $: 'touch .DS_Store' }),
  'npm-12': inFiles(
    { ...npmPackage, 'dist/cli.js.map': '{}' },
    manifest({ files: ['dist', '!*.map'] }),
    manifest({ files: ['dist', '!**/*.map'] }),
  ),
  symlink: inFiles(
    { ...claudePlugin, 'lib/check.sh': '' },
    { $: 'ln -s lib/check.sh check.sh' },
    { $: 'cp lib/check.sh check.sh' },
  ),
  'special-file': inFiles(claudePlugin, { $: 'mkfifo queue' }, { $: 'touch queue' }),
  'native-binary': {
    failing: bundleWith('node_modules/sqlite3/build/sqlite3.node'),
    passing: bundleWith('node_modules/sql.js/dist/sql-wasm.wasm'),
  },
  'stale-build': inFiles(npmPackage, built('const limit = 20;'), built('const limit = 10;')),
  'missing-at-run': inFacts(
    "A tool's result",
    (text) => ({ probe: { calls: [{ kind: 'tool', name: 'find_city', text }] } }),
    "ENOENT: no such file or directory, open '<package>/data/cities.json'",
    'Lisbon',
    {
      base: {
        ...npmPackage,
        ...manifest({ ...npmPackage['package.json'], files: ['dist'] }),
        'data/cities.json': '[]',
      },
      note: 'The checkout has data/cities.json, and "files" in package.json leaves it out.',
    },
  ),
};
