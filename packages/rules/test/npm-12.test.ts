import { testRule } from '@plugproof/testkit/rules';
import { npm12 } from '../src/packaging/npm-12.ts';
import { secretFile } from '../src/packaging/secret-file.ts';

const shipping = (files, more = {}) => ({
  'package.json': { name: 'notes-mcp', version: '1.0.0', keywords: ['mcp'], bin: 'dist/cli.js', files, ...more },
  'dist/cli.js': '#!/usr/bin/env node\n',
  'dist/tools.js': '',
  'dist/README.md': '',
  'dist/.env': `GITHUB_TOKEN=${['gh', 'p_', 'w4Nc8Rb2Ty6Hq1Zs9Lm3Vd7Kf5Xa0Jg2Pe8U'].join('')}\n`,
  'bun.lock': '',
});

testRule(npm12, {
  passes: [
    shipping(['dist', '!**/.env']),
    shipping(['README.md']),
    shipping(undefined),
    shipping(['dist', '!.env'], { private: true }),
  ],
  fails: [
    { files: shipping(['dist', '!.env']), message: /npm 12 also packs dist\/\.env$/, at: '/files' },
    { files: shipping(['tools.js']), message: /npm 12 leaves out dist\/tools\.js$/ },
    { files: { ...shipping(undefined), 'npm-shrinkwrap.json': {} }, message: /leaves out npm-shrinkwrap\.json$/ },
  ],
});

testRule(secretFile, {
  passes: [shipping(['dist', '!**/.env'])],
  fails: [
    { files: shipping(['dist', '!.env']), file: 'dist/.env' },
    { files: shipping(['.env']), file: 'dist/.env' },
  ],
});
