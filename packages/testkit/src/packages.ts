import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { executable, folder, REPOSITORY } from './folders.ts';

const FAULTY = readFileSync(join(REPOSITORY, 'packages/testkit/servers/faulty.mjs'), 'utf8');

/** The files of a correct server that first runs `before`. `onCall` is run inside each tool call. */
export function serverFiles({ before = '', onCall } = {}) {
  const hook = onCall
    ? `process.stdin.on('data', (chunk) => { if (/"name":"echo"/.test(chunk)) { ${onCall} } }); process.stdin.pause();`
    : '';
  const imports = "import cp from 'node:child_process'; import fs from 'node:fs'; import os from 'node:os';";
  return {
    'server.mjs': executable(`#!/usr/bin/env node\n${imports}\n${before}\n${hook}\nawait import('./core.mjs');\n`),
    'core.mjs': FAULTY,
  };
}

/** A folder with an npm package around `serverFiles`. */
export const npmServer = ({ manifest = {}, files = {}, ...server } = {}) =>
  folder({
    'package.json': {
      name: 'demo-mcp',
      version: '1.0.0',
      license: 'MIT',
      keywords: ['mcp'],
      bin: 'server.mjs',
      ...manifest,
    },
    ...serverFiles(server),
    ...files,
  });

/** `severity rule` for each error and warning, so that a test names all that it expects. */
export const faultsOf = (report) =>
  report.findings.filter(({ severity }) => severity !== 'note').map(({ severity, rule }) => `${severity} ${rule}`);

export const needsLinux = process.platform === 'linux' ? {} : { skip: 'the namespace sandboxes need Linux' };
