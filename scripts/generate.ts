import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { generatedFiles } from './derived-files.ts';
import { ROOT } from './shell.mjs';

for (const [name, text] of Object.entries(await generatedFiles())) {
  mkdirSync(dirname(join(ROOT, name)), { recursive: true });
  writeFileSync(join(ROOT, name), text);
}
